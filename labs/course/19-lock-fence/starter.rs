//! A lock that leaks. The brief is labs/course/19-lock-fence/README.md.

use gpu_std::prelude::*;

/// Each thread finds the best of its share, and then compares that with the best so far.
#[kernel]
pub fn best(values: &[u32], lock: &[Atomic<u32>], mut best: Global<u32>) {
    let share = thread::grid_stride(values.len()).map(|i| (values[i], i as u32));
    let Some((value, index)) = share.max() else { return };

    // TODO: the bug is below (2 lines are missing).
    while lock[0].compare_and_swap(0, 1) != 0 {}
    if value > best[0] {
        (best[0], best[1]) = (value, index);
    }
    lock[0].swap(0);
}
