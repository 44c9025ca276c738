//! Another right answer: the work is inside the loop that tries the lock.

use gpu_std::prelude::*;

/// Each thread finds the best of its share, and then compares that with the best so far.
#[kernel]
pub fn best(values: &[u32], lock: &[Atomic<u32>], mut best: Global<u32>) {
    let share = thread::grid_stride(values.len()).map(|i| (values[i], i as u32));
    let Some((value, index)) = share.max() else { return };

    let mut done = false;
    while !done {
        if lock[0].swap(1) == 0 {
            thread::device_fence();
            if best[0] < value {
                best[1] = index;
                best[0] = value;
            }
            thread::device_fence();
            lock[0].store(0);
            done = true;
        }
    }
}
