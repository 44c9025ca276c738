//! Each machine's verdict, beside all the others.

use crate::peers::{FIGURES, Figure, Peers};
use crate::summary::{NO_GPU_TESTED, Summary};
use reports::Status;
use std::collections::BTreeSet;
use std::fmt;

const COLUMNS: &[Figure] = FIGURES.split_at(4).0;

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Failed,
    Missing,
    Slow,
    Passed,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["FAILED", "MISSING", "SLOW", "passed"][*self as usize])
    }
}

pub struct Node<'a> {
    pub name: &'a str,
    pub verdict: Verdict,
    /// Why it is not simply passed.
    pub reasons: Vec<String>,
    pub run: Option<&'a Summary>,
}

pub struct Cluster<'a> {
    /// The worst first.
    pub nodes: Vec<Node<'a>>,
    is_emulated: bool,
}

impl<'a> Cluster<'a> {
    pub fn of(runs: &'a [Summary], expected: &'a [String]) -> Self {
        let peers = Peers::of(runs.iter().map(|run| &run.machine));
        let is_emulated = !runs.is_empty() && runs.iter().all(|run| run.machine.is_emulated());
        let mut nodes = Vec::from_iter(runs.iter().map(|run| Node::of(run, &peers, is_emulated)));
        nodes.sort_by_key(|node| node.name);
        for same in nodes.chunk_by_mut(|a, b| a.name == b.name).filter(|it| it.len() > 1) {
            let remark = format!("{} reports have this name", same.len());
            same[0].reasons.push(remark);
        }

        // A host name may come with or without its domain.
        let short = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
        let whole = BTreeSet::from_iter(runs.iter().map(|run| run.node.to_lowercase()));
        let shortened = BTreeSet::from_iter(runs.iter().map(|run| short(&run.node)));
        for name in BTreeSet::from_iter(expected.iter().map(|name| name.trim())) {
            let lower = name.to_lowercase();
            if !(name.is_empty()
                || whole.contains(&lower)
                || shortened.contains(&lower)
                || whole.contains(&short(name)))
            {
                nodes.push(Node {
                    name,
                    verdict: Verdict::Missing,
                    reasons: Vec::new(),
                    run: None,
                });
            }
        }
        nodes.sort_by_key(|node| (node.verdict, node.reasons.is_empty(), node.name));
        Self { nodes, is_emulated }
    }

    /// A line for each verdict that some node has.
    pub fn conclusion(&self) -> Vec<String> {
        let line = |same: &[Node]| {
            let count = format!("{} of {} {}", same.len(), self.nodes.len(), same[0].verdict);
            match same[0].verdict {
                Verdict::Passed => format!("{count}."),
                _ => format!(
                    "{count}: {}",
                    Vec::from_iter(same.iter().map(|node| node.name)).join(",")
                ),
            }
        };
        let emulated = self.is_emulated.then(|| format!("That was the emulator. {NO_GPU_TESTED}"));
        self.nodes.chunk_by(|a, b| a.verdict == b.verdict).map(line).chain(emulated).collect()
    }
}

/// Of a [`Node::row`].
pub fn headings() -> Vec<String> {
    let figures = COLUMNS.iter().map(|it| format!("{}{}", it.name, it.unit));
    ["node", "result", "GPUs", "driver", "passed", "time"]
        .map(String::from)
        .into_iter()
        .chain(figures)
        .collect()
}

impl<'a> Node<'a> {
    fn of(run: &'a Summary, peers: &Peers, are_all_emulated: bool) -> Self {
        let failures = run.failures().into_iter().map(|(place, why)| format!("{place}: {why}"));
        let mut reasons = Vec::from_iter(failures);
        if run.machine.is_emulated() && !are_all_emulated {
            reasons.push(format!("it ran on the emulator. {NO_GPU_TESTED}"));
        }
        let has_failed = !reasons.is_empty() || run.status != Status::Passed;
        reasons.extend(peers.judge(&run.machine).iter().map(ToString::to_string));
        let verdict = match (has_failed, reasons.is_empty()) {
            (true, _) => Verdict::Failed,
            (false, false) => Verdict::Slow,
            (false, true) => Verdict::Passed,
        };
        reasons.extend(run.machine.warnings.iter().cloned());
        Self { name: &run.node, verdict, reasons, run: Some(run) }
    }

    /// Each figure is that of the node's slowest GPU.
    pub fn row(&self) -> Vec<String> {
        let mut row = vec![self.name.to_owned(), self.verdict.to_string()];
        let Some(run) = self.run else { return row };
        let gpus = &run.machine.gpus;
        let models = gpus.chunk_by(|a, b| a.name == b.name);
        let models =
            Vec::from_iter(models.map(|same| format!("{} x {}", same.len(), same[0].name)));
        row.extend([
            if run.machine.is_emulated() { "none (emulator)".into() } else { models.join(", ") },
            run.machine.driver.as_ref().and_then(|it| it.release.clone()).unwrap_or_default(),
            format!("{}/{}", run.having(Status::Passed).count(), run.samples.len()),
            format!("{:.0} s", run.seconds),
        ]);
        row.extend(COLUMNS.iter().map(|figure| {
            let least = gpus.iter().filter_map(figure.of).min_by(f64::total_cmp);
            least.map(|value| format!("{value:.1}")).unwrap_or_default()
        }));
        row
    }
}
