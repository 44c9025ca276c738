//! The product in f64, and how far another is from it.

use crate::Matrix;
use common::check::Check;
use rayon::prelude::*;

/// The CPU works out as many whole rows as take about so many products.
const MOST_PRODUCTS: usize = 1 << 31;

/// A sum of products, and the sum of their magnitudes, which is what its errors grow with.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    size: f64,
}

impl Sum {
    fn of(value: f32) -> Self {
        Self { value: value.into(), size: value.abs().into() }
    }

    fn add_product(self, a: f32, b: Self) -> Self {
        Self {
            value: self.value + f64::from(a) * b.value,
            size: self.size + f64::from(a.abs()) * b.size,
        }
    }

    /// How far `other` is off, as a share of the size.
    fn error(self, other: f64) -> f64 {
        if other == self.value { 0.0 } else { (other - self.value).abs() / self.size }
    }
}

pub struct Exact {
    width: usize,
    /// All rows or, of a large product, some from the first to the last.
    rows: Vec<(usize, Vec<Sum>)>,
    /// Of every row, with a weight for each column. These are cheap, as `(a b) w` is `a (b w)`.
    totals: Vec<Sum>,
}

/// No two neighbours have the same, so elements that have changed places show.
fn weight(column: usize) -> f32 {
    1.0 + (column as f64 * 0.618_034).fract() as f32
}

fn total(row: &[f32]) -> Sum {
    row.iter()
        .enumerate()
        .fold(Sum::default(), |sum, (x, &it)| sum.add_product(it, Sum::of(weight(x))))
}

impl Exact {
    pub fn product(a: &Matrix, b: &Matrix) -> Self {
        let [inner, width, height] =
            [a.layout.width, b.layout.width, a.layout.height].map(|it| it as usize);
        let row = |y: usize| {
            let mut sums = vec![Sum::default(); width];
            for (&a, b) in a.values[y * inner..][..inner].iter().zip(b.values.chunks(width)) {
                sums.iter_mut().zip(b).for_each(|(sum, &b)| *sum = sum.add_product(a, Sum::of(b)));
            }
            (y, sums)
        };
        let count = (MOST_PRODUCTS / (inner * width)).max(2).min(height);
        let rows = (0..count)
            .into_par_iter()
            .map(|i| row(i * (height - 1) / (count - 1).max(1)))
            .collect();
        let weighted: Vec<Sum> = b.values.par_chunks(width).map(total).collect();
        let of_row = |a: &[f32]| {
            a.iter().zip(&weighted).fold(Sum::default(), |sum, (&a, &b)| sum.add_product(a, b))
        };
        Self { width, rows, totals: a.values.par_chunks(inner).map(of_row).collect() }
    }

    /// The column, the row and the error of each element that it has.
    fn errors(&self, product: &[f32]) -> impl ParallelIterator<Item = (usize, usize, f64)> {
        self.rows.par_iter().flat_map_iter(move |(y, sums)| {
            let pairs = sums.iter().zip(&product[y * self.width..]).enumerate();
            pairs.map(|(x, (sum, &found))| (x, *y, sum.error(found.into())))
        })
    }

    /// The root of the mean square.
    pub fn error(&self, product: &[f32]) -> f64 {
        let squares: f64 = self.errors(product).map(|(_, _, error)| error * error).sum();
        (squares / (self.rows.len() * self.width) as f64).sqrt()
    }

    pub fn check(&self, product: &[f32], tolerance: f64) -> Check {
        let is_wrong = |error: f64| error > tolerance || error.is_nan();
        if let Some((x, y, error)) = self.errors(product).find_first(|it| is_wrong(it.2)) {
            let found = product[x + y * self.width];
            return Err(format!(
                "column {x} of row {y} is {found}, off by {error:.1e} of its products' size"
            ));
        }
        let rows = product.par_chunks(self.width).zip(&self.totals);
        match rows.position_first(|(row, exact)| is_wrong(exact.error(total(row).value))) {
            Some(y) => Err(format!("the elements of row {y} do not add up")),
            None => Ok(()),
        }
    }
}
