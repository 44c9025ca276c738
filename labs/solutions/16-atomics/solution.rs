//! A histogram.

use gpu_std::prelude::*;

/// Each thread counts its share of the bytes.
#[kernel]
pub fn histogram(bytes: &[u8], bins: &[Atomic<u32>]) {
    for i in thread::grid_stride(bytes.len()) {
        bins[usize::from(bytes[i])].fetch_add(1);
    }
}
