//! A card's links: PCIe to its host, and NVLink to other cards.

use crate::Sensors;
use nvml_wrapper::enum_wrappers::nv_link::ErrorCounter;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::sys_exports::field_id::*;
use serde::{Deserialize, Serialize};
use std::{fmt, fs};

const MOST_NVLINKS: u32 = 36;
/// Many laptops and cloud machines wire only so many lanes of a card that has 16, and do not say so.
const USUAL_LANES: u32 = 8;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct NvLinks {
    pub count: u32,
    pub up: u32,
    /// Packets that were damaged and sent again, and times that a link had to be set up again.
    pub retries: u64,
    pub recoveries: u64,
}

impl Sensors {
    /// The PCIe link. An idle card lowers its speed, so ask just after a transfer.
    pub fn slot(&self) -> Option<Slot> {
        let device = &self.device;
        let now = Link::new(device.current_pcie_link_gen(), device.current_pcie_link_width())?;
        let best = Link::new(device.max_pcie_link_gen(), device.max_pcie_link_width())?;
        let port = format!("/sys/bus/pci/devices/{}/../max_link_width", self.pci_id.to_lowercase());
        let port = fs::read_to_string(port).ok().and_then(|lanes| lanes.trim().parse().ok());
        let lanes = port.map_or(best.lanes, |port: u32| port.min(best.lanes).max(now.lanes));
        Some(Slot { now, best: Link { lanes, ..best } })
    }

    pub(crate) fn nvlinks(&self) -> NvLinks {
        let mut all = NvLinks::default();
        for number in 0..MOST_NVLINKS {
            let link = self.device.link_wrapper_for(number);
            let Ok(is_up) = link.is_active() else { continue };
            // Blackwell has fields in place of the counters.
            let count = |counter, field| {
                let by_field = || self.field(field, number)?.try_into().ok();
                link.error_counter(counter).ok().or_else(by_field).unwrap_or(0)
            };
            (all.count, all.up) = (all.count + 1, all.up + u32::from(is_up));
            all.retries += count(ErrorCounter::DlReplay, NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS);
            all.recoveries +=
                count(ErrorCounter::DlRecovery, NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS);
        }
        all
    }

    /// A number that is the same for all pairs of cards that are as far apart on the PCIe tree.
    pub fn distance(&self, other: &Self) -> Option<u32> {
        cfg_select! {
            target_os = "linux" => {
                let other = self.device.nvml().device_by_pci_bus_id(other.pci_id.as_str()).ok()?;
                Some(self.device.topology_common_ancestor(other).ok()?.as_c())
            }
            _ => {
                let _ = other;
                None
            }
        }
    }
}

impl fmt::Display for NvLinks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { count, up, retries, recoveries } = self;
        write!(f, "{up} of {count} up, retries: {retries}, recoveries: {recoveries}")
    }
}

/// A link as it is now, and the best that this card and this machine allow.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub now: Link,
    pub best: Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub generation: u32,
    pub lanes: u32,
}

impl Link {
    fn new(generation: Result<u32, NvmlError>, lanes: Result<u32, NvmlError>) -> Option<Self> {
        Some(Self { generation: generation.ok()?, lanes: lanes.ok()? })
    }

    /// What the wires carry in each direction, before the packets' overhead.
    pub fn gb_per_s(self) -> Option<f64> {
        let each_lane = [0.25, 0.5, 0.985, 1.969, 3.938, 7.563];
        let each_lane = each_lane.get(self.generation.checked_sub(1)? as usize)?;
        Some(each_lane * f64::from(self.lanes))
    }
}

impl Slot {
    /// The least that a healthy card has here. Only its peers can show that it has lost half of 16 lanes.
    pub fn expected(self) -> Link {
        Link { lanes: self.best.lanes.min(USUAL_LANES).max(self.now.lanes), ..self.best }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "PCIe {} x{}", self.generation, self.lanes)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { now, best } = self;
        if now == best { write!(f, "{now}") } else { write!(f, "{now} (of {best})") }
    }
}
