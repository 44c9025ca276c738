//! The dot product: threads of a block add up their results in shared memory (section 5.3.1).

use crate::sums;
use gpu_std::prelude::*;

/// Each thread sums its share of the products. Each block then adds its threads' sums, and leaves
/// one partial sum for the host.
#[kernel]
pub fn dot(a: &[f32], b: &[f32], mut partial_sums: Global<f32>) {
    let mut cache = shared_array![f32; thread::MAX_PER_BLOCK];
    let (me, threads) = (thread::thread_idx_x(), thread::block_dim_x());

    // One check here lets the compiler drop the bounds checks from the loop.
    assert!(a.len() == b.len());
    let mut sum = 0.0;
    for i in thread::grid_stride(a.len()) {
        sum = a[i].mul_add(b[i], sum);
    }
    cache[me] = sum;
    // Every sum is written before any is read.
    thread::sync_threads();

    // Each round folds the upper half of the sums onto the lower half.
    let mut half = threads.next_power_of_two() / 2;
    while half > 0 {
        if me < half && me + half < threads {
            cache[me] += cache[me + half];
        }
        // This round's writes come before the next round's reads. It is outside the `if`, since
        // every thread must reach it.
        thread::sync_threads();
        half /= 2;
    }

    if me == 0 {
        partial_sums[thread::block_idx_x()] = cache[0];
    }
}

/// Each thread reads 16 bytes at a time, the launch fills the whole GPU, and the sum is finished
/// there too, in `total[0]`.
#[kernel]
pub fn dot_tuned(a: &[f32], b: &[f32], mailboxes: &[Atomic<u64>], total: Global<f32>) {
    assert!(a.len() == b.len());
    let (a, a_rest) = a.split_wide::<4>();
    let (b, b_rest) = b.split_wide::<4>();

    let mut sum = 0.0;
    for i in thread::grid_stride(a.len()) {
        let (Wide(a), Wide(b)) = (a[i], b[i]);
        sum += (0..4).fold(0.0, |sum, k| a[k].mul_add(b[k], sum));
    }
    for i in thread::grid_stride(a_rest.len()) {
        sum += a_rest[i] * b_rest[i];
    }
    sums::over_grid(sum, mailboxes, total);
}
