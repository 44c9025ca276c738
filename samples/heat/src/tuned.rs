//! The host code of the tuned variant.

use anyhow::Result;
use cust::memory::DeviceBuffer;
use kernels_gpu::heat::STEPS_PER_FRAME;
use kernels_gpu::tuned::heat::{HALO, MIDDLE, THREADS, run_steps};
use launch::{Kernel, Layout, launch};

pub fn next_frame(sources: &[f32], field: &[f32], grid: Layout) -> Result<Vec<f32>> {
    let sources = DeviceBuffer::from_slice(sources)?;
    let mut field = DeviceBuffer::from_slice(field)?;
    let mut next = DeviceBuffer::zeroed(field.len())?;

    let blocks = grid.tiles(MIDDLE.into());
    let mut masks = DeviceBuffer::zeroed(blocks.0 * blocks.1 * THREADS)?;
    for done in (0..STEPS_PER_FRAME).step_by(HALO) {
        let steps = HALO.min(STEPS_PER_FRAME - done) as u32;
        let kernel: Kernel<_> = if done == 0 { run_steps::<true> } else { run_steps::<false> };
        let is_last = done + HALO >= STEPS_PER_FRAME;
        // SAFETY: one thread writes each cell, and never in the buffer that is read.
        unsafe {
            launch!(kernel<<<blocks, THREADS>>>(&sources, &mut masks, &field, &mut next, grid, steps, is_last))?
        };
        std::mem::swap(&mut field, &mut next);
    }
    Ok(field.as_host_vec()?)
}
