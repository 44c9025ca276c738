//! Keeps the chosen units of one GPU at work together, all the time or in pulses.

use crate::arithmetic::Arithmetic;
use crate::patterns::{Amount, Patterns};
use crate::state::{Shared, Work};
use anyhow::Result;
use cust::context::Context;
use cust::device::{Device, DeviceAttribute};
use reports::burn::Unit;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Launches grow until they take this long, beside which the check between them costs little.
const LAUNCH_TIME: Duration = Duration::from_millis(30);

/// What every GPU is to do.
#[derive(Clone)]
pub struct Plan {
    pub time: Duration,
    pub units: Vec<Unit>,
    pub memory: Option<Amount>,
    /// How long the load stays on, and then off.
    pub pulse: Option<Duration>,
    /// When the first pulse starts, on all GPUs.
    pub epoch: Instant,
    pub random: Arc<[f64]>,
}

/// Whether the load is on at this time after the epoch, and for how long that stays so.
fn phase(pulse: Option<Duration>, now: Duration) -> (bool, Duration) {
    let Some(pulse) = pulse.map(|it| it.as_nanos().max(1)) else { return (true, Duration::MAX) };
    let now = now.as_nanos();
    ((now / pulse).is_multiple_of(2), Duration::from_nanos_u128(pulse - now % pulse))
}

pub fn run(device: Device, plan: &Plan, state: &Shared) -> Result<()> {
    let _context = Context::new(device)?;
    // A unit that is alone takes the others' room too.
    let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)? as usize;
    let blocks = multiprocessors * Unit::ALL.len() / plan.units.len();
    let mut units = Units { arithmetic: Vec::new(), patterns: None };
    for &unit in &plan.units {
        units.arithmetic.extend(Arithmetic::new(
            unit,
            plan.units.len() == 1,
            blocks,
            &plan.random,
        )?);
    }
    // The first launch loads the kernels, which takes time and memory.
    units.work(Duration::ZERO)?;
    if plan.units.contains(&Unit::Memory) {
        // An integrated GPU's memory is all that the host has.
        let share =
            if device.get_attribute(DeviceAttribute::Integrated)? == 0 { 90.0 } else { 50.0 };
        let patterns = Patterns::new(plan.memory.unwrap_or(Amount::Percent(share)), blocks)?;
        state.get().verdict.memory_bytes = patterns.bytes();
        units.patterns = Some(patterns);
    }

    let (end, mut window) = (Instant::now() + plan.time, Duration::from_micros(1));
    let mut has_worked = false;
    while Instant::now() < end || !has_worked {
        let (is_on, left) = phase(plan.pulse, plan.epoch.elapsed());
        state.report(|state| state.switch(is_on))?;
        if !is_on {
            sleep(left.min(LAUNCH_TIME));
            continue;
        }
        let work = units.work(window.min(left))?;
        if work.time < LAUNCH_TIME {
            window = LAUNCH_TIME.min(2 * window);
        }
        state.report(|state| state.add_work(work, units.passes().unwrap_or(0)))?;
        has_worked = true;
    }
    state.report(|state| state.switch(false))?;
    // It takes two passes to try every bit both ways. Alone, the memory soon makes up for them.
    while let Some(patterns) = units.patterns.as_mut().filter(|it| it.passes() < 2) {
        patterns.step()?;
        state.report(|state| state.verdict.memory_passes = patterns.passes())?;
    }
    Ok(())
}

struct Units {
    arithmetic: Vec<Arithmetic>,
    patterns: Option<Patterns>,
}

impl Units {
    fn passes(&self) -> Option<u64> {
        self.patterns.as_ref().map(Patterns::passes)
    }

    /// Starts the arithmetic, goes through memory for as long as that runs, and checks both.
    fn work(&mut self, time: Duration) -> Result<Work> {
        let (began, mut work) = (Instant::now(), Work::default());
        self.arithmetic.iter_mut().try_for_each(|it| it.start(time))?;
        while let Some(patterns) = &mut self.patterns {
            let step = Instant::now();
            *work.amounts.entry(Unit::Memory).or_default() += patterns.step()?;
            if began.elapsed() + step.elapsed() >= time {
                break;
            }
        }
        for arithmetic in &mut self.arithmetic {
            work.amounts.insert(arithmetic.unit, arithmetic.finish()?);
        }
        Ok(Work { time: began.elapsed(), ..work })
    }
}

#[test]
fn pulses_follow_one_clock_whenever_a_gpu_joins() {
    let ms = Duration::from_millis;
    let phases = [0, 499, 500, 1200, 1999].map(|now| phase(Some(ms(500)), ms(now)));
    assert_eq!(
        phases,
        [(true, ms(500)), (true, ms(1)), (false, ms(500)), (true, ms(300)), (false, ms(1))]
    );
}
