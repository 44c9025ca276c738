//! What host code sees: deferred work, two devices, limits, and the emulator's own limits.

use crate::{emulator, ptx};
use common::Exit;
use cust::context::CurrentContext;
use cust::error::CudaError;
use cust::memory::{AsyncCopyDestination, DeviceSlice, LockedBuffer};
use cust::prelude::*;
use cust::stream::StreamWaitEventFlags;
use emulator::FaultKind;
use launch::{default_stream, mark};
use std::num::NonZero;

fn module(body: &str) -> Module {
    Module::from_ptx(ptx("", body), &[]).unwrap()
}

const DOUBLE: &str = "ld.u32 r, [out]; add.u32 r, r, r; st.u32 [out], r;";

fn enqueue(module: &Module, stream: &Stream, out: &DeviceSlice<u32>) -> Result<(), CudaError> {
    // SAFETY: that is the kernel's one parameter, and the emulator checks what it does.
    unsafe { launch!(module.k<<<1, 1, 0, stream>>>(out.as_device_ptr())) }
}

fn stream() -> Stream {
    Stream::new(StreamFlags::DEFAULT, None).unwrap()
}

fn fault_kind() -> Option<FaultKind> {
    driver::emulated::take_fault().map(|fault| fault.kind)
}

/// Sets `out[1]`, and then the flag `out[0]`.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn flag_after(fence: &str) -> Module {
    module(&format!("st.u32 [out+4], 7; {fence} st.relaxed.sys.u32 [out], 1;"))
}

/// Runs `host` on the two words of mapped memory that a kernel has been given, and waits.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn beside(module: &Module, host: impl FnOnce(*mut u32)) -> Option<emulator::Fault> {
    let mut words = launch::Pinned::<u32>::zeroed(2, launch::HostMemory::Cached).unwrap();
    // SAFETY: the view does not outlive the memory.
    enqueue(module, &stream(), &unsafe { words.mapped() }.unwrap()).unwrap();
    host(words.as_mut_ptr());
    let _ = CurrentContext::synchronize();
    driver::emulated::take_fault()
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[allow(clippy::undocumented_unsafe_blocks, reason = "the host races on purpose")]
fn the_host_may_wait_for_a_flag_but_not_help_itself() {
    let _emulator = emulator(|_| {});
    let wait_and_read = |words: *mut u32| unsafe {
        while words.read_volatile() == 0 {}
        assert_eq!(words.add(1).read_volatile(), 7);
    };
    assert_eq!(beside(&flag_after("fence.sys;"), wait_and_read), None);
    assert!(
        beside(&flag_after("fence.gpu;"), wait_and_read).unwrap().help.contains("system_fence")
    );

    let read = |words: *mut u32| _ = unsafe { words.read_volatile() };
    for body in [DOUBLE, "red.add.u32 [out], 1;"] {
        let report = beside(&module(body), read).unwrap().to_string();
        assert!(report.starts_with("missing `synchronize`\n  the host read byte 0 of"), "{report}");
        assert_eq!(beside(&module(body), |words| read(words.wrapping_add(1))), None);
    }

    let waits_for_host =
        module("wait: ld.volatile.u32 r, [out]; setp.eq.u32 q, r, 0; @q bra wait;");
    assert_eq!(beside(&waits_for_host, |words| unsafe { words.write_volatile(1) }), None);
}

