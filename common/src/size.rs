//! What `--size` means for a sample, and whether it fits.

use crate::{Refusal, count, emulation, memory};
use anyhow::Result;
use cust::device::{Device, DeviceAttribute};

/// The longest side of a square: a launch has at most this many rows of blocks.
const MAX_SIDE: usize = 65_535;

/// Bytes of memory for each element, at the sample's peak.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub host: usize,
    pub device: usize,
}

/// A default is halved at most so often. With still less memory, something else is using it.
const MOST_HALVINGS: u32 = 4;

/// The bytes that are free.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    host: usize,
    device: usize,
    /// Whether device memory is host memory too.
    is_shared: bool,
    is_emulated: bool,
}

impl Room {
    /// `device` is current.
    pub fn of(device: Device) -> Result<Self> {
        let is_emulated = driver::is_emulated();
        let is_shared = is_emulated || device.get_attribute(DeviceAttribute::Integrated)? != 0;
        Ok(Self {
            host: memory::free_on_host(),
            device: cust::memory::mem_get_info()?.0,
            is_shared,
            is_emulated,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sizing {
    pub is_side: bool,
    pub book: usize,
    pub emulator: usize,
    pub ragged: Option<usize>,
    pub each: Needs,
    /// Bytes for each element that the emulator's checks add.
    pub checks: usize,
}

impl Sizing {
    pub fn new(book: usize, each: Needs) -> Self {
        Self { is_side: false, book, emulator: book, ragged: None, each, checks: 7 * each.device }
    }

    /// The checks that need no device.
    pub fn check_host(self, size: usize) -> Result<()> {
        if self.is_side && size > MAX_SIDE {
            let limit = count::grouped(MAX_SIDE);
            return Err(Refusal::Usage(format!("--size is a side here, of at most {limit}")).into());
        }
        self.fits(size, self.each.host, "host", memory::free_on_host()).map(drop)
    }

    /// The usual size, or a smaller one if that would take more than four fifths of the `room`.
    pub fn default_in(self, room: Room) -> usize {
        let usual = if room.is_emulated { self.emulator } else { self.book };
        let room = Room { host: room.host / 5 * 4, device: room.device / 5 * 4, ..room };
        let smaller = |halvings: u32| (usual >> halvings).max(1);
        (0..=MOST_HALVINGS)
            .map(smaller)
            .find(|&size| self.check(size, room).is_ok())
            .unwrap_or(smaller(MOST_HALVINGS))
    }

    /// Gives the bytes of host memory that the run will take.
    pub fn check(self, size: usize, room: Room) -> Result<u64> {
        let on_host = self.each.host + if room.is_shared { self.each.device } else { 0 };
        self.fits(size, on_host, "host", room.host)?;
        self.fits(size, self.each.device, "device", room.device)?;
        let checks = if room.is_emulated && emulation::is_checking() { self.checks } else { 0 };
        self.fits(size, on_host + checks, "host", room.host)
            .map_err(|error| Refusal::Usage(format!("{error}, or `--check off`")).into())
    }

    fn fits(self, size: usize, each: usize, place: &str, free: usize) -> Result<u64> {
        let needed = (size as u128).pow(if self.is_side { 2 } else { 1 }) * each as u128;
        if needed <= free as u128 {
            return Ok(needed as u64);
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

#[test]
fn a_default_shrinks_to_fit() {
    let transpose = Sizing { is_side: true, ..Sizing::new(12_800, Needs { host: 16, device: 16 }) };
    let side = |host: usize, device: usize, is_shared| {
        transpose.default_in(Room {
            host: host << 20,
            device: device << 20,
            is_shared,
            ..Room::default()
        })
    };
    assert_eq!(side(16_000, 16_000, false), 12_800);
    assert_eq!(side(16_000, 1_700, false), 6_400);
    assert_eq!(side(500, 16_000, false), 3_200);
    assert_eq!([side(6_000, 6_000, false), side(6_000, 6_000, true)], [12_800, 6_400]);
}
