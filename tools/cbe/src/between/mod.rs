//! GPUs that work together: copies between each pair, and all cards' host transfers at once.

mod measure;

pub use measure::measure;

use crate::machine::Machine;
use crate::peers::{self, Slow};
use crate::probe::{self, Question};
use crate::speed::Speed;
use reports::{Exit, Problem, table};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// A pair is slow below this share of what its peers reach.
const LEAST_SHARE: f64 = 0.6;

/// A copy from one GPU to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    pub from: u32,
    pub to: u32,
    pub gb_per_s: f64,
    #[serde(flatten)]
    pub path: Path,
    pub is_right: bool,
    pub slow: bool,
}

/// Pairs with the same path should be as fast.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// With no stop in the host's memory.
    pub is_direct: bool,
    /// Whether both cards have NVLinks up.
    has_nvlink: bool,
    /// The driver's own rank of the link, and for PCIe how far apart the cards are.
    rank: i32,
    distance: Option<u32>,
}

/// The child's answer.
#[derive(Serialize, Deserialize)]
pub struct Measured {
    pairs: Vec<Pair>,
    gpus: Vec<Together>,
}

/// A GPU's rates with all others at work, and then remarks or a problem.
type Together = (Vec<Speed>, Result<Vec<String>, Problem>);

/// Adds what the machine's usable GPUs do together, if there are several.
pub fn examine(machine: &mut Machine, limit: Duration) {
    let usable =
        Vec::from_iter((0..machine.gpus.len()).filter(|&it| machine.gpus[it].problem.is_none()));
    if usable.len() < 2 {
        return;
    }
    let ordinals = usable.iter().map(|&it| machine.gpus[it].ordinal).collect();
    let Measured { pairs, gpus } = match probe::ask(&Question::Between { ordinals }, limit) {
        Ok(measured) => measured,
        Err(problem) => {
            machine.problem.get_or_insert(problem);
            return;
        }
    };
    for (&index, (together, found)) in usable.iter().zip(gpus) {
        machine.gpus[index].together = together;
        machine.note(index, found);
    }
    let wrong = Vec::from_iter(pairs.iter().filter(|it| !it.is_right));
    let reason = format!("copies between GPUs gave wrong data: {}", names(&wrong));
    let problem = Problem { exit: Exit::Failed, reason };
    match machine.gpus.iter().position(|gpu| Some(gpu.ordinal) == culprit(&wrong)) {
        Some(index) => machine.note(index, Err(problem)),
        None if wrong.is_empty() => {}
        None => _ = machine.problem.get_or_insert(problem),
    }
    machine.pairs = pairs;
    let best = best_rates(machine);
    for (pair, best) in machine.pairs.iter_mut().zip(best) {
        pair.slow = pair.is_far_below(best);
    }
    for index in usable {
        let links = machine.gpus[index].trial.health.as_ref().map(|it| it.nvlinks);
        let down = links.filter(|it| it.count > 0 && it.up == 0).map(|it| {
            format!(
                "none of its {} NVLinks is up. That is right only if it has no bridge",
                it.count
            )
        });
        machine.note(index, Ok(Vec::from_iter(down)));
    }
}

/// For each pair, the best rate between such cards by the same path, as one bad card spoils many pairs.
pub fn best_rates(machine: &Machine) -> Vec<f64> {
    let ends = Vec::from_iter(machine.pairs.iter().map(|pair| peers::ends(pair, machine)));
    let mut alike = BTreeMap::<_, Vec<&Pair>>::new();
    for (pair, ends) in machine.pairs.iter().zip(&ends) {
        alike.entry(ends).or_default().push(pair);
    }
    machine.pairs.iter().zip(&ends).map(|(pair, ends)| best(pair, &alike[ends])).collect()
}

/// If three or more cards have one path to each other, the last should have it too.
fn best(pair: &Pair, alike: &[&Pair]) -> f64 {
    let path_without = |gpu| {
        let others = Vec::from_iter(alike.iter().filter(|it| it.from != gpu && it.to != gpu));
        (others.len() >= 6 && others.iter().all(|it| it.path == others[0].path))
            .then(|| others[0].path)
    };
    let path = path_without(pair.from).or(path_without(pair.to)).unwrap_or(pair.path);
    alike.iter().filter(|it| it.path == path).map(|it| it.gb_per_s).fold(0.0, f64::max)
}

