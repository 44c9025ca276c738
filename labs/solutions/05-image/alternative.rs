//! Another right answer: each thread reads its own pixel and writes the opposite one.

use gpu_std::prelude::*;

/// Each thread copies one pixel to the other side.
#[kernel]
pub fn mirror(picture: &[Rgba], width: usize, height: usize, mut mirrored: Global<Rgba>) {
    let x = thread::index_1d();
    let y = thread::thread_idx_y() + thread::block_dim_y() * thread::block_idx_y();
    if x >= width || y >= height {
        return;
    }
    let row = y * width;
    mirrored[row + width - 1 - x] = picture[row + x];
}
