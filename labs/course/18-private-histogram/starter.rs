//! A histogram for each block. The brief is labs/course/18-private-histogram/README.md.

use gpu_std::prelude::*;

const BINS: usize = 256;

/// Each block counts into bins of its own, and adds them to the result once.
#[kernel]
pub fn histogram(bytes: &[u8], bins: &[Atomic<u32>]) {
    let mut block_bins = shared_array![Atomic<u32>; BINS];

    // TODO: clear, count, and add to `bins` (about 11 lines).
}
