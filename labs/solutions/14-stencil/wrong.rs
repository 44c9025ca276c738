//! Fails: wrong value
//!
//! The halo is always zeros, which is right only at the ends of the array.

use gpu_std::prelude::*;

const TILE: usize = 64;
const RADIUS: usize = 2;

/// Each thread adds up one value and its neighbours.
#[kernel]
pub fn smooth(values: &[u32], mut sums: Global<u32>) {
    let mut tile = shared_array![u32; TILE + 2 * RADIUS];
    let (start, me) = (thread::block_idx_x() * TILE, thread::thread_idx_x());

    let i = start + me;
    tile[RADIUS + me] = if i < values.len() { values[i] } else { 0 };
    if me < RADIUS {
        (tile[me], tile[RADIUS + TILE + me]) = (0, 0);
    }
    thread::sync_threads();
    if i < values.len() {
        sums[i] = (me..me + 2 * RADIUS + 1).map(|k| tile[k]).sum();
    }
}
