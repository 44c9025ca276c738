//! Buffers for results, and how much room there is for them.

use cust::error::CudaResult;
use cust::memory::{CopyDestination, DeviceBuffer, DeviceCopy, DeviceSlice};
use gpu_std::Plain;
use rayon::prelude::*;
use sysinfo::System;

/// A buffer for a kernel's output, with every bit set. As floats that is NaN, so an element that
/// the kernel forgets cannot pass a check by luck.
pub fn poisoned<T: Plain + DeviceCopy>(len: usize) -> CudaResult<DeviceBuffer<T>> {
    const { assert!(T::ANY_BITS, "this type cannot have every bit set: use `DeviceBuffer::zeroed`") };
    // SAFETY: the whole buffer is filled at once, and any bits are valid for this type.
    unsafe {
        let buffer = DeviceBuffer::uninitialized(len)?;
        let (start, bytes) = (buffer.as_device_ptr().as_raw(), len * size_of::<T>());
        if bytes > 0 {
            launch::checked(cust::sys::cuMemsetD8_v2(start, u8::MAX, bytes))?;
        }
        Ok(buffer)
    }
}

/// Copies a device buffer into a new `Vec`, once the work queued before it is done.
pub fn download<T: DeviceCopy + Default + Send + Sync>(
    buffer: &DeviceSlice<T>,
) -> CudaResult<Vec<T>> {
    let mut values = from_fn(buffer.len(), |_| T::default());
    buffer.copy_to(&mut values)?;
    Ok(values)
}

/// `value(0), value(1), ...`, worked out on all cores.
pub fn from_fn<T: Send>(len: usize, value: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    (0..len).into_par_iter().with_min_len(1 << 12).map(value).collect()
}

/// Bytes of host memory that this process can still take, within its own limits and its container's.
pub fn free_on_host() -> usize {
    let Ok(mut system) = System::new() else { return usize::MAX };
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().and_then(|pid| {
        let only = sysinfo::ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(
            only,
            false,
            sysinfo::ProcessRefreshKind::nothing().without_tasks(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let in_container = own.map_or(u64::MAX, |limit| limit.total_memory.saturating_sub(limit.rss));
    system.available_memory().min(in_container).min(left_by_own_limits()) as usize
}

/// What `ulimit -v` and `ulimit -d` leave. Batch systems set them.
fn left_by_own_limits() -> u64 {
    // Each thread that is yet to start reserves addresses for a stack and a heap of its own.
    let for_threads = 2 * rayon::current_num_threads() as u64 * (66 << 20);
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let left = |(limit, used, reserved): (&str, &str, u64)| {
        Some(number_after(limit, &limits)?.saturating_sub(own_bytes(used)? + reserved))
    };
    let both = [("Max address space", "VmSize:", for_threads), ("Max data size", "VmData:", 0)];
    both.into_iter().filter_map(left).min().unwrap_or(u64::MAX)
}

/// The most host memory that this process has held. Only Linux can tell.
pub(crate) fn peak_on_host() -> Option<u64> {
    own_bytes("VmHWM:")
}

fn own_bytes(label: &str) -> Option<u64> {
    // Wine shows a Windows program such a file, but it is another process's.
    let status = std::fs::read_to_string("/proc/self/status").ok().filter(|_| cfg!(unix))?;
    Some(1024 * number_after(label, &status)?)
}

fn number_after(label: &str, text: &str) -> Option<u64> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}
