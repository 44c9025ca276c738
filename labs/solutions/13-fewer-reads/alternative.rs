//! Another right answer: two tiles used in turn need only one barrier a step.

use gpu_std::prelude::*;

const TILE: usize = 64;

/// Each thread adds up the distances from its point to all the points.
#[kernel]
pub fn distances(points: &[u32], mut totals: Global<u32>) {
    let i = thread::index_1d();
    let mine = if i < points.len() { points[i] } else { 0 };
    let mut total = 0;

    let mut tiles = shared_array![u32; 2 * TILE];
    for (step, part) in points.chunks(TILE).enumerate() {
        let base = step % 2 * TILE;
        if let Some(&point) = part.get(thread::thread_idx_x()) {
            tiles[base + thread::thread_idx_x()] = point;
        }
        thread::sync_threads();
        total += (0..part.len()).map(|k| mine.abs_diff(tiles[base + k])).sum::<u32>();
    }

    if i < points.len() {
        totals[i] = total;
    }
}
