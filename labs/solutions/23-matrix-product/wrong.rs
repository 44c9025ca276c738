//! Fails: too many bytes read from global memory
//!
//! Each thread reads its whole row and column itself.

use gpu_std::prelude::*;

const TILE: usize = 16;

/// Each thread works out one element of the product.
#[kernel]
pub fn multiply(a: &[f32], b: &[f32], side: usize, mut product: Global<f32>) {
    let mut a_tile = shared_array![f32; TILE * TILE];
    let mut b_tile = shared_array![f32; TILE * TILE];
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    let (column, row) = thread::index_2d();

    if row < side && column < side {
        product[row * side + column] =
            (0..side).map(|k| a[row * side + k] * b[k * side + column]).sum();
    }
}
