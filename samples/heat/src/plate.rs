//! The simulation on the GPU: its buffers, its textures and its launches.

use crate::{STEPS_PER_FRAME, cpu};
use common::prelude::*;
use cust::device::DeviceAttribute;
use cust::error::CudaResult;
use cust::memory::DeviceSlice;
use gpu_std::plane::Layout;
use gpu_std::texture::{Texture1d, Texture2d};
use kernels_gpu::heat::*;
use kernels_gpu::heat_tuned::{HALO, MIDDLE, THREADS, run_steps};
use launch::Texture;
use pictures::Rgba;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Neighbours come from global memory
    Global,
    /// Neighbours come through a 1-D texture object
    #[value(name = "texture-1d")]
    Texture1d,
    /// Neighbours come through a 2-D texture object
    #[value(name = "texture-2d")]
    Texture2d,
    /// Tiles stay in registers for 12 steps at a time
    Tuned,
}

/// How a step reads the field. There is a texture for each of the two buffers.
enum Reader {
    Global,
    Texture1d([Texture<Texture1d>; 2]),
    Texture2d([Texture<Texture2d>; 2]),
    Tuned,
}

/// A plate whose temperatures live on the device.
pub struct Plate {
    // First, so that the textures are dropped before their buffers.
    reader: Reader,
    sources: DeviceBuffer<f32>,
    /// Steps read one buffer and write the other, turn about.
    fields: [DeviceBuffer<f32>; 2],
    current: usize,
    grid: Layout,
    tiles: ((u32, u32), (u32, u32)),
}

impl Plate {
    /// The book's plate, stretched to `side`, before its first step.
    pub fn new(run: &Run, side: usize, variant: Variant) -> Result<Self> {
        let limit = |attribute| run.devices()[0].get_attribute(attribute).map(|n| n as usize);
        let row_bytes = limit(DeviceAttribute::TexturePitchAlignment)?.max(16);
        let pitch = side.next_multiple_of(row_bytes / size_of::<f32>());
        let too_large = match variant {
            Variant::Texture1d => {
                pitch * side > limit(DeviceAttribute::MaximumTexture1DLinearWidth)?
            }
            Variant::Texture2d => side > limit(DeviceAttribute::MaximumTexture2DLinearHeight)?,
            Variant::Global | Variant::Tuned => false,
        };
        if too_large {
            return Err(Refusal::Machine("the device has no texture so large".to_owned()).into());
        }
        if variant == Variant::Tuned {
            run.threads_exactly(THREADS as u32)?;
        }

        let upload = |mut cells: Vec<f32>| {
            cells.resize(pitch * side, 0.0);
            (0..side).rev().for_each(|y| cells.copy_within(y * side..(y + 1) * side, y * pitch));
            DeviceBuffer::from_slice(&cells)
        };
        let sources = upload(cpu::sources(side))?;
        let fields = [upload(cpu::start(side))?, poisoned(pitch * side)?];
        let [a, b] = &fields;
        // SAFETY: the plate keeps the buffers for longer than the textures.
        let reader = unsafe {
            let pitched = |field| Texture::pitched(field, side, pitch);
            match variant {
                Variant::Global => Reader::Global,
                Variant::Texture1d => Reader::Texture1d([Texture::linear(a)?, Texture::linear(b)?]),
                Variant::Texture2d => Reader::Texture2d([pitched(a)?, pitched(b)?]),
                Variant::Tuned => Reader::Tuned,
            }
        };
        let grid = Layout { pitch: pitch as u32, ..Layout::square(side as u32) };
        Ok(Self { reader, sources, fields, current: 0, grid, tiles: run.tiles(side, side) })
    }

    /// Queues the steps of one frame.
    pub fn advance(&mut self) -> CudaResult<()> {
        let mut steps_left = STEPS_PER_FRAME;
        while steps_left > 0 {
            steps_left -= self.step(steps_left)?;
            self.current = 1 - self.current;
        }
        Ok(())
    }

    /// Queues up to `most` steps that end in the other buffer, and says how many.
    fn step(&mut self, most: usize) -> CudaResult<usize> {
        let Self { ref sources, current, grid, tiles: (blocks, threads), .. } = *self;
        let [a, b] = &mut self.fields;
        let (field, next) = if current == 0 { (a, b) } else { (b, a) };

        // SAFETY: one thread writes each cell, and never in a buffer whose neighbours are read.
        unsafe {
            if let Reader::Tuned = self.reader {
                let [across, up] = MIDDLE.map(|cells| grid.width.div_ceil(cells as u32));
                let (blocks, steps) = ((across, up), most.min(HALO));
                launch!(run_steps<<<blocks, THREADS as u32>>>(sources, &*field, next, grid, steps as u32))?;
                return Ok(steps);
            }
            launch!(apply_sources<<<blocks, threads>>>((sources, grid), (&mut *field, grid)))?;
            let (field, next) = ((&*field, grid), (next, grid));
            match &self.reader {
                Reader::Texture1d(textures) => {
                    launch!(blend_texture_1d<<<blocks, threads>>>(&textures[current], next))?
                }
                Reader::Texture2d(textures) => {
                    launch!(blend_texture_2d<<<blocks, threads>>>(&textures[current], next))?
                }
                _ => launch!(blend_global<<<blocks, threads>>>(field, next))?,
            }
        }
        Ok(1)
    }

    /// Queues the heating of a spot around `(x, y)`.
    pub fn paint(&mut self, (x, y): (usize, usize)) -> CudaResult<()> {
        let (field, (blocks, threads)) = (&mut self.fields[self.current], self.tiles);
        let (centre, radius) = ([x as f32, y as f32], self.grid.width as f32 / 32.0);
        // SAFETY: each thread writes its own cell.
        unsafe { launch!(paint<<<blocks, threads>>>((field, self.grid), centre, radius)) }
    }

    /// Queues the drawing of the field into `side * side` pixels.
    pub fn draw(&self, pixels: &mut DeviceSlice<Rgba>) -> CudaResult<()> {
        let (field, (blocks, threads)) = (&self.fields[self.current], self.tiles);
        let pixels = (pixels, Layout::square(self.grid.width));
        // SAFETY: each thread writes its own pixel.
        unsafe { launch!(draw_field<<<blocks, threads>>>((field, self.grid), pixels)) }
    }

    /// The temperatures, without the gaps between rows.
    pub fn download(&self) -> CudaResult<Vec<f32>> {
        let (side, pitch) = (self.grid.width as usize, self.grid.pitch as usize);
        let mut cells = download(&self.fields[self.current])?;
        (0..side).for_each(|y| cells.copy_within(y * pitch..y * pitch + side, y * side));
        cells.truncate(side * side);
        Ok(cells)
    }
}
