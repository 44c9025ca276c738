//! What is slow: far below its own peak, or below the other GPUs of its model.

use crate::between;
use crate::machine::{Gpu, Machine};
use crate::speed::{Route, Speed};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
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
        it.burn.as_ref().filter(|it| it.reason.is_none())?.tflop_per_s
    }),
    // Cards share switches and sockets unevenly.
    figure("upload with all", " GB/s", 0.45, |it| rate(&it.together, Route::Upload)),
    figure("download with all", " GB/s", 0.45, |it| rate(&it.together, Route::Download)),
    figure("PCIe lanes", "", 1.0, |it| Some(it.trial.link?.now.lanes.into())),
    figure("NVLinks up", "", 1.0, |it| Some(it.trial.health.as_ref()?.nvlinks.up.into())),
    figure("power limit", " W", 0.95, |it| it.burn.as_ref()?.limit_watts),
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
type Kind = (String, Option<u32>, bool);

fn kind(gpu: &Gpu) -> Kind {
    let was_only_f32 =
        gpu.burn.as_ref().is_some_and(|it| it.tflop_per_s.is_some() && it.rates.is_empty());
    (gpu.name.clone(), gpu.trial.link.map(|it| it.best.lanes), was_only_f32)
}

/// The median of each figure, for each kind of GPU.
pub struct Peers(BTreeMap<Kind, [Option<f64>; FIGURES.len()]>);

impl Peers {
    pub fn of<'a>(machines: impl IntoIterator<Item = &'a Machine>) -> Self {
        let mut kinds = BTreeMap::<Kind, Vec<&Gpu>>::new();
        for gpu in machines.into_iter().flat_map(|machine| &machine.gpus) {
            kinds.entry(kind(gpu)).or_default().push(gpu);
        }
        let medians = |gpus: Vec<&Gpu>| {
            FIGURES.map(|figure| {
                let mut values = Vec::from_iter(gpus.iter().filter_map(|gpu| (figure.of)(gpu)));
                values.sort_by(f64::total_cmp);
                (values.len() >= FEWEST_PEERS).then(|| values[values.len() / 2])
            })
        };
        Self(kinds.into_iter().map(|(kind, gpus)| (kind, medians(gpus))).collect())
    }

    /// `machine` is among them.
    pub fn judge(&self, machine: &Machine) -> Vec<Slow> {
        let mut slow = Vec::new();
        for gpu in &machine.gpus {
            let mut add = |name: &str, detail| {
                slow.push(Slow { part: format!("{} {name}", machine.device(gpu)), detail })
            };
            for (Figure { name, unit, least_share, of }, usual) in
                FIGURES.iter().zip(self.0[&kind(gpu)])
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
        slow.extend(between::slow_pairs(&machine.pairs));
        slow
    }
}
