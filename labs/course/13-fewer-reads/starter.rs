//! Every point against every other. The brief is labs/course/13-fewer-reads/README.md.

use gpu_std::prelude::*;

const TILE: usize = 64;

/// Each thread adds up the distances from its point to all the points.
#[kernel]
pub fn distances(points: &[u32], mut totals: Global<u32>) {
    let i = thread::index_1d();
    let mine = if i < points.len() { points[i] } else { 0 };
    let mut total = 0;

    // TODO: read the points through shared memory (about 14 lines).
    for &point in points {
        total += mine.abs_diff(point);
    }

    if i < points.len() {
        totals[i] = total;
    }
}
