//! Adding up an array. Blocks cannot wait for each other, so each of the first three kernels turns
//! `values` into fewer `sums`, and the host launches it again until one is left.

use crate::sums;
use gpu_std::prelude::*;

/// This thread's two values, added. The second is `half` further on, so both reads are coalesced.
fn pair(values: &[f32], half: usize) -> f32 {
    let value = |i: usize| values.get(i).copied().unwrap_or(0.0);
    let i = thread::index_1d();
    if i < half { value(i) + value(i + half) } else { 0.0 }
}

/// Each thread leaves one sum. So every round of halving is a launch, and goes through global memory.
#[kernel]
pub fn sum_in_global(values: &[f32], mut sums: Global<f32>) {
    let i = thread::index_1d();
    if i < sums.len() {
        sums[i] = pair(values, sums.len());
    }
}

/// Each block leaves one sum. It does its rounds of halving in shared memory.
#[kernel]
pub fn sum_in_shared(values: &[f32], mut sums: Global<f32>) {
    let mut cache = shared_array![f32; thread::MAX_PER_BLOCK];
    let me = thread::thread_idx_x() as u32;
    cache[me as usize] = pair(values, values.len().div_ceil(2));

    let mut left = thread::block_dim_x() as u32;
    while left > 1 {
        // The last round's writes come before this round's reads.
        thread::sync_threads();
        let half = left.div_ceil(2);
        if me + half < left {
            cache[me as usize] += cache[(me + half) as usize];
        }
        left = half;
    }
    if me == 0 && thread::block_idx_x() < sums.len() {
        sums[thread::block_idx_x()] = cache[0];
    }
}

/// Each block leaves one sum. Its warps do their rounds in registers, with one barrier in all.
#[kernel]
pub fn sum_by_shuffle(values: &[f32], mut sums: Global<f32>) {
    let sum = sums::over_block(pair(values, values.len().div_ceil(2)));
    if thread::thread_idx_x() == 0 && thread::block_idx_x() < sums.len() {
        sums[thread::block_idx_x()] = sum;
    }
}

/// Values that a thread of `sum_tuned` reads in one turn, as four loads of 16 bytes.
pub const PER_TURN: usize = 16;

/// One launch that just fills the GPU. Each thread adds up a long share by itself, so the threads
/// have to combine their sums only once. What counts then is the number of bytes in flight.
#[kernel]
pub fn sum_tuned(values: &[f32], mailboxes: &[Atomic<u64>], total: Global<f32>) {
    thread::limit_registers::<32>();
    // A warp takes a piece at a time, so each of its loads is coalesced.
    let (pieces, _) = values.split_wide::<4>().0.as_chunks::<{ warp::SIZE * PER_TURN / 4 }>();
    let mut sum = 0.0;
    for i in thread::grid_stride(pieces.len() * warp::SIZE) {
        let (piece, lane) = (&pieces[i / warp::SIZE], i % warp::SIZE);
        for load in 0..PER_TURN / 4 {
            let Wide([a, b, c, d]) = piece[lane + load * warp::SIZE];
            sum += (a + b) + (c + d);
        }
    }
    let done = pieces.len() * warp::SIZE * PER_TURN;
    for i in thread::grid_stride(values.len() - done) {
        sum += values[done + i];
    }
    sums::over_grid(sum, mailboxes, total);
}
