//! How fast a GPU's memory and link are, against what they should reach.

use anyhow::Result;
use bandwidth::Scratch;
use cust::device::{Device, DeviceAttribute};
use cust::error::CudaResult;
use cust::memory::{CopyDestination, DeviceBuffer, mem_get_info};
use launch::{HostMemory, Pinned, time_once};
use sensors::{Identity, Sensors, Slot};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// A kernel reading device memory.
    Memory,
    Upload,
    Download,
}

impl Route {
    pub const ALL: [Self; 3] = [Self::Memory, Self::Upload, Self::Download];

    /// The share of the peak below which it is slow. A link at half its width or speed cannot reach it.
    fn least_share(self) -> f64 {
        if self == Self::Memory { 0.65 } else { 0.5 }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Speed {
    pub route: Route,
    pub gb_per_s: f64,
    /// What the memory's clock and width allow, or the link that the card should have.
    pub peak_gb_per_s: Option<f64>,
    pub slow: bool,
}

impl Speed {
    pub fn new(route: Route, gb_per_s: f64, peak: Option<f64>) -> Self {
        // A peak that is well beaten is not this route's, as where Grace has a link of its own.
        let peak_gb_per_s = peak.filter(|&peak| peak > gb_per_s / 1.1);
        let slow = peak_gb_per_s.is_some_and(|peak| gb_per_s < route.least_share() * peak);
        Self { route, gb_per_s, peak_gb_per_s, slow }
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.0} GB/s", self.gb_per_s)?;
        if let Some(peak) = self.peak_gb_per_s {
            write!(f, ", {:.0}% of {peak:.0}", 100.0 * self.gb_per_s / peak)?;
        }
        f.write_str(if self.slow { " SLOW" } else { "" })
    }
}

/// Measures every route of `device`, which is current, and reads its link while that is awake.
pub fn measure(
    device: Device,
    identity: &Identity,
    sensors: Option<&Sensors>,
) -> Result<(Vec<Speed>, Option<Slot>)> {
    let room = mem_get_info()?.0 / 4;
    let bytes = room.min(1 << 30);
    let mut scratch = Scratch::new(bytes)?;
    let memory = best_rate(bytes, || scratch.read())?;
    let kilohertz = f64::from(device.get_attribute(DeviceAttribute::MemoryClockRate)?);
    let bits = f64::from(device.get_attribute(DeviceAttribute::GlobalMemoryBusWidth)?);
    // Data moves on both edges of the clock. An integrated GPU gives the rate of its LPDDR, which counts both.
    let is_integrated = device.get_attribute(DeviceAttribute::Integrated)? != 0;
    let memory_peak = if is_integrated { 1.0 } else { 2.0 } * kilohertz * (bits / 8.0) / 1e6;

    let bytes = room.min(32 << 20);
    let mut host = Pinned::<u8>::zeroed(bytes, HostMemory::Cached)?;
    let mut buffer = DeviceBuffer::<u8>::zeroed(bytes)?;
    let upload = best_rate(bytes, || buffer.copy_from(&host[..]))?;
    let download = best_rate(bytes, || buffer.copy_to(&mut host[..]))?;
    let slot = sensors.filter(|_| !is_integrated).and_then(Sensors::slot);
    // A slice has only some of its card's multiprocessors and copy engines.
    let [memory_peak, link_peak] =
        [Some(memory_peak), slot.and_then(|slot| slot.expected().gb_per_s())]
            .map(|peak| peak.filter(|_| !identity.is_slice()));

    let speeds = vec![
        Speed::new(Route::Memory, memory, memory_peak),
        Speed::new(Route::Upload, upload, link_peak),
        Speed::new(Route::Download, download, link_peak),
    ];
    Ok((speeds, slot))
}

/// The best GB/s of `work`, repeated for long enough to wake an idle card.
pub fn best_rate(bytes: usize, mut work: impl FnMut() -> CudaResult<()>) -> CudaResult<f64> {
    // The first run may compile its kernel.
    let mut best = time_once(&mut work)?.1;
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(40) {
        best = best.min(time_once(&mut work)?.1);
    }
    Ok(bytes as f64 / best.as_nanos().max(1) as f64)
}
