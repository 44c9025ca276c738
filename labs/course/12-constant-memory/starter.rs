//! One table for every thread. The brief is labs/course/12-constant-memory/README.md.

use gpu_std::prelude::*;

constant!(pub static COEFFICIENTS: [f32; 8]);

/// Each thread evaluates the polynomial at one point.
#[kernel]
pub fn evaluate(xs: &[f32], mut ys: Global<f32>) {
    let i = thread::index_1d();
    // TODO: evaluate the polynomial at `xs[i]` (about 7 lines).
}
