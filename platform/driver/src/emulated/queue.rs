//! Work that has been asked for but not done.
//!
//! A job runs only when the host waits for it, or for something that must follow it. So a program
//! that forgets to synchronize sees old data every time, not just on a bad day.

use super::*;
use cust_raw::CUstream;
use std::io::Write;
use std::time::Instant;

/// Past this many waiting jobs, the oldest run, as when a GPU's queue is full.
const MOST_JOBS: usize = 1024;

/// Jobs are numbered from 1 in the order they were queued. 0 is always done.
pub type JobId = u64;

type Work = Box<dyn FnOnce(&mut State) -> Result + Send>;

struct Job {
    device: usize,
    after: Vec<JobId>,
    work: Work,
}

#[derive(Default)]
pub struct Queue {
    jobs: BTreeMap<JobId, Job>,
    last: JobId,
    /// For each device, the last job of its default stream, and of each stream that has had one since.
    default_stream: [JobId; limits::DEVICES],
    since_default: [BTreeMap<usize, JobId>; limits::DEVICES],
}

pub struct Stream {
    pub device: usize,
    pub flags: u32,
    pub last: JobId,
}

#[derive(Default)]
pub struct Event {
    pub timed: bool,
    /// The job that records it, and its device.
    pub job: Option<(JobId, usize)>,
    pub time: Option<Instant>,
}

/// Null, or CUDA's other name for it.
fn is_default(stream: CUstream) -> bool {
    stream.addr() <= 1
}

impl State {
    pub fn device_of(&mut self, stream: CUstream) -> Result<usize> {
        if is_default(stream) { current() } else { Ok(self.streams.get(stream)?.device) }
    }

    /// The jobs that the next one in this stream must follow. The default stream waits for all
    /// blocking streams, and they wait for it.
    pub fn ahead_in(&mut self, stream: CUstream) -> Result<Vec<JobId>> {
        let device = self.device_of(stream)?;
        let default = self.queue.default_stream[device];
        if is_default(stream) {
            return Ok(self.queue.since_default[device]
                .values()
                .copied()
                .chain([default])
                .collect());
        }
        let stream = self.streams.get(stream)?;
        Ok(vec![stream.last, if stream.flags == 0 { default } else { 0 }])
    }

    /// Queues `work` behind the rest of the stream, and behind the job `also_after`.
    pub fn enqueue(
        &mut self,
        stream: CUstream,
        also_after: JobId,
        work: impl FnOnce(&mut State) -> Result + Send + 'static,
    ) -> Result<JobId> {
        let (device, mut after) = (self.device_of(stream)?, self.ahead_in(stream)?);
        self.healthy(device)?;
        after.push(also_after);
        self.queue.last += 1;
        let id = self.queue.last;
        self.queue.jobs.insert(id, Job { device, after, work: Box::new(work) });
        if is_default(stream) {
            self.queue.default_stream[device] = id;
            self.queue.since_default[device].clear();
        } else {
            let own = self.streams.get(stream)?;
            own.last = id;
            if own.flags == 0 {
                self.queue.since_default[device].insert(stream.addr(), id);
            }
        }
        if self.queue.jobs.len() > MOST_JOBS {
            self.finish(device, self.queue.jobs.keys().take(1).copied().collect())?;
        }
        Ok(id)
    }

    fn healthy(&self, device: usize) -> Result {
        self.devices[device].fault.as_ref().map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Runs these jobs, and those that they must follow.
    pub fn finish(&mut self, device: usize, mut wanted: Vec<JobId>) -> Result {
        let mut due = BTreeMap::new();
        while let Some(id) = wanted.pop() {
            if let Some(job) = self.queue.jobs.remove(&id) {
                wanted.extend(&job.after);
                due.insert(id, job);
            }
        }
        let mut result = Ok(());
        for job in due.into_values() {
            let outcome = self.healthy(job.device).and_then(|()| (job.work)(self));
            result = result.and(outcome);
        }
        let output = self.machine.take_output();
        if !output.is_empty() {
            // A kernel's printing cannot fail.
            let _ = std::io::stdout().write_all(&output);
        }
        result.and(self.healthy(device))
    }

    /// Answers "not yet" if any of these jobs is waiting, and runs them, so that polling ends.
    pub fn poll(&mut self, device: usize, jobs: Vec<JobId>) -> Result {
        let waiting = jobs.iter().any(|id| self.queue.jobs.contains_key(id));
        self.finish(device, jobs)?;
        if waiting { fail(CUDA_ERROR_NOT_READY, "") } else { Ok(()) }
    }

    pub fn finish_stream(&mut self, stream: CUstream) -> Result {
        let (device, jobs) = (self.device_of(stream)?, self.ahead_in(stream)?);
        self.finish(device, jobs)
    }

    pub fn finish_device(&mut self, device: usize) -> Result {
        let jobs = self.queue.jobs.iter().filter(|(_, job)| job.device == device);
        self.finish(device, jobs.map(|(&id, _)| id).collect())
    }

    /// Runs everything, as CUDA does before it takes memory away.
    pub fn finish_all(&mut self) -> Result {
        self.finish(current()?, self.queue.jobs.keys().copied().collect())
    }
}
