//! Flags, problem sizes and checks for the lessons in `main.rs`.

use crate::cpu;
use crate::input::{self, below, odd_numbers};
use common::prelude::*;
use kernels_gpu::everyday::FILTER;
use rayon::prelude::*;
use std::fmt::Debug;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// a * x + y, for each element
    Saxpy,
    /// Red, green and blue to grey
    Grey,
    /// A 5 x 5 filter over an image
    Convolve,
    /// A matrix times a vector
    Matvec,
    /// A sparse matrix times a vector
    Sparse,
    /// Running sums within each block
    Scan,
    /// The softmax of each row
    Softmax,
    /// The pull of every body on every other
    Gravity,
    /// The nearest centroid to each point
    Centroid,
    /// A binary search for each key
    Search,
}

/// Of the dense matrices.
const COLUMNS: usize = 250;
const CENTROIDS: usize = 16;
const DIMENSIONS: usize = 8;

pub fn main() -> ExitCode {
    sample!(Variant)
        .elements(1 << 20, Needs { host: 16, device: 9 })
        .on_emulator(1 << 18)
        .checks_take(12)
        .ragged(10_007)
        .flags([Flag::Seed])
        .run(|run| run.each_variant(|variant| row(run, variant)))
}

/// Most of the checks need no tolerance, because the inputs are small whole numbers.
fn row(run: &Run, variant: Variant) -> Result<Row> {
    let n = run.size();
    let odd = |array, len| odd_numbers(run, array, len);
    match variant {
        Variant::Saxpy => {
            let (x, y) = (odd(0, n), odd(1, n));
            exact(run, || crate::saxpy(2.5, &x, &y), cpu::saxpy(2.5, &x, &y))
        }
        Variant::Grey => {
            let [rgb] = run.random(3 * n);
            // Rounding may leave a level just under a whole number, which is then cut to the one below.
            within(run, || crate::to_grey(&rgb), cpu::to_grey(&rgb), |a, b| a.abs_diff(*b) <= 1)
        }
        Variant::Convolve => {
            let side = n.isqrt();
            let (image, weights) = (odd(0, side * side), odd(1, FILTER * FILTER));
            let expected = cpu::convolve(&image, &weights, side);
            exact(run, || crate::convolve(&image, &weights, side), expected)
        }
        Variant::Matvec => {
            let (matrix, x) = (odd(0, n.next_multiple_of(COLUMNS)), odd(1, COLUMNS));
            let expected = cpu::matrix_times_vector(&matrix, &x);
            exact(run, || crate::matrix_times_vector(&matrix, &x), expected)
        }
        Variant::Sparse => {
            let rows = n.div_ceil(16);
            let (matrix, x) = (input::sparse(run, rows)?, odd(0, rows));
            let expected = cpu::sparse_times_vector(&matrix, &x);
            exact(run, || crate::sparse_times_vector(&matrix, &x), expected)
        }
        Variant::Scan => {
            let values = below(run, 0, n, 1000);
            exact(run, || crate::scan_blocks(&values), cpu::scan_blocks(&values))
        }
        Variant::Softmax => {
            let scores = odd(0, n.next_multiple_of(COLUMNS));
            // Two `exp`s of up to 4 units in the last place, 12 additions and a division.
            let close = |a: &f32, b: &f32| (a - b).abs() <= 16.0 * f32::EPSILON * b;
            within(run, || crate::softmax(&scores, COLUMNS), cpu::softmax(&scores, COLUMNS), close)
        }
        Variant::Gravity => {
            let bodies = input::bodies(run, 2 * n.isqrt());
            let expected = cpu::gravity(&bodies);
            // One rounding for each body and some for its pull, of sums about as large as the largest.
            let largest = expected.iter().flatten().fold(0.0, |most, it| it.abs().max(most));
            let tolerance = (bodies.len() + 16) as f32 * f32::EPSILON * largest;
            let close =
                |a: &[f32; 3], b: &[f32; 3]| (0..3).all(|i| (a[i] - b[i]).abs() <= tolerance);
            within(run, || crate::gravity(&bodies), expected, close)
        }
        Variant::Centroid => {
            let points = odd(0, n.div_ceil(16) * DIMENSIONS);
            let centroids = odd(1, CENTROIDS * DIMENSIONS);
            let expected = cpu::nearest_centroid(&points, &centroids, DIMENSIONS);
            exact(run, || crate::nearest_centroid(&points, &centroids, DIMENSIONS), expected)
        }
        Variant::Search => {
            // Numbers below `n` are dense enough that some keys are there, and some twice.
            let mut sorted = below(run, 0, n.div_ceil(16), n);
            sorted.par_sort_unstable();
            let keys = below(run, 1, n.div_ceil(8), n);
            exact(run, || crate::binary_search(&sorted, &keys), cpu::binary_search(&sorted, &keys))
        }
    }
}

fn exact<T: PartialEq + Debug + Sync>(
    run: &Run,
    lesson: impl Fn() -> Result<Vec<T>>,
    expected: Vec<T>,
) -> Result<Row> {
    within(run, lesson, expected, T::eq)
}

fn within<T: Debug + Sync>(
    run: &Run,
    lesson: impl Fn() -> Result<Vec<T>>,
    expected: Vec<T>,
    agrees: impl Fn(&T, &T) -> bool + Sync,
) -> Result<Row> {
    Ok(run.measure(Timed::Kernels, lesson, |actual| check::each(actual, &expected, &agrees))?.row())
}
