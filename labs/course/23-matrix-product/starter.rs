//! A matrix product in tiles. The brief is labs/course/23-matrix-product/README.md.

use gpu_std::prelude::*;

const TILE: usize = 16;

/// Each thread works out one element of the product.
#[kernel]
pub fn multiply(a: &[f32], b: &[f32], side: usize, mut product: Global<f32>) {
    let mut a_tile = shared_array![f32; TILE * TILE];
    let mut b_tile = shared_array![f32; TILE * TILE];
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    let (column, row) = thread::index_2d();

    // TODO: add up the products a tile at a time, and write the sum (about 16 lines).
}
