//! What is known of one GPU during the burn, and what its sensors' readings mean.

use anyhow::{Result, anyhow};
use common::count;
use reports::burn::{Moment, Unit, Verdict};
use sensors::{Reading, Throttle};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// An idle laptop may say that it throttles for heat, and a change of clocks shows as a slowdown. So
/// throttling counts once the load has been on for this long.
const SETTLING: Duration = Duration::from_millis(200);
/// The most readings that a report keeps.
const MOST_MOMENTS: usize = 120;

/// Operations, or bytes, that were done and checked.
#[derive(Clone, Default)]
pub struct Work {
    pub amounts: BTreeMap<Unit, f64>,
    pub time: Duration,
}

impl Work {
    fn rates(&self) -> BTreeMap<Unit, f64> {
        let rate = |(&unit, amount): (&Unit, &f64)| {
            (unit, amount / self.time.as_secs_f64() / unit.scale().1)
        };
        self.amounts.iter().filter(|_| !driver::is_emulated()).map(rate).collect()
    }
}

#[derive(Default)]
pub struct State {
    /// When the worker last finished anything.
    pub last_sign_of_life: Option<Instant>,
    /// Why the worker is to stop early.
    pub alarm: Option<String>,
    pub verdict: Verdict,
    pub all_work: Work,
    latest_work: Work,
    on_since: Option<Instant>,
    latest: Reading,
    /// The last second's. At its limit, a card swings by a fifth around it.
    latest_watts: VecDeque<f64>,
    readings: u64,
    /// Only one reading in 2 to this power goes into the history.
    thinning: u32,
    /// The sum and the number of the readings under load.
    watts: (f64, u32),
    throttles: BTreeSet<Throttle>,
}

impl State {
    pub fn switch(&mut self, is_on: bool) {
        self.verdict.pulses += u64::from(is_on && self.on_since.is_none());
        self.on_since = is_on.then(|| self.on_since.unwrap_or_else(Instant::now));
    }

    pub fn add_work(&mut self, work: Work, memory_passes: u64) {
        for (&unit, amount) in &work.amounts {
            *self.all_work.amounts.entry(unit).or_default() += amount;
        }
        self.all_work.time += work.time;
        (self.latest_work, self.verdict.memory_passes) = (work, memory_passes);
    }

    pub fn add_reading(&mut self, reading: Reading, time: Duration, max_celsius: Option<u32>) {
        let limit = max_celsius.or(reading.max_celsius);
        if let Some((now, limit)) = reading.celsius.zip(limit).filter(|(now, it)| now >= it) {
            self.alarm.get_or_insert(format!("stopped at {now} °C: the limit is {limit} °C"));
        }
        if self.on_since.is_some_and(|it| it.elapsed() >= SETTLING) {
            self.add_throttles(&reading);
            // A card may give its average over the last second.
            if let Some(watts) = reading.watts.filter(|_| self.all_work.time.as_secs() >= 1) {
                self.watts = (self.watts.0 + watts, self.watts.1 + 1);
            }
        }
        self.verdict.max_celsius = self.verdict.max_celsius.max(reading.celsius);
        self.remember(&reading, time);
        reading.watts.into_iter().for_each(|watts| self.latest_watts.push_front(watts));
        self.latest_watts.truncate(10);
        self.latest = reading;
    }

    fn add_throttles(&mut self, reading: &Reading) {
        let is_real =
            |it: &&Throttle| **it != Throttle::Hardware || self.latest.throttles.contains(it);
        self.throttles.extend(reading.throttles.iter().filter(is_real));
        // A card that is at its power limit may well be that far down.
        let held = |it: &Reading| {
            let is_low = |(now, most): &(u32, u32)| 3 * now < *most;
            let is_capped = it.throttles.contains(&Throttle::PowerCap);
            it.megahertz.zip(it.max_megahertz).filter(is_low).filter(|_| !is_capped)
        };
        if let Some((now, most)) = held(&self.latest).and(held(reading))
            && self.all_work.time.as_secs() >= 1
        {
            self.alarm.get_or_insert(format!(
                "its clock stays at {now} of {most} MHz under load: see `nvidia-smi -q -d PERFORMANCE`"
            ));
        }
        if let Some(throttle) = self.throttles.iter().find(|&&it| it != Throttle::PowerCap) {
            let heat = reading.celsius.map(|it| format!(", at {it} °C")).unwrap_or_default();
            self.alarm.get_or_insert(format!("throttled by {}{heat}", throttle.name()));
        }
    }

