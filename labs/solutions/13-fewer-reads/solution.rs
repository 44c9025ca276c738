//! Every point against every other.

use gpu_std::prelude::*;

const TILE: usize = 64;

/// Each thread adds up the distances from its point to all the points.
#[kernel]
pub fn distances(points: &[u32], mut totals: Global<u32>) {
    let i = thread::index_1d();
    let mine = if i < points.len() { points[i] } else { 0 };
    let mut total = 0;

    let mut tile = shared_array![u32; TILE];
    let me = thread::thread_idx_x();
    for start in (0..points.len()).step_by(TILE) {
        let filled = TILE.min(points.len() - start);
        if me < filled {
            tile[me] = points[start + me];
        }
        // The tile is written before it is read.
        thread::sync_threads();
        for k in 0..filled {
            total += mine.abs_diff(tile[k]);
        }
        // And read before the next step overwrites it.
        thread::sync_threads();
    }

    if i < points.len() {
        totals[i] = total;
    }
}
