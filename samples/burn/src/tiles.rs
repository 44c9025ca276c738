//! The operands of the tensor cores, and the CPU's forecast of their sums.

use crate::arithmetic::{Job, Load};
use common::prelude::*;
use cust::stream::Stream;
use gpu_std::{half::f16, tensor::SIDE, warp};
use kernels_gpu::burn::{Tally, Tile, Tiles, multiply_tiles};
use std::array::from_fn;

const WARPS: usize = 8;
const ELEMENTS: usize = SIDE * SIDE;
/// How many random numbers the operands take.
pub const RANDOM_NUMBERS: usize = WARPS * 4 * ELEMENTS;
/// Halfway from 2^23 to 2^24.
const START: f32 = (3 << 22) as f32;
/// Sixteen products of such numbers cannot take a sum out of that range.
const LARGEST: f64 = 511.0;

pub struct Products {
    tiles: DeviceBuffer<Tiles>,
    /// For each warp, the total of all elements of its four products.
    totals: Vec<i64>,
}

impl Products {
    pub fn new(random: &[f64]) -> Result<Self> {
        let tile = |number: usize| -> Tile {
            from_fn(|i| {
                f16::from_f32(((2.0 * random[number * ELEMENTS + i] - 1.0) * LARGEST).round() as f32)
            })
        };
        let tiles: [Tiles; WARPS] = from_fn(|warp| {
            let [left, right] = [0, 2].map(|first| from_fn(|i| tile(4 * warp + first + i)));
            [left, left.map(|tile| tile.map(|value| -value)), right]
        });
        Ok(Self {
            totals: tiles.iter().map(total).collect(),
            tiles: DeviceBuffer::from_slice(&tiles)?,
        })
    }
}

/// Column `k` of each left factor meets row `k` of each right one.
fn total([left, _, right]: &Tiles) -> i64 {
    let sum = |tiles: &[Tile; 2], place: &dyn Fn(usize) -> usize| -> i64 {
        tiles.iter().flat_map(|tile| (0..SIDE).map(|i| tile[place(i)].to_f32() as i64)).sum()
    };
    (0..SIDE)
        .map(|k| sum(left, &|row| row * SIDE + k) * sum(right, &|column| k * SIDE + column))
        .sum()
}

impl Load for Products {
    fn warps(&self) -> usize {
        WARPS
    }

    fn operations_per_round(&self) -> usize {
        8 * 2 * SIDE.pow(3)
    }

    fn launch(&self, job: Job, stream: &Stream, tallies: &mut DeviceBuffer<Tally>) -> Result<()> {
        let start = START + job.nudge as f32;
        // SAFETY: each warp writes its own tally, and the caller waits before it reads them.
        Ok(unsafe {
            launch!(multiply_tiles<<<job.blocks, WARPS * warp::SIZE, 0, stream>>>(&self.tiles, start, job.pace, tallies))
        }?)
    }

    fn checksum(&self, job: Job, warp: usize, _rounds: u64) -> u64 {
        (4 * ELEMENTS as u64 * u64::from(START.to_bits() + job.nudge))
            .wrapping_add_signed(self.totals[warp])
    }
}
