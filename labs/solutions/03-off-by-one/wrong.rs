//! Fails: element not written
//!
//! The guard is now one too tight.

use gpu_std::prelude::*;

/// Each thread takes one reading from the next.
#[kernel]
pub fn steps(readings: &[i32], mut steps: Global<i32>) {
    let i = thread::index_1d();
    if i + 1 < steps.len() {
        steps[i] = readings[i + 1] - readings[i];
    }
}
