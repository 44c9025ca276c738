//! Why a machine cannot run kernels, and what to do about it.

use crate::Failure;
use crate::nvidia::LIBRARY_NAME;
use std::{fs, path::Path};

/// A reason why this machine's GPU cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("there is no NVIDIA GPU or driver here")]
    NoGpu,
    #[error("there is an NVIDIA GPU, but {LIBRARY_NAME} did not load ({0}): install the driver")]
    NoDriver(String),
    #[error("the NVIDIA driver cannot run this: {0}")]
    Driver(Failure),
    #[error("there is no gpu:{wanted}: the driver offers {count}, numbered from 0")]
    NoSuchGpu { wanted: u32, count: u32 },
    #[error("gpu:{ordinal} has compute capability {major}.{minor}, and the kernels need 7.0")]
    TooOld { ordinal: u32, major: i32, minor: i32 },
}

impl Unavailable {
    /// The machine's fault behind a failure, or `None` if the program or its kernel is to blame.
    pub fn from_failure(failure: &Failure) -> Option<Self> {
        matches!(failure.code.0, 2 | 46 | 209 | 214 | 218 | 221 | 222 | 802..=804)
            .then(|| Self::Driver(failure.clone()))
    }
}

/// Whether the PCI bus has a display controller made by NVIDIA. Only Linux can tell.
pub(crate) fn has_nvidia_card() -> bool {
    let is_card = |device: &Path| {
        let field = |name| fs::read_to_string(device.join(name)).unwrap_or_default();
        field("vendor").starts_with("0x10de") && field("class").starts_with("0x03")
    };
    let devices = fs::read_dir("/sys/bus/pci/devices").into_iter().flatten().flatten();
    devices.map(|entry| entry.path()).any(|device| is_card(&device))
}
