//! What `burn` says of each GPU, under `gpus` in its report.

use crate::Status;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A part of a GPU that can be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Tensor,
    F32,
    F64,
    Memory,
}

impl Unit {
    pub const ALL: [Self; 4] = [Self::Tensor, Self::F32, Self::F64, Self::Memory];

    pub fn name(self) -> &'static str {
        ["tensor", "f32", "f64", "memory"][self as usize]
    }

    /// What its rate is given in, and how many operations or bytes a second that is.
    pub fn scale(self) -> (&'static str, f64) {
        if self == Self::Memory { ("GB/s", 1e9) } else { ("TFLOP/s", 1e12) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    pub device: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What was seen that is no fault.
    pub remarks: Vec<String>,
    /// Of all units together. The emulator has no rates.
    pub tflop_per_s: Option<f64>,
    pub rates: BTreeMap<Unit, f64>,
    pub memory_bytes: usize,
    pub memory_passes: u64,
    /// How often the load came on.
    pub pulses: u64,
    pub max_celsius: Option<u32>,
    pub mean_watts: Option<f64>,
    pub limit_watts: Option<f64>,
    pub throttles: Vec<String>,
    pub history: Vec<Moment>,
}

/// Milliseconds from the start, watts, degrees Celsius and megahertz.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Moment(pub u64, pub Option<u32>, pub Option<u32>, pub Option<u32>);

impl Verdict {
    /// Such as `699 W of 700, at most 71 °C`.
    pub fn power_and_heat(&self) -> String {
        let limit = self.limit_watts.map(|limit| format!(" of {limit:.0}")).unwrap_or_default();
        let power = self.mean_watts.map(|watts| format!("{watts:.0} W{limit}"));
        let heat = self.max_celsius.map(|celsius| format!("at most {celsius} °C"));
        Vec::from_iter(power.into_iter().chain(heat)).join(", ")
    }
}
