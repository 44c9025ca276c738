//! The gaps between readings.

use gpu_std::prelude::*;

/// Each thread takes one reading from the next.
#[kernel]
pub fn steps(readings: &[i32], mut steps: Global<i32>) {
    let i = thread::index_1d();
    if i < steps.len() {
        steps[i] = readings[i + 1] - readings[i];
    }
}
