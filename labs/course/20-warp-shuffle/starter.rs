//! A sum with no memory. The brief is labs/course/20-warp-shuffle/README.md.

use gpu_std::prelude::*;

/// Each warp adds up its lanes' values.
#[kernel]
pub fn warp_sums(values: &[u32], mut sums: Global<u32>) {
    let i = thread::index_1d();
    let mut value = if i < values.len() { values[i] } else { 0 };

    // TODO: add up the warp's values, and write the total (about 6 lines).
}
