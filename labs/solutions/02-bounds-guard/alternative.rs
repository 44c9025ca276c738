//! Another right answer: asks the slice whether it has the element.

use gpu_std::prelude::*;

/// Each thread scales one value, if there is one for it.
#[kernel]
pub fn scale(values: &[f32], factor: f32, mut scaled: Global<f32>) {
    let i = thread::index_1d();
    let Some(value) = values.get(i) else { return };
    scaled[i] = factor * value;
}
