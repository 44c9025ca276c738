//! The copies themselves, in a child process.

use super::{Measured, Pair, Path};
use crate::probe;
use crate::speed::{Route, Speed};
use anyhow::{Result, ensure};
use cust::context::{Context, ContextHandle, CurrentContext};
use cust::device::Device;
use cust::error::CudaResult;
use cust::memory::{CopyDestination, DeviceBuffer, mem_get_info};
use cust::sys::{self, CUdevice_P2PAttribute::CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK};
use driver::Choice;
use launch::{HostMemory, Pinned, checked, time_once};
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};
use reports::{Exit, Problem};
use sensors::{Identity, Sensors};
use std::{sync::Barrier, thread};

const MOST_BYTES: usize = 64 << 20;
/// Copies that are timed as one.
const REPEATS: usize = 8;

/// One GPU's part. Its fields are dropped in this order.
struct End {
    /// Random bytes of its own, on both sides.
    sent: DeviceBuffer<u8>,
    original: Pinned<u8>,
    received: DeviceBuffer<u8>,
    found: Pinned<u8>,
    device: Device,
    context: Context,
}

pub fn measure(ordinals: &[u32]) -> Result<Measured> {
    driver::start(Choice::Gpu(None))?;
    let devices: Vec<Device> =
        ordinals.iter().map(|&it| Device::get_device(it)).collect::<Result<_, _>>()?;
    let sensors = Vec::from_iter(devices.iter().map(|&it| Sensors::of(&Identity::of(it))));
    let watches = Vec::from_iter(sensors.iter().map(|it| it.as_ref().map(Sensors::watch)));
    let room =
        |device| Context::new(device).and_then(|context| Ok((context, mem_get_info()?.0 / 4)));
    let rooms: Vec<_> =
        each(devices.iter().copied(), room).into_iter().collect::<CudaResult<_>>()?;
    let bytes = rooms.iter().map(|it| it.1).fold(MOST_BYTES, usize::min);
    let ends = devices.iter().map(|&device| End::new(device, bytes));
    let mut ends = ends.collect::<Result<Vec<_>>>()?;

    let start = Barrier::new(ends.len());
    let together = each(ends.iter_mut(), |end| end.with_host(&start).map_err(probe::problem));
    let mut pairs = Vec::new();
    for (from, to) in (0..ends.len()).flat_map(|from| (0..ordinals.len()).map(move |to| (from, to)))
    {
        let Ok([source, target]) = ends.get_disjoint_mut([from, to]) else { continue };
        // Should it hang, this is its last line.
        eprintln!("copying from gpu:{} to gpu:{}", ordinals[from], ordinals[to]);
        let is_linked =
            |&end: &usize| watches[end].as_ref().is_some_and(|it| it.before.nvlinks.up > 0);
        let has_nvlink = [from, to].iter().all(is_linked);
        let cards = sensors[from].as_ref().zip(sensors[to].as_ref()).filter(|_| !has_nvlink);
        let pair = source.copy_to(target, has_nvlink, cards.and_then(|(a, b)| a.distance(b)));
        let name = |why| Problem {
            reason: format!("gpu:{} to gpu:{}: {why}", ordinals[from], ordinals[to]),
            exit: Exit::Failed,
        };
        pairs.push(pair.map_err(|error| name(probe::problem(error)))?);
    }
    let gpus = together.into_iter().zip(watches).map(|(speeds, watch)| {
        let found = speeds.clone().and_then(|_| probe::recorded(watch));
        (speeds.unwrap_or_default(), found)
    });
    Ok(Measured { pairs, gpus: gpus.collect() })
}

/// Does `work` on all at once, with a thread each.
fn each<T: Send, R: Send>(all: impl Iterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(all.map(|it| scope.spawn(|| work(it))));
        threads.into_iter().map(|thread| thread.join().expect("no panic")).collect()
    })
}

