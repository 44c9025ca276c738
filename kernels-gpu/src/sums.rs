//! Fast ways to add up one value from each thread, for the tuned kernels.
//!
//! Blocks must be made of whole warps, and every thread must make the call.

use gpu_std::prelude::*;

/// The sum over a warp, in every lane. Lanes swap registers, so it needs no memory or barrier.
pub fn over_warp(mut sum: f32) -> f32 {
    for distance in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_xor(sum, distance);
    }
    sum
}

/// The sum over a block, in thread 0. Put a barrier between two calls: they share one array.
pub fn over_block(value: f32) -> f32 {
    let mut warp_sums = shared_array![f32; thread::MAX_PER_BLOCK / warp::SIZE];
    let me = thread::thread_idx_x();

    let sum = over_warp(value);
    if me.is_multiple_of(warp::SIZE) {
        warp_sums[me / warp::SIZE] = sum;
    }
    // Every warp's sum is written before the first warp reads them.
    thread::sync_threads();
    let warps = thread::block_dim_x() / warp::SIZE;
    over_warp(if me < warps { warp_sums[me] } else { 0.0 })
}

/// Writes the sum over the whole launch to `total[0]`. The last block to finish adds up all the
/// blocks' sums in a fixed order, which saves a second launch and gives the same bits every time.
///
/// `partial_sums` has room for each block. `blocks_done` starts at zero, and is left at zero.
pub fn over_grid(
    value: f32,
    mut partial_sums: Global<f32>,
    blocks_done: &Atomic<u32>,
    mut total: Global<f32>,
) {
    let (first, blocks) = (thread::thread_idx_x() == 0, thread::grid_dim_x());
    let mut sum = over_block(value);

    if blocks > 1 {
        let mut last = false;
        if first {
            partial_sums[thread::block_idx_x()] = sum;
            // Whichever block sees this block counted also sees its sum.
            thread::device_fence();
            last = blocks_done.fetch_add(1) as usize == blocks - 1;
            thread::device_fence();
        }
        if !thread::sync_threads_or(last) {
            return;
        }
        sum = over_block(thread::block_stride(blocks).map(|i| partial_sums[i]).sum());
    }
    if first {
        total[0] = sum;
        blocks_done.store(0);
    }
}
