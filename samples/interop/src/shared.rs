//! A pixel buffer that OpenGL owns and CUDA borrows (section 8.2).
//!
//! Register it once. Then, for each frame: map it, launch on the pointer, unmap it, and let OpenGL
//! read it. Only one of the two may touch it at a time.

use crate::canvas::Canvas;
use common::prelude::*;
use cust::memory::{DevicePointer, DeviceSlice};
use cust::sys::{self, CUgraphicsRegisterFlags::*, CUresult::CUDA_ERROR_NOT_SUPPORTED};
use glow::HasContext;
use launch::checked;
use pictures::Rgba;
use std::ptr::null_mut;

pub struct SharedBuffer<'a> {
    pub canvas: &'a Canvas,
    /// OpenGL's name for the buffer.
    buffer: glow::Buffer,
    /// CUDA's name for it.
    resource: sys::CUgraphicsResource,
}

impl<'a> SharedBuffer<'a> {
    pub fn register(canvas: &'a Canvas) -> Result<Self> {
        if !canvas.is_nvidia() {
            let reason =
                format!("sharing needs OpenGL on an NVIDIA GPU, not {}", canvas.renderer());
            return Err(Refusal::Machine(reason).into());
        }
        let mut this = Self { canvas, buffer: canvas.new_pixel_buffer()?, resource: null_mut() };
        // Kernels write every pixel and read none.
        let flags = CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD as u32;
        // SAFETY: a CUDA context is current, and so is the OpenGL context that owns the buffer.
        let result = unsafe {
            driver::cuGraphicsGLRegisterBuffer(&mut this.resource, this.buffer.0.get(), flags)
        };
        if result == CUDA_ERROR_NOT_SUPPORTED {
            driver::take_failure();
            let reason = "this CUDA device cannot share memory with OpenGL";
            return Err(Refusal::Machine(reason.to_owned()).into());
        }
        checked(result)?;
        Ok(this)
    }

    /// Lends the buffer to the kernels that `draw` launches, then puts it on the canvas.
    pub fn deliver(
        &mut self,
        draw: impl FnOnce(&mut DeviceSlice<Rgba>) -> Result<()>,
    ) -> Result<()> {
        let (mut address, mut bytes, default_stream) = (0, 0, null_mut());
        // SAFETY: the resource is registered, and `pixels` is used only while it is mapped.
        unsafe {
            // Mapping waits for OpenGL. The address may differ each time.
            checked(sys::cuGraphicsMapResources(1, &mut self.resource, default_stream))?;
            checked(sys::cuGraphicsResourceGetMappedPointer_v2(
                &mut address,
                &mut bytes,
                self.resource,
            ))?;
            let start = DevicePointer::from_raw(address);
            let drawn = draw(&mut DeviceSlice::from_raw_parts(start, bytes / size_of::<Rgba>()));
            // Unmapping makes OpenGL wait for the kernels.
            checked(sys::cuGraphicsUnmapResources(1, &mut self.resource, default_stream))?;
            drawn?;
        }
        self.canvas.load_from_buffer(self.buffer)
    }
}

impl Drop for SharedBuffer<'_> {
    fn drop(&mut self) {
        // SAFETY: both handles are ours, and CUDA lets go of the buffer before it is deleted.
        unsafe {
            if !self.resource.is_null() {
                sys::cuGraphicsUnregisterResource(self.resource);
            }
            self.canvas.gl().delete_buffer(self.buffer);
        }
    }
}
