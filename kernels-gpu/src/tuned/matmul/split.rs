//! A product as accurate as f32's, on tensor cores that take only f16.
//!
//! Each row of the left factor and each column of the right one is a *line*. It is scaled by a power of
//! two to fill f16's range, and each of its values is split into a high and a low f16. Three of their four
//! products give 22 bits. A tensor core cuts off its sums, so the long ones are kept outside it.
//!
//! A value far below its line's largest loses bits. Where that could matter, the f32 units redo the tile.

use crate::matmul::{LARGE_TILE, multiply_large_tile, or_zero};
use crate::unroll::unroll;
use gpu_std::prelude::*;
use gpu_std::tensor::{Left, Right, SIDE, Sums};
use std::array::from_fn;

pub const THREADS: usize = 256;
/// A block's warps, across and down.
pub const WARPS: (usize, usize) = (4, 2);
/// The rows that a block of `find_largest` looks at. It has a thread for each of so many columns.
pub const PATCH: (usize, usize) = (THREADS, 32);

type Eight = Wide<f16, 8>;
/// A tile as four strips of 16 rows: the left and the right half of its high parts, then of its low ones.
pub type SplitTile = [Eight; 4 * SIDE];
/// In shared memory a row has the four side by side. A fifth keeps rows in different banks.
const STRIDE: usize = 5 * 8;
/// A scaled value under this has a low part too small for f16 to hold in full.
const TINY: f32 = 0.25;

/// The exponent of the power of two that takes a line's largest value to between 2^14 and 2^15.
fn exponent(largest: u32) -> i32 {
    (141 - (largest >> 23) as i32).min(126)
}

/// Each thread goes down a piece of one column. `lines` starts as zeros, and has two words for each: the
/// bits of its largest magnitude, and how many of its values are tiny.
#[kernel]
pub fn find_largest(matrix: Input<f32>, is_left: bool, lines: &[Atomic<u32>]) {
    let (x, top) = (thread::index_1d(), thread::block_idx_y() * PATCH.1);
    let mut sizes: [u32; PATCH.1] =
        from_fn(|i| or_zero(&matrix, (x as u32, (top + i) as u32)).abs().to_bits());
    let mut line = x;
    if is_left {
        // Lanes swap halves five times, after which lane `i` has all that its warp read of row `i`.
        for half in [16, 8, 4, 2, 1] {
            for i in 0..half {
                let (low, high) = (sizes[i], sizes[i + half]);
                let (kept, given) =
                    if warp::lane_id() & half == 0 { (low, high) } else { (high, low) };
                sizes[i] = kept.max(warp::shuffle_xor(given, half));
            }
        }
        line = top + warp::lane_id();
    } else {
        sizes[0] = sizes.into_iter().fold(0, u32::max);
    }
    if sizes[0] != 0 {
        lines[2 * line].fetch_max(sizes[0]);
    }
}

/// Each warp splits one tile. Those that a block of the product needs lie together, `per_step` for each of
/// its `steps`. The grid covers the matrix as it is padded to whole blocks.
#[kernel]
pub fn split(
    matrix: Input<f32>,
    is_left: bool,
    lines: &[Atomic<u32>],
    per_step: u32,
    steps: u32,
    mut tiles: Global<SplitTile>,
) {
    let (lane, across, down) =
        (warp::lane_id(), thread::index_1d() / warp::SIZE, thread::block_idx_y());
    let (step, tile) =
        if is_left { (across as u32, down as u32) } else { (down as u32, across as u32) };
    let place = ((tile / per_step * steps + step) * per_step + tile % per_step) as usize;
    if step >= steps || place >= tiles.len() {
        return;
    }
    let (x, y) = (across * SIDE + lane / SIDE * 8, down * SIDE + lane % SIDE);
    let line = |i: usize| if is_left { y } else { x + i };
    let scaled: [f32; 8] = from_fn(|i| {
        let scale = f32::from_bits(((127 + exponent(lines[2 * line(i)].load())) as u32) << 23);
        let value = or_zero(&matrix, ((x + i) as u32, y as u32));
        if value != 0.0 && (value * scale).abs() < TINY {
            lines[2 * line(i) + 1].fetch_add(1);
        }
        value * scale
    });
    let high = scaled.map(f16::from_f32);
    let low = from_fn(|i| f16::from_f32(scaled[i] - high[i].to_f32()));
    let tile = &mut tiles[place];
    (tile[lane], tile[lane + warp::SIZE]) = (Wide(high), Wide(low));
}

/// What `multiply_split::<N>` needs: two halves, each with the tiles for one step.
pub const fn shared_bytes(n: usize) -> usize {
    2 * (WARPS.0 + WARPS.1) * n * SIDE * STRIDE * size_of::<f16>()
}

