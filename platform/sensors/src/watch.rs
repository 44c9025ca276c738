//! What a card records while it works.

use crate::{Health, Sensors};
use std::time::Instant;

/// The rates above which NVIDIA's DCGM finds fault with a link: a second's, and a minute's.
const MOST_NVLINK_RETRIES: f64 = 100.0;
const MOST_PCIE_REPLAYS: f64 = 8.0;
/// The Xid events that any program on the card can cause by a bug of its own, or by being killed.
const PROGRAMS_XIDS: [u64; 6] = [13, 31, 43, 45, 68, 109];

pub struct Watch<'a> {
    sensors: &'a Sensors,
    pub before: Health,
    start: Instant,
    xids: Box<dyn FnMut() -> Option<u64>>,
}

impl Sensors {
    pub fn watch(&self) -> Watch<'_> {
        Watch { sensors: self, xids: self.xids(), before: self.health(), start: Instant::now() }
    }

    /// Gives the driver's reports of errors from now on, one at each call.
    #[cfg(target_os = "linux")]
    fn xids(&self) -> Box<dyn FnMut() -> Option<u64>> {
        use nvml_wrapper::{bitmasks::event::EventTypes, enums::event::XidError};
        let set = self.device.nvml().create_event_set().ok();
        let set = set
            .and_then(|set| self.device.register_events(EventTypes::CRITICAL_XID_ERROR, set).ok());
        Box::new(move || match set.as_ref()?.wait(0).ok()?.event_data? {
            XidError::Value(xid) => Some(xid),
            XidError::Unknown => Some(999),
        })
    }

    #[cfg(not(target_os = "linux"))]
    fn xids(&self) -> Box<dyn FnMut() -> Option<u64>> {
        Box::new(|| None)
    }
}

impl Watch<'_> {
    /// Fails if the card has recorded a fault since the start. Otherwise it gives what is worth a remark.
    pub fn finish(self) -> Result<Vec<String>, String> {
        let (before, after, seconds) =
            (&self.before, self.sensors.health(), self.start.elapsed().as_secs_f64());
        let new = |count: fn(&Health) -> Option<u64>| {
            count(&after).zip(count(before)).map_or(0, |(now, then)| now.saturating_sub(then))
        };
        let uncorrected = new(|it| it.uncorrected).max(new(|it| it.uncorrected_ever));
        // Each count, and the most that is no fault.
        let counts = [
            ("uncorrected ECC errors", uncorrected, 0.0),
            (
                "repairs of its memory",
                new(|it| Some((it.is_repair_pending || it.has_remapping_failed).into())),
                0.0,
            ),
            ("SRAM past its threshold", new(|it| Some(it.is_sram_worn_out.into())), 0.0),
            ("corrected ECC errors", new(|it| it.corrected), f64::INFINITY),
            (
                "PCIe replays",
                new(|it| it.pcie_replays),
                MOST_PCIE_REPLAYS * (seconds / 60.0).ceil(),
            ),
            ("NVLinks lost", before.nvlinks.up.saturating_sub(after.nvlinks.up).into(), 0.0),
            ("NVLink recoveries", new(|it| Some(it.nvlinks.recoveries)), 0.0),
            (
                "NVLink retries",
                new(|it| Some(it.nvlinks.retries)),
                MOST_NVLINK_RETRIES * seconds.ceil(),
            ),
        ];
        let counts = counts.into_iter().filter(|&(_, count, _)| count > 0);
        let counts =
            counts.map(|(what, count, most)| (format!("{what}: {count}"), count as f64 > most));
        // A card that is failing may never stop.
        let xids = std::collections::BTreeSet::from_iter(std::iter::from_fn(self.xids).take(1000));
        let xids =
            xids.into_iter().map(|xid| (format!("Xid {xid}"), !PROGRAMS_XIDS.contains(&xid)));

        let (found, are_faults): (Vec<String>, Vec<bool>) = counts.chain(xids).unzip();
        match are_faults.contains(&true) {
            true => Err(format!("it recorded errors under load ({})", found.join(", "))),
            false => Ok(found.iter().map(|it| format!("under load, {it}")).collect()),
        }
    }
}
