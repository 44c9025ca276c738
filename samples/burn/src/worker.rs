//! One GPU's load, on a thread of its own. The main thread only looks in, so it outlives a hang.

use crate::arithmetic::{Arithmetic, Operands};
use crate::patterns::{Amount, Patterns};
use crate::state::{State, Verdict, Work};
use anyhow::{Result, anyhow};
use common::{Exit, Problem};
use cust::{context::Context, device::Device};
use sensors::{Identity, Sensors};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// What every worker is to do.
#[derive(Clone, Copy)]
pub struct Plan {
    pub time: Duration,
    pub memory: Amount,
    pub max_celsius: Option<u32>,
    pub is_emulated: bool,
}

pub struct Worker {
    name: String,
    plan: Plan,
    state: Shared,
    /// `None` once it has ended, or been given up.
    thread: Option<JoinHandle<Result<(), Problem>>>,
    problem: Option<Problem>,
}

impl Worker {
    pub fn start(device: Device, plan: Plan, operands: Operands) -> Self {
        let name = format!("gpu:{}", device.as_raw());
        let state = Shared::default();
        let thread = thread::spawn({
            let (name, state) = (name.clone(), state.clone());
            move || {
                read_sensors(device, &name, plan, &state)
                    .and_then(|()| load(device, plan, operands, &state))
                    .map_err(|error| Problem::of(&error))
            }
        });
        Self { name, plan, state, thread: Some(thread), problem: None }
    }

    /// Takes note if it has ended, died or hung.
    pub fn look_in(&mut self, limit: Duration) {
        let failure = |reason| Err(Problem { exit: Exit::Failed, reason });
        let quiet = self.state.get().last_sign_of_life.get_or_insert_with(Instant::now).elapsed();
        // The emulator may be that slow, and has its own limit for kernels that never end.
        let is_hung = quiet > limit && !self.plan.is_emulated;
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
            None => format!("{}  {}", self.name, self.state.get().status(self.plan.is_emulated)),
        }
    }

    pub fn verdict(&self) -> Verdict {
        let reason = self.problem.as_ref().map(|problem| problem.reason.clone());
        self.state.get().verdict(self.name.clone(), reason, self.plan.is_emulated)
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn get(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records some progress. Fails if the worker is to stop.
    fn report(&self, progress: impl FnOnce(&mut State)) -> Result<()> {
        let mut state = self.get();
        progress(&mut state);
        state.last_sign_of_life = Some(Instant::now());
        state.alarm.clone().map_or(Ok(()), |alarm| Err(anyhow!(alarm)))
    }
}

/// Each pass writes memory, heats the GPU with arithmetic for about a second, and checks memory.
fn load(device: Device, plan: Plan, operands: Operands, state: &Shared) -> Result<()> {
    let _context = Context::new(device)?;
    let mut arithmetic = Arithmetic::new(operands)?;
    // The first launch loads the kernels, which takes time and memory.
    arithmetic.step()?;
    let mut patterns = Patterns::new(plan.memory)?;
    state.report(|state| state.memory_bytes = patterns.bytes())?;

    let end = Instant::now() + plan.time;
    let slice = Duration::from_secs(1).min(plan.time / 2);
    // It takes two passes to try every bit both ways.
    for pass in (0..).take_while(|&pass| pass < 2 || Instant::now() < end) {
        let end_of_pass = end.min(Instant::now() + slice);
        patterns.write(pass)?;
        loop {
            let began = Instant::now();
            let work = Work { operations: arithmetic.step()?, time: began.elapsed() };
            state.report(|state| state.add_work(work))?;
            if Instant::now() >= end_of_pass {
                break;
            }
        }
        patterns.check(pass)?;
        state.report(|state| state.memory_passes += 1)?;
    }
    Ok(())
}

/// Reads the sensors now, and from then on ten times a second.
fn read_sensors(device: Device, name: &str, plan: Plan, state: &Shared) -> Result<()> {
    let sensors = Sensors::of(&Identity::of(device));
    let limit = plan.max_celsius.or_else(|| sensors.as_ref()?.slowdown_celsius());
    let first = sensors.as_ref().map(Sensors::read).unwrap_or_default();
    match limit.filter(|_| first.celsius.is_some()) {
        Some(limit) => println!("{name} stops at {limit} °C."),
        None => println!("{name} has no temperature limit, for want of its sensors (NVML)."),
    }
    state.report(|state| state.add_reading(first, limit))?;

    if let (Some(sensors), state) = (sensors, state.clone()) {
        thread::spawn(move || {
            loop {
                thread::sleep(Duration::from_millis(100));
                let reading = sensors.read();
                state.get().add_reading(reading, limit);
            }
        });
    }
    Ok(())
}
