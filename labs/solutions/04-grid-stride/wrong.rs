//! Fails: race in global memory
//!
//! It steps by one block, and so into the next block's elements.

use gpu_std::prelude::*;

/// Each thread adds its share of the values to their totals.
#[kernel]
pub fn accumulate(values: &[u32], mut totals: Global<u32>) {
    let mut i = thread::index_1d();
    while i < values.len() {
        totals[i] += values[i];
        i += thread::block_dim_x();
    }
}
