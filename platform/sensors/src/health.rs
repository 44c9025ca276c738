//! A card's own record of its errors, and what NVIDIA's rules make of it.

use crate::{NvLinks, Sensors};
use driver::{Cause, Unavailable};
use nvml_wrapper::enum_wrappers::device::{EccCounter, MemoryError, RetirementCause};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A card with so many retired pages is due for return.
const MOST_RETIRED_PAGES: u64 = 60;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Health {
    /// ECC errors since the driver was loaded. Without persistence mode, that was a moment ago.
    pub corrected: Option<u64>,
    pub uncorrected: Option<u64>,
    /// In the card's whole life.
    pub uncorrected_ever: Option<u64>,
    /// Those of them that were not in its memory, but in a cache or a register.
    pub uncorrected_in_sram: u64,
    /// Ampere and later replace bad rows of memory, and earlier cards retire pages.
    pub remapped_rows: Option<Repairs>,
    pub retired_pages: Option<Repairs>,
    pub is_repair_pending: bool,
    pub has_remapping_failed: bool,
    pub is_sram_worn_out: bool,
    pub pcie_replays: Option<u64>,
    pub nvlinks: NvLinks,
}

/// How many were made for each kind of error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Repairs {
    pub corrected: u64,
    pub uncorrected: u64,
}

impl Repairs {
    fn all(self) -> u64 {
        self.corrected + self.uncorrected
    }
}

impl Sensors {
    pub fn health(&self) -> Health {
        let errors = |kind, since| self.device.total_ecc_errors(kind, since).ok();
        let pages = |cause| Some(self.device.retired_pages(cause).ok()?.len() as u64);
        let pages = pages(RetirementCause::MultipleSingleBitEccErrors)
            .zip(pages(RetirementCause::DoubleBitEccError));
        let (rows, (uncorrected_in_sram, is_sram_worn_out)) =
            (self.remapped_rows(), self.sram_errors().unwrap_or_default());
        Health {
            corrected: errors(MemoryError::Corrected, EccCounter::Volatile),
            uncorrected: errors(MemoryError::Uncorrected, EccCounter::Volatile),
            uncorrected_ever: errors(MemoryError::Uncorrected, EccCounter::Aggregate),
            uncorrected_in_sram,
            remapped_rows: rows.as_ref().map(|it| Repairs {
                corrected: it.for_corrected.into(),
                uncorrected: it.for_uncorrected.into(),
            }),
            retired_pages: pages.map(|(corrected, uncorrected)| Repairs { corrected, uncorrected }),
            is_repair_pending: rows.as_ref().is_some_and(|it| it.is_pending)
                || self.device.are_pages_pending_retired().unwrap_or(false),
            has_remapping_failed: rows.is_some_and(|it| it.has_failed),
            is_sram_worn_out,
            pcie_replays: self.device.pcie_replay_counter().ok().map(u64::from),
            nvlinks: self.nvlinks(),
        }
    }
}

impl Health {
    /// Fails if the card should not be used as it is. Errors that it has repaired are no reason.
    pub fn check(&self) -> Result<(), Unavailable> {
        let pages = self.retired_pages.map_or(0, Repairs::all);
        let in_memory = self.uncorrected_ever.unwrap_or(0).saturating_sub(self.uncorrected_in_sram);
        let repairs = self.remapped_rows.or(self.retired_pages);
        Err(if self.has_remapping_failed {
            Cause::WornOut.seen("the remapping of a row has failed")
        } else if self.is_sram_worn_out {
            Cause::WornOut.seen("its SRAM has passed NVIDIA's threshold of errors")
        } else if pages >= MOST_RETIRED_PAGES {
            Cause::WornOut.seen(format_args!("it has retired {pages} pages"))
        } else if let Some(count @ 1..) = self.uncorrected {
            Cause::Ecc.seen(format_args!("NVML counts {count} since the driver was loaded"))
        } else if self.is_repair_pending {
            Cause::RepairPending.seen("a row is to be remapped, or a page retired")
        } else if in_memory > 0 && repairs.is_some_and(|it| it.uncorrected == 0) {
            Cause::Ecc
                .seen(format_args!("NVML counts {in_memory} in the card's life, and no repair"))
        } else {
            return Ok(());
        })
    }

    /// What a buyer would want to know of a card that passes.
    pub fn remark(&self) -> Option<String> {
        self.uncorrected_ever
            .filter(|&count| count > 0)
            .map(|_| format!("its memory has a past: {self}"))
    }
}

/// The state of its memory.
impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            ("uncorrected errors ever", self.uncorrected_ever),
            ("remapped rows", self.remapped_rows.map(Repairs::all)),
            ("retired pages", self.retired_pages.map(Repairs::all)),
        ];
        let known =
            counts.into_iter().filter_map(|(what, count)| Some(format!("{what}: {}", count?)));
        f.write_str(
            &known.reduce(|all, it| format!("{all}, {it}")).unwrap_or("off, or none".into()),
        )
    }
}
