//! Neighbours read neighbours. The brief is labs/course/06-coalescing/README.md.

use gpu_std::prelude::*;

/// Each thread adds one pair.
#[kernel]
pub fn add_matrices(a: &[f32], b: &[f32], side: usize, mut sum: Global<f32>) {
    let (x, y) = thread::index_2d();
    // TODO: make a warp touch neighbouring elements (1 line).
    if x < side && y < side {
        let i = x * side + y;
        sum[i] = a[i] + b[i];
    }
}
