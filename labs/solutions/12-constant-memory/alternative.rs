//! Another right answer: adds the terms from the lowest power up, with one rounding each.

use gpu_std::prelude::*;

constant!(pub static COEFFICIENTS: [f32; 8]);

/// Each thread evaluates the polynomial at one point.
#[kernel]
pub fn evaluate(xs: &[f32], mut ys: Global<f32>) {
    let i = thread::index_1d();
    let Some(&x) = xs.get(i) else { return };
    let (mut y, mut power) = (0.0, 1.0);
    for k in 0..COEFFICIENTS.len() {
        y = COEFFICIENTS[k].mul_add(power, y);
        power *= x;
    }
    ys[i] = y;
}
