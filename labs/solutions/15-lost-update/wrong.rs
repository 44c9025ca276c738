//! Fails: wrong value
//!
//! A fence orders one thread's accesses, and keeps no other thread out.

use gpu_std::prelude::*;

/// Each thread counts its share of the values.
#[kernel]
pub fn count_above(values: &[u32], limit: u32, count: &[Atomic<u32>]) {
    for i in thread::grid_stride(values.len()) {
        if values[i] > limit {
            let so_far = count[0].load();
            thread::device_fence();
            count[0].store(so_far + 1);
        }
    }
}
