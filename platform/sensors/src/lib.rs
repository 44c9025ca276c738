//! What a GPU says of itself through NVML, the driver's management library. It only reads.
//!
//! NVML may be absent, and no card has every sensor, so each answer is an `Option`.

mod identity;
mod link;

pub use identity::Identity;
pub use link::{Link, Slot};

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{
    Clock, EccCounter, MemoryError, TemperatureSensor, TemperatureThreshold,
};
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

/// One GPU's sensors.
pub struct Sensors(Device<'static>);

/// What they show at one moment.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub celsius: Option<u32>,
    pub watts: Option<f64>,
    pub megahertz: Option<u32>,
    /// What holds the clock down.
    pub throttles: Vec<&'static str>,
}

const THROTTLES: [(ThrottleReasons, &str); 5] = [
    (ThrottleReasons::SW_POWER_CAP, "power cap"),
    (ThrottleReasons::SW_THERMAL_SLOWDOWN, "heat"),
    (ThrottleReasons::HW_THERMAL_SLOWDOWN, "overheating"),
    (ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN, "power brake"),
    (ThrottleReasons::HW_SLOWDOWN, "hardware slowdown"),
];

impl Sensors {
    /// NVML numbers GPUs differently from CUDA, so this goes by identity.
    pub fn of(gpu: &Identity) -> Option<Self> {
        let nvml = nvml()?;
        let by_uuid = nvml.device_by_uuid(gpu.uuid.as_str());
        by_uuid.or_else(|_| nvml.device_by_pci_bus_id(gpu.pci_id.as_str())).ok().map(Self)
    }

    pub fn read(&self) -> Reading {
        let reasons = self.0.current_throttle_reasons().unwrap_or(ThrottleReasons::NONE);
        let active = THROTTLES.into_iter().filter(|&(reason, _)| reasons.contains(reason));
        Reading {
            celsius: self.0.temperature(TemperatureSensor::Gpu).ok(),
            watts: self.0.power_usage().ok().map(|milliwatts| f64::from(milliwatts) / 1e3),
            megahertz: self.0.clock_info(Clock::SM).ok(),
            throttles: active.map(|(_, name)| name).collect(),
        }
    }

    /// The temperature at which the card slows itself down.
    pub fn slowdown_celsius(&self) -> Option<u32> {
        self.0.temperature_threshold(TemperatureThreshold::Slowdown).ok().filter(|&it| it > 0)
    }

    /// How many memory errors ECC could not correct since the driver was loaded.
    pub fn uncorrected_errors(&self) -> Option<u64> {
        self.0.total_ecc_errors(MemoryError::Uncorrected, EccCounter::Volatile).ok()
    }

    /// The PCIe link. An idle card lowers its speed, so ask just after a transfer.
    pub fn slot(&self) -> Option<Slot> {
        let now = Link::new(self.0.current_pcie_link_gen(), self.0.current_pcie_link_width())?;
        let best = Link::new(self.0.max_pcie_link_gen(), self.0.max_pcie_link_width())?;
        Some(Slot { now, best })
    }
}
