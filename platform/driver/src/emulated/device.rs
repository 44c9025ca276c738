//! Devices and their contexts. Each device has one context, its primary one.

use super::*;
use crate::Code;
use cust_raw::{
    CUcontext, CUdevice, CUdevice_attribute, CUfunc_cache, CUlimit, CUsharedconfig, CUuuid,
};
use std::cell::Cell;
use std::ffi::{CString, c_char, c_int, c_uint};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// CUDA 11.4, which is what cust was written for.
const VERSION: c_int = 11_040;
pub(super) const TEXTURE_ALIGNMENT: usize = 512;
pub(super) const PITCH_ALIGNMENT: usize = 32;

#[derive(Default)]
pub(super) struct Context {
    flags: c_uint,
    limits: BTreeMap<u32, usize>,
    pub streams_made: usize,
    pub fault: Option<Fault>,
}

/// How often each device's context has been retained and not released.
static HOLDERS: [AtomicUsize; limits::DEVICES] = [const { AtomicUsize::new(0) }; _];

thread_local! {
    static CURRENT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The device of this thread's context.
pub(super) fn current() -> Result<usize> {
    let why =
        "this thread has no context: call `Context::new` in it, or `CurrentContext::set_current`";
    let device = CURRENT.get().map_or_else(|| fail(CUDA_ERROR_INVALID_CONTEXT, why), Ok)?;
    if HOLDERS[device].load(Relaxed) == 0 {
        let why =
            "the context has been dropped. Keep it in a variable: `let _context`, not `let _`";
        return fail(CUDA_ERROR_CONTEXT_IS_DESTROYED, why);
    }
    Ok(device)
}

/// It takes the state's lock.
pub(super) fn index(device: CUdevice) -> Result<usize> {
    match usize::try_from(device) {
        Ok(index) if index < state().machine.options.devices => Ok(index),
        _ => fail(CUDA_ERROR_INVALID_DEVICE, format!("there is no device {device}")),
    }
}

pub(super) fn of_context(context: CUcontext) -> Result<usize> {
    match context.addr().wrapping_sub(1) {
        device if HOLDERS.get(device).is_some_and(|it| it.load(Relaxed) > 0) => Ok(device),
        _ => fail(CUDA_ERROR_INVALID_CONTEXT, "there is no such context"),
    }
}

fn handle(device: usize) -> CUcontext {
    ptr::without_provenance_mut(device + 1)
}

pub unsafe fn cuGetErrorName(error: CUresult, text: *mut *const c_char) -> Result {
    static NAMES: Mutex<BTreeMap<i32, CString>> = Mutex::new(BTreeMap::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = || CString::new(format!("{error:?}")).unwrap_or_default();
    put(text, names.entry(Code::from(error).0).or_insert_with(name).as_ptr())
}

pub use cuGetErrorName as cuGetErrorString;

pub fn cuInit(_flags: c_uint) -> Result {
    Ok(())
}

pub unsafe fn cuDriverGetVersion(version: *mut c_int) -> Result {
    put(version, VERSION)
}

pub unsafe fn cuDeviceGetCount(count: *mut c_int) -> Result {
    put(count, state().machine.options.devices as c_int)
}

pub unsafe fn cuDeviceGet(device: *mut CUdevice, ordinal: c_int) -> Result {
    put(device, index(ordinal)? as CUdevice)
}

unsafe fn put_text(place: *mut c_char, room: c_int, text: &str) -> Result {
    let length = text.len().min(room.max(1) as usize - 1);
    put(place.wrapping_add(length), 0)?;
    place.copy_from(text.as_ptr().cast(), length);
    Ok(())
}

pub unsafe fn cuDeviceGetName(name: *mut c_char, room: c_int, device: CUdevice) -> Result {
    put_text(name, room, &format!("Emulated GPU {}", index(device)?))
}

pub unsafe fn cuDeviceGetPCIBusId(id: *mut c_char, room: c_int, device: CUdevice) -> Result {
    put_text(id, room, &format!("0000:00:{:02x}.0", index(device)?))
}

pub unsafe fn cuDeviceGetUuid(uuid: *mut CUuuid, device: CUdevice) -> Result {
    put(uuid, CUuuid { bytes: [index(device)? as c_char; 16] })
}

pub use cuDeviceGetUuid as cuDeviceGetUuid_v2;

pub unsafe fn cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice) -> Result {
    index(device)?;
    put(bytes, limits::MEMORY_BYTES as usize)
}

pub unsafe fn cuDeviceGetAttribute(
    value: *mut c_int,
    attribute: CUdevice_attribute,
    device: CUdevice,
) -> Result {
    use CUdevice_attribute::*;
    let device = index(device)?;
    let answer = match attribute {
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => limits::COMPUTE_CAPABILITY.0,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => limits::COMPUTE_CAPABILITY.1,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => multiprocessors(),
        CU_DEVICE_ATTRIBUTE_WARP_SIZE => 32,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK => limits::THREADS_PER_BLOCK,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => limits::BLOCK_SIZE[0],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => limits::BLOCK_SIZE[1],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => limits::BLOCK_SIZE[2],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => limits::GRID_SIZE[0],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => limits::GRID_SIZE[1],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => limits::GRID_SIZE[2],
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => limits::THREADS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR => limits::BLOCKS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK => limits::SHARED_BYTES_PER_BLOCK,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
        | CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => {
            limits::SHARED_BYTES_PER_MULTIPROCESSOR
        }
        CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY => limits::CONSTANT_BYTES,
        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK
        | CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR => 65_536,
        CU_DEVICE_ATTRIBUTE_MAX_PITCH => i32::MAX as u32,
        CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT => TEXTURE_ALIGNMENT as u32,
        CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT => PITCH_ALIGNMENT as u32,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH => 1 << 28,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH => 1 << 17,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT => 65_000,
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH => (1 << 21) - 32,
        CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID => device as u32,
        CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT => 2,
        CU_DEVICE_ATTRIBUTE_GPU_OVERLAP
        | CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS
        | CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
        | CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
        | CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
        | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY => 1,
        // It has no clocks, caches or bus, and none of the other features.
        _ => 0,
    };
    put(value, answer as c_int)
}

pub unsafe fn cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice) -> Result {
    HOLDERS[index(device)?].fetch_add(1, Relaxed);
    put(context, handle(index(device)?))
}

