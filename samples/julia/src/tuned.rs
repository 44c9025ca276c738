//! The host code of the tuned variant.

use anyhow::Result;
use cust::memory::DeviceBuffer;
use gpu_std::warp;
use kernels_gpu::tuned::julia::{STRIP, WARPS, draw_tuned};
use launch::{Layout, Rgba, launch};

pub const THREADS: usize = WARPS * warp::SIZE;

pub fn julia(side: usize) -> Result<Vec<Rgba>> {
    let mut pixels = DeviceBuffer::zeroed(side * side)?;
    let blocks = ((side + 1).div_ceil(WARPS * STRIP.0), (side / 2 + 1).div_ceil(STRIP.1));
    // SAFETY: each thread writes its own pixels, and their mirror images.
    unsafe {
        launch!(draw_tuned<<<blocks, THREADS>>>((&mut pixels, Layout::square(side as u32))))?
    };
    Ok(pixels.as_host_vec()?)
}
