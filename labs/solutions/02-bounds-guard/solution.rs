//! More threads than elements.

use gpu_std::prelude::*;

/// Each thread scales one value, if there is one for it.
#[kernel]
pub fn scale(values: &[f32], factor: f32, mut scaled: Global<f32>) {
    let i = thread::index_1d();
    if i < values.len() {
        scaled[i] = values[i] * factor;
    }
}
