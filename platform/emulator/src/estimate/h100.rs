//! What things take on an H100, in picoseconds. They are fitted to the microbenchmarks in
//! `tests/estimates`, which the comments name.

use std::time::Duration;

pub const MULTIPROCESSORS: u64 = 132;
pub(crate) const WARPS_PER_MULTIPROCESSOR: u64 = 64;
/// Each issues one warp's instruction in a cycle.
pub(crate) const SCHEDULERS: u64 = 4;
/// At 1.98 GHz.
pub(crate) const CYCLE: u64 = 505;

/// `launch`.
pub(crate) const LAUNCH: u64 = 3_100_000;

/// `blocks`.
pub(crate) fn block_start(warps: u64) -> u64 {
    600.max(warps * 27)
}

pub(crate) fn blocks_that_fit(warps: u64, shared_bytes: u32) -> u64 {
    let by_shared = (228 << 10) / (u64::from(shared_bytes) + 1024);
    (WARPS_PER_MULTIPROCESSOR / warps).min(by_shared).min(32)
}

/// What one multiprocessor's cache can keep, and the largest buffer that stays there between blocks.
pub(crate) const L1_SECTORS: usize = 8192;
pub(crate) const SMALL_BUFFER: u32 = 64 << 10;
/// The largest buffer that stays in L2.
pub(crate) const CACHED_BUFFER: u32 = 24 << 20;

/// For each sector, on the whole GPU: `stream`, `cached` and `scattered`.
pub(crate) const MEMORY_SECTOR: u64 = 11;
pub(crate) const BUS_SECTOR: u64 = 640;
pub(crate) const CACHE_LOAD: u64 = 6;
pub(crate) const CACHE_STORE: u64 = 6;
/// For each line that is stored to, besides.
pub(crate) const CACHE_STORE_LINE: u64 = 11;

/// On one multiprocessor: `requests`, `shared` and `constant`.
pub(crate) const PASS: u64 = CYCLE;
pub(crate) const CONSTANT_PASS: u64 = CYCLE;
pub(crate) const SHARED_ATOMIC_PASS: u64 = 2 * CYCLE;
/// One that is a loop of compare-and-swap.
pub(crate) const SHARED_SWAP_PASS: u64 = 8 * CYCLE;

/// From a request to its answer: `chase`.
pub(crate) const NEAR_LATENCY: u64 = 30 * CYCLE;
pub(crate) const CACHE_LATENCY: u64 = 270 * CYCLE;
pub(crate) const MEMORY_LATENCY: u64 = 720 * CYCLE;
pub(crate) const BUS_LATENCY: u64 = 2500 * CYCLE;
/// `barriers`.
pub(crate) const BARRIER_LATENCY: u64 = 30 * CYCLE;

/// For each sector of a request, on the whole GPU and at its own place: `atomics`.
pub(crate) const ATOMIC_SECTOR: u64 = 15;
pub(crate) const ATOMIC_TURN: u64 = 740;
/// For floats on one address.
pub(crate) const ATOMIC_FLOAT_TURN: u64 = 1800;
/// Atomics within so many bytes take turns.
pub(crate) const ATOMIC_SPAN: u64 = 512;
/// From one holder of a lock to the next: `locks`.
pub(crate) const HANDOVER: u64 = 1_100_000;

/// A way that bytes are moved outside a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Upload { is_pinned: bool },
    Download { is_pinned: bool },
    OnDevice,
    Fill,
}

impl Route {
    /// `copies`.
    pub fn time(self, bytes: usize) -> Duration {
        let gigabytes_per_second = match self {
            Self::Upload { is_pinned: true } | Self::Download { is_pinned: true } => 54.0,
            Self::Upload { .. } => 15.0,
            Self::Download { .. } => 8.0,
            Self::OnDevice => 1400.0,
            Self::Fill => 3000.0,
        };
        let start = if matches!(self, Self::OnDevice | Self::Fill) { 3e-6 } else { 13e-6 };
        Duration::from_secs_f64(start + bytes as f64 / gigabytes_per_second / 1e9)
    }
}

/// What the host takes to queue a launch or a copy.
pub const CALL: Duration = Duration::from_micros(3);
