//! What `bench` writes, and how it stands against the targets.

use super::cases::{Case, Ceiling, Suite};
use anyhow::Result;
use bandwidth::Scratch;
use reports::Report;
use reports::Row;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A book variant's speed, as a share of the same kernel's from nvcc.
const PARITY: f64 = 0.97;
/// `tuned` takes at most 10% longer than any book variant.
const NEVER_SLOWER: f64 = 1.0 / 1.1;

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub gpu: String,
    pub driver: Option<String>,
    /// Absent if there were no peers.
    pub nvcc: Option<String>,
    pub ceilings: Ceilings,
    pub comparisons: Vec<Comparison>,
    pub programs: Vec<Program>,
    pub failures: Vec<String>,
}

/// The most GB/s that a kernel can move. A copy counts both its reads and its writes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ceilings {
    pub read: f64,
    pub copy: f64,
}

impl Ceilings {
    /// Measures the current device.
    pub fn measure() -> Result<Self> {
        let bytes = (cust::memory::mem_get_info()?.0 / 4).min(4 << 30);
        let (mut from, mut to) = (Scratch::new(bytes)?, Scratch::new(bytes)?);
        let read = crate::speed::best_rate(bytes, || from.read())?;
        Ok(Self { read, copy: crate::speed::best_rate(2 * bytes, || to.copy_from(&from))? })
    }
}

/// A whole run of a sample with no flags.
#[derive(Serialize, Deserialize)]
pub struct Program {
    pub sample: String,
    pub seconds: f64,
    pub peak_host_bytes: Option<u64>,
}

/// Everything that was timed on one input.
#[derive(Serialize, Deserialize)]
pub struct Comparison {
    pub sample: String,
    pub case: String,
    pub ceiling: Option<Ceiling>,
    /// The variant that the targets are for.
    pub best: String,
    /// Variants that do another job than `best` does.
    pub unlike: Vec<String>,
    pub targets: BTreeMap<String, f64>,
    pub times: Vec<Time>,
    #[serde(default)]
    pub is_headline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Baseline,
    Rust,
    Peer,
    /// A twin from nvcc that rounds as Rust does.
    Unfused,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Time {
    pub source: Source,
    pub name: String,
    /// The median.
    pub ms: f64,
    pub deviation_ms: Option<f64>,
    pub gb_per_s: Option<f64>,
    /// Against f64, where results are not exact.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// A book variant against its twin from nvcc.
    Parity,
    /// The best variant against the fastest of the others.
    NeverSlower,
    /// The best variant against what the case names.
    Stated,
}

/// How many times as fast one thing is as another, and should be.
#[derive(Debug)]
pub struct Ratio<'a> {
    pub goal: Goal,
    pub ours: &'a str,
    pub against: String,
    pub measured: f64,
    pub target: f64,
}

impl Ratio<'_> {
    pub fn is_met(&self) -> bool {
        self.measured >= self.target
    }
}

impl Comparison {
    pub fn new(suite: &Suite, case: &Case, report: &Report, [peers, unfused]: [&[Row]; 2]) -> Self {
        let rows = [
            (Source::Baseline, &report.baselines[..]),
            (Source::Rust, &report.variants),
            (Source::Peer, peers),
            (Source::Unfused, unfused),
        ];
        let mut times = Vec::new();
        for (source, rows) in rows {
            times.extend(rows.iter().filter_map(|row| Time::of(source, row)));
        }
        // A peer moves the bytes of its twin, or else of the last variant.
        let bytes: Vec<(String, f64)> = times
            .iter()
            .filter_map(|time| Some((time.name.clone(), time.gb_per_s? * time.ms)))
            .collect();
        for peer in times.iter_mut().filter(|time| time.source == Source::Peer) {
            let like = bytes.iter().rfind(|(name, _)| *name == peer.name).or(bytes.last());
            peer.gb_per_s = like.map(|(_, bytes)| bytes / peer.ms);
        }
        Self {
            sample: report.sample.clone(),
            case: case.title(),
            ceiling: suite.ceiling,
            best: suite.best.clone().unwrap_or("tuned".into()),
            unlike: suite.unlike.clone(),
            targets: case.targets.clone(),
            times,
            is_headline: case.headline,
        }
    }

    /// Whether where a process's buffers happen to land can move these times by several per cent.
    pub fn is_brief(&self) -> bool {
        self.times.iter().any(|time| time.source == Source::Rust && time.ms < 0.02)
    }

    /// Replaces each time by the middle one of its own and those of two more rounds.
    pub fn take_medians(&mut self, others: [Self; 2]) {
        for time in &mut self.times {
            let mut all = vec![time.clone()];
            all.extend(others.iter().filter_map(|it| it.find(time.source, &time.name).cloned()));
            all.sort_by(|a, b| a.ms.total_cmp(&b.ms));
            *time = all.swap_remove(all.len() / 2);
        }
    }

    pub fn find(&self, source: Source, name: &str) -> Option<&Time> {
        self.times.iter().find(|time| time.source == source && time.name == name)
    }

    pub fn is_twin(&self, time: &Time) -> bool {
        time.source == Source::Peer && self.find(Source::Rust, &time.name).is_some()
    }

