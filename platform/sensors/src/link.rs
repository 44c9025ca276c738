//! The PCIe link between a GPU and its host.

use nvml_wrapper::error::NvmlError;
use serde::{Deserialize, Serialize};
use std::fmt;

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
    pub(crate) fn new(
        generation: Result<u32, NvmlError>,
        lanes: Result<u32, NvmlError>,
    ) -> Option<Self> {
        Some(Self { generation: generation.ok()?, lanes: lanes.ok()? })
    }

    /// What the wires carry in each direction, before the packets' overhead.
    pub fn gb_per_s(self) -> Option<f64> {
        let each_lane = [0.25, 0.5, 0.985, 1.969, 3.938, 7.563];
        let each_lane = each_lane.get(self.generation.checked_sub(1)? as usize)?;
        Some(each_lane * f64::from(self.lanes))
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
        if now == best { write!(f, "{now}") } else { write!(f, "{now} (could be {best})") }
    }
}
