//! What `--size` means for a sample, and whether it fits.

use crate::report::DeviceKind;
use crate::{Refusal, count, memory};
use anyhow::Result;

/// The longest side of a square: a launch has at most this many rows of blocks.
const MAX_SIDE: usize = 65_535;

/// Bytes of memory for each element, at the sample's peak.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub host: usize,
    pub device: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Sizing {
    pub is_side: bool,
    pub book: usize,
    pub emulator: usize,
    pub each: Needs,
}

impl Sizing {
    /// The checks that need no device.
    pub fn check_host(self, size: usize) -> Result<()> {
        if self.is_side && size > MAX_SIDE {
            let limit = count::grouped(MAX_SIDE);
            return Err(Refusal::Usage(format!("--size is a side here, of at most {limit}")).into());
        }
        self.fits(size, self.each.host, "host", memory::free_on_host())
    }

    pub fn check_device(self, size: usize, kind: DeviceKind) -> Result<()> {
        // The emulator's device memory is host memory too.
        let emulated = if kind == DeviceKind::Emulator { self.each.device } else { 0 };
        let free = memory::free_on_host();
        self.fits(size, self.each.host + emulated, "host", free)?;
        self.fits(size, self.each.device, "device", cust::memory::mem_get_info()?.0)?;
        let checked = self.each.host + emulated * crate::emulation::memory_factor();
        self.fits(size, checked, "host", free)
            .map_err(|error| Refusal::Usage(format!("{error}, or `--check off`")).into())
    }

    fn fits(self, size: usize, each: usize, place: &str, free: usize) -> Result<()> {
        let needed = (size as u128).pow(if self.is_side { 2 } else { 1 }) * each as u128;
        if needed <= free as u128 {
            return Ok(());
        }
        let (what, needed, free) =
            (self.describe(size), count::bytes(needed), count::bytes(free as u128));
        let reason = format!("{what} would need {needed} of {place} memory, and {free} is free");
        Err(Refusal::Usage(reason + ": choose a smaller --size").into())
    }

    pub fn describe(self, size: usize) -> String {
        match size {
            _ if self.is_side => format!("{size} x {size}"),
            1 => "1 element".to_owned(),
            _ => format!("{} elements", count::grouped(size)),
        }
    }
}
