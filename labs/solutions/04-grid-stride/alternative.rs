//! Another right answer: the same loop as an iterator.

use gpu_std::prelude::*;

/// Each thread adds its share of the values to their totals.
#[kernel]
pub fn accumulate(values: &[u32], mut totals: Global<u32>) {
    for i in (thread::index_1d()..values.len()).step_by(thread::count_1d()) {
        totals[i] += values[i];
    }
}
