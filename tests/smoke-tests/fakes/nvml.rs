//! The fake NVML. A GPU's handle is its number, and that of a slice is 100 more than its own.

use crate::{cuda::HAS_WORKED, give, give_text, instead, setting};
use std::ffi::{CStr, c_char};
use std::sync::atomic::Ordering::Relaxed;
use std::{cell::RefCell, str::FromStr};

const NOT_SUPPORTED: i32 = 3;
const TIMEOUT: i32 = 10;

/// `NAME_later` takes the place of a setting once the process has given the GPU work.
fn now<T: FromStr>(name: &str, gpu: usize) -> Option<T> {
    let later =
        HAS_WORKED[gpu].load(Relaxed).then(|| setting(&format!("{name}_later"), gpu as i32));
    later.flatten().or_else(|| setting(name, gpu as i32))
}

/// A card that has no such setting lacks the sensor.
unsafe fn answer<T: FromStr>(place: *mut T, name: &str, gpu: usize) -> i32 {
    now(name, gpu).map_or(NOT_SUPPORTED, |value| give(place, value))
}

#[repr(C)]
struct Field {
    id: u32,
    scope: u32,
    times: [i64; 2],
    kind: u32,
    result: i32,
    value: i32,
}

thread_local! {
    /// For each set of events, its GPU, until the Xid has been given.
    static WATCHED: RefCell<Vec<Option<usize>>> = const { RefCell::new(Vec::new()) };
}

macro_rules! sensors {
    ($($function:ident: $name:literal;)*) => {
        export! {$(fn $function(gpu: usize, value: *mut u32) { answer(value, $name, gpu) })*}
    };
}

sensors! {
    nvmlDeviceGetPowerUsage: "milliwatts";
    nvmlDeviceGetEnforcedPowerLimit: "limit_milliwatts";
    nvmlDeviceGetCurrPcieLinkWidth: "lanes";
    nvmlDeviceGetMaxPcieLinkWidth: "best_lanes";
    nvmlDeviceGetCurrPcieLinkGeneration: "generation";
    nvmlDeviceGetMaxPcieLinkGeneration: "best_generation";
    nvmlDeviceGetPcieReplayCounter: "replays";
    nvmlDeviceGetRetiredPagesPendingStatus: "pages_pending";
    nvmlDeviceGetMaxMigDeviceCount: "slices";
}