/// The context's work gets done, so that no fault or output is lost. But only the last release waits
/// for it, and after that all that was made in the context is gone.
pub fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) -> Result {
    let (device, state) = (index(device)?, &mut *state());
    let holders = HOLDERS[device].fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
    let end = state.end_of_jobs(|job| job.stream.device == device);
    let finished = state.run_and_print(device, &end, holders == Ok(1));
    if holders == Ok(1) {
        state.machine.free_all(device);
        state.machine.peers[device].fill(false);
        state.machine.peers.iter_mut().for_each(|peers| peers[device] = false);
        state.streams.objects.retain(|_, stream| stream.id.device != device);
        state.events.objects.retain(|_, event| event.device != device);
        let modules =
            Vec::from_iter(state.modules.objects.extract_if(.., |_, it| it.device == device));
        modules.iter().for_each(|(_, loaded)| state.unload(loaded));
        // The host's pages stay allocated, since safe code may still point to them.
        let pinned = Vec::from_iter(state.pinned.extract_if(.., |_, (_, owner)| *owner == device));
        _ = state.run_until(&state.end_of_jobs(|_| !pinned.is_empty()), true);
        pinned.iter().for_each(|&(address, _)| drop(state.unmap(address)));
    }
    finished
}

pub fn cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: c_uint) -> Result {
    let device = index(device)?;
    state().devices[device].flags = flags;
    Ok(())
}

pub fn cuCtxSetCurrent(context: CUcontext) -> Result {
    if context.addr() > limits::DEVICES {
        return fail(CUDA_ERROR_INVALID_CONTEXT, "there is no such context");
    }
    CURRENT.set(context.addr().checked_sub(1));
    Ok(())
}

pub unsafe fn cuCtxGetCurrent(context: *mut CUcontext) -> Result {
    put(context, CURRENT.get().map_or(ptr::null_mut(), handle))
}

pub unsafe fn cuCtxGetDevice(device: *mut CUdevice) -> Result {
    put(device, current()? as CUdevice)
}

pub unsafe fn cuCtxGetFlags(flags: *mut c_uint) -> Result {
    put(flags, state().devices[current()?].flags)
}

pub unsafe fn cuCtxGetApiVersion(_context: CUcontext, version: *mut c_uint) -> Result {
    put(version, VERSION as c_uint)
}

pub fn cuCtxSynchronize() -> Result {
    state().finish_device(current()?)
}

pub fn cuCtxSetLimit(limit: CUlimit, value: usize) -> Result {
    let most = limits::LOCAL_BYTES_PER_THREAD as usize;
    if limit == CUlimit::CU_LIMIT_STACK_SIZE && value > most {
        return fail(CUDA_ERROR_INVALID_VALUE, format!("a thread's stack is at most {most} bytes"));
    }
    state().devices[current()?].limits.insert(limit as u32, value);
    Ok(())
}

pub unsafe fn cuCtxGetLimit(value: *mut usize, limit: CUlimit) -> Result {
    put(value, state().limit(current()?, limit))
}

impl State {
    pub fn limit(&self, device: usize, limit: CUlimit) -> usize {
        let default = match limit {
            CUlimit::CU_LIMIT_STACK_SIZE => limits::STACK_BYTES as usize,
            CUlimit::CU_LIMIT_PRINTF_FIFO_SIZE => self.machine.options.output_limit,
            _ => 0,
        };
        *self.devices[device].limits.get(&(limit as u32)).unwrap_or(&default)
    }
}

/// A preference, which a device is free to ignore.
pub fn cuCtxSetCacheConfig(_config: CUfunc_cache) -> Result {
    current().map(drop)
}

pub unsafe fn cuCtxGetCacheConfig(config: *mut CUfunc_cache) -> Result {
    put(config, CUfunc_cache::CU_FUNC_CACHE_PREFER_NONE)
}

pub unsafe fn cuCtxGetSharedMemConfig(config: *mut CUsharedconfig) -> Result {
    put(config, CUsharedconfig::CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

pub unsafe fn cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int) -> Result {
    put(least, 0).and(put(greatest, 0))
}
