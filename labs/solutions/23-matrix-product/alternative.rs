//! Another right answer: shortens the last step instead of padding it.

use gpu_std::prelude::*;

const TILE: usize = 16;

/// Each thread works out one element of the product.
#[kernel]
pub fn multiply(a: &[f32], b: &[f32], side: usize, mut product: Global<f32>) {
    let mut a_tile = shared_array![f32; TILE * TILE];
    let mut b_tile = shared_array![f32; TILE * TILE];
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    let (column, row) = thread::index_2d();

    let (is_inside, mut sum) = (row < side && column < side, 0.0);
    for step in 0..side.div_ceil(TILE) {
        let (start, depth) = (step * TILE, TILE.min(side - step * TILE));
        thread::sync_threads();
        if row < side && x < depth {
            a_tile[y * TILE + x] = a[row * side + start + x];
        }
        if column < side && y < depth {
            b_tile[x * TILE + y] = b[(start + y) * side + column];
        }
        thread::sync_threads();
        if is_inside {
            sum = (0..depth)
                .fold(sum, |sum, k| a_tile[y * TILE + k].mul_add(b_tile[x * TILE + k], sum));
        }
    }
    if is_inside {
        product[row * side + column] = sum;
    }
}
