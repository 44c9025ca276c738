//! Timing with events, on the GPU's own clock (section 6.3).

use crate::default_stream;
use cust::error::{CudaError, CudaResult};
use cust::event::{Event, EventFlags};
use cust::stream::Stream;
use std::time::Duration;

/// An event that happens when `stream` has done all that is in it now.
pub fn mark(stream: &Stream) -> CudaResult<Event> {
    let event = Event::new(EventFlags::DEFAULT)?;
    event.record(stream)?;
    Ok(event)
}

/// Runs `work`, waits for all that it queued in any stream, and says how long the device took.
pub fn time_once<T, E: From<CudaError>>(
    work: impl FnOnce() -> Result<T, E>,
) -> Result<(T, Duration), E> {
    let stream = default_stream();
    let stop = Event::new(EventFlags::DEFAULT)?;
    let start = mark(&stream)?;
    let result = work()?;
    stop.record(&stream)?;
    stop.synchronize()?;
    Ok((result, stop.elapsed(&start)?))
}
