//! The dot product that the book returns to in chapters 5 and 11 and in its appendix.

use crate::{Refusal, Row, check};
use rayon::prelude::*;

/// Element `i` of the first vector.
pub fn a(i: usize) -> f32 {
    i as f32
}

/// Element `i` of the second vector.
pub fn b(i: usize) -> f32 {
    2.0 * i as f32
}

/// Sets `values[i]` to `element(i)`.
pub fn fill(values: &mut [f32], element: impl Fn(usize) -> f32 + Sync) {
    let values = values.par_iter_mut().enumerate().with_min_len(1 << 16);
    values.for_each(|(i, value)| *value = element(i));
}

/// The product of the first `len` elements, in `f64`: one long `f32` sum would be further off than
/// the GPU is.
pub fn on_cpu(len: usize) -> f64 {
    (0..len).into_par_iter().with_min_len(1 << 16).map(|i| f64::from(a(i)) * f64::from(b(i))).sum()
}

/// How far off, as a fraction, a right `f32` sum of `len` positive terms can be with this launch.
///
/// Each addition may round by half an epsilon. A term goes through its thread's additions, at most
/// ten in its block, and at most one for each block. Refuses a launch where that bounds nothing.
pub fn tolerance(len: usize, blocks: u32, threads: u32) -> Result<f64, Refusal> {
    const MOST_ADDITIONS: usize = 1 << 18;
    let (blocks, threads) = (blocks as usize, threads as usize);
    let busy_blocks = blocks.min(len.div_ceil(threads));
    let additions = len.div_ceil(blocks * threads) + 10 + busy_blocks;
    if additions > MOST_ADDITIONS {
        return Err(Refusal::Usage(format!(
            "{blocks} blocks of {threads} would add {additions} terms in a row, \
             more than an f32 sum can take and stay right: change --blocks"
        )));
    }
    Ok(additions as f64 * f64::from(f32::EPSILON) / 2.0)
}

/// The row for a variant whose answer is `value`.
pub fn row(value: f32, expected: f64, tolerance: f64) -> Row {
    let check = check::close(value, expected, tolerance);
    Row::new(check).cell("result", format!("{value:e}")).data("result", value)
}
