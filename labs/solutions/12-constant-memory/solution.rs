//! One table for every thread.

use gpu_std::prelude::*;

constant!(pub static COEFFICIENTS: [f32; 8]);

/// Each thread evaluates the polynomial at one point.
#[kernel]
pub fn evaluate(xs: &[f32], mut ys: Global<f32>) {
    let i = thread::index_1d();
    if i < xs.len() {
        let mut y = 0.0;
        for coefficient in COEFFICIENTS.iter().rev() {
            y = y * xs[i] + coefficient;
        }
        ys[i] = y;
    }
}
