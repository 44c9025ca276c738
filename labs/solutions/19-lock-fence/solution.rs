//! A lock that leaks.

use gpu_std::prelude::*;

/// Each thread finds the best of its share, and then compares that with the best so far.
#[kernel]
pub fn best(values: &[u32], lock: &[Atomic<u32>], mut best: Global<u32>) {
    let share = thread::grid_stride(values.len()).map(|i| (values[i], i as u32));
    let Some((value, index)) = share.max() else { return };

    while lock[0].compare_and_swap(0, 1) != 0 {}
    // Nothing is read before the lock is held.
    thread::device_fence();
    if value > best[0] {
        (best[0], best[1]) = (value, index);
    }
    // Everything is written before the lock is free.
    thread::device_fence();
    lock[0].swap(0);
}
