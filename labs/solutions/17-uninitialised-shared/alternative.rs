//! Another right answer: the first thread's own count is the starting value.

use gpu_std::prelude::*;

/// Each block counts its share of the values, and adds that to `count`.
#[kernel]
pub fn count_above(values: &[u32], limit: u32, count: &[Atomic<u32>]) {
    let block_count = shared_array![Atomic<u32>; 1];

    let mine = thread::grid_stride(values.len()).filter(|&i| values[i] > limit).count() as u32;
    let is_first = thread::thread_idx_x() == 0;
    if is_first {
        block_count[0].store(mine);
    }
    thread::sync_threads();
    if !is_first {
        block_count[0].fetch_add(mine);
    }
    // All counting is done before the count is read.
    thread::sync_threads();

    if thread::thread_idx_x() == 0 {
        count[0].fetch_add(block_count[0].load());
    }
}
