//! Another right answer: waits at the start of each round. Only thread 0 reads the last one's result.

use gpu_std::prelude::*;

/// Each block finds the largest of its threads' values.
#[kernel]
pub fn largest(values: &[u32], mut maxima: Global<u32>) {
    let mut cache = shared_array![u32; 256];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    cache[me] = if i < values.len() { values[i] } else { 0 };
    thread::sync_threads();

    for round in (0..thread::block_dim_x().ilog2()).rev() {
        thread::sync_threads();
        let half = 1 << round;
        if me < half && cache[me + half] > cache[me] {
            cache[me] = cache[me + half];
        }
    }
    if me == 0 {
        maxima[thread::block_idx_x()] = cache[0];
    }
}
