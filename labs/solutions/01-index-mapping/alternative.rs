//! Another right answer: deals the elements out to the blocks in turn.

use gpu_std::prelude::*;

/// Each thread adds one pair.
#[kernel]
pub fn add(a: &[u32], b: &[u32], mut sum: Global<u32>) {
    let i = thread::block_idx_x() + thread::thread_idx_x() * thread::grid_dim_x();
    sum[i] = b[i] + a[i];
}
