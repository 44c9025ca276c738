//! Runs a program with limits on its time and memory. On Linux and Windows, no child outlives its
//! parent.

mod finished;
mod tie;

pub use finished::{Excess, Finished};

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use wait_timeout::ChildExt;

/// How long to wait for a killed process. One that is stuck in the driver may never go.
const TIME_TO_DIE: Duration = Duration::from_secs(2);

/// How often a program's use of the processor and of memory is looked at.
const INTERVAL: Duration = Duration::from_millis(50);

/// How much is kept of the start of a program's output, and of its end.
const MOST_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy)]
pub struct Limits {
    /// By the clock.
    pub time: Duration,
    pub usage: Option<Usage>,
}

/// Limits that a busy machine reaches no sooner than an idle one.
#[derive(Clone, Copy)]
pub struct Usage {
    pub processor: Duration,
    pub memory_bytes: u64,
}

/// Runs `command` with no input, and kills it after `time`.
pub fn run(mut command: Command, time: Duration) -> io::Result<Finished> {
    Limits { time, usage: None }.run(command.stdin(Stdio::null()))
}

impl Limits {
    /// Runs `command`, and kills it if it passes a limit.
    pub fn run(self, command: &mut Command) -> io::Result<Finished> {
        // Unlike a pipe, a file never fills up and blocks the child.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

        let start = Instant::now();
        let (mut child, _tie) = tie::spawn(command)?;
        let pause = if self.usage.is_some() { INTERVAL } else { self.time };
        let status = loop {
            if let Some(status) = child.wait_timeout(pause)? {
                break Ok(status);
            }
            let late = (start.elapsed() >= self.time).then_some(Excess::Time(self.time));
            if let Some(excess) = late.or_else(|| self.usage?.excess(Pid::from_u32(child.id()))) {
                break Err(excess);
            }
        };
        let time = start.elapsed();
        if status.is_err() {
            child.kill()?;
            child.wait_timeout(TIME_TO_DIE)?;
        }
        Ok(Finished { status, time, stdout: text_of(stdout)?, stderr: text_of(stderr)? })
    }
}

impl Usage {
    fn excess(self, pid: Pid) -> Option<Excess> {
        let mut system = System::new().ok()?;
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
        let process = system.process(pid)?;
        if process.memory() > self.memory_bytes {
            return Some(Excess::Memory(self.memory_bytes));
        }
        let used = Duration::from_millis(process.accumulated_cpu_time());
        (used > self.processor).then_some(Excess::Time(self.processor))
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    for start in [0, file.metadata()?.len().saturating_sub(MOST_BYTES).max(MOST_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        (&mut file).take(MOST_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
