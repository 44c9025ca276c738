//! The operands of the f32 and f64 units, and the CPU's forecast of their sums.

use crate::arithmetic::{Job, Load};
use common::prelude::*;
use cust::{memory::DeviceCopy, stream::Stream};
use gpu_std::warp;
use kernels_gpu::burn::{COLUMNS, Factors, Float, ROWS, TERMS, Tally, Terms, multiply_add};
use std::array::from_fn;

const WARPS: usize = 4;
const SUMS: usize = ROWS * COLUMNS;
/// Halfway from 1 to 2. A round moves a sum by at most 3 steps, of at least 2^22 to either end.
const START: f64 = 1.5;

pub trait Operand: Float + DeviceCopy {
    fn nearest(value: f64) -> Self;
    fn with_bits(bits: u64) -> Self;
}

macro_rules! operands {
    ($($type:ty),*) => {$(
        impl Operand for $type {
            fn nearest(value: f64) -> Self {
                value as Self
            }
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
        }
    )*};
}
operands!(f32, f64);

/// Every operand is odd in its last bit, so no product lies halfway between two floats, where
/// rounding would depend on the sum.
fn odd<T: Operand>(value: T) -> T {
    T::with_bits(value.bits() | 1)
}

fn terms<T: Operand>(random: &[f64]) -> Terms<T> {
    let rows: [[T; TERMS]; ROWS] = from_fn(|row| {
        let [first, second, third] =
            from_fn(|i| odd(T::nearest((1.0 + random[3 * row + i]) / 32.0)));
        [first, -second, -odd(first - second + (third + third)), third + third]
    });
    from_fn(|term| rows.map(|row| row[term]))
}

fn factors<T: Operand>(random: &[f64]) -> Factors<T> {
    from_fn(|i| odd(T::nearest((1.0 + random[i]) / 2.0)))
}

/// How much one round adds to a thread's checksum.
fn change_per_round<T: Operand>(a: &Terms<T>, b: &Factors<T>) -> u64 {
    let start = T::nearest(START);
    let sum = |row: usize, b: T| a.iter().fold(start, |sum, a| a[row].mul_add(b, sum));
    let sums = (0..ROWS).flat_map(|row| b.map(|b| sum(row, b)));
    sums.map(|sum| sum.bits().wrapping_sub(start.bits())).fold(0, u64::wrapping_add)
}

fn start<T: Operand>(job: Job) -> T {
    T::with_bits(T::nearest(START).bits() + u64::from(job.nudge))
}

pub struct Floats<T: Operand> {
    terms: Terms<T>,
    factors: DeviceBuffer<Factors<T>>,
    /// What a round adds to each warp's checksum.
    changes: [u64; WARPS],
}

impl<T: Operand> Floats<T> {
    pub fn new(random: &[f64]) -> Result<Self> {
        let (terms, each) = (terms(random), random.rchunks(COLUMNS).take(WARPS * warp::SIZE));
        let factors = Vec::from_iter(each.map(factors));
        let changes = from_fn(|warp| {
            let lanes = factors[warp * warp::SIZE..][..warp::SIZE].iter();
            lanes.map(|own| change_per_round(&terms, own)).fold(0, u64::wrapping_add)
        });
        Ok(Self { terms, factors: DeviceBuffer::from_slice(&factors)?, changes })
    }
}

impl<T: Operand> Load for Floats<T> {
    fn warps(&self) -> usize {
        WARPS
    }

    fn operations_per_round(&self) -> usize {
        2 * TERMS * SUMS * warp::SIZE
    }

    fn launch(&self, job: Job, stream: &Stream, tallies: &mut DeviceBuffer<Tally>) -> Result<()> {
        // SAFETY: each warp writes its own tally, and the caller waits before it reads them.
        Ok(unsafe {
            launch!(multiply_add::<T><<<job.blocks, WARPS * warp::SIZE, 0, stream>>>(self.terms, &self.factors, start::<T>(job), job.pace, tallies))
        }?)
    }

    fn checksum(&self, job: Job, warp: usize, rounds: u64) -> u64 {
        let unchanged = start::<T>(job).bits().wrapping_mul((SUMS * warp::SIZE) as u64);
        unchanged.wrapping_add(rounds.wrapping_mul(self.changes[warp]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kernels_gpu::burn::MOST_ROUNDS;

    /// Every round worked out in full. `flip` is a sum, and the bits to flip in it halfway.
    fn in_full<T: Operand>(a: &Terms<T>, b: &Factors<T>, rounds: u64, flip: (usize, u64)) -> u64 {
        let mut sums = [T::nearest(START); SUMS];
        for round in 0..rounds {
            if round == rounds / 2 {
                sums[flip.0] = T::with_bits(sums[flip.0].bits() ^ flip.1);
            }
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum = a.iter().fold(*sum, |sum, a| a[i / COLUMNS].mul_add(b[i % COLUMNS], sum));
            }
        }
        sums.map(T::bits).into_iter().fold(0, u64::wrapping_add)
    }

    /// Operands from both ends of their range, and some from between.
    fn examples<T: Operand>() -> impl Iterator<Item = (Terms<T>, Factors<T>)> {
        let ends =
            [0.0, 1f64.next_down()].map(|end| from_fn(|i| if i % 3 == 1 { 0.0 } else { end }));
        let between =
            (1..=2).map(|seed| from_fn(|i| (f64::from(seed) * 0.377 + i as f64 * 0.618).fract()));
        ends.into_iter()
            .chain(between)
            .map(|random: [f64; 20]| (terms(&random), factors(&random[12..])))
    }

    fn foretells<T: Operand>(rounds: u64) {
        for (a, b) in examples::<T>().skip(1).take(2) {
            let unchanged = T::nearest(START).bits().wrapping_mul(SUMS as u64);
            let foretold = unchanged.wrapping_add(rounds.wrapping_mul(change_per_round(&a, &b)));
            assert_eq!(in_full(&a, &b, rounds, (0, 0)), foretold);
        }
    }

    #[test]
    fn one_round_foretells_the_longest_launch() {
        foretells::<f32>(MOST_ROUNDS);
        // Its sums have 2^29 times the room.
        foretells::<f64>(1000);
    }

    fn notices_flips<T: Operand>() {
        for (a, b) in examples::<T>() {
            let right = in_full(&a, &b, 20, (0, 0));
            for flip in
                (0..SUMS).flat_map(|sum| (0..8 * size_of::<T>()).map(move |bit| (sum, 1 << bit)))
            {
                assert_ne!(in_full(&a, &b, 20, flip), right, "{flip:?}");
            }
        }
    }

    #[test]
    fn any_flipped_bit_of_any_sum_changes_the_checksum() {
        notices_flips::<f32>();
        notices_flips::<f64>();
    }
}
