//! Fails: race in global memory
//!
//! Thread 1 of block 0 and thread 0 of block 1 get the same index.

use gpu_std::prelude::*;

/// Each thread adds one pair.
#[kernel]
pub fn add(a: &[u32], b: &[u32], mut sum: Global<u32>) {
    let i = thread::block_idx_x() + thread::thread_idx_x();
    sum[i] = a[i] + b[i];
}
