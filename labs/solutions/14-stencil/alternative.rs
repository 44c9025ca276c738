//! Another right answer: the first threads also fetch the two halos.

use gpu_std::prelude::*;

const TILE: usize = 64;
const RADIUS: usize = 2;

/// Each thread adds up one value and its neighbours.
#[kernel]
pub fn smooth(values: &[u32], mut sums: Global<u32>) {
    let mut tile = shared_array![u32; TILE + 2 * RADIUS];
    let (start, me) = (thread::block_idx_x() * TILE, thread::thread_idx_x());

    let at = |i: usize| values.get(i).copied().unwrap_or(0);
    let i = start + me;
    tile[RADIUS + me] = at(i);
    if me < RADIUS {
        tile[me] = at(i.wrapping_sub(RADIUS));
        tile[RADIUS + TILE + me] = at(i + TILE);
    }
    thread::sync_threads();
    if i < values.len() {
        sums[i] = tile[me] + tile[me + 1] + tile[me + 2] + tile[me + 3] + tile[me + 4];
    }
}