    /// The fastest that passes `test`, of those that do the job of the best variant and are not it.
    pub fn fastest(&self, test: impl Fn(&Time) -> bool) -> Option<&Time> {
        let is_rival = |it: &&Time| it.name != self.best && !self.unlike.contains(&it.name);
        self.times
            .iter()
            .filter(is_rival)
            .filter(|it| test(it))
            .min_by(|a, b| a.ms.total_cmp(&b.ms))
    }

    /// Such as `tiles, nvcc` or `cuBLAS`.
    pub fn label(&self, time: &Time) -> String {
        match time.source {
            Source::Peer if self.is_twin(time) => format!("{}, nvcc", time.name),
            Source::Unfused => format!("{}, nvcc -fmad=false", time.name),
            Source::Rust => format!("{}, Rust", time.name),
            _ => time.name.clone(),
        }
    }

    pub fn share_of_ceiling(&self, time: &Time, ceilings: Ceilings) -> Option<f64> {
        let ceiling = match self.ceiling? {
            Ceiling::Read => ceilings.read,
            Ceiling::Copy => ceilings.copy,
        };
        Some(time.gb_per_s? / ceiling)
    }

    /// Every target that was measured. Without nvcc, those against peers were not.
    pub fn ratios(&self, ceilings: Ceilings) -> Vec<Ratio<'_>> {
        fn ratio<'a>(
            goal: Goal,
            ours: &'a Time,
            against: String,
            ms: f64,
            target: f64,
        ) -> Ratio<'a> {
            Ratio { goal, ours: &ours.name, against, measured: ms / ours.ms, target }
        }
        let book = || {
            self.times.iter().filter(|time| time.source == Source::Rust && time.name != self.best)
        };
        let parity = |ours| {
            let ours: &Time = ours;
            let twin = self.find(Source::Peer, &ours.name)?;
            Some(ratio(Goal::Parity, ours, self.label(twin), twin.ms, PARITY))
        };
        let mut ratios: Vec<Ratio> = book().filter_map(parity).collect();

        let Some(best) = self.find(Source::Rust, &self.best) else { return ratios };
        if let Some(rival) = self.fastest(|it| it.source == Source::Rust) {
            ratios.push(ratio(Goal::NeverSlower, best, self.label(rival), rival.ms, NEVER_SLOWER));
        }
        for (name, &target) in &self.targets {
            let (ours, name) = name.split_once(" against ").unwrap_or((&self.best, name));
            let Some(best) = self.find(Source::Rust, ours) else { continue };
            let other = match name {
                "fastest" => self.fastest(|it| it.source == Source::Rust || self.is_twin(it)),
                _ => self.find(Source::Peer, name).or(self.find(Source::Baseline, name)),
            };
            let against = match self.share_of_ceiling(best, ceilings) {
                Some(share) if name == "ceiling" => Some((name.into(), share * best.ms)),
                _ => other.map(|other| (self.label(other), other.ms)),
            };
            ratios.extend(against.map(|(label, ms)| ratio(Goal::Stated, best, label, ms, target)));
        }
        ratios
    }
}

impl Time {
    fn of(source: Source, row: &Row) -> Option<Self> {
        let (ms, error) = (row.kernel_ms?, row.figures.get("error").and_then(|it| it.as_f64()));
        let Row { deviation_ms, gb_per_s, .. } = *row;
        Some(Self { source, name: row.name.clone(), ms, deviation_ms, gb_per_s, error })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{from_value, json};

    #[test]
    fn each_kind_of_target_is_judged() {
        let suite: Suite = toml::from_str(
            "ceiling = 'read'\n[[case]]\nsize = 9\ntargets = { CUB = 1.5, ceiling = 0.9, absent = 1.0, fastest = 4.0, 'book against CUB' = 0.5 }",
        )
        .unwrap();
        let row = |name, ms: f64| json!({"name": name, "status": "passed", "kernel_ms": ms, "gb_per_s": 100.0 / ms});
        let variants = [row("book", 10.0), row("tuned", 2.0)];
        let report =
            json!({"format": 1, "sample": "dot", "status": "passed", "variants": variants});
        let peers: Vec<Row> = from_value(json!([row("book", 9.0), row("CUB", 4.0)])).unwrap();
        let comparison =
            Comparison::new(&suite, &suite.cases[0], &from_value(report).unwrap(), [&peers, &[]]);

        let ratios = comparison.ratios(Ceilings { read: 100.0, copy: 1.0 });
        let ratios: Vec<_> =
            ratios.iter().map(|it| (&*it.against, it.measured, it.is_met())).collect();
        let expected = [
            ("book, nvcc", 0.9, false),
            ("book, Rust", 5.0, true),
            ("CUB", 2.0, true),
            ("CUB", 0.4, false),
            ("ceiling", 0.5, false),
            ("book, nvcc", 4.5, true),
        ];
        assert_eq!(ratios, expected);
    }

    #[test]
    fn a_file_of_the_first_release_opens() {
        let results: Results = serde_json::from_str(include_str!("bench-0.1.0.json")).unwrap();
        let against_cublas = |it: &Comparison| {
            it.ratios(results.ceilings).iter().any(|it| it.against == "cuBLAS" && it.measured > 1.0)
        };
        assert_eq!(results.comparisons.iter().filter(|it| against_cublas(it)).count(), 2);
    }
}
