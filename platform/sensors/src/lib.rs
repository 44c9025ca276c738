//! What a GPU says of itself through NVML, the driver's management library. It only reads.
//!
//! NVML may be absent, and no card has every sensor, so most answers are an `Option`.

mod health;
mod identity;
mod link;
mod raw;
mod reading;
mod watch;

pub use health::Health;
pub use identity::{Identity, mig_slices};
pub use link::{Link, NvLinks, Slot};
pub use reading::{Reading, Throttle};
pub use watch::Watch;

use nvml_wrapper::{Device, Nvml};
use std::sync::LazyLock;

static NVML: LazyLock<Option<Nvml>> = LazyLock::new(|| Nvml::init().ok());

/// NVML, unless the devices are the emulator's.
fn nvml() -> Option<&'static Nvml> {
    (driver::backend() == Some(driver::Backend::Nvidia)).then(|| NVML.as_ref())?
}

/// The driver's release, such as `580.65.06`.
pub fn driver_release() -> Option<String> {
    nvml()?.sys_driver_version().ok()
}

/// One card's sensors. A MIG slice has those of its card.
pub struct Sensors {
    device: Device<'static>,
    pci_id: String,
}

impl Sensors {
    /// NVML numbers GPUs differently from CUDA, so this goes by identity.
    pub fn of(gpu: &Identity) -> Option<Self> {
        let nvml = nvml()?;
        let by_uuid = (!gpu.is_slice()).then(|| nvml.device_by_uuid(gpu.uuid.as_str()).ok());
        let by_place = || nvml.device_by_pci_bus_id(gpu.pci_id.as_str()).ok();
        Some(Self { device: by_uuid.flatten().or_else(by_place)?, pci_id: gpu.pci_id.clone() })
    }
}