/// Each warp works out `N` by `N` tiles. It flags in `doubts` each `LARGE_TILE` that must be redone.
#[kernel(<2>, <4>)]
pub fn multiply_split<const N: usize>(
    left: &[SplitTile],
    right: &[SplitTile],
    steps: usize,
    rows: &[u32],
    columns: &[u32],
    mut c: Output<f32>,
    doubts: &[Atomic<u32>],
) {
    let (me, mut shared) = (thread::thread_idx_x() % THREADS, Shared::<Eight>::dynamic());
    let (across, down) = (me / warp::SIZE % WARPS.0, me / warp::SIZE / WARPS.0);
    let (lefts, rights) = (WARPS.1 * N, WARPS.0 * N);
    let half = (lefts + rights) * SIDE * STRIDE / 8;
    let shared = &mut shared[..2 * half];

    // The block moves four tiles at a time: first the left ones, and then the right ones.
    let left = left[thread::block_idx_y() * steps * lefts..][..steps * lefts].chunks_exact(lefts);
    let right =
        right[thread::block_idx_x() * steps * rights..][..steps * rights].chunks_exact(rights);
    let mut coming = left.zip(right).map(|(left, right)| -> [u128; 6] {
        let tiles = |i: usize| {
            if 4 * i < lefts { &left[4 * i..] } else { &right[(4 * i - lefts) % rights..] }
        };
        from_fn(|i| tiles(i).as_flattened()[me].to_bits())
    });
    let place = (me / 64 * SIDE + me % SIDE) * STRIDE / 8 + me % 64 / SIDE;

    let (mut sums, mut next) = ([[Sums::ZERO; N]; N], coming.next().unwrap_or_default());
    for step in 0..steps {
        // Steps take turns at the two halves, so one barrier is enough.
        let tiles = &mut shared[step % 2 * half..][..half];
        for (i, &eight) in next[..(lefts + rights) / 4].iter().enumerate() {
            tiles[place + 4 * i * SIDE * STRIDE / 8] = Wide::from_bits(eight);
        }
        next = coming.next().unwrap_or(next);
        thread::sync_threads();

        let values = Wide::flatten(tiles);
        let parts = |tile: usize| [0, SIDE].map(|part| &values[tile * SIDE * STRIDE + part..]);
        let a: [_; N] = from_fn(|i| parts(down * N + i).map(|it| Left::load(it, STRIDE)));
        for j in 0..N {
            let [b_high, b_low] = parts(lefts + across * N + j).map(|it| Right::load(it, STRIDE));
            for (sums, [a_high, a_low]) in sums.iter_mut().zip(&a) {
                // The small products go first, while they are not yet cut off beside the large one.
                let mut product = Sums::ZERO;
                product.add_product(a_low, &b_high);
                product.add_product(a_high, &b_low);
                product.add_product(a_high, &b_high);
                sums[j] = Sums(from_fn(|e| sums[j].0[e] + product.0[e]));
            }
        }
    }

    // Only memory shows where each sum belongs, so they go through it, a row of tiles at a time.
    thread::sync_threads();
    let (width, mut shared) = (N * SIDE, Shared::<f32>::dynamic());
    let strip = &mut shared[me / warp::SIZE * SIDE * width..][..SIDE * width];
    let left_edge = (thread::block_idx_x() * WARPS.0 + across) * width;
    unroll!(for i in 0..N {
        sums[i].iter().enumerate().for_each(|(j, sums)| sums.store(&mut strip[j * SIDE..], width));
        warp::sync_warp();
        let top = ((thread::block_idx_y() * WARPS.1 + down) * N + i) * SIDE;
        for (y, sums) in (top..c.height as usize).zip(strip.chunks_exact(width)) {
            for x in (0..width / warp::SIZE).map(|it| left_edge + it * warp::SIZE + warp::lane_id())
            {
                if x < c.width as usize {
                    let (row, column) = (rows.as_chunks().0[y], columns.as_chunks().0[x]);
                    let (value, is_sure) = unscaled(sums[x - left_edge], row, column, steps);
                    c[(x as u32, y as u32)] = value;
                    if !is_sure {
                        let across = (c.width as usize).div_ceil(LARGE_TILE);
                        doubts[y / LARGE_TILE * across + x / LARGE_TILE].store(1);
                    }
                }
            }
        }
        warp::sync_warp();
    });
}

/// An element of the product, and whether its tiny factors have cost it less than f32 would lose anyway.
#[inline(always)]
fn unscaled(
    sum: f32,
    [row, tiny_in_row]: [u32; 2],
    [column, tiny_in_column]: [u32; 2],
    steps: usize,
) -> (f32, bool) {
    let scale = f64::from_bits(((1023 - exponent(row) - exponent(column)) as u64) << 52);
    // A tiny value is off by about 2^-26, and meets one under 2^15. Each of f32's additions is off by
    // about 2^-26 of the sum. Errors of both kinds add up as their squares do.
    let lost = (tiny_in_row + tiny_in_column) as f32 * (1u32 << 30) as f32;
    ((f64::from(sum) * scale) as f32, sum.is_finite() && lost <= sum * sum * (steps * SIDE) as f32)
}

/// Each block redoes its tile if that is in doubt.
#[kernel]
pub fn settle_doubts(a: Input<f32>, b: Input<f32>, c: Output<f32>, doubts: &[u32]) {
    if doubts[thread::block_idx_y() * thread::grid_dim_x() + thread::block_idx_x()] != 0 {
        multiply_large_tile(a, b, c);
    }
}
