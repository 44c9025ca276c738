//! Thirty-two threads, one bank. The brief is labs/course/22-bank-conflicts/README.md.

use gpu_std::prelude::*;

const SIDE: usize = 32;

/// Each block copies one tile to the mirrored place, and turns it over on the way.
#[kernel]
pub fn transpose(matrix: &[f32], width: usize, height: usize, mut transposed: Global<f32>) {
    // TODO: put the elements of each column in different banks (2 lines).
    let mut tile = shared_array![f32; SIDE * SIDE];
    let at = |row: usize, column: usize| row * SIDE + column;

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
