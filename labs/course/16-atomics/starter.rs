//! A histogram. The brief is labs/course/16-atomics/README.md.

use gpu_std::prelude::*;

/// Each thread counts its share of the bytes.
#[kernel]
pub fn histogram(bytes: &[u8], bins: &[Atomic<u32>]) {
    // TODO: add one to the bin of each byte (about 3 lines).
}
