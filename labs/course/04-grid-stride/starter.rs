//! More elements than threads. The brief is labs/course/04-grid-stride/README.md.

use gpu_std::prelude::*;

/// Each thread adds its share of the values to their totals.
#[kernel]
pub fn accumulate(values: &[u32], mut totals: Global<u32>) {
    // TODO: loop over this thread's elements (about 5 lines).
}
