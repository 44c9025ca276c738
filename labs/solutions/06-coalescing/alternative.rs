//! Another right answer: treats the matrix as one long array.

use gpu_std::prelude::*;

/// Each thread adds one pair.
#[kernel]
pub fn add_matrices(a: &[f32], b: &[f32], side: usize, mut sum: Global<f32>) {
    let (x, y) = thread::index_2d();
    let i = x + y * thread::count_1d();
    if i < side * side {
        sum[i] = a[i] + b[i];
    }
}
