//! Streams and events.

use super::queue::{Event, Stream};
use super::*;
use cust_raw::{CUevent, CUevent_flags, CUhostFn, CUstream};
use std::ffi::{c_int, c_uint, c_void};
use std::ptr;
use std::time::Instant;

pub unsafe fn cuStreamCreateWithPriority(
    stream: *mut CUstream,
    flags: c_uint,
    _priority: c_int,
) -> Result {
    put(stream, state().streams.add(Stream { device: current()?, flags, last: 0 }))
}

pub unsafe fn cuStreamGetPriority(stream: CUstream, priority: *mut c_int) -> Result {
    state().device_of(stream)?;
    put(priority, 0)
}

pub unsafe fn cuStreamGetFlags(stream: CUstream, flags: *mut c_uint) -> Result {
    put(flags, if stream.is_null() { 0 } else { state().streams.get(stream)?.flags })
}

pub fn cuStreamWaitEvent(stream: CUstream, event: CUevent, _flags: c_uint) -> Result {
    let mut state = state();
    let (job, _) = state.events.get(event)?.job.unwrap_or_default();
    state.enqueue(stream, job, |_| Ok(())).map(drop)
}

pub fn cuStreamQuery(stream: CUstream) -> Result {
    let mut state = state();
    let (device, jobs) = (state.device_of(stream)?, state.ahead_in(stream)?);
    state.poll(device, jobs)
}

pub fn cuStreamSynchronize(stream: CUstream) -> Result {
    state().finish_stream(stream)
}

/// Its jobs stay queued.
pub fn cuStreamDestroy_v2(stream: CUstream) -> Result {
    state().streams.remove(stream).map(drop)
}

pub unsafe fn cuLaunchHostFunc(stream: CUstream, function: CUhostFn, data: *mut c_void) -> Result {
    let Some(function) = function else { return fail(CUDA_ERROR_INVALID_VALUE, "no function") };
    let data = data.expose_provenance();
    let call = move |_: &mut State| {
        function(ptr::with_exposed_provenance_mut(data));
        Ok(())
    };
    state().enqueue(stream, 0, call).map(drop)
}

pub unsafe fn cuEventCreate(event: *mut CUevent, flags: c_uint) -> Result {
    current()?;
    let timed = flags & CUevent_flags::CU_EVENT_DISABLE_TIMING as c_uint == 0;
    put(event, state().events.add(Event { timed, ..Event::default() }))
}

pub fn cuEventRecord(event: CUevent, stream: CUstream) -> Result {
    let (mut state, key) = (state(), event.addr());
    let (earlier, _) = state.events.get(event)?.job.unwrap_or_default();
    let job = state.enqueue(stream, earlier, move |state| {
        if let Some(event) = state.events.objects.get_mut(&key) {
            event.time = Some(Instant::now());
        }
        Ok(())
    })?;
    state.events.get(event)?.job = Some((job, state.device_of(stream)?));
    Ok(())
}

pub fn cuEventQuery(event: CUevent) -> Result {
    let mut state = state();
    state.events.get(event)?.job.map_or(Ok(()), |(job, device)| state.poll(device, vec![job]))
}

pub fn cuEventSynchronize(event: CUevent) -> Result {
    let mut state = state();
    state.events.get(event)?.job.map_or(Ok(()), |(job, device)| state.finish(device, vec![job]))
}

pub fn cuEventDestroy_v2(event: CUevent) -> Result {
    state().events.remove(event).map(drop)
}

pub unsafe fn cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent) -> Result {
    let time = |event| {
        cuEventQuery(event)?;
        match *state().events.get(event)? {
            Event { timed: true, time: Some(time), .. } => Ok(time),
            _ => fail(CUDA_ERROR_INVALID_HANDLE, "the event was not recorded, or keeps no time"),
        }
    };
    let (start, end) = (time(start)?, time(end)?);
    put(milliseconds, 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32()))
}
