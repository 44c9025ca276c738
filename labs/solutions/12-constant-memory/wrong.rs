//! Fails: too many constant-memory replays
//!
//! Each thread starts at a different term, as if to spread the load.

use gpu_std::prelude::*;

constant!(pub static COEFFICIENTS: [f32; 8]);

/// Each thread evaluates the polynomial at one point.
#[kernel]
pub fn evaluate(xs: &[f32], mut ys: Global<f32>) {
    let i = thread::index_1d();
    if i < xs.len() {
        let term = |k: usize| (0..k).fold(COEFFICIENTS[k], |term, _| term * xs[i]);
        ys[i] = (0..8).map(|step| term((i + step) % 8)).sum();
    }
}
