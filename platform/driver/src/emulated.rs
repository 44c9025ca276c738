//! The entry points as the emulator answers them. `queue` holds work back until the host waits for it.

// The functions keep NVIDIA's names, and each trusts its pointers exactly as its namesake does.
#![allow(non_snake_case, unsafe_op_in_unsafe_fn, clippy::too_many_arguments)]

mod copy;
mod device;
mod guard;
mod host;
mod job;
mod memory;
mod module;
mod peer;
mod queue;
mod races;
mod sketch;
mod stream;
mod threads;

pub use sketch::History;
pub(crate) use {copy::*, device::*, memory::*, module::*, peer::*, stream::*};

use crate::Failure;
use cust_raw::CUresult::{self, *};
use emulator::{
    Fault, FaultKind, Kernel, KernelProfile, Machine, Module, Options, Refusal, limits,
};
use std::alloc::Layout;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{collections::BTreeMap, env, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Default)]
struct State {
    machine: Machine,
    devices: [device::Context; limits::DEVICES],
    modules: Handles<LoadedModule>,
    kernels: Handles<Kernel>,
    streams: Handles<queue::Stream>,
    events: Handles<stream::Event>,
    queue: queue::Queue,
    sketch: sketch::Sketch,
    /// For a trace, even if it has been taken.
    last_fault: Option<Fault>,
    /// The host memory that the driver has allocated, by address, with the device of its context.
    pinned: BTreeMap<u64, (Layout, usize)>,
}

struct LoadedModule {
    device: usize,
    module: Arc<Module>,
    /// The handle of each kernel that has been asked for.
    kernels: BTreeMap<String, usize>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
        let mut state = State::default();
        // PTX names source files from the root of the program's workspace.
        state.machine.options.source_root = project_root().unwrap_or_default();
        Mutex::new(state)
    });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The top of the workspace that the running program was built in.
fn project_root() -> Option<PathBuf> {
    let starts = [env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from), env::current_exe().ok()];
    let mut folders = starts.iter().flatten().flat_map(|start| start.ancestors());
    folders.find(|folder| folder.join("Cargo.lock").is_file()).map(Into::into)
}

/// Changes the emulator's options, for the work that it has not yet done.
pub fn configure(change: impl FnOnce(&mut Options)) {
    change(&mut state().machine.options);
}

/// The fault that stopped a kernel, if one did. As on a GPU, a fault makes its device refuse all
/// further work; taking it ends that.
pub fn take_fault() -> Option<Fault> {
    state().devices.iter_mut().find_map(|device| device.fault.take())
}

/// Sets a variable of a module that has just been loaded. A copy would wait for every stream, and so hide
/// their races.
pub(crate) fn initialise(variable: u64, bytes: &[u8]) -> Result {
    state().machine.write(variable, bytes.len())?.copy_from_slice(bytes);
    Ok(())
}

/// Does what work is left, for a program that is ending.
pub fn finish_devices() -> Result {
    (0..limits::DEVICES).try_for_each(|device| state().finish_device(device))
}

/// The counters of the kernels that have run since the last call, if `Options::profile` is on.
pub fn take_profiles() -> Vec<KernelProfile> {
    state().machine.take_profiles()
}

/// When the work since the last call would have run on an H100, if a trace is being made.
pub(crate) fn take_spans() -> Vec<trace::Span> {
    std::mem::take(&mut state().sketch).history().spans
}

/// What the trace has so far, if one is being made.
pub fn history() -> History {
    state().sketch.history()
}

pub(crate) fn last_fault() -> Option<Fault> {
    state().last_fault.clone()
}

/// What a program is told that asks. For an estimate it must size its grids as it would on an H100.
fn multiprocessors() -> u32 {
    let options = &mut state().machine.options;
    if options.profile || options.trace.is_some() {
        options.multiprocessors = emulator::estimate::h100::MULTIPROCESSORS as u32;
    }
    options.multiprocessors
}

/// Objects that the host knows by a number, which looks like a pointer and is never reused.
struct Handles<T> {
    objects: BTreeMap<usize, T>,
    last: usize,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        // CUDA gives the first few values meanings of their own.
        Self { objects: BTreeMap::new(), last: 0xFF }
    }
}

impl<T> Handles<T> {
    fn add<Raw>(&mut self, object: T) -> *mut Raw {
        self.last += 1;
        self.objects.insert(self.last, object);
        std::ptr::without_provenance_mut(self.last)
    }

    fn get<Raw>(&mut self, handle: *mut Raw) -> Result<&mut T> {
        self.objects.get_mut(&handle.addr()).ok_or_else(unknown_handle)
    }

    fn remove<Raw>(&mut self, handle: *mut Raw) -> Result<T> {
        self.objects.remove(&handle.addr()).ok_or_else(unknown_handle)
    }
}

fn unknown_handle() -> Failure {
    Failure::new(CUDA_ERROR_INVALID_HANDLE, "it has been destroyed, or was never made")
}

fn fail<T>(code: CUresult, detail: impl Into<String>) -> Result<T> {
    Err(Failure::new(code, detail))
}

fn unsupported<T>(what: &str) -> Result<T> {
    fail(CUDA_ERROR_NOT_SUPPORTED, format!("the emulator does not support {what}"))
}

/// Gives the caller a result.
unsafe fn put<T>(place: *mut T, value: T) -> Result {
    if place.is_null() {
        return fail(CUDA_ERROR_INVALID_VALUE, "there is nowhere to put the result");
    }
    place.write(value);
    Ok(())
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::OutOfMemory(why) => Self::new(CUDA_ERROR_OUT_OF_MEMORY, why),
            Refusal::Invalid(why) => Self::new(CUDA_ERROR_INVALID_VALUE, why),
        }
    }
}

impl From<&Fault> for Failure {
    fn from(fault: &Fault) -> Self {
        use FaultKind::*;
        let code = match fault.kind {
            OutOfBounds | Freed | BadAddress | StackOverflow => CUDA_ERROR_ILLEGAL_ADDRESS,
            Misaligned => CUDA_ERROR_MISALIGNED_ADDRESS,
            Deadlock | Runaway => CUDA_ERROR_LAUNCH_TIMEOUT,
            Unsupported => CUDA_ERROR_NOT_SUPPORTED,
            _ => CUDA_ERROR_LAUNCH_FAILED,
        };
        Self { fault: Some(fault.kind), ..Self::new(code, fault.to_string()) }
    }
}