    fn remember(&mut self, reading: &Reading, time: Duration) {
        let (history, watts) =
            (&mut self.verdict.history, reading.watts.map(|it| it.round() as u32));
        if history.len() == MOST_MOMENTS {
            *history = history.iter().copied().step_by(2).collect();
            self.thinning += 1;
        }
        if self.readings.trailing_zeros() >= self.thinning || self.alarm.is_some() {
            history.push(Moment(
                time.as_millis() as u64,
                watts,
                reading.celsius,
                reading.megahertz,
            ));
        }
        self.readings += 1;
    }

    /// The live line.
    pub fn status(&self) -> String {
        let Reading { celsius, megahertz, throttles, .. } = &self.latest;
        let watts = self.latest_watts.iter().copied().reduce(|all, it| all + it);
        let watts = watts.map(|all| all / self.latest_watts.len() as f64);
        let work = if self.on_since.is_some() {
            rates(&self.latest_work.rates())
        } else {
            Some("idle".into())
        };
        join([
            watts.map(|watts| format!("{watts:.0} W")),
            celsius.map(|celsius| format!("{celsius} °C")),
            megahertz.map(|megahertz| format!("{megahertz} MHz")),
            work,
            (self.verdict.memory_bytes > 0)
                .then(|| format!("memory passes: {}", self.verdict.memory_passes)),
            throttled(&Vec::from_iter(throttles.iter().map(|it| it.name().to_owned()))),
        ])
    }

    /// All of the verdict that the readings give.
    pub fn figures(&self) -> Verdict {
        let rates = self.all_work.rates();
        let arithmetic = rates.iter().filter(|it| *it.0 != Unit::Memory).map(|it| *it.1);
        Verdict {
            tflop_per_s: arithmetic.reduce(|all, it| all + it),
            rates,
            mean_watts: (self.watts.1 > 0).then(|| self.watts.0 / f64::from(self.watts.1)),
            throttles: self.throttles.iter().map(|it| it.name().into()).collect(),
            ..self.verdict.clone()
        }
    }
}

#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<State>>);

impl Shared {
    pub fn get(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records some progress. Fails if the worker is to stop.
    pub fn report(&self, progress: impl FnOnce(&mut State)) -> Result<()> {
        let mut state = self.get();
        progress(&mut state);
        state.last_sign_of_life = Some(Instant::now());
        state.alarm.clone().map_or(Ok(()), |alarm| Err(anyhow!(alarm)))
    }
}

pub fn describe(verdict: &Verdict) -> String {
    let memory = count::bytes(verdict.memory_bytes as u128);
    let figures = join([
        Some(verdict.power_and_heat()).filter(|it| !it.is_empty()),
        rates(&verdict.rates),
        (verdict.memory_bytes > 0)
            .then(|| format!("{memory} passed {} checks", verdict.memory_passes)),
        (verdict.pulses > 1).then(|| format!("{} pulses", verdict.pulses)),
        throttled(&verdict.throttles),
    ]);
    let line = format!("{} {}: {figures}", verdict.device, verdict.status);
    line.trim_end_matches(": ").into()
}

fn rates(rates: &BTreeMap<Unit, f64>) -> Option<String> {
    let each =
        rates.iter().map(|(unit, rate)| format!("{} {rate:.1} {}", unit.name(), unit.scale().0));
    each.reduce(|all, it| format!("{all}, {it}"))
}

fn throttled(reasons: &[String]) -> Option<String> {
    (!reasons.is_empty()).then(|| format!("throttled by {}", reasons.join(" and ")))
}

fn join(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
