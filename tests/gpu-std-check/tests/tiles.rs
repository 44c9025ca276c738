//! `f16`, tensor cores and peer access, on the emulator.

use cust::context::{Context, ContextHandle, CurrentContext};
use cust::error::CudaResult;
use cust::prelude::{Device, DeviceBuffer};
use driver::{Choice, FaultKind};
use gpu_std::half::f16;
use launch::launch;
use std::sync::{Mutex, MutexGuard, PoisonError};
use test_kernels::ordinary::tiles::{Mistake, add_square, narrow};

/// A fault stops its whole device, so the tests take turns.
fn open() -> (Context, MutexGuard<'static, ()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    driver::select(Choice::Emulator).unwrap();
    (Context::new(Device::get_device(0).unwrap()).unwrap(), turn)
}

fn narrowed(values: &DeviceBuffer<f32>) -> CudaResult<(Vec<f16>, Vec<f32>)> {
    let (mut halves, mut again) =
        (DeviceBuffer::zeroed(values.len())?, DeviceBuffer::zeroed(values.len())?);
    // SAFETY: each element has one thread.
    unsafe { launch!(narrow<<<8, 256>>>(values, &mut halves, &mut again))? };
    Ok((halves.as_host_vec()?, again.as_host_vec()?))
}

/// The conformance set holds the emulator's conversions to an H100's.
#[test]
fn the_host_converts_as_a_kernel_does() {
    let _open = open();
    // Every f16, and what lies just under, at and just over halfway to the next. Then the f32s beyond.
    let around = |bits: u16| {
        let [own, next] = [bits, bits.wrapping_add(1)].map(|it| f16::from_bits(it).to_f32());
        let middle = (own + next) / 2.0;
        [own, middle.next_down(), middle, middle.next_up()]
    };
    let beyond = [65_519.0, 65_520.0, -65_520.0, f32::MAX, f32::MIN_POSITIVE, 1e-40];
    let values = Vec::from_iter((0..=u16::MAX).flat_map(around).chain(beyond));
    let (halves, again) = narrowed(&DeviceBuffer::from_slice(&values).unwrap()).unwrap();
    for ((value, half), again) in values.into_iter().zip(halves).zip(again) {
        assert_eq!(f16::from_f32(value).to_bits(), half.to_bits(), "{value}");
        assert!(half.to_f32().to_bits() == again.to_bits() || value.is_nan() && again.is_nan());
    }
    assert_eq!((f16::from_f32(2048.0) + f16::ONE - f16::ONE / -f16::ONE).to_f32(), 2048.0);
}

fn element(i: usize) -> f32 {
    (i * i % 23) as f32 - 9.0
}

fn run(mistake: Mistake, warps: u32) -> CudaResult<Vec<f32>> {
    let a = DeviceBuffer::from_slice(&Vec::from_iter((0..512).map(element).map(f16::from_f32)))?;
    let mut c = DeviceBuffer::from_slice(&Vec::from_iter((0..=255u8).map(f32::from)))?;
    // SAFETY: it may be wrong on purpose, and then the emulator stops it.
    unsafe { launch!(add_square<<<warps, 32>>>(&a, &mut c, mistake))? };
    c.as_host_vec()
}

#[test]
fn a_warp_adds_a_product_of_tiles() {
    let _open = open();
    let sum = |i: usize| {
        (0..16).fold(i as f32, |sum, k| sum + element(i / 16 * 16 + k) * element(k * 16 + i % 16))
    };
    assert_eq!(run(Mistake::None, 1).unwrap(), Vec::from_iter((0..256).map(sum)));
}

#[test]
fn mistakes_with_tiles_are_named() {
    for (mistake, warps, kind, words) in [
        (Mistake::HalfTheWarp, 1, FaultKind::WarpMask, "without lane 16 of its warp"),
        (Mistake::TileOfItsOwn, 1, FaultKind::WarpMask, "another tile than lane 0"),
        (Mistake::OffByOne, 1, FaultKind::Misaligned, "starts 2 bytes past a multiple of 32"),
        (Mistake::OddStride, 1, FaultKind::Misaligned, "stride of 34 bytes"),
        (Mistake::PastTheEnd, 1, FaultKind::Trap, "reaches past the end"),
        (Mistake::UnsetRow, 1, FaultKind::Uninitialised, "`shared[9]`"),
        (Mistake::NoBarrier, 1, FaultKind::SharedRace, "`shared["),
        (Mistake::LocalTile, 1, FaultKind::WarpMask, "its own local memory"),
        (Mistake::None, 2, FaultKind::GlobalRace, "`c["),
    ] {
        let _open = open();
        assert!(run(mistake, warps).is_err(), "{words}");
        let report = driver::take_failure().unwrap().detail;
        assert_eq!(driver::emulated::take_fault().unwrap().kind, kind, "{report}");
        assert!(report.contains(words) && report.contains("ordinary/tiles.rs"), "{report}");
    }
}

#[test]
fn a_kernel_reads_a_peers_memory_only_while_that_is_enabled() {
    let (own, _turn) = open();
    let other = Context::new(Device::get_device(1).unwrap()).unwrap();
    let theirs = DeviceBuffer::from_slice(&[1.5]).unwrap();
    CurrentContext::set_current(&own).unwrap();
    // SAFETY: the other context is alive.
    launch::checked(unsafe { cust::sys::cuCtxEnablePeerAccess(other.get_inner(), 0) }).unwrap();
    assert_eq!(narrowed(&theirs).unwrap().1, [1.5]);
    // SAFETY: as above.
    launch::checked(unsafe { cust::sys::cuCtxDisablePeerAccess(other.get_inner()) }).unwrap();
    assert!(narrowed(&theirs).is_err());
    assert!(driver::take_failure().unwrap().detail.contains("a buffer on device 1"));
    assert_eq!(driver::emulated::take_fault().unwrap().kind, FaultKind::BadAddress);
}
