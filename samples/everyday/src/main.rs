//! Ten kernels of the kinds that come after the book. They are in `kernels-gpu/src/everyday.rs`.
//!
//! Try `cargo run -p everyday`, then copy the one that is most like your own problem.

mod cpu;
mod harness;
mod input;

use anyhow::Result;
use cust::memory::DeviceBuffer;
use gpu_std::warp;
use kernels_gpu::everyday::{self as kernels, Body, THREADS};
use launch::launch;

/// Enough blocks to have this many threads.
fn blocks(threads: usize) -> usize {
    threads.div_ceil(THREADS)
}

fn saxpy(a: f32, x: &[f32], y: &[f32]) -> Result<Vec<f32>> {
    let x = DeviceBuffer::from_slice(x)?;
    let mut y = DeviceBuffer::from_slice(y)?;
    // SAFETY: each thread reads and writes its own element of `y`.
    unsafe { launch!(kernels::saxpy<<<blocks(x.len()), THREADS>>>(a, &x, &mut y))? };
    Ok(y.as_host_vec()?)
}

fn to_grey(rgb: &[u8]) -> Result<Vec<u8>> {
    let pixels = rgb.len() / 3;
    let rgb = DeviceBuffer::from_slice(rgb)?;
    let mut grey = DeviceBuffer::zeroed(pixels)?;
    // SAFETY: each thread writes its own pixel.
    unsafe { launch!(kernels::to_grey<<<blocks(pixels), THREADS>>>(&rgb, &mut grey))? };
    Ok(grey.as_host_vec()?)
}

fn convolve(image: &[f32], weights: &[f32], side: usize) -> Result<Vec<f32>> {
    let image = DeviceBuffer::from_slice(image)?;
    let weights = DeviceBuffer::from_slice(weights)?;
    let mut filtered = DeviceBuffer::zeroed(image.len())?;
    let tiles = (side.div_ceil(16), side.div_ceil(16));
    // SAFETY: each thread writes its own pixel.
    unsafe {
        launch!(kernels::convolve<<<tiles, (16, 16)>>>(&image, &weights, &mut filtered, side))?
    };
    Ok(filtered.as_host_vec()?)
}

fn matrix_times_vector(matrix: &[f32], x: &[f32]) -> Result<Vec<f32>> {
    let rows = matrix.len() / x.len();
    let matrix = DeviceBuffer::from_slice(matrix)?;
    let x = DeviceBuffer::from_slice(x)?;
    let mut y = DeviceBuffer::zeroed(rows)?;
    // SAFETY: each thread writes its own row's element.
    unsafe {
        launch!(kernels::matrix_times_vector<<<blocks(rows), THREADS>>>(&matrix, &x, &mut y))?
    };
    Ok(y.as_host_vec()?)
}

/// A matrix in CSR form. Row `i` has the `columns` and `values` from `starts[i]` to `starts[i + 1]`.
struct Sparse {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

fn sparse_times_vector(matrix: &Sparse, x: &[f32]) -> Result<Vec<f32>> {
    let rows = matrix.starts.len() - 1;
    let starts = DeviceBuffer::from_slice(&matrix.starts)?;
    let columns = DeviceBuffer::from_slice(&matrix.columns)?;
    let values = DeviceBuffer::from_slice(&matrix.values)?;
    let x = DeviceBuffer::from_slice(x)?;
    let mut y = DeviceBuffer::zeroed(rows)?;
    // SAFETY: each thread writes its own row's element.
    unsafe {
        launch!(kernels::sparse_times_vector<<<blocks(rows), THREADS>>>(
            &starts, &columns, &values, &x, &mut y
        ))?
    };
    Ok(y.as_host_vec()?)
}

fn scan_blocks(values: &[u32]) -> Result<Vec<u32>> {
    let values = DeviceBuffer::from_slice(values)?;
    let mut sums = DeviceBuffer::zeroed(values.len())?;
    // SAFETY: each thread writes its own sum, and barriers order the shared memory.
    unsafe {
        launch!(kernels::scan_blocks<<<blocks(values.len()), THREADS>>>(&values, &mut sums))?
    };
    Ok(sums.as_host_vec()?)
}

fn softmax(scores: &[f32], columns: usize) -> Result<Vec<f32>> {
    let rows = scores.len() / columns;
    let scores = DeviceBuffer::from_slice(scores)?;
    let mut shares = DeviceBuffer::zeroed(scores.len())?;
    let blocks = blocks(rows * warp::SIZE);
    // SAFETY: each lane writes its own columns of its warp's row, and whole warps reach each shuffle.
    unsafe { launch!(kernels::softmax<<<blocks, THREADS>>>(&scores, &mut shares, rows, columns))? };
    Ok(shares.as_host_vec()?)
}

fn gravity(bodies: &[Body]) -> Result<Vec<[f32; 3]>> {
    let bodies = DeviceBuffer::from_slice(bodies)?;
    let mut accelerations = DeviceBuffer::zeroed(bodies.len())?;
    let blocks = blocks(bodies.len());
    // SAFETY: each thread writes its own body's acceleration.
    unsafe { launch!(kernels::gravity<<<blocks, THREADS>>>(&bodies, &mut accelerations))? };
    Ok(accelerations.as_host_vec()?)
}

fn nearest_centroid(points: &[f32], centroids: &[f32], dimensions: usize) -> Result<Vec<u32>> {
    let count = points.len() / dimensions;
    let points = DeviceBuffer::from_slice(points)?;
    let centroids = DeviceBuffer::from_slice(centroids)?;
    let mut labels = DeviceBuffer::zeroed(count)?;
    // SAFETY: each thread writes its own point's label.
    unsafe {
        launch!(kernels::nearest_centroid<<<blocks(count), THREADS>>>(
            &points, &centroids, &mut labels, dimensions
        ))?
    };
    Ok(labels.as_host_vec()?)
}

fn binary_search(sorted: &[u32], keys: &[u32]) -> Result<Vec<u32>> {
    let sorted = DeviceBuffer::from_slice(sorted)?;
    let keys = DeviceBuffer::from_slice(keys)?;
    let mut places = DeviceBuffer::zeroed(keys.len())?;
    let blocks = blocks(keys.len());
    // SAFETY: each thread writes its own key's place.
    unsafe { launch!(kernels::binary_search<<<blocks, THREADS>>>(&sorted, &keys, &mut places))? };
    Ok(places.as_host_vec()?)
}

fn main() -> std::process::ExitCode {
    harness::main()
}