#[test]
fn a_race_between_streams_names_both_sides() {
    let _emulator = emulator(|_| {});
    let (module, producer, consumer) = (module(DOUBLE), stream(), stream());
    let (value, mut host) =
        (DeviceBuffer::from_slice(&[5]).unwrap(), LockedBuffer::new(&0, 1).unwrap());
    let mut fetch = |is_told: bool| {
        enqueue(&module, &producer, &value)?;
        if is_told {
            consumer.wait_event(mark(&producer)?, StreamWaitEventFlags::DEFAULT)?;
        }
        // SAFETY: the host reads only after waiting.
        unsafe { value.async_copy_to(&mut host, &consumer) }?;
        CurrentContext::synchronize().map(|()| host[0])
    };
    assert_eq!([fetch(true), fetch(false)], [Ok(10), Err(CudaError::LaunchFailed)]);
    let report = driver::emulated::take_fault().unwrap().to_string();
    for words in
        ["race between streams", "a download in stream", "kernel `k` in stream", "`wait_event`"]
    {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn an_event_belongs_to_its_device_and_memory_to_its_context() {
    let (_first, _turn) = emulator(|_| {});
    let event = Event::new(EventFlags::DEFAULT).unwrap();
    let open = || Context::new(Device::get_device(1).unwrap()).unwrap();
    let (second, free) = (open(), || cust::memory::mem_get_info().unwrap().0);
    assert_eq!(event.record(&default_stream()), Err(CudaError::InvalidHandle));

    let (before, buffer) = (free(), DeviceBuffer::<u8>::zeroed(1 << 20).unwrap());
    assert_eq!(free(), before - (1 << 20));
    drop(second);
    let _again = open();
    assert_eq!((free(), buffer.as_host_vec()), (before, Err(CudaError::InvalidValue)));
}

#[test]
fn ptx_that_is_invalid_or_has_too_many_constants_is_the_programs_fault() {
    let _emulator = emulator(|_| {});
    for (declarations, body, words) in [
        ("", "add.u32 r, r, missing;", "`missing` is not declared"),
        (".const .b8 a[40000]; .const .b8 b[40000];", "", "64 KiB for all constants"),
    ] {
        let refusal = Module::from_ptx(ptx(declarations, body), &[]).unwrap_err();
        let (exit, report) = common::explain(&refusal.into());
        assert!(exit == Exit::Failed && report.contains(words), "{exit:?}: {report}");
    }
}

#[test]
fn polling_an_event_comes_to_an_end() {
    let _emulator = emulator(|_| {});
    let event = mark(&stream()).unwrap();
    assert_eq!([event.query(), event.query()], [Ok(EventStatus::NotReady), Ok(EventStatus::Ready)]);
}

#[test]
fn one_device_cannot_reach_the_other_and_a_fault_stops_only_its_own() {
    let (first, _turn) = emulator(|_| {});
    let on_first = DeviceBuffer::from_slice(&[1]).unwrap();
    let _second = Context::new(Device::get_device(1).unwrap()).unwrap();
    let module = module(DOUBLE);
    enqueue(&module, &default_stream(), &on_first).unwrap();
    assert_eq!(CurrentContext::synchronize(), Err(CudaError::IllegalAddress));
    assert_eq!(enqueue(&module, &default_stream(), &on_first), Err(CudaError::IllegalAddress));
    CurrentContext::set_current(&first).unwrap();
    assert_eq!(on_first.as_host_vec(), Ok(vec![1]));
    assert!(driver::emulated::take_fault().unwrap().to_string().contains("buffer on device 0"));
}

#[test]
fn launch_limits_are_enforced() {
    let _emulator = emulator(|_| {});
    let (module, stream) = (module(""), default_stream());
    for (blocks, threads, shared, why) in [
        ((1, 1, 1), (1025, 1, 1), 0, "from 1 to 1024, not 1025"),
        ((1, 1, 1), (32, 33, 1), 0, "at most 1024 threads, not 1056"),
        ((1, 1, 1), (1, 1, 65), 0, "along z must be from 1 to 64"),
        ((0, 1, 1), (1, 1, 1), 0, "not 0"),
        ((1, 65_536, 1), (1, 1, 1), 0, "along y must be from 1 to 65535"),
        ((1, 1, 1), (1, 1, 1), 49_153, "49152 bytes of dynamic shared memory"),
    ] {
        // SAFETY: the kernel does nothing.
        let refused = unsafe { launch!(module.k<<<blocks, threads, shared, stream>>>(0u64)) };
        assert_eq!(refused, Err(CudaError::InvalidValue));
        let detail = driver::take_failure().unwrap().detail;
        assert!(detail.contains(why), "{detail}");
    }
    assert_eq!(DeviceBuffer::<u8>::zeroed(1 << 40).err(), Some(CudaError::OutOfMemory));
}

#[test]
fn a_copy_carries_along_what_is_uninitialised() {
    let _emulator = emulator(|_| {});
    // SAFETY: the host never reads it.
    let unset = unsafe { DeviceBuffer::<u32>::uninitialized(2) }.unwrap();
    unset.index(0).copy_from(&[1]).unwrap();
    let (module, mut copy) = (module(DOUBLE), DeviceBuffer::zeroed(2).unwrap());
    copy.copy_from(&unset).unwrap();
    for (element, expected) in [(0, None), (1, Some(FaultKind::Uninitialised))] {
        enqueue(&module, &default_stream(), &copy.index(element)).unwrap();
        assert_eq!(
            (CurrentContext::synchronize().is_ok(), fault_kind()),
            (expected.is_none(), expected)
        );
    }
}

#[test]
fn a_missing_instruction_is_the_emulators_limit_and_only_when_reached() {
    let _emulator = emulator(|_| {});
    let module = module("ld.u32 r, [out]; setp.ne.u32 q, r, 0;\n@q add.rz.f32 r, r, r;");
    let run = |value| {
        let value = DeviceBuffer::from_slice(&[value])?;
        enqueue(&module, &default_stream(), &value).and(CurrentContext::synchronize())
    };
    run(0).unwrap();
    let (exit, report) = common::explain(&run(1).unwrap_err().into());
    assert_eq!(exit, Exit::Machine);
    for words in
        ["limit of the emulator", "`add.rz.f32` (PTX line 7)", "not a mistake in the kernel"]
    {
        assert!(report.contains(words), "{report}");
    }
}

/// The threads of a long launch each draw a ticket. Gives them in the order of the threads.
fn tickets(configure: impl FnOnce(&mut emulator::Options)) -> Vec<u32> {
    let _emulator = emulator(configure);
    let module = module(
        "mov.u32 r, 0; dally: add.u32 r, r, 1; setp.lt.u32 q, r, 500; @q bra dally;
        atom.add.u32 r, [out], 1; mad.lo.u32 wide, %ctaid.x, 64, %tid.x; mad.wide.u32 wide, wide, 4, out; st.u32 [wide+4], r;",
    );
    let (stream, out) = (default_stream(), DeviceBuffer::<u32>::zeroed(1 + 300 * 64).unwrap());
    // SAFETY: the threads share only an atomic.
    unsafe { launch!(module.k<<<300, 64, 0, stream>>>(out.as_device_ptr())) }.unwrap();
    out.as_host_vec().unwrap().split_off(1)
}

#[test]
fn the_order_of_atomics_depends_on_the_seed_and_not_on_the_cores() {
    let on = |threads| tickets(|options| options.threads = NonZero::new(threads));
    let first = on(1);
    assert!(!first.is_sorted() && [2, 3, 16].into_iter().all(|threads| on(threads) == first));
    assert!(tickets(|options| options.schedule = 2) != first);
    assert_eq!(tickets(|options| options.reverse = true)[300 * 64 - 32], 0);
}
