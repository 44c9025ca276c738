//! A tensor core's work. `isa::tensor` says which lane holds what.

use super::Result;
use super::step::Runner;
use crate::code::Tensor;
use crate::fault::FaultKind;
use crate::lanes::{Mask, Reg, Row, WARP_SIZE, first, select};
use crate::memory::{LOCAL_WINDOW, window};
use std::array::from_fn;

const SIDE: usize = 16;
/// Of the exponent of zero, which must never be the largest.
const NO_EXPONENT: i32 = -1000;

impl Runner<'_, '_> {
    #[inline(never)]
    pub fn tensor(&mut self, op: &Tensor) -> Result {
        let mask = self.path.mask;
        if mask != Mask::MAX {
            let action = format!("used a tensor core without lane {} of its warp", first(!mask));
            return Err(self.fault(FaultKind::WarpMask, first(mask), action));
        }
        match op {
            &Tensor::Tile { start, pitch } => self.check_tile(start, pitch),
            Tensor::Product { factors, by_columns, sums, result } => {
                self.multiply(factors, *by_columns, sums, result);
                Ok(())
            }
        }
    }

    fn check_tile(&mut self, start: Reg, pitch: Reg) -> Result {
        let registers = self.registers();
        let tile = |lane| (registers.get(start, lane), registers.get(pitch, lane));
        let ((start, pitch), others) = (tile(0), select(|lane| tile(lane) != tile(0)));
        let (kind, lane, action) = if others != 0 {
            (
                FaultKind::WarpMask,
                first(others),
                "named another tile than lane 0 of its warp".into(),
            )
        } else if window(start) == LOCAL_WINDOW {
            let action =
                "named a tile in its own local memory, which the rest of its warp cannot reach";
            (FaultKind::WarpMask, 0, action.into())
        } else if start % 32 != 0 {
            let action =
                format!("named a tile that starts {} bytes past a multiple of 32", start % 32);
            (FaultKind::Misaligned, 0, action)
        } else if pitch % 16 != 0 {
            let action = format!("named a tile whose stride of {pitch} bytes is no multiple of 16");
            (FaultKind::Misaligned, 0, action)
        } else {
            return Ok(());
        };
        Err(self.fault(kind, lane, action))
    }

    fn multiply(
        &mut self,
        factors: &[[Reg; 8]; 2],
        by_columns: [bool; 2],
        sums: &[Reg; 8],
        result: &[Reg; 8],
    ) {
        // The rows of the left factor, and the columns of the right one.
        let is_turned = [by_columns[0], !by_columns[1]];
        let registers = self.registers();
        let [left, right] = [0, 1].map(|side| {
            lines(is_turned[side], |word, lane| registers.row(factors[side][word].lo)[lane])
                .map(|line| Line { values: line.map(value), exponents: line.map(exponent) })
        });
        let place = |word: usize, lane: usize| (lane % SIDE, lane / SIDE * 8 + word);
        let values: [Row; 8] = from_fn(|word| {
            Row(from_fn(|lane| {
                let (row, column) = place(word, lane);
                let sum = f32::from_bits(registers.row(sums[word].lo)[lane]);
                add_products(&left[row], &right[column], sum)
            }))
        });
        for (output, values) in result.iter().zip(&values) {
            self.registers().set_row(output.lo, values, Mask::MAX);
        }
        if self.warp.undefined.is_empty() {
            return;
        }

        // An undefined element spoils its row or column of the result.
        let mut undefined = self.undefined();
        let [rows, columns] = [0, 1].map(|side| {
            lines(is_turned[side], |word, lane| undefined.bits(factors[side][word], lane) as u32)
                .map(|line| line != [0; SIDE])
        });
        let inputs = || factors.as_flattened().iter().chain(sums).map(|it| it.lo);
        let origin = (0..WARP_SIZE).find_map(|lane| undefined.origin(inputs(), lane));
        let bits: [Row; 8] = from_fn(|word| {
            Row(from_fn(|lane| {
                let (row, column) = place(word, lane);
                let is_spoiled =
                    rows[row] || columns[column] || undefined.bits(sums[word], lane) != 0;
                u32::from(is_spoiled).wrapping_neg()
            }))
        });
        for (output, bits) in result.iter().zip(&bits) {
            undefined.set(output.lo, Mask::MAX, Some(bits).zip(origin.as_ref()));
        }
    }
}

/// A factor's elements, given each word of each lane.
fn lines(is_turned: bool, word: impl Fn(usize, usize) -> u32) -> [[u16; SIDE]; SIDE] {
    let at = |line, along: usize| {
        (word(along % 8 / 2, along / 8 * SIDE + line) >> (along % 2 * 16)) as u16
    };
    from_fn(|i| from_fn(|j| if is_turned { at(j, i) } else { at(i, j) }))
}

struct Line {
    values: [f32; SIDE],
    exponents: [i32; SIDE],
}

fn value(half: u16) -> f32 {
    let (sign, size) = (u32::from(half >> 15) << 31, u32::from(half & 0x7fff) << 13);
    match half & 0x7c00 {
        0x7c00 => f32::from_bits(sign | 0x7f80_0000 | size),
        _ => f32::from_bits(sign | size) * power_of_two(112) as f32,
    }
}

fn exponent(half: u16) -> i32 {
    if half << 1 == 0 { NO_EXPONENT } else { i32::from(half >> 10 & 31).max(1) - 15 }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// As an H100 does it: each term keeps 25 bits below the largest exponent, and the total is cut off.
fn add_products(a: &Line, b: &Line, sum: f32) -> u32 {
    // They are exact.
    let products: [f32; SIDE] = from_fn(|k| a.values[k] * b.values[k]);
    match products.iter().sum::<f32>() + sum {
        rough if rough.is_nan() => return 0x7fff_ffff,
        rough if rough.is_infinite() => return rough.to_bits(),
        _ => {}
    }
    let own = if sum == 0.0 { -126 } else { ((sum.to_bits() >> 23 & 255) as i32).max(1) - 127 };
    let largest = (0..SIDE).map(|k| a.exponents[k] + b.exponents[k]).fold(own, i32::max);
    let cut = |term: f32| i64::from((f64::from(term) * power_of_two(25 - largest)) as i32);
    let total = products.into_iter().map(cut).fold(cut(sum), |all, it| all + it);
    let exact = total as f64 * power_of_two(largest - 25);
    let nearest = exact as f32;
    nearest.to_bits() - u32::from(f64::from(nearest).abs() > exact.abs())
}
