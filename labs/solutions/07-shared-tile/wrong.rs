//! Fails: missed barrier
//!
//! The spare threads leave before the barrier.

use gpu_std::prelude::*;

/// Each thread counts the values in its block's tile that are below its own.
#[kernel]
pub fn rank(values: &[u32], mut ranks: Global<u32>) {
    // A block has at most 128 threads.
    let mut tile = shared_array![u32; 128];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    // How many values this block has.
    let filled = thread::block_dim_x().min(values.len() - (i - me));

    if me >= filled {
        return;
    }
    tile[me] = values[i];
    thread::sync_threads();
    ranks[i] = (0..filled).filter(|&other| tile[other] < tile[me]).count() as u32;
}
