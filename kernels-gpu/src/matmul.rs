//! `c = a * b` for matrices of any size, with one new idea in each kernel. Element `(x, y)` is in column
//! `x` of row `y`. Rust never fuses a product with a sum by itself, so they all say `mul_add`.

use gpu_std::plane::Position;
use gpu_std::prelude::*;
use gpu_std::tensor::{Left, Right, SIDE, Sums};

/// Each thread works out one element. It reads two floats from global memory for each product.
#[kernel]
pub fn naive(a: Input<f32>, b: Input<f32>, mut c: Output<f32>) {
    let (x, y) = plane::position();
    if c.contains((x, y)) {
        c[(x, y)] = (0..a.width).fold(0.0, |sum, k| a[(k, y)].mul_add(b[(x, k)], sum));
    }
}

/// Zeros past the edges add nothing, so every tile can be whole.
pub fn or_zero(matrix: &Input<f32>, position: Position) -> f32 {
    if matrix.contains(position) { matrix[position] } else { 0.0 }
}

/// The side of a block of threads.
pub const TILE: usize = 16;

/// The same, but the block first loads a tile of each matrix. Each float that is read from global memory
/// then serves `TILE` products.
#[kernel]
pub fn shared_tiles(a: Input<f32>, b: Input<f32>, mut c: Output<f32>) {
    let (mut left, mut right) =
        (shared_array![[f32; TILE]; TILE], shared_array![[f32; TILE]; TILE]);
    let ((x, y), column, row) = (plane::position(), thread::thread_idx_x(), thread::thread_idx_y());
    let mut sum = 0.0;
    for start in (0..a.width).step_by(TILE) {
        left[row][column] = or_zero(&a, (start + column as u32, y));
        right[row][column] = or_zero(&b, (x, start + row as u32));
        // The tiles are whole before any thread reads them.
        thread::sync_threads();
        sum = (0..TILE).fold(sum, |sum, k| left[row][k].mul_add(right[k][column], sum));
        // They have been read before the next ones overwrite them.
        thread::sync_threads();
    }
    if c.contains((x, y)) {
        c[(x, y)] = sum;
    }
}

/// A thread of `register_tiles` has `EACH` by `EACH` elements, `TILE` apart. So its block has this side.
pub const LARGE_TILE: usize = TILE * EACH;
const EACH: usize = 8;

/// The same, but each thread keeps many sums in registers. Each float that is read from shared memory
/// then serves `EACH` products.
#[kernel]
pub fn register_tiles(a: Input<f32>, b: Input<f32>, c: Output<f32>) {
    multiply_large_tile(a, b, c);
}

#[inline(always)]
pub fn multiply_large_tile(a: Input<f32>, b: Input<f32>, mut c: Output<f32>) {
    let mut left = shared_array![[f32; TILE]; LARGE_TILE];
    let mut right = shared_array![[f32; LARGE_TILE]; TILE];
    let (column, row) = (thread::thread_idx_x() % TILE, thread::thread_idx_y() % TILE);
    let x = |j: usize| (thread::block_idx_x() * LARGE_TILE + j * TILE + column) as u32;
    let y = |i: usize| (thread::block_idx_y() * LARGE_TILE + i * TILE + row) as u32;
    let mut sums = [[0.0; EACH]; EACH];
    for start in (0..a.width).step_by(TILE) {
        for i in 0..EACH {
            left[i * TILE + row][column] = or_zero(&a, (start + column as u32, y(i)));
            right[row][i * TILE + column] = or_zero(&b, (x(i), start + row as u32));
        }
        thread::sync_threads();
        for k in 0..TILE {
            for (i, sums) in sums.iter_mut().enumerate() {
                for (j, sum) in sums.iter_mut().enumerate() {
                    *sum = left[i * TILE + row][k].mul_add(right[k][j * TILE + column], *sum);
                }
            }
        }
        thread::sync_threads();
    }
    for (i, sums) in sums.iter().enumerate() {
        for (j, &sum) in sums.iter().enumerate() {
            if c.contains((x(j), y(i))) {
                c[(x(j), y(i))] = sum;
            }
        }
    }
}

/// Each warp has a tensor core work out one tile, from factors of only 11 bits. The matrices are padded
/// to whole tiles: `inner` is the width of `a`, and `width` that of the others.
#[kernel]
pub fn tensor_tiles(a: &[f16], b: &[f16], mut c: Global<f32>, inner: usize, width: usize) {
    // The lanes of a warp lie along x, and all have the same tile.
    let (column, row) = (thread::block_idx_x() * SIDE, thread::index_2d().1 * SIDE);
    if row * width >= c.len() {
        return;
    }
    let mut sums = Sums::ZERO;
    for k in (0..inner).step_by(SIDE) {
        let left = Left::load(&a[row * inner + k..], inner);
        let right = Right::load(&b[k * width + column..], width);
        sums.add_product(&left, &right);
    }
    sums.store(&mut c[row * width + column..], width);
}
