//! Kernels that do nothing but move memory.

use gpu_std::prelude::*;

/// Each thread reads its share of `zeros`. Reporting any set bit is what keeps the reads alive.
#[kernel]
pub fn read(zeros: &[Wide<u32, 4>], set_bits: &[Atomic<u32>]) {
    let mut bits = 0;
    for i in thread::grid_stride(zeros.len()) {
        let Wide([a, b, c, d]) = zeros[i];
        bits |= a | b | c | d;
    }
    if bits != 0 {
        set_bits[0].fetch_or(bits);
    }
}

/// Each thread copies 16 bytes.
#[kernel]
pub fn copy(from: &[Wide<u32, 4>], mut to: Global<Wide<u32, 4>>) {
    let i = thread::index_1d();
    if i < from.len() {
        to[i] = from[i];
    }
}