export! {
    fn nvmlInit_v2() {
        instead("nvmlInit", 0).unwrap_or(0)
    }
    fn nvmlSystemGetDriverVersion(text: *mut u8, _room: u32) {
        give_text(text, "550.1")
    }
    fn nvmlDeviceGetCount_v2(count: *mut u32) {
        answer(count, "gpus", 0)
    }
    fn nvmlDeviceGetHandleByIndex_v2(index: u32, gpu: *mut usize) {
        give(gpu, index as usize)
    }
    fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, gpu: *mut usize) {
        give(gpu, usize::from(CStr::from_ptr(uuid).to_bytes().last().unwrap() % 8))
    }
    fn nvmlDeviceGetHandleByPciBusId_v2(id: *const c_char, gpu: *mut usize) {
        give(gpu, usize::from(CStr::from_ptr(id).to_bytes()[9] % 8))
    }
    fn nvmlDeviceGetMigDeviceHandleByIndex(_gpu: usize, index: u32, slice: *mut usize) {
        give(slice, 100 + index as usize)
    }
    fn nvmlDeviceGetUUID(slice: usize, text: *mut u8, _room: u32) {
        let groups = [4, 2, 2, 2, 6].map(|bytes| format!("a{}", slice - 100).repeat(bytes));
        give_text(text, &format!("MIG-{}", groups.join("-")))
    }

    fn nvmlDeviceGetTemperature(gpu: usize, _sensor: u32, celsius: *mut u32) {
        answer(celsius, "celsius", gpu)
    }
    fn nvmlDeviceGetTemperatureThreshold(gpu: usize, which: u32, celsius: *mut u32) {
        answer(celsius, ["shutdown", "slowdown", "memory_max", "max_celsius"][which as usize], gpu)
    }
    // `zero_at` is the temperature at which a newer card's margin is 0.
    fn nvmlDeviceGetMarginTemperature(gpu: usize, margin: *mut [i32; 2]) {
        let to_go = now("zero_at", gpu).zip(now("celsius", gpu)).map(|(zero, now): (i32, i32)| zero - now);
        to_go.map_or(NOT_SUPPORTED, |to_go| give(&mut (*margin)[1], to_go))
    }
    fn nvmlDeviceGetFieldValues(gpu: usize, _count: i32, field: *mut Field) {
        const SIGNED: u32 = 5;
        (*field).kind = SIGNED;
        give(&mut (*field).result, answer(&mut (*field).value, &format!("field{}", (*field).id), gpu))
    }
    fn nvmlDeviceGetClockInfo(gpu: usize, _which: u32, megahertz: *mut u32) {
        answer(megahertz, "megahertz", gpu)
    }
    fn nvmlDeviceGetMaxClockInfo(gpu: usize, _which: u32, megahertz: *mut u32) {
        answer(megahertz, "max_megahertz", gpu)
    }
    fn nvmlDeviceGetCurrentClocksThrottleReasons(gpu: usize, reasons: *mut u64) {
        answer(reasons, "throttle", gpu)
    }

    fn nvmlDeviceGetTotalEccErrors(gpu: usize, kind: u32, since: u32, count: *mut u64) {
        answer(count, [["corrected"; 2], ["ecc", "ecc_ever"]][kind as usize][since as usize], gpu)
    }
    fn nvmlDeviceGetRemappedRows(gpu: usize, corrected: *mut u32, uncorrected: *mut u32, pending: *mut u32, failed: *mut u32) {
        give(corrected, 0);
        give(pending, now("rows_pending", gpu).unwrap_or(0));
        give(failed, now("rows_failed", gpu).unwrap_or(0));
        answer(uncorrected, "rows", gpu)
    }
    fn nvmlDeviceGetRetiredPages(gpu: usize, cause: u32, count: *mut u32, _addresses: usize) {
        answer(count, ["pages_corrected", "pages"][cause as usize], gpu)
    }
    fn nvmlDeviceGetRetiredPages_v2(_gpu: usize, _cause: u32, _count: usize, _addresses: usize, _times: usize) {
        0
    }
    // The status has a version, 11 counts, and then its verdict.
    fn nvmlDeviceGetSramEccErrorStatus(gpu: usize, status: *mut u64) {
        give(status.add(12), now("sram_worn", gpu).unwrap_or(0));
        answer(status.add(1), "sram", gpu)
    }
    fn nvmlDeviceGetNvLinkState(gpu: usize, link: u32, is_up: *mut u32) {
        let (all, down) = (now("nvlinks", gpu).unwrap_or(0), now("nvlinks_down", gpu).unwrap_or(0));
        if link < all { give(is_up, (link >= down).into()) } else { NOT_SUPPORTED }
    }
    fn nvmlDeviceGetNvLinkErrorCounter(gpu: usize, link: u32, which: u32, count: *mut u64) {
        let name = ["nvlink_retries", "nvlink_recoveries"][which as usize];
        give(count, now(name, gpu).filter(|_| link == 0).unwrap_or(0))
    }

    fn nvmlEventSetCreate(set: *mut usize) {
        give(set, WATCHED.with_borrow_mut(|sets| {
            sets.push(None);
            sets.len() - 1
        }))
    }
    fn nvmlDeviceRegisterEvents(gpu: usize, _kinds: u64, set: usize) {
        WATCHED.with_borrow_mut(|sets| give(&mut sets[set], Some(gpu)))
    }
    fn nvmlEventSetWait_v2(set: usize, event: *mut [u64; 3], _milliseconds: u32) {
        const XID: u64 = 8;
        let xid = WATCHED.with_borrow_mut(|sets| sets[set].take()).and_then(|gpu| now("xid", gpu));
        xid.map_or(TIMEOUT, |xid| give(event, [0, XID, xid]))
    }
    fn nvmlEventSetFree(_set: usize) {
        0
    }
}
