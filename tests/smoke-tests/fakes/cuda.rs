//! The fake driver. Its events give the times that the machine's settings would take.

use crate::{give, give_text, instead, setting};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

unsafe extern "C" {
    fn dlsym(handle: isize, name: *const c_char) -> *mut c_void;
    fn start_emulator(devices: usize);
    fn cuCtxGetDevice(device: *mut i32) -> i32;
    fn cuStreamSynchronize(stream: usize) -> i32;
}

/// Calls the emulator's function of the same name.
macro_rules! real {
    ($name:ident($($argument:expr => $type:ty),*)) => {{
        const RTLD_NEXT: isize = -1;
        let name = CString::new(stringify!($name)).unwrap();
        let function: extern "C" fn($($type),*) -> i32 =
            std::mem::transmute(dlsym(RTLD_NEXT, name.as_ptr()));
        function($($argument),*)
    }};
}

/// Whether this process has given each GPU work.
pub static HAS_WORKED: [AtomicBool; 8] = [const { AtomicBool::new(false) }; 8];

thread_local! {
    /// In milliseconds: now, and at each event.
    static CLOCK: Cell<f64> = const { Cell::new(0.0) };
    static EVENTS: RefCell<BTreeMap<usize, f64>> = const { RefCell::new(BTreeMap::new()) };
    static KERNELS: RefCell<BTreeMap<usize, String>> = const { RefCell::new(BTreeMap::new()) };
}

unsafe fn current() -> i32 {
    let mut gpu = 0;
    cuCtxGetDevice(&mut gpu);
    gpu
}

/// Lets the time pass that `bytes` take, at the lowest of these GPUs' settings of a `rate` in GB/s.
fn pass(bytes: usize, rate: &str, gpus: &[i32]) {
    HAS_WORKED[gpus[0] as usize].store(true, Relaxed);
    let rate = gpus.iter().filter_map(|&gpu| setting(rate, gpu)).fold(f64::MAX, f64::min);
    CLOCK.set(CLOCK.get() + bytes as f64 / rate / 1e6);
}

unsafe fn flip(address: u64) {
    let mut byte = 0;
    cuStreamSynchronize(0);
    real!(cuMemcpyDtoH_v2(&mut byte => *mut u8, address => u64, 1 => usize));
    real!(cuMemcpyHtoD_v2(address => u64, &(byte ^ 1) => *const u8, 1 => usize));
}

/// Has one thread flip the lowest bit of the first result of an instruction, once.
fn with_wrong_bit(ptx: &str, opcode: &str) -> Option<CString> {
    let (before, rest) = ptx.split_at(ptx.find(opcode)?);
    let (instruction, after) = rest.split_at(rest.find(';')? + 1);
    let result = instruction[instruction.find('%')?..].split(',').next()?;
    let bits = if opcode.ends_with("f64") { 64 } else { 32 };
    let before = before.replacen(".address_size 64", ".address_size 64\n.global .u32 once;", 1);
    let flip = format!(
        "{{ .reg .b32 t; .reg .pred p; mov.u32 t, %tid.x; setp.eq.u32 p, t, 5;
        @p atom.global.exch.b32 t, [once], 1; setp.eq.and.u32 p, t, 0, p;
        @p xor.b{bits} {result}, {result}, 1; }}"
    );
    CString::new([&before, instruction, &flip, after].concat()).ok()
}

