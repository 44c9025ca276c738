//! Running totals.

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
        let left = if me >= distance { tile[me - distance] } else { 0 };
        // This round's reads come before its writes,
        thread::sync_threads();
        tile[me] += left;
        // and those before the next round's reads.
        thread::sync_threads();
        distance *= 2;
    }

    if i < values.len() {
        totals[i] = tile[me];
    }
}
