//! Holds the emulator to a real GPU, to planted bugs, and to its speed targets.
//!
//! Everything here goes through the driver, so the same code runs on a GPU and on the emulator.

pub mod bugs;
pub mod check;
pub mod counters;
pub mod instructions;
mod operands;
pub mod sanitizer;
mod tiles;

use anyhow::Result;
use cust::{context::Context, device::Device};
use driver::Choice;

/// Makes a device current on this thread.
pub fn open(choice: Choice) -> Result<Context> {
    Ok(Context::new(Device::get_device(driver::select(choice)?[0])?)?)
}
