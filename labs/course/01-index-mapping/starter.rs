//! One thread, one element. The brief is labs/course/01-index-mapping/README.md.

use gpu_std::prelude::*;

/// Each thread adds one pair.
#[kernel]
pub fn add(a: &[u32], b: &[u32], mut sum: Global<u32>) {
    // TODO: find this thread's element, and add it (about 2 lines).
}
