//! Fails: wrong value
//!
//! It counts only as many bytes as there are threads.

use gpu_std::prelude::*;

/// Each thread counts its share of the bytes.
#[kernel]
pub fn histogram(bytes: &[u8], bins: &[Atomic<u32>]) {
    let i = thread::index_1d();
    if i < bytes.len() {
        bins[usize::from(bytes[i])].fetch_add(1);
    }
}
