//! Fails: too many bank conflicts
//!
//! With an even row length, a column still uses only half of the banks.

use gpu_std::prelude::*;

const SIDE: usize = 32;

/// Each block copies one tile to the mirrored place, and turns it over on the way.
#[kernel]
pub fn transpose(matrix: &[f32], width: usize, height: usize, mut transposed: Global<f32>) {
    let mut tile = shared_array![f32; SIDE * (SIDE + 2)];
    let at = |row: usize, column: usize| row * (SIDE + 2) + column;

    let (across, down) = (thread::thread_idx_x(), thread::thread_idx_y());
    let (left, top) = (thread::block_idx_x() * SIDE, thread::block_idx_y() * SIDE);
    if left + across < width && top + down < height {
        tile[at(down, across)] = matrix[(top + down) * width + left + across];
    }
    // The whole tile is written before any of it is read.
    thread::sync_threads();
    if top + across < height && left + down < width {
        transposed[(left + down) * height + top + across] = tile[at(across, down)];
    }
}
