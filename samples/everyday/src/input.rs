//! Random inputs. `array` tells one of a variant's arrays from another.

use crate::Sparse;
use common::memory::from_fn;
use common::prelude::*;
use kernels_gpu::everyday::Body;
use rayon::prelude::*;

/// Odd numbers from -15 to 15. Short sums of their products are exact in an `f32`, whether or not the
/// compiler fuses or reorders them.
pub fn odd_numbers(run: &Run, array: usize, len: usize) -> Vec<f32> {
    let mut values = vec![0.0; len];
    run.fill_with_odd_numbers(array, &mut values, 15);
    values
}

/// Whole numbers from 0 up to, but not including, `limit`.
pub fn below(run: &Run, array: usize, len: usize, limit: usize) -> Vec<u32> {
    let mut values = vec![0_u32; len];
    run.fill_random(array, &mut values);
    values.par_iter_mut().for_each(|value| *value = (*value as usize % limit) as u32);
    values
}

/// A square matrix whose rows have 1 to 31 entries each, in any columns.
pub fn sparse(run: &Run, rows: usize) -> Result<Sparse, Refusal> {
    let too_many = || Refusal::Usage("the entries are counted in 32 bits: lower --size".to_owned());
    let mut starts = vec![0_u32];
    for (row, more) in below(run, 1, rows, 31).into_iter().enumerate() {
        starts.push(starts[row].checked_add(1 + more).ok_or_else(too_many)?);
    }
    let len = starts[rows] as usize;
    Ok(Sparse { starts, columns: below(run, 2, len, rows), values: odd_numbers(run, 3, len) })
}

/// Bodies in a cube of side 1, with masses from 0 to 1.
pub fn bodies(run: &Run, len: usize) -> Vec<Body> {
    let [x, y, z, mass] = run.random(len);
    from_fn(len, |i| Body { x: x[i], y: y[i], z: z[i], mass: mass[i] })
}
