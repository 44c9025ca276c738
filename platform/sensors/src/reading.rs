//! Heat, power and clock.

use crate::Sensors;
use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor, TemperatureThreshold};
use nvml_wrapper::sys_exports::field_id::{
    NVML_FI_DEV_POWER_INSTANT, NVML_FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT,
};

/// What the sensors show at one moment.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub celsius: Option<u32>,
    /// The temperature at which the card starts to throttle.
    pub max_celsius: Option<u32>,
    pub watts: Option<f64>,
    pub megahertz: Option<u32>,
    pub max_megahertz: Option<u32>,
    pub throttles: Vec<Throttle>,
}

/// What holds the clock down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Throttle {
    PowerCap,
    Heat,
    Overheating,
    PowerBrake,
    /// Either of the last two, or else a passing change of clocks.
    Hardware,
}

impl Throttle {
    const ALL: [(ThrottleReasons, Self); 5] = [
        (ThrottleReasons::SW_POWER_CAP, Self::PowerCap),
        (ThrottleReasons::SW_THERMAL_SLOWDOWN, Self::Heat),
        (ThrottleReasons::HW_THERMAL_SLOWDOWN, Self::Overheating),
        (ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN, Self::PowerBrake),
        (ThrottleReasons::HW_SLOWDOWN, Self::Hardware),
    ];

    pub fn name(self) -> &'static str {
        ["power cap", "heat", "overheating", "power brake", "hardware slowdown"][self as usize]
    }
}

impl Sensors {
    pub fn read(&self) -> Reading {
        let reasons = self.device.current_throttle_reasons().unwrap_or(ThrottleReasons::NONE);
        let active = Throttle::ALL.into_iter().filter(|&(reason, _)| reasons.contains(reason));
        let celsius = self.device.temperature(TemperatureSensor::Gpu).ok();
        // The older call gives a newer card's average over the last second.
        let milliwatts = self.field(NVML_FI_DEV_POWER_INSTANT, 0);
        let milliwatts = milliwatts.or_else(|| Some(self.device.power_usage().ok()?.into()));
        Reading {
            celsius,
            max_celsius: celsius.and_then(|now| self.max_celsius(now)),
            watts: milliwatts.map(|it| it as f64 / 1e3),
            megahertz: self.device.clock_info(Clock::SM).ok(),
            max_megahertz: self.device.max_clock_info(Clock::SM).ok(),
            throttles: active.map(|(_, throttle)| throttle).collect(),
        }
    }

    /// The highest operating temperature. "Slowdown" is the hardware's emergency, a few degrees above.
    fn max_celsius(&self, now: u32) -> Option<u32> {
        let by_fields = || {
            let to_go = self.margin()? - self.field(NVML_FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT, 0)?;
            u32::try_from(i64::from(now) + to_go).ok()
        };
        let stated = |which| self.device.temperature_threshold(which).ok().filter(|&it| it > 0);
        let stated = || {
            [TemperatureThreshold::GpuMax, TemperatureThreshold::Slowdown]
                .into_iter()
                .filter_map(stated)
                .min()
        };
        by_fields().or_else(stated)
    }

    pub fn power_limit_watts(&self) -> Option<f64> {
        Some(f64::from(self.device.enforced_power_limit().ok()?) / 1e3)
    }
}