/// The one GPU that is in all these pairs.
fn culprit(pairs: &[&Pair]) -> Option<u32> {
    let first = pairs.first()?;
    match [first.from, first.to].map(|gpu| pairs.iter().all(|it| it.from == gpu || it.to == gpu)) {
        [true, false] => Some(first.from),
        [false, true] => Some(first.to),
        _ => None,
    }
}

fn names(pairs: &[&Pair]) -> String {
    Vec::from_iter(pairs.iter().map(|it| format!("gpu:{} to gpu:{}", it.from, it.to))).join(", ")
}

/// `usual` has a rate for each pair.
pub fn slow_pairs(pairs: &[Pair], usual: impl Iterator<Item = f64>) -> Vec<Slow> {
    let detail =
        |pair: &Pair, usual: f64| format!("{:.0} GB/s, where {usual:.0} is usual", pair.gb_per_s);
    let (slow, details): (Vec<&Pair>, Vec<String>) = pairs
        .iter()
        .zip(usual)
        .filter(|&(pair, usual)| pair.is_far_below(usual))
        .map(|(pair, usual)| (pair, detail(pair, usual)))
        .unzip();
    match culprit(&slow) {
        Some(gpu) => {
            let detail = format!(
                "{} of them are slow, such as {}, at {}",
                slow.len(),
                names(&slow[..1]),
                details[0]
            );
            vec![Slow { part: format!("gpu:{gpu} copies with other GPUs"), detail }]
        }
        None => slow
            .iter()
            .zip(details)
            .map(|(it, detail)| Slow { part: names(&[it]), detail })
            .collect(),
    }
}

/// The GPUs that have pairs, and for each a row of its copies to the others.
pub fn matrix(pairs: &[Pair]) -> Vec<(u32, Vec<Option<&Pair>>)> {
    let mut gpus = Vec::from_iter(pairs.iter().map(|it| it.from));
    gpus.dedup();
    let row = |from| {
        gpus.iter().map(|&to| pairs.iter().find(|it| (it.from, it.to) == (from, to))).collect()
    };
    gpus.iter().map(|&from| (from, row(from))).collect()
}

impl Pair {
    fn is_far_below(&self, usual: f64) -> bool {
        self.gb_per_s < LEAST_SHARE * usual
    }

    pub fn cell(&self) -> String {
        let marks = [(!self.path.is_direct, "*"), (self.slow, " SLOW"), (!self.is_right, " WRONG")];
        format!(
            "{:.0}{}",
            self.gb_per_s,
            String::from_iter(marks.iter().filter(|it| it.0).map(|it| it.1))
        )
    }
}

pub const LEGEND: &str =
    "GB/s from the GPU of each row to that of each column. * goes through the host.";

/// With a blank line after it, or nothing if there are no pairs.
pub fn table(machine: &Machine) -> String {
    let matrix = matrix(&machine.pairs);
    let names = Vec::from_iter(matrix.iter().map(|(gpu, _)| format!("gpu:{gpu}")));
    let row = |((gpu, pairs), name): (&(u32, Vec<Option<&Pair>>), &String)| {
        let cells = pairs.iter().map(|it| it.map_or("-".into(), Pair::cell));
        let together =
            machine.gpus.iter().filter(|it| it.ordinal == *gpu).flat_map(|it| &it.together);
        [name.clone()].into_iter().chain(cells).chain(together.map(Speed::to_string)).collect()
    };
    let rows = Vec::from_iter(matrix.iter().zip(&names).map(row));
    let headings = [""].into_iter().chain(names.iter().map(String::as_str));
    let headings = Vec::from_iter(headings.chain(["upload with all", "download with all"]));
    if rows.is_empty() {
        String::new()
    } else {
        format!("{LEGEND}\n{}\n\n", table::plain(&headings, &rows))
    }
}
