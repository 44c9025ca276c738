//! A tile with a halo.

use gpu_std::prelude::*;

const TILE: usize = 64;
const RADIUS: usize = 2;

/// Each thread adds up one value and its neighbours.
#[kernel]
pub fn smooth(values: &[u32], mut sums: Global<u32>) {
    let mut tile = shared_array![u32; TILE + 2 * RADIUS];
    let (start, me) = (thread::block_idx_x() * TILE, thread::thread_idx_x());

    for k in thread::block_stride(tile.len()) {
        let exists = start + k >= RADIUS && start + k - RADIUS < values.len();
        tile[k] = if exists { values[start + k - RADIUS] } else { 0 };
    }
    // The tile and its halo are written before any of them is read.
    thread::sync_threads();
    if start + me < sums.len() {
        sums[start + me] = (me..me + 2 * RADIUS + 1).map(|k| tile[k]).sum();
    }
}
