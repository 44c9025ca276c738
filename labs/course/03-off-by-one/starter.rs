//! The gaps between readings. The brief is labs/course/03-off-by-one/README.md.

use gpu_std::prelude::*;

/// Each thread takes one reading from the next.
#[kernel]
pub fn steps(readings: &[i32], mut steps: Global<i32>) {
    let i = thread::index_1d();
    // TODO: the bug is below (1 line).
    if i < readings.len() {
        steps[i] = readings[i + 1] - readings[i];
    }
}
