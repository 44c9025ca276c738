//! Many values into one. The brief is labs/course/08-reduction/README.md.

use gpu_std::prelude::*;

/// Each thread sums its share of the products. Each block then adds up its threads' sums.
#[kernel]
pub fn dot(a: &[f32], b: &[f32], mut partial_sums: Global<f32>) {
    let mut cache = shared_array![f32; 256];
    let me = thread::thread_idx_x();
    cache[me] = thread::grid_stride(a.len()).map(|i| a[i] * b[i]).sum();
    // Every sum is written before any is read.
    thread::sync_threads();

    // TODO: add up the cache, and write `partial_sums[thread::block_idx_x()]` (about 11 lines).
}
