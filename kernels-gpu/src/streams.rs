//! A light kernel, so that copying is most of the work (sections 10.4 to 10.7).

use gpu_std::prelude::*;

/// Each output needs this many inputs past its own, so chunks of input overlap by as much.
pub const OVERLAP: usize = 2;

/// Each thread averages three neighbours in `a` and in `b`, and then the two averages.
#[kernel]
pub fn average(a: &[f32], b: &[f32], mut c: Global<f32>) {
    for i in thread::grid_stride(c.len()) {
        let mean_a = (a[i] + a[i + 1] + a[i + 2]) / 3.0;
        let mean_b = (b[i] + b[i + 1] + b[i + 2]) / 3.0;
        c[i] = (mean_a + mean_b) / 2.0;
    }
}
