//! Fails: race in global memory
//!
//! The spare threads stay in bounds, but all write the last element.

use gpu_std::prelude::*;

/// Each thread scales one value, if there is one for it.
#[kernel]
pub fn scale(values: &[f32], factor: f32, mut scaled: Global<f32>) {
    let i = thread::index_1d();
    let i = i.min(values.len() - 1);
    scaled[i] = values[i] * factor;
}
