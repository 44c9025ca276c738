//! The two ways from a kernel to OpenGL.

use crate::{canvas::Canvas, shared::SharedBuffer};
use common::prelude::*;
use cust::memory::DeviceSlice;
use pictures::{Picture, Rgba};

pub enum Route<'a> {
    /// Down to the host and up again, as before chapter 8. With no OpenGL, only down.
    ThroughHost { device: DeviceBuffer<Rgba>, host: Picture, canvas: Option<&'a Canvas> },
    /// The pixels never leave the GPU.
    Shared(SharedBuffer<'a>),
}

// Each route starts on a blank canvas, so that it cannot pass on another's picture.
impl<'a> Route<'a> {
    pub fn through_host(canvas: Option<&'a Canvas>, side: usize) -> Result<Self> {
        canvas.inspect(|canvas| canvas.clear());
        let host = Picture::from_fn(side, side, |_, _| Rgba::default());
        Ok(Self::ThroughHost { device: poisoned(side * side)?, host, canvas })
    }

    pub fn shared(canvas: Option<&'a Canvas>) -> Result<Self> {
        let reason = "sharing needs OpenGL on an NVIDIA GPU, and OpenGL did not start";
        let canvas = canvas.ok_or(Refusal::Machine(reason.to_owned()))?;
        canvas.clear();
        SharedBuffer::register(canvas).map(Self::Shared)
    }

    /// Gives `draw` pixels to launch on, and waits until they are on the canvas.
    pub fn deliver(
        &mut self,
        draw: impl FnOnce(&mut DeviceSlice<Rgba>) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::ThroughHost { device, host, canvas } => {
                draw(device)?;
                device.copy_to(&mut host.pixels)?;
                canvas.map_or(Ok(()), |canvas| canvas.load_from_host(host))
            }
            Self::Shared(buffer) => buffer.deliver(draw),
        }
    }

    /// The picture as it arrived.
    pub fn read_back(&self) -> Result<Picture> {
        match self {
            Self::ThroughHost { host, canvas: None, .. } => Ok(host.clone()),
            Self::ThroughHost { canvas: Some(canvas), .. } => canvas.read_back(),
            Self::Shared(buffer) => buffer.canvas.read_back(),
        }
    }
}
