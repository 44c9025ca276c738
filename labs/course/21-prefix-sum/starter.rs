//! Running totals. The brief is labs/course/21-prefix-sum/README.md.

use gpu_std::prelude::*;

/// Each thread adds up its block's values as far as its own.
#[kernel]
pub fn running_totals(values: &[u32], mut totals: Global<u32>) {
    let mut tile = shared_array![u32; 256];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    tile[me] = if i < values.len() { values[i] } else { 0 };
    thread::sync_threads();

    // TODO: turn the tile into running totals (about 8 lines).

    if i < values.len() {
        totals[i] = tile[me];
    }
}
