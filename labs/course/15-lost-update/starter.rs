//! The count that comes out low. The brief is labs/course/15-lost-update/README.md.

use gpu_std::prelude::*;

/// Each thread counts its share of the values.
#[kernel]
pub fn count_above(values: &[u32], limit: u32, count: &[Atomic<u32>]) {
    // TODO: the bug is below (2 lines).
    for i in thread::grid_stride(values.len()) {
        if values[i] > limit {
            let so_far = count[0].load();
            count[0].store(so_far + 1);
        }
    }
}
