//! Running a program on a student's code, with limits on its time and memory.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Output};
use std::thread;
use std::time::{Duration, Instant};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Processor time, so that a busy machine gives the same verdicts as an idle one.
    pub time: Duration,
    pub memory_bytes: u64,
}

/// For the compiler, and again for the emulator. Each needs under a second and 200 MiB.
pub(crate) const LIMITS: Limits = Limits { time: Duration::from_secs(20), memory_bytes: 1 << 30 };

/// For a program that hangs without using the processor.
const PATIENCE: Duration = Duration::from_secs(300);
const MOST_OUTPUT_BYTES: u64 = 4 << 20;

impl Limits {
    /// Like [`Command::output`]. A program that passes a limit is killed, and the error is of the
    /// kind `QuotaExceeded`.
    pub fn output(self, command: &mut Command) -> io::Result<Output> {
        // Unlike pipes, files never fill up and stall the program.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut system = System::new().map_err(io::Error::other)?;
        let mut child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        let (pid, start) = (Pid::from_u32(child.id()), Instant::now());
        loop {
            for _ in 0..10 {
                if let Some(status) = child.try_wait()? {
                    return Ok(Output { status, stdout: read(stdout)?, stderr: read(stderr)? });
                }
                thread::sleep(Duration::from_millis(5));
            }
            if let Some(excess) = self.excess(&mut system, pid, start.elapsed()) {
                child.kill()?;
                child.wait()?;
                return Err(io::Error::new(io::ErrorKind::QuotaExceeded, excess));
            }
        }
    }

    fn excess(self, system: &mut System, pid: Pid, waited: Duration) -> Option<String> {
        let usage = ProcessRefreshKind::nothing().with_cpu().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, usage);
        let usage = system.process(pid).map(|it| (it.accumulated_cpu_time(), it.memory()));
        let (milliseconds, bytes) = usage.unwrap_or_default();
        if bytes > self.memory_bytes {
            Some(format!("more than {} MiB of memory", self.memory_bytes >> 20))
        } else if Duration::from_millis(milliseconds) > self.time || waited > PATIENCE {
            Some(format!("more than {:?}", self.time))
        } else {
            None
        }
    }
}

fn read(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_stopped_at_either_limit() {
        let spin = |limits: Limits| {
            let error = limits.output(Command::new("sh").args(["-c", "while :; do :; done"]));
            error.unwrap_err().to_string()
        };
        assert_eq!(spin(Limits { time: Duration::from_millis(50), ..LIMITS }), "more than 50ms");
        assert_eq!(spin(Limits { memory_bytes: 0, ..LIMITS }), "more than 0 MiB of memory");
        assert_eq!(LIMITS.output(Command::new("echo").arg("done")).unwrap().stdout, b"done\n");
    }
}
