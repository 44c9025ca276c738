//! One GPU's load, on a thread of its own. The main thread only looks in, so it outlives a hang.

use crate::load::{self, Plan};
use crate::state::Shared;
use anyhow::Result;
use common::{Exit, Problem, Status};
use cust::device::Device;
use reports::burn::Verdict;
use sensors::{Identity, Sensors};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub struct Worker {
    name: String,
    pub state: Shared,
    /// `None` once it has ended, or been given up.
    thread: Option<JoinHandle<Result<(), Problem>>>,
    problem: Option<Problem>,
}

impl Worker {
    pub fn start(device: Device, plan: Plan, max_celsius: Option<u32>) -> Self {
        let name = format!("gpu:{}", device.as_raw());
        let state = Shared::default();
        let thread = thread::spawn({
            let (name, state) = (name.clone(), state.clone());
            move || {
                work(device, &name, &plan, max_celsius, &state).map_err(|error| Problem::of(&error))
            }
        });
        Self { name, state, thread: Some(thread), problem: None }
    }

    /// Takes note if it has ended, died or hung.
    pub fn look_in(&mut self, limit: Duration) {
        let failure = |reason| Err(Problem { exit: Exit::Failed, reason });
        let quiet = self.state.get().last_sign_of_life.get_or_insert_with(Instant::now).elapsed();
        // The emulator may be that slow, and has its own limit for kernels that never end.
        let is_hung = quiet > limit && !driver::is_emulated();
        let result = match self.thread.take_if(|thread| thread.is_finished() || is_hung) {
            None => return,
            Some(thread) if thread.is_finished() => {
                thread.join().unwrap_or_else(|_| failure("its worker died".into()))
            }
            Some(_) => failure(format!("hung: nothing finished for {:.0} s", quiet.as_secs_f64())),
        };
        if let Err(Problem { exit, reason }) = result {
            // Should a hung worker wake, this stops it.
            self.state.get().alarm = Some(reason.clone());
            self.problem = Some(Problem { exit, reason: format!("{}: {reason}", self.name) });
        }
    }

    pub fn is_running(&self) -> bool {
        self.thread.is_some()
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.problem.as_ref()
    }

    pub fn status(&self) -> String {
        match self.problem {
            Some(_) => format!("{}  FAILED", self.name),
            None => format!("{}  {}", self.name, self.state.get().status()),
        }
    }

    pub fn verdict(&self) -> Verdict {
        let reason = self.problem.as_ref().map(|problem| problem.reason.clone());
        let status = if reason.is_none() { Status::Passed } else { Status::Failed };
        Verdict { device: self.name.clone(), status, reason, ..self.state.get().figures() }
    }
}

/// The load, between two looks at the card's own record of errors.
fn work(
    device: Device,
    name: &str,
    plan: &Plan,
    max_celsius: Option<u32>,
    state: &Shared,
) -> Result<()> {
    let sensors = Sensors::of(&Identity::of(device));
    let first = sensors.as_ref().map(Sensors::read).unwrap_or_default();
    match max_celsius.or(first.max_celsius).filter(|_| first.celsius.is_some()) {
        Some(limit) => println!("{name} stops at {limit} °C."),
        None => println!("{name} has no temperature limit, for want of its sensors (NVML)."),
    }
    let Some(sensors) = sensors else { return load::run(device, plan, state) };
    let watch = sensors.watch();
    watch.before.check()?;
    state.get().verdict.limit_watts = sensors.power_limit_watts();

    let read = || {
        let reading = sensors.read();
        state.get().add_reading(reading, plan.epoch.elapsed(), max_celsius);
    };
    read();
    let result = thread::scope(|scope| {
        let load = scope.spawn(|| load::run(device, plan, state).map_err(|it| Problem::of(&it)));
        while !load.is_finished() {
            thread::sleep(Duration::from_millis(100));
            read();
        }
        load.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    let recorded = watch.finish().map(|remarks| state.get().verdict.remarks = remarks);
    let recorded = recorded.map_err(|reason| Problem { exit: Exit::Failed, reason });
    // An alarm may have come with the last reading.
    Problem::of_all([result, recorded].into_iter().filter_map(Result::err))
        .map_or(state.report(|_| ()), |it| Err(it.into()))
}
