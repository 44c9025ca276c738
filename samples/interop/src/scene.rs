//! The three pictures. None of them knows whose memory it draws into.

use common::prelude::*;
use cust::memory::DeviceSlice;
use heat::Plate;
use kernels_gpu::{interop::draw_pattern, ripple::draw_ripple};
use pictures::{Frame, Picture, Rgba, expected};

pub enum Scene {
    Pattern,
    Ripple { tick: u32 },
    Heat(Plate),
}

impl Scene {
    pub fn heat(run: &Run) -> Result<Self> {
        Plate::new(run, run.size(), heat::Variant::Texture1d).map(Self::Heat)
    }

    /// Moves on to `frame`.
    pub fn advance(&mut self, frame: Frame) -> Result<()> {
        match self {
            Self::Pattern => {}
            Self::Ripple { tick } => *tick = frame.tick,
            Self::Heat(plate) => {
                frame.mouse.map(|spot| plate.paint(spot)).transpose()?;
                plate.advance()?;
            }
        }
        Ok(())
    }

    /// Launches the kernel that draws the scene as it is now.
    pub fn draw(&self, run: &Run, pixels: &mut DeviceSlice<Rgba>) -> Result<()> {
        let side = run.size();
        let (blocks, threads) = run.tiles(side, side);
        // SAFETY: each thread writes its own pixel.
        unsafe {
            match *self {
                Self::Pattern => launch!(draw_pattern<<<blocks, threads>>>(pixels, side))?,
                Self::Ripple { tick } => {
                    launch!(draw_ripple<<<blocks, threads>>>(pixels, side, tick))?
                }
                Self::Heat(ref plate) => plate.draw(pixels)?,
            }
        }
        Ok(())
    }

    pub fn first_frame_on_cpu(&self, side: usize) -> Picture {
        match self {
            Self::Pattern => Picture::from_fn(side, side, |x, y| {
                let [u, w] = [x, y].map(|at| at as f64 / side as f64 - 0.5);
                let wave = (100.0 * (u.abs() - w.abs())).sin();
                Rgba::new(0, (128.0 + 127.0 * wave) as u8, 0)
            }),
            Self::Ripple { .. } => expected::ripple(side, 1),
            Self::Heat(_) => heat::cpu::picture(&heat::cpu::field_after(side, 1), side),
        }
    }
}
