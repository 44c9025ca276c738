//! When each copy and kernel runs on a GPU, by events around it, for a trace.

use crate::entry_points::cuCtxGetDevice;
use crate::failure::Outcome;
use crate::{mark::Mark, record::Call};
use cust_raw::{CUfunction, CUmodule, CUstream};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use trace::{Span, Task};

/// Events slow a program down, and a page has room for fewer than these.
pub const MOST_SPANS: usize = 1024;

pub static IS_ON: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
struct Timeline {
    /// Each kernel's, by its handle.
    names: BTreeMap<usize, String>,
    /// Each with the time of its call, and its events.
    pending: Vec<(Span, [Mark; 2])>,
    settled: Vec<Span>,
}

fn timeline() -> MutexGuard<'static, Timeline> {
    static TIMELINE: LazyLock<Mutex<Timeline>> = LazyLock::new(Mutex::default);
    TIMELINE.lock().unwrap_or_else(PoisonError::into_inner)
}

type Lookup = (*mut CUfunction, CUmodule, *const c_char);

/// `cuModuleGetFunction`.
pub unsafe fn name_kernel(
    call: impl FnOnce(Lookup) -> Outcome,
    (kernel, module, name): Lookup,
) -> Outcome {
    call((kernel, module, name))?;
    // SAFETY: the driver has just read the name, and written the handle.
    let (handle, name) = unsafe { ((*kernel).addr(), CStr::from_ptr(name).to_string_lossy()) };
    timeline().names.insert(handle, emulator::own_name(&name));
    Ok(())
}

/// Makes `call`, which queues one step in `stream`.
pub fn step(what: Call, stream: CUstream, call: impl FnOnce() -> Outcome) -> Outcome {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    let has_room = |it: MutexGuard<Timeline>| it.pending.len() + it.settled.len() < MOST_SPANS;
    let marks = (IS_ON.load(Relaxed) && has_room(timeline())).then(|| Mark::new().zip(Mark::new()));
    let Some((start, end)) = marks.flatten() else { return call() };
    let (called, mut device) = (ORIGIN.elapsed(), 0);
    start.put_in(stream);
    call()?;
    end.put_in(stream);
    // SAFETY: the pointer is to a local.
    unsafe { cuCtxGetDevice(&mut device) };

    let mut timeline = timeline();
    let task = match what {
        Call::Upload(bytes) => Task::Upload(bytes),
        Call::Download(bytes) => Task::Download(bytes),
        Call::Copy(bytes) => Task::Copy(bytes),
        Call::Clear(bytes) => Task::Fill(bytes),
        Call::Kernel(it) => {
            Task::Kernel(timeline.names.get(&it.addr()).cloned().unwrap_or_default())
        }
    };
    // CUDA's other name for the default stream is 1.
    let span =
        Span { task, device: device as usize, stream: stream.addr() & !1, time: called..called };
    timeline.pending.push((span, [start, end]));
    Ok(())
}

/// Waits for the steps so far, and reads their times. That must be done before their context ends.
pub fn settle() {
    let pending = std::mem::take(&mut timeline().pending);
    let timed = pending.iter().filter_map(|(span, [start, end])| {
        // A device's clock is set by the host's, at its first step.
        let (first, [origin, _]) = pending.iter().find(|it| it.1[0].context == start.context)?;
        let at = |mark: &Mark| Some::<Duration>(first.time.start + mark.since(origin)?);
        Some(Span { time: at(start)?..at(end)?.max(at(start)?), ..span.clone() })
    });
    let timed = Vec::from_iter(timed);
    timeline().settled.extend(timed);
}

pub fn take() -> Vec<Span> {
    settle();
    let mut spans = std::mem::take(&mut timeline().settled);
    leave_out_waits(&mut spans);
    spans
}

/// A step's first event comes when its stream is ready for it, and it may then wait for another stream's
/// copy in the same direction, or for another thread's step in its own. So it is taken to start when that ends.
fn leave_out_waits(spans: &mut [Span]) {
    let mut order = Vec::from_iter(spans.iter_mut());
    order.sort_by_key(|span| span.time.end);
    let (mut streams, mut engines) = (BTreeMap::new(), BTreeMap::new());
    for Span { task, device, stream, time } in order {
        let is_upload = matches!(task, Task::Upload(_));
        let engine = (is_upload || matches!(task, Task::Download(_)))
            .then(|| engines.insert((*device, is_upload), time.end));
        let before = streams.insert((*device, *stream), time.end).max(engine.flatten());
        time.start = time.start.max(before.unwrap_or_default());
    }
}

#[test]
fn steps_of_one_stream_or_one_engine_never_overlap() {
    let span = |(task, stream, end)| Span {
        task,
        device: 0,
        stream,
        time: Duration::ZERO..Duration::from_secs(end),
    };
    let kernel = || Task::Kernel("k".into());
    let mut spans = [
        (Task::Upload(1), 0, 1),
        (Task::Upload(1), 2, 2),
        (kernel(), 0, 3),
        (kernel(), 0, 4),
        (kernel(), 4, 5),
    ]
    .map(span);
    leave_out_waits(&mut spans);
    assert_eq!(spans.map(|it| it.time.start.as_secs()), [0, 1, 1, 3, 0]);
}
