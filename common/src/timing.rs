//! Timing work after a warm-up.

use crate::Run;
use crate::report::DeviceKind;
use anyhow::Result;
use bandwidth::Scratch;
use std::ops::Add;
use std::time::{Duration, Instant};

/// What several runs of the same work took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub median: Duration,
    pub mean: Duration,
    /// The standard deviation.
    pub deviation: Duration,
}

impl Timing {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        let squares = times.iter().map(|time| time.abs_diff(mean).as_secs_f64().powi(2));
        let deviation = Duration::from_secs_f64((squares.sum::<f64>() / times.len() as f64).sqrt());
        Self { median: times[times.len() / 2], mean, deviation }
    }
}

impl From<Duration> for Timing {
    fn from(time: Duration) -> Self {
        Self::of(vec![time])
    }
}

/// One piece of work, then another.
impl Add for Timing {
    type Output = Self;

    fn add(self, next: Self) -> Self {
        let deviation = self.deviation.as_secs_f64().hypot(next.deviation.as_secs_f64());
        let deviation = Duration::from_secs_f64(deviation);
        Self { median: self.median + next.median, mean: self.mean + next.mean, deviation }
    }
}

/// Runs `work` once, and says how long it took by the wall clock.
pub fn on_cpu<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// When to stop repeating: after `most` runs, or after `least` once `budget` is spent.
struct Repeats {
    least: usize,
    most: usize,
    budget: Duration,
}

const QUICK: Repeats = Repeats { least: 1, most: 15, budget: Duration::from_millis(30) };
const BENCH: Repeats = Repeats { least: 3, most: 41, budget: Duration::from_millis(150) };

impl Run {
    /// Times `work` with events: once to warm up, then several times. So `work` must give the same
    /// result however often it runs. The emulator has nothing to warm up, and runs it once.
    pub fn time<E>(&self, mut work: impl FnMut() -> Result<(), E>) -> Result<Timing>
    where
        anyhow::Error: From<E>,
    {
        let mut once = || launch::time_once(|| anyhow::Ok(work()?)).map(|((), time)| time);
        let first = once()?;
        if self.info.kind == DeviceKind::Emulator {
            return Ok(first.into());
        }

        let Repeats { least, most, budget } = if self.flags.bench { BENCH } else { QUICK };
        let mut scratch = self.flags.bench.then(Scratch::larger_than_cache).transpose()?;
        let mut times = Vec::new();
        while times.len() < least || (times.len() < most && times.iter().sum::<Duration>() < budget)
        {
            if let Some(scratch) = &mut scratch {
                scratch.read()?;
            }
            times.push(once()?);
        }
        Ok(Timing::of(times))
    }
}
