//! Another right answer: each thread looks back, and the first has nothing to do.

use gpu_std::prelude::*;

/// Each thread takes one reading from the next.
#[kernel]
pub fn steps(readings: &[i32], mut steps: Global<i32>) {
    let i = thread::index_1d();
    if (1..readings.len()).contains(&i) {
        steps[i - 1] = readings[i] - readings[i - 1];
    }
}