/// In GB/s.
fn rate(bytes: usize, mut copy: impl FnMut() -> CudaResult<()>) -> CudaResult<f64> {
    copy()?;
    let ((), time) = time_once(|| (0..REPEATS).try_for_each(|_| copy()))?;
    Ok((REPEATS * bytes) as f64 / time.as_nanos().max(1) as f64)
}

impl End {
    fn new(device: Device, bytes: usize) -> Result<Self> {
        let context = Context::new(device)?;
        let [original, found] = [(); 2].map(|()| Pinned::zeroed(bytes, HostMemory::Cached));
        let (mut original, found) = (original?, found?);
        Xoshiro256PlusPlus::seed_from_u64(device.as_raw() as u64).fill_bytes(&mut original);
        let (sent, received) = (DeviceBuffer::zeroed(bytes)?, DeviceBuffer::zeroed(bytes)?);
        Ok(Self { sent, original, received, found, device, context })
    }

    /// Uploads and then downloads, each in step with the other GPUs.
    fn with_host(&mut self, start: &Barrier) -> Result<Vec<Speed>> {
        // Nothing returns before the last wait, or the others would never end theirs.
        let (entered, bytes) = (CurrentContext::set_current(&self.context), self.sent.len());
        start.wait();
        let upload = rate(bytes, || self.sent.copy_from(&self.original[..]));
        start.wait();
        let download = rate(bytes, || self.sent.copy_to(&mut self.found[..]));
        let speeds = vec![
            Speed::new(Route::Upload, entered.and(upload)?, None),
            Speed::new(Route::Download, download?, None),
        ];
        ensure!(self.found[..] == self.original[..], "copies to and from the host gave wrong data");
        Ok(speeds)
    }

    fn copy_to(&self, other: &mut Self, has_nvlink: bool, distance: Option<u32>) -> Result<Pair> {
        let (own, theirs) = (self.device.as_raw(), other.device.as_raw());
        let (mut is_direct, mut rank, bytes) = (0, 0, self.sent.len());
        CurrentContext::set_current(&self.context)?;
        // SAFETY: the pointers are to locals, and the other context is alive.
        unsafe {
            checked(sys::cuDeviceCanAccessPeer(&mut is_direct, own, theirs))?;
            if is_direct != 0 {
                checked(sys::cuDeviceGetP2PAttribute(
                    &mut rank,
                    CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK,
                    own,
                    theirs,
                ))?;
                checked(sys::cuCtxEnablePeerAccess(other.context.get_inner(), 0))?;
            }
        }
        let (to, from) =
            (other.received.as_device_ptr().as_raw(), self.sent.as_device_ptr().as_raw());
        let (to_context, from_context) = (other.context.get_inner(), self.context.get_inner());
        // SAFETY: both buffers have so many bytes, and nothing else uses them until the copies have ended.
        let gb_per_s = rate(bytes, || unsafe {
            checked(sys::cuMemcpyPeerAsync(
                to,
                to_context,
                from,
                from_context,
                bytes,
                std::ptr::null_mut(),
            ))
        })?;
        if is_direct != 0 {
            // SAFETY: as above. Over PCIe, a GPU may have only eight peers at a time.
            checked(unsafe { sys::cuCtxDisablePeerAccess(to_context) })?;
        }
        // What an earlier pair left there is another GPU's, so it cannot pass.
        CurrentContext::set_current(&other.context)?;
        other.received.copy_to(&mut other.found[..])?;
        let (path, is_right) = (
            Path { is_direct: is_direct != 0, has_nvlink, rank, distance },
            other.found[..] == self.original[..],
        );
        Ok(Pair { from: own as u32, to: theirs as u32, gb_per_s, path, is_right, slow: false })
    }
}

impl Drop for End {
    /// Its buffers are freed in its own context.
    fn drop(&mut self) {
        _ = CurrentContext::set_current(&self.context);
    }
}
