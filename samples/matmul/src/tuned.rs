//! The host code of the two fast variants.

use crate::{Matrix, layout};
use anyhow::Result;
use cust::memory::DeviceBuffer;
use gpu_std::{tensor, warp};
use kernels_gpu::matmul::{LARGE_TILE, TILE};
use kernels_gpu::tuned::matmul::{pipelined, split};
use launch::{Kernel, launch};

pub fn pipelined(a: &Matrix, b: &Matrix) -> Result<Vec<f32>> {
    use pipelined::*;
    let shape = layout(b.layout.width, a.layout.height);
    let (blocks, steps) = (shape.tiles((SIDE, SIDE)), (a.layout.width as usize).div_ceil(DEPTH));
    let (left, right) =
        (DeviceBuffer::from_slice(&a.values)?, DeviceBuffer::from_slice(&b.values)?);
    let mut product = DeviceBuffer::zeroed((shape.width * shape.height) as usize)?;

    // SAFETY: `pack` fills every panel before any is read. One thread writes each element, and barriers
    // order the panels in shared memory.
    unsafe {
        let mut left_panels = DeviceBuffer::uninitialized(steps * blocks.1)?;
        let mut right_panels = DeviceBuffer::uninitialized(steps * blocks.0)?;
        launch!(pack<<<(steps, blocks.1), DEPTH * SIDE / 4>>>((&left, a.layout), true, &mut left_panels))?;
        launch!(pack<<<(steps, blocks.0), DEPTH * SIDE / 4>>>((&right, b.layout), false, &mut right_panels))?;
        launch!(multiply_panels<<<blocks, THREADS>>>(&left_panels, &right_panels, steps, (&mut product, shape)))?;
        Ok(product.as_host_vec()?)
    }
}

/// Also gives how many tiles the f32 units had to redo.
pub fn split(a: &Matrix, b: &Matrix, multiprocessors: usize) -> Result<(Vec<f32>, usize)> {
    use split::*;
    let (shape, steps) =
        (layout(b.layout.width, a.layout.height), (a.layout.width as usize).div_ceil(tensor::SIDE));
    // Large blocks are faster, if there are enough for every multiprocessor.
    let blocks_with =
        |n: usize| shape.tiles((WARPS.0 * n * tensor::SIDE, WARPS.1 * n * tensor::SIDE));
    let (kernel, n): (Kernel<_>, _) = match blocks_with(4) {
        (across, down) if across * down >= multiprocessors => (multiply_split::<4>, 4),
        _ => (multiply_split::<2>, 2),
    };
    launch::allow_shared_bytes(kernel, shared_bytes(n))?;
    let blocks = blocks_with(n);
    let (across, down) = (blocks.0 * WARPS.0 * n, blocks.1 * WARPS.1 * n);
    let (large_tiles, warps) = (shape.tiles((LARGE_TILE, LARGE_TILE)), THREADS / warp::SIZE);

    let (left, right) =
        (DeviceBuffer::from_slice(&a.values)?, DeviceBuffer::from_slice(&b.values)?);
    let (left, right) = ((&left, a.layout), (&right, b.layout));
    let mut product = DeviceBuffer::zeroed((shape.width * shape.height) as usize)?;
    let notes = DeviceBuffer::<u32>::zeroed(
        2 * (down + across) * tensor::SIDE + large_tiles.0 * large_tiles.1,
    )?;
    let (rows, columns) = (2 * down * tensor::SIDE, 2 * (down + across) * tensor::SIDE);
    let (mut rows, mut columns, mut doubts) =
        (notes.index(..rows), notes.index(rows..columns), notes.index(columns..));

    // SAFETY: `split` fills every tile before any is read. One thread writes each element, the notes are
    // written by atomics, and barriers order shared memory.
    unsafe {
        let mut left_tiles = DeviceBuffer::uninitialized(steps * down)?;
        let mut right_tiles = DeviceBuffer::uninitialized(steps * across)?;
        launch!(find_largest<<<a.layout.tiles(PATCH), THREADS>>>(left, true, &mut rows))?;
        launch!(split<<<(steps.div_ceil(warps), down), THREADS>>>(left, true, &mut rows, (WARPS.1 * n) as u32, steps as u32, &mut left_tiles))?;
        launch!(find_largest<<<b.layout.tiles(PATCH), THREADS>>>(right, false, &mut columns))?;
        launch!(split<<<(across.div_ceil(warps), steps), THREADS>>>(right, false, &mut columns, (WARPS.0 * n) as u32, steps as u32, &mut right_tiles))?;
        launch!(kernel<<<blocks, THREADS, shared_bytes(n)>>>(&left_tiles, &right_tiles, steps, &rows, &columns, (&mut product, shape), &mut doubts))?;
        launch!(settle_doubts<<<large_tiles, (TILE, TILE)>>>(left, right, (&mut product, shape), &doubts))?;
        Ok((product.as_host_vec()?, doubts.as_host_vec()?.iter().filter(|&&it| it != 0).count()))
    }
}
