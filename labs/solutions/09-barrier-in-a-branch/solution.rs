//! An optimisation too far.

use gpu_std::prelude::*;

/// Each block finds the largest of its threads' values.
#[kernel]
pub fn largest(values: &[u32], mut maxima: Global<u32>) {
    let mut cache = shared_array![u32; 256];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    cache[me] = if i < values.len() { values[i] } else { 0 };
    thread::sync_threads();

    let mut half = thread::block_dim_x() / 2;
    while half > 0 {
        if me < half {
            cache[me] = cache[me].max(cache[me + half]);
        }
        // Outside the `if`, since every thread must reach it.
        thread::sync_threads();
        half /= 2;
    }
    if me == 0 {
        maxima[thread::block_idx_x()] = cache[0];
    }
}
