//! A tile with a halo. The brief is labs/course/14-stencil/README.md.

use gpu_std::prelude::*;

const TILE: usize = 64;
const RADIUS: usize = 2;

/// Each thread adds up one value and its neighbours.
#[kernel]
pub fn smooth(values: &[u32], mut sums: Global<u32>) {
    let mut tile = shared_array![u32; TILE + 2 * RADIUS];
    let (start, me) = (thread::block_idx_x() * TILE, thread::thread_idx_x());

    // TODO: fill the tile and its halo, wait, and add (about 9 lines).
}
