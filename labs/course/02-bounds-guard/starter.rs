//! More threads than elements. The brief is labs/course/02-bounds-guard/README.md.

use gpu_std::prelude::*;

/// Each thread scales one value, if there is one for it.
#[kernel]
pub fn scale(values: &[f32], factor: f32, mut scaled: Global<f32>) {
    let i = thread::index_1d();
    // TODO: keep the spare threads away from this (about 2 more lines).
    scaled[i] = values[i] * factor;
}
