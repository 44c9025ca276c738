//! Another right answer: the upper half of each group adds the total of the lower half, which stays put.

use gpu_std::prelude::*;

/// Each thread adds up its block's values as far as its own.
#[kernel]
pub fn running_totals(values: &[u32], mut totals: Global<u32>) {
    let mut tile = shared_array![u32; 256];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    tile[me] = if i < values.len() { values[i] } else { 0 };
    thread::sync_threads();

    let mut half = 1;
    while half < thread::block_dim_x() {
        if me & half != 0 {
            let last_of_lower = me / half * half - 1;
            tile[me] += tile[last_of_lower];
        }
        thread::sync_threads();
        half *= 2;
    }

    if i < values.len() {
        totals[i] = tile[me];
    }
}
