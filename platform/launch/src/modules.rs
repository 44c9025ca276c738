//! Loading each PTX module once per device, and what can be asked of it.

use crate::{Kernel, Plain, checked, panic};
use cust::context::{Context, CurrentContext, ResourceLimit};
use cust::device::DeviceAttribute;
use cust::error::CudaResult;
use cust::function::{BlockSize, Function};
use cust::memory::{CopyDestination, DeviceCopy};
use cust::module::Module;
use cust::sys::{self, CUdevice, CUfunction_attribute};
use gpu_std::{Ptx, constant::Constant};
use std::ffi::CString;
use std::sync::{Mutex, PoisonError};

/// A module that stays loaded, in a context that stays alive, until the process ends.
struct Loaded {
    ptx: &'static Ptx,
    device: CUdevice,
    module: &'static Module,
    /// The kernels that have been looked up, which is too slow to do at every launch.
    functions: Vec<(&'static str, &'static Function<'static>)>,
    _context: Context,
}

// SAFETY: the driver lets any thread use a module's handles.
unsafe impl Send for Loaded {}

static LOADED: Mutex<Vec<Loaded>> = Mutex::new(Vec::new());

/// Calls `action` on the current device's copy of `ptx`, which it loads if need be.
fn with_module<T>(
    ptx: &'static Ptx,
    action: impl FnOnce(&mut Loaded) -> CudaResult<T>,
) -> CudaResult<T> {
    let device = CurrentContext::get_device()?;
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_it =
        |known: &&mut Loaded| std::ptr::eq(known.ptx, ptx) && known.device == device.as_raw();
    if let Some(known) = loaded.iter_mut().find(is_it) {
        return action(known);
    }

    let _context = Context::new(device)?;
    reserve_stack(ptx)?;
    let module = &*Box::leak(Box::new(Module::from_ptx(ptx.0, &[])?));
    panic::attach_report(ptx, module)?;
    let functions = Vec::new();
    action(loaded.push_mut(Loaded { ptx, device: device.as_raw(), module, functions, _context }))
}

pub(crate) fn function<P>(kernel: Kernel<P>) -> CudaResult<&'static Function<'static>> {
    with_module(kernel.ptx, |loaded| {
        if let Some(&(_, known)) = loaded.functions.iter().find(|(name, _)| *name == kernel.name) {
            return Ok(known);
        }
        let function = &*Box::leak(Box::new(loaded.module.get_function(kernel.name)?));
        loaded.functions.push((kernel.name, function));
        Ok(function)
    })
}

/// The driver cannot size the stack of code that calls through pointers, as formatting does, and
/// its default of 1 KiB is too little to print a float. This allows for every frame at once.
fn reserve_stack(ptx: &Ptx) -> CudaResult<()> {
    if !ptx.0.contains(".callprototype") {
        return Ok(());
    }
    let frame_bytes = |line: &str| line.split(['[', ']']).nth(1)?.parse::<usize>().ok();
    let frames = ptx.0.lines().filter(|line| line.trim_start().starts_with(".local"));
    let saved_registers = 2048;
    let bytes = saved_registers + frames.filter_map(frame_bytes).sum::<usize>();
    if bytes > CurrentContext::get_resource_limit(ResourceLimit::StackSize)? {
        CurrentContext::set_resource_limit(ResourceLimit::StackSize, bytes)?;
    }
    Ok(())
}

/// How many blocks of `kernel` the current device can run at once.
pub fn blocks_to_fill<P>(kernel: Kernel<P>, threads: impl Into<BlockSize>) -> CudaResult<u32> {
    let each = function(kernel)?.max_active_blocks_per_multiprocessor(threads.into(), 0)?;
    let device = CurrentContext::get_device()?;
    Ok(each.max(1) * device.get_attribute(DeviceAttribute::MultiprocessorCount)? as u32)
}

/// Lets `kernel` be launched with more than 48 KiB of dynamic shared memory.
pub fn allow_shared_bytes<P>(kernel: Kernel<P>, bytes: u32) -> CudaResult<()> {
    let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    // SAFETY: the function's module is loaded.
    checked(unsafe { sys::cuFuncSetAttribute(function(kernel)?.to_raw(), attribute, bytes as i32) })
}

/// CUDA C's `cudaMemcpyToSymbol`: sets `constant` for `kernel` and the others in its file.
pub fn upload_constant<P, T: Plain + DeviceCopy>(
    kernel: Kernel<P>,
    constant: Constant<T>,
    value: &T,
) -> CudaResult<()> {
    let name = CString::new(constant.name).expect("an identifier has no zero byte");
    with_module(kernel.ptx, |loaded| loaded.module.get_global::<T>(&name)?.copy_from(value))
}
