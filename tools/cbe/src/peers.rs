//! What is slow: far below its own peak, or below the other GPUs of its model.

use crate::between::{self, Pair};
use crate::machine::{Gpu, Machine};
use crate::speed::{Route, Speed};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// With fewer, nothing is usual.
const FEWEST_PEERS: usize = 3;

/// Something that GPUs are compared by.
pub struct Figure {
    pub name: &'static str,
    pub unit: &'static str,
    /// The share of the median below which it is slow.
    least_share: f64,
    pub of: fn(&Gpu) -> Option<f64>,
}

fn rate(speeds: &[Speed], route: Route) -> Option<f64> {
    Some(speeds.iter().find(|it| it.route == route)?.gb_per_s)
}

const fn figure(
    name: &'static str,
    unit: &'static str,
    least_share: f64,
    of: fn(&Gpu) -> Option<f64>,
) -> Figure {
    Figure { name, unit, least_share, of }
}

/// Tables show the first four.
pub const FIGURES: [Figure; 9] = [
    figure("memory", " GB/s", 0.8, |it| rate(&it.trial.speeds, Route::Memory)),
    figure("upload", " GB/s", 0.8, |it| rate(&it.trial.speeds, Route::Upload)),
    figure("download", " GB/s", 0.8, |it| rate(&it.trial.speeds, Route::Download)),
    figure("burn", " TFLOP/s", 0.8, |it| {
        // No card that is supported is under this, so it was an emulated one.
        it.burn.as_ref().filter(|it| it.reason.is_none())?.tflop_per_s.filter(|&it| it >= 0.01)
    }),
    // Cards share switches and sockets unevenly.
    figure("upload with all", " GB/s", 0.45, |it| rate(&it.together, Route::Upload)),
    figure("download with all", " GB/s", 0.45, |it| rate(&it.together, Route::Download)),
    figure("PCIe lanes", "", 1.0, |it| Some(it.trial.link?.now.lanes.into())),
    // A card with none up may have no bridge.
    figure("NVLinks up", "", 1.0, |it| {
        Some(f64::from(it.trial.health.as_ref()?.nvlinks.up)).filter(|&up| up > 0.0)
    }),
    // Makers set different limits for one model.
    figure("power limit", " W", 0.85, |it| it.burn.as_ref()?.limit_watts),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slow {
    /// Such as `gpu:1 upload`.
    pub part: String,
    pub detail: String,
}

impl fmt::Display for Slow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.part, self.detail)
    }
}

/// What two GPUs must share to be peers: the model, the slot's lanes, and the units that `burn` loaded.
type Kind<'a> = (&'a str, Option<u32>, bool);
/// A pair's kinds, how many GPUs its machine has, and their ordinals.
type Place<'a> = ([Option<Kind<'a>>; 2], usize, u32, u32);

fn kind(gpu: &Gpu) -> Kind<'_> {
    let was_only_f32 =
        gpu.burn.as_ref().is_some_and(|it| it.tflop_per_s.is_some() && it.rates.is_empty());
    (&gpu.name, gpu.trial.link.map(|it| it.best.lanes), was_only_f32)
}

/// The kinds of a pair's two GPUs.
pub fn ends<'a>(pair: &Pair, machine: &'a Machine) -> [Option<Kind<'a>>; 2] {
    [pair.from, pair.to].map(|end| machine.gpus.iter().find(|it| it.ordinal == end).map(kind))
}

/// Machines with the same GPUs should have the same links.
fn place<'a>(pair: &Pair, machine: &'a Machine) -> Place<'a> {
    (ends(pair, machine), machine.gpus.len(), pair.from, pair.to)
}

fn models(machine: &Machine) -> BTreeSet<&str> {
    machine.gpus.iter().map(|it| it.name.as_str()).collect()
}

/// The median of each key's values, if there are enough.
fn medians<K: Ord>(values: impl Iterator<Item = (K, f64)>) -> BTreeMap<K, f64> {
    let mut all = BTreeMap::<K, Vec<f64>>::new();
    values.for_each(|(key, value)| all.entry(key).or_default().push(value));
    all.retain(|_, values| values.len() >= FEWEST_PEERS);
    let median = |(key, mut values): (K, Vec<f64>)| {
        values.sort_by(f64::total_cmp);
        (key, values[values.len() / 2])
    };
    all.into_iter().map(median).collect()
}

/// What is usual.
pub struct Peers<'a> {
    figures: [BTreeMap<Kind<'a>, f64>; FIGURES.len()],
    pairs: BTreeMap<Place<'a>, f64>,
    counts: BTreeMap<BTreeSet<&'a str>, f64>,
}

impl<'a> Peers<'a> {
    pub fn of(machines: impl Iterator<Item = &'a Machine> + Clone) -> Self {
        let gpus = machines.clone().flat_map(|machine| &machine.gpus);
        let pairs = machines.clone().flat_map(|machine| {
            machine.pairs.iter().map(|pair| (place(pair, machine), pair.gb_per_s))
        });
        Self {
            figures: FIGURES
                .map(|it| medians(gpus.clone().filter_map(|gpu| Some((kind(gpu), (it.of)(gpu)?))))),
            pairs: medians(pairs),
            counts: medians(machines.map(|it| (models(it), it.gpus.len() as f64))),
        }
    }

    /// `machine` is among them.
    pub fn judge(&self, machine: &Machine) -> Vec<Slow> {
        let mut slow = Vec::new();
        for gpu in &machine.gpus {
            let mut add = |name: &str, detail| {
                slow.push(Slow { part: format!("{} {name}", machine.device(gpu)), detail })
            };
            for (Figure { name, unit, least_share, of }, usual) in
                FIGURES.iter().zip(self.figures.iter().map(|it| it.get(&kind(gpu)).copied()))
            {
                let below_peak =
                    gpu.trial.speeds.iter().find(|it| it.slow && it.route.to_string() == *name);
                below_peak.into_iter().for_each(|speed| add(name, speed.to_string()));
                if let Some((own, usual)) =
                    of(gpu).zip(usual).filter(|(own, usual)| *own < least_share * usual)
                {
                    add(name, format!("{own:.0}{unit}, where {usual:.0} is usual"));
                }
            }
        }
        let usual = machine.pairs.iter().zip(between::best_rates(machine)).map(|(pair, best)| {
            self.pairs.get(&place(pair, machine)).map_or(best, |&elsewhere| best.max(elsewhere))
        });
        slow.extend(between::slow_pairs(&machine.pairs, usual));
        let count = machine.gpus.len();
        if let Some(usual) = self.counts.get(&models(machine)).filter(|&&it| (count as f64) < it) {
            let detail = format!("{count}, where {usual} is usual");
            slow.push(Slow { part: "GPUs".into(), detail });
        }
        slow
    }
}