export! {
    fn cuInit(_flags: u32) {
        static STARTED: AtomicBool = AtomicBool::new(false);
        if !STARTED.swap(true, Relaxed) {
            start_emulator(setting("gpus", 0).unwrap());
        }
        instead("cuInit", 0).unwrap_or(0)
    }
    fn cuGetErrorName(_code: i32, name: *mut *const c_char) {
        give(name, std::ptr::null())
    }
    fn cuDriverGetVersion(version: *mut i32) {
        give(version, setting("version", 0).unwrap_or(12_040))
    }
    fn cuDeviceGetName(name: *mut u8, _room: i32, gpu: i32) {
        give_text(name, &setting::<String>("name", gpu).unwrap().replace('_', " "))
    }
    // A slice is the first of its card's `slices`.
    fn cuDeviceGetUuid_v2(uuid: *mut [u8; 16], gpu: i32) {
        give(uuid, [setting("slices", gpu).map_or(gpu as u8, |_: u8| 0xa0); 16])
    }
    fn cuDeviceTotalMem_v2(bytes: *mut usize, gpu: i32) {
        give(bytes, setting::<usize>("mib", gpu).unwrap() << 20)
    }
    fn cuDeviceGetAttribute(value: *mut i32, which: i32, gpu: i32) {
        let faked = match which {
            16 => Some(1), // Multiprocessors: few, to be quick.
            18 => setting("integrated", gpu),
            36 => setting("memory_khz", gpu),
            37 => setting("memory_bits", gpu),
            75 => setting("major", gpu),
            _ => None,
        };
        match faked {
            Some(faked) => give(value, faked),
            None => real!(cuDeviceGetAttribute(value => *mut i32, which => i32, gpu => i32)),
        }
    }
    fn cuDeviceCanAccessPeer(can: *mut i32, own: i32, other: i32) {
        give(can, [own, other].iter().all(|&gpu| setting("direct", gpu) != Some(0)).into())
    }
    fn cuDevicePrimaryCtxRetain(context: *mut u8, gpu: i32) {
        instead("cuDevicePrimaryCtxRetain", gpu)
            .unwrap_or_else(|| real!(cuDevicePrimaryCtxRetain(context => *mut u8, gpu => i32)))
    }
    // `flip_in=OPCODE` makes that instruction give one wrong bit.
    fn cuModuleLoadDataEx(module: *mut u8, image: *const c_char, count: u32, _keys: *mut u8, values: *mut *mut u8) {
        let Some(code) = instead("cuModuleLoadDataEx", current()) else {
            let ptx = CStr::from_ptr(image).to_str().unwrap();
            let faulty = setting("flip_in", current()).and_then(|it: String| with_wrong_bit(ptx, &it));
            let image = faulty.as_ref().map_or(image, |it| it.as_ptr());
            return real!(cuModuleLoadData(module => *mut u8, image => *const c_char));
        };
        if let (2, Ok(log)) = (count, std::env::var("JIT_LOG")) {
            values.read().copy_from(log.as_ptr(), log.len());
        }
        code
    }
    fn cuModuleGetFunction(kernel: *mut usize, module: usize, name: *const c_char) {
        let code = real!(cuModuleGetFunction(kernel => *mut usize, module => usize, name => *const c_char));
        KERNELS.with_borrow_mut(|it| it.insert(*kernel, CStr::from_ptr(name).to_str().unwrap().into()));
        code
    }
    // Little is free, to be quick.
    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) {
        give(free, 1 << 20) + give(total, 1 << 20)
    }
    fn cuMemAlloc_v2(address: *mut u64, bytes: usize) {
        instead("cuMemAlloc", current()).unwrap_or_else(|| real!(cuMemAlloc_v2(address => *mut u64, bytes => usize)))
    }
    // `flip_memory=N` flips a bit in byte N of each pattern that `burn` writes.
    fn cuLaunchKernel(kernel: usize, a: u32, b: u32, c: u32, x: u32, y: u32, z: u32, shared: u32,
        stream: usize, arguments: *const *const u64, extra: usize)
    {
        let code = instead("cuLaunchKernel", current()).unwrap_or_else(|| real!(cuLaunchKernel(
            kernel => usize, a => u32, b => u32, c => u32, x => u32, y => u32, z => u32,
            shared => u32, stream => usize, arguments => *const *const u64, extra => usize)));
        let name = KERNELS.with_borrow(|it| it[&kernel].clone());
        pass(if name == "read" { 16 * **arguments.add(1) as usize } else { 0 }, "memory_gbs", &[current()]);
        if let Some(at) = setting::<u64>("flip_memory", current()).filter(|_| name == "write_pattern") {
            flip(**arguments + at);
        }
        code
    }
    fn cuMemcpyHtoD_v2(to: u64, from: *const u8, bytes: usize) {
        pass(bytes, "host_gbs", &[current()]);
        real!(cuMemcpyHtoD_v2(to => u64, from => *const u8, bytes => usize))
    }
    // `flip_result=N` flips a bit in byte N of each download that is long enough.
    fn cuMemcpyDtoH_v2(to: *mut u8, from: u64, bytes: usize) {
        pass(bytes, "host_gbs", &[current()]);
        let code = real!(cuMemcpyDtoH_v2(to => *mut u8, from => u64, bytes => usize));
        if let Some(at) = setting::<usize>("flip_result", current()).filter(|&at| at < bytes) {
            *to.add(at) ^= 1;
        }
        code
    }
    // `flip_peer=N` flips a bit in byte N of each copy from that GPU. `slow_to=N` slows those to GPU N.
    fn cuMemcpyPeerAsync(to: u64, to_context: usize, from: u64, from_context: usize, bytes: usize, stream: usize) {
        let (source, target) = (current(), to_context as i32 - 1);
        match setting("slow_to", source) {
            Some::<i32>(gpu) if gpu == target => pass(bytes, "host_gbs", &[source]),
            _ => pass(bytes, "peer_gbs", &[source, target]),
        }
        let code = instead("cuMemcpyPeer", source).unwrap_or_else(|| real!(cuMemcpyPeerAsync(
            to => u64, to_context => usize, from => u64, from_context => usize, bytes => usize, stream => usize)));
        setting("flip_peer", source).into_iter().for_each(|at: u64| flip(to + at));
        code
    }
    fn cuEventRecord(event: usize, stream: usize) {
        EVENTS.with_borrow_mut(|it| it.insert(event, CLOCK.get()));
        real!(cuEventRecord(event => usize, stream => usize))
    }
    fn cuEventElapsedTime(milliseconds: *mut f32, start: usize, end: usize) {
        give(milliseconds, EVENTS.with_borrow(|it| it[&end] - it[&start]) as f32)
    }
}
