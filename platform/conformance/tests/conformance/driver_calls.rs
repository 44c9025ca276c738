//! What host code sees: deferred work, two devices, limits, and the emulator's own limits.

use crate::emulator;
use common::Exit;
use cust::context::CurrentContext;
use cust::error::CudaError;
use cust::memory::{AsyncCopyDestination, DeviceSlice, LockedBuffer};
use cust::prelude::*;
use cust::stream::StreamWaitEventFlags;
use emulator::{FaultKind, Kernel, Machine, Shape};
use launch::{HostMemory, Pinned, default_stream, mark};
use std::sync::Arc;

/// A module with one kernel, `k`, that has its one argument in the register `out`.
fn ptx(declarations: &str, body: &str) -> String {
    format!(
        ".version 7.0\n.target sm_70\n.address_size 64\n{declarations}
        .entry k(.param .u64 p) {{ .reg .b64 out, wide; .reg .b32 r; .reg .pred q; ld.param.u64 out, [p];\n{body}\n}}"
    )
}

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

#[test]
fn a_missing_synchronize_shows() {
    let _emulator = emulator(|_| {});
    let (module, first, second) = (module(DOUBLE), stream(), stream());
    let mut host = Pinned::<u32>::zeroed(1, HostMemory::Cached).unwrap();
    host[0] = 3;
    // SAFETY: the view does not outlive the memory.
    enqueue(&module, &first, &unsafe { host.mapped() }.unwrap()).unwrap();
    second.synchronize().unwrap();
    assert_eq!(host[0], 3);
    first.synchronize().unwrap();
    assert_eq!(host[0], 6);
}

#[test]
fn streams_wait_for_each_other_only_when_told() {
    let _emulator = emulator(|_| {});
    let (module, producer, consumer) = (module(DOUBLE), stream(), stream());
    let (value, mut host) =
        (DeviceBuffer::from_slice(&[5]).unwrap(), LockedBuffer::new(&0, 1).unwrap());
    let mut fetch = || {
        // SAFETY: the host reads only after waiting.
        unsafe { value.async_copy_to(&mut host, &consumer) }.unwrap();
        consumer.synchronize().unwrap();
        host[0]
    };
    enqueue(&module, &producer, &value).unwrap();
    assert_eq!(fetch(), 5);
    consumer.wait_event(mark(&producer).unwrap(), StreamWaitEventFlags::DEFAULT).unwrap();
    assert_eq!(fetch(), 10);
    enqueue(&module, &producer, &value).unwrap();
    assert_eq!(value.as_host_vec().unwrap(), [20], "a plain copy waits for all streams");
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

/// Runs a kernel on a machine of its own. Returns what it printed, and how it ended.
fn run_alone(declarations: &str, body: &str, shape: Shape) -> (String, Option<FaultKind>) {
    let mut machine = Machine::default();
    machine.options.output_limit = 100;
    let module = Arc::new(machine.load(0, &ptx(declarations, body)).unwrap());
    let out = machine.allocate(0, 4).unwrap();
    machine.write(out, 4).unwrap().fill(0);
    let launch = Kernel::find(&module, "k").unwrap().launch(shape, &[&out.to_le_bytes()]).unwrap();
    let fault = machine.run(&launch).err().map(|fault| fault.kind);
    (String::from_utf8(machine.take_output()).unwrap(), fault)
}

#[test]
fn printf_converts_its_arguments_and_is_capped() {
    let declarations = format!(
        ".extern .func (.param .b32 status) vprintf(.param .b64 text, .param .b64 values);
        .global .b8 text[40] = {{{}}}; .global .b8 word[3] = {{104, 105}};
        .global .u64 values[4] = {{0xFFFFFFFFB, 0x4004000000000000, generic(word), 65}};",
        Vec::from_iter("%04d %x %.2f|%-3s|%c%%\n".bytes().map(|byte| byte.to_string())).join(",")
    );
    let body =
        "{ .param .b64 a; .param .b64 b; .param .b32 c; mov.u64 wide, text; st.param.b64 [a], wide;
        mov.u64 wide, values; st.param.b64 [b], wide; call (c), vprintf, (a, b); }";
    let line = "-005 f 2.50|hi |A%\n";
    assert_eq!(run_alone(&declarations, body, Shape::linear(1, 2)), (line.repeat(2), None));
    let capped = line.repeat(5) + "[the kernel printed more than the emulator keeps]\n";
    assert_eq!(run_alone(&declarations, body, Shape::linear(9, 9)), (capped, None));
}

#[test]
fn a_barrier_across_more_blocks_than_fit_is_a_deadlock() {
    let meet = "red.add.u32 [out], 1; mov.u32 wide, %nctaid.x;
        wait: ld.volatile.u32 r, [out]; setp.lt.u32 q, r, wide; @q bra wait;";
    let room = emulator::limits::MULTIPROCESSORS * emulator::limits::BLOCKS_PER_MULTIPROCESSOR;
    assert_eq!(run_alone("", meet, Shape::linear(room, 1)).1, None);
    assert_eq!(run_alone("", meet, Shape::linear(10 * room, 1)).1, Some(FaultKind::Deadlock));
}

#[test]
fn blocks_and_warps_can_start_in_either_order() {
    let body = "mov.u32 r, %ctaid.x; mov.u32 wide, %warpid; mad.lo.u32 r, r, 10, wide; add.u32 r, r, 1; atom.cas.b32 r, [out], 0, r;";
    for (reverse, first) in [(false, 1), (true, 22)] {
        let _emulator = emulator(|options| options.reverse = reverse);
        let (module, stream, out) =
            (module(body), default_stream(), DeviceBuffer::<u32>::zeroed(1).unwrap());
        // SAFETY: the only access is atomic.
        unsafe { launch!(module.k<<<3, 64, 0, stream>>>(out.as_device_ptr())) }.unwrap();
        assert_eq!(out.as_host_vec().unwrap(), [first]);
    }
}

#[test]
fn a_wait_that_gives_up_is_no_deadlock() {
    let wait = "mov.u64 wide, 0; wait: ld.volatile.u32 r, [out]; add.u64 wide, wide, 1; setp.lt.u64 q, wide, 5000; @q bra wait;";
    assert_eq!(run_alone("", wait, Shape::linear(3, 33)).1, None);
}

#[test]
fn constants_are_read_only_and_masks_name_their_own_lanes() {
    let write = "cvta.const.u64 wide, c; st.u32 [wide], 1;";
    assert_eq!(
        run_alone(".const .u32 c;", write, Shape::linear(1, 1)).1,
        Some(FaultKind::BadAddress)
    );
    assert_eq!(run_alone("", "bar.warp.sync 1;", Shape::linear(1, 2)).1, Some(FaultKind::WarpMask));
}

#[test]
fn a_read_that_merely_comes_before_its_write_is_a_race() {
    let read = "setp.eq.u32 q, %tid.x, 0; @q ld.shared.u32 r, [cell];";
    let write = "setp.eq.u32 q, %tid.x, 40; @q st.shared.u32 [cell], 1;";
    let fault = |body: &str| run_alone(".shared .u32 cell;", body, Shape::linear(1, 64)).1;
    assert_eq!(fault(&format!("{read} {write}")), Some(FaultKind::SharedRace));
    assert_eq!(fault(&format!("{read} bar.sync 0; {write}")), Some(FaultKind::Uninitialised));
    assert_eq!(fault(&format!("{write} bar.sync 0; {read}")), None);
}
