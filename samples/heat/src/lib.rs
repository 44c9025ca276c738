//! The heat simulation, on the GPU and on the CPU. The `interop` sample draws it too.

pub mod cpu;
mod plate;

pub use plate::{Plate, Variant};

/// Steps from one frame to the next.
pub const STEPS_PER_FRAME: usize = 90;
