//! Another right answer: each thread takes one run of neighbouring bytes.

use gpu_std::prelude::*;

/// Each thread counts its share of the bytes.
#[kernel]
pub fn histogram(bytes: &[u8], bins: &[Atomic<u32>]) {
    let each = bytes.len().div_ceil(thread::count_1d());
    for &byte in bytes.iter().skip(thread::index_1d() * each).take(each) {
        bins[byte as usize].fetch_add(1);
    }
}
