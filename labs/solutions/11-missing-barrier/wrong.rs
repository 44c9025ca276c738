//! Fails: race in shared memory
//!
//! A fence orders this thread's own accesses, and waits for no other thread.

use gpu_std::prelude::*;

/// Each thread puts its pixel in the block's tile, and takes the opposite one out.
#[kernel]
pub fn turn_tiles(picture: &[Rgba], width: usize, mut turned: Global<Rgba>) {
    let mut tile = shared_array![Rgba; 16 * 16];
    let (x, y) = thread::index_2d();
    let me = thread::thread_idx_x() + thread::thread_idx_y() * thread::block_dim_x();
    let opposite = thread::block_dim_x() * thread::block_dim_y() - 1 - me;

    tile[me] = picture[x + y * width];
    thread::block_fence();
    turned[x + y * width] = tile[opposite];
}
