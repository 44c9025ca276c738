//! Fails: race in shared memory
//!
//! A thread reads its neighbour's total while the neighbour changes it.

use gpu_std::prelude::*;

/// Each thread adds up its block's values as far as its own.
#[kernel]
pub fn running_totals(values: &[u32], mut totals: Global<u32>) {
    let mut tile = shared_array![u32; 256];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    tile[me] = if i < values.len() { values[i] } else { 0 };
    thread::sync_threads();

    let mut distance = 1;
    while distance < thread::block_dim_x() {
        if me >= distance {
            tile[me] += tile[me - distance];
        }
        thread::sync_threads();
        distance *= 2;
    }

    if i < values.len() {
        totals[i] = tile[me];
    }
}
