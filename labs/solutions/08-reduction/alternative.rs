//! Another right answer: adds neighbours, at a distance that doubles.

use gpu_std::prelude::*;

/// Each thread sums its share of the products. Each block then adds up its threads' sums.
#[kernel]
pub fn dot(a: &[f32], b: &[f32], mut partial_sums: Global<f32>) {
    let mut cache = shared_array![f32; 256];
    let me = thread::thread_idx_x();
    cache[me] = thread::grid_stride(a.len()).map(|i| a[i] * b[i]).sum();
    // Every sum is written before any is read.
    thread::sync_threads();

    for round in 0..thread::block_dim_x().ilog2() {
        let distance = 1 << round;
        if me % (2 * distance) == 0 {
            cache[me] += cache[me + distance];
        }
        thread::sync_threads();
    }
    if me + 1 == thread::block_dim_x() {
        partial_sums[thread::block_idx_x()] = cache[0];
    }
}
