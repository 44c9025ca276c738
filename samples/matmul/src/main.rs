//! Multiplies two matrices, with one more idea each time. The kernels are in `kernels-gpu/src/matmul.rs`.
//!
//! Try `cargo run -p matmul`, and see what each idea gains. The tensor cores also show a price: the error.

mod exact;
mod harness;
mod tuned;

use anyhow::Result;
use cust::memory::DeviceBuffer;
use gpu_std::plane::{Input, Output};
use gpu_std::{half::f16, tensor, warp};
use kernels_gpu::matmul::{TILE, tensor_tiles};
use launch::{Kernel, Layout, launch};

/// Its values lie row after row.
struct Matrix {
    values: Vec<f32>,
    layout: Layout,
}

/// Of a matrix with no gaps between its rows.
fn layout(width: u32, height: u32) -> Layout {
    Layout { width, height, pitch: width }
}

/// Each block of `kernel` works out a square of this `side`.
fn multiply(
    kernel: Kernel<(Input<f32>, Input<f32>, Output<f32>)>,
    side: usize,
    a: &Matrix,
    b: &Matrix,
) -> Result<Vec<f32>> {
    let left = DeviceBuffer::from_slice(&a.values)?;
    let right = DeviceBuffer::from_slice(&b.values)?;
    let shape = layout(b.layout.width, a.layout.height);
    let mut product = DeviceBuffer::zeroed((shape.width * shape.height) as usize)?;

    let blocks = shape.tiles((side, side));
    // SAFETY: one thread writes each element, and barriers order the tiles in shared memory.
    unsafe {
        launch!(kernel<<<blocks, (TILE, TILE)>>>((&left, a.layout), (&right, b.layout), (&mut product, shape)))?
    };

    Ok(product.as_host_vec()?)
}

/// A tensor core takes whole tiles of f16. So the factors are rounded and padded, and the product is cropped.
fn multiply_on_tensor_cores(a: &Matrix, b: &Matrix) -> Result<Vec<f32>> {
    const WARPS: usize = 4;
    let (width, height) = (b.layout.width as usize, a.layout.height as usize);
    let [inner, wide, high] =
        [a.layout.width as usize, width, height].map(|it| it.next_multiple_of(tensor::SIDE));
    let left = DeviceBuffer::from_slice(&padded(a, inner, high))?;
    let right = DeviceBuffer::from_slice(&padded(b, wide, inner))?;
    let mut product = DeviceBuffer::zeroed(wide * high)?;

    let blocks = (wide / tensor::SIDE, high.div_ceil(WARPS * tensor::SIDE));
    // SAFETY: one warp writes each tile.
    unsafe {
        launch!(tensor_tiles<<<blocks, (warp::SIZE, WARPS)>>>(&left, &right, &mut product, inner, wide))?
    };

    let product = product.as_host_vec()?;
    Ok(product.chunks(wide).take(height).flat_map(|row| &row[..width]).copied().collect())
}

fn padded(matrix: &Matrix, width: usize, height: usize) -> Vec<f16> {
    let mut padded = vec![f16::ZERO; width * height];
    for (to, from) in
        padded.chunks_mut(width).zip(matrix.values.chunks(matrix.layout.width as usize))
    {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = f16::from_f32(from));
    }
    padded
}

fn main() -> std::process::ExitCode {
    harness::main()
}
