//! The results as tables, for a terminal or for `docs/performance.md`.

use super::chart;
use super::results::{Comparison, Goal, Ratio, Results, Source, Time};
use reports::{count, table};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// The card, the compiler and the ceilings
    Machine,
    /// The main case of each sample that has one
    Headlines,
    /// Every time
    Times,
    /// Each book variant against nvcc
    Parity,
    /// The same, a line for each sample
    Plain,
    /// Each tuned variant against its targets
    Targets,
    /// Whole programs
    Programs,
    /// The targets as an SVG chart
    Chart,
}

/// Lays out headings and rows.
type Layout = fn(&[&str], &[Vec<String>]) -> String;

pub fn for_terminal(results: &Results) -> String {
    let parts = [Part::Machine, Part::Times, Part::Programs, Part::Parity, Part::Targets];
    parts.map(|part| part.show(results, table::plain)).join("\n\n")
}

impl Part {
    pub fn markdown(self, results: &Results) -> String {
        self.show(results, table::markdown)
    }

    fn show(self, results: &Results, layout: Layout) -> String {
        match self {
            Self::Machine => machine(results),
            Self::Headlines => headlines(results, layout),
            Self::Plain => plain(results, layout),
            Self::Times => times(results, layout),
            Self::Parity => parity(results, layout),
            Self::Targets => targets(results, layout),
            Self::Programs => programs(results, layout),
            Self::Chart => chart::draw(results),
        }
    }
}

/// Every ratio with one of `goals`, and the comparison that it comes from.
pub fn ratios<'a>(results: &'a Results, goals: &[Goal]) -> Vec<(&'a Comparison, Ratio<'a>)> {
    let of_one =
        |it: &'a Comparison| it.ratios(results.ceilings).into_iter().map(move |ratio| (it, ratio));
    let all = results.comparisons.iter().flat_map(of_one);
    all.filter(|(_, ratio)| goals.contains(&ratio.goal)).collect()
}

fn machine(Results { gpu, driver, nvcc, ceilings, .. }: &Results) -> String {
    let driver = driver.as_deref().unwrap_or("unknown");
    let nvcc = nvcc.as_ref().map_or("no nvcc, so no peers".into(), |nvcc| format!("nvcc {nvcc}"));
    let (read, copy) = (ceilings.read, ceilings.copy);
    format!("{gpu}, driver {driver}, {nvcc}. Ceilings: read {read:.0} GB/s, copy {copy:.0} GB/s.")
}

fn headlines(results: &Results, layout: Layout) -> String {
    let row = |it: &Comparison| {
        let digits = |ms: f64| format!("{ms:.*}", (2.0 - ms.log10().floor()).max(0.0) as usize);
        let cell = |time: Option<&Time>| {
            time.map_or(String::new(), |time| format!("{}, {}", digits(time.ms), time.name))
        };
        let plain = it.fastest(|time| time.source == Source::Rust);
        let twin = plain.and_then(|plain| it.find(Source::Peer, &plain.name));
        let [twin, best] = [twin, it.find(Source::Rust, &it.best)]
            .map(|time| time.map_or(String::new(), |time| digits(time.ms)));
        let library = it.fastest(|time| time.source == Source::Peer && !it.is_twin(time));
        vec![format!("{} {}", it.sample, it.case), cell(plain), twin, best, cell(library)]
    };
    let rows = Vec::from_iter(results.comparisons.iter().filter(|it| it.is_headline).map(row));
    layout(&["milliseconds", "best other variant", "that from nvcc", "tuned", "library"], &rows)
}

/// For each sample, the geometric mean and the least of its speeds against nvcc, both ways.
fn plain(results: &Results, layout: Layout) -> String {
    let row = |cases: &[Comparison]| {
        let against = |source| {
            let speeds = cases.iter().flat_map(|case| {
                let ours = case.times.iter().filter(|it| it.source == Source::Rust);
                ours.filter_map(move |it| Some((case.find(source, &it.name)?.ms / it.ms, &it.name)))
            });
            let (least, name) = speeds.clone().min_by(|a, b| a.0.total_cmp(&b.0))?;
            let logs = Vec::from_iter(speeds.map(|it| it.0.ln()));
            let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            Some([format!("{mean:.2}"), format!("{least:.2}, {name}")])
        };
        let (fused, unfused) = (against(Source::Peer)?, against(Source::Unfused));
        Some([&[cases[0].sample.clone()][..], &fused, &unfused.unwrap_or_default()].concat())
    };
    let rows = results.comparisons.chunk_by(|a, b| a.sample == b.sample).filter_map(row);
    layout(&["sample", "mean", "least", "mean, unfused", "least, unfused"], &Vec::from_iter(rows))
}

fn times(results: &Results, layout: Layout) -> String {
    let mut rows = Vec::new();
    for comparison in &results.comparisons {
        let mut title = [comparison.sample.clone(), comparison.case.clone()];
        for time in &comparison.times {
            let spread = time.deviation_ms.map(|deviation| 100.0 * deviation / time.ms);
            let share = comparison.share_of_ceiling(time, results.ceilings);
            let figures = [
                comparison.label(time),
                format!("{:.4}", time.ms),
                spread.map_or(String::new(), |spread| format!("{spread:.1}%")),
                time.gb_per_s.map_or(String::new(), |rate| format!("{rate:.0}")),
                share.map_or(String::new(), |share| format!("{:.0}%", 100.0 * share)),
                time.error.map_or(String::new(), |error| format!("{error:.1e}")),
            ];
            rows.push([&std::mem::take(&mut title)[..], &figures].concat());
        }
    }
    layout(&["sample", "case", "code", "median ms", "spread", "GB/s", "of ceiling", "error"], &rows)
}

/// A row for each variant, with its ratio at each size.
fn parity(results: &Results, layout: Layout) -> String {
    let mut ratios = ratios(results, &[Goal::Parity]);
    ratios.sort_by_key(|(comparison, ratio)| (&comparison.sample, ratio.ours));
    let variants = ratios.chunk_by(|a, b| (&a.0.sample, a.1.ours) == (&b.0.sample, b.1.ours));
    let row = |cases: &[(&Comparison, Ratio)]| {
        let each: Vec<String> = cases.iter().map(|(_, it)| format!("{:.2}", it.measured)).collect();
        let missed = cases.iter().filter(|(_, it)| !it.is_met()).map(|(it, _)| it.case.as_str());
        let missed = missed.collect::<Vec<_>>().join("; ");
        vec![cases[0].0.sample.clone(), cases[0].1.ours.to_owned(), each.join("  "), missed]
    };
    let headings = ["sample", "variant", "speed against nvcc, case by case", "under 0.97 at"];
    layout(&headings, &variants.map(row).collect::<Vec<_>>())
}

/// The stated targets, and any case where the best variant is too slow beside a book variant.
fn targets(results: &Results, layout: Layout) -> String {
    let mut ratios = ratios(results, &[Goal::Stated, Goal::NeverSlower]);
    ratios.retain(|(_, ratio)| ratio.goal == Goal::Stated || !ratio.is_met());
    let row = |(comparison, ratio): &(&Comparison, Ratio)| {
        vec![
            comparison.sample.clone(),
            comparison.case.clone(),
            ratio.ours.into(),
            ratio.against.clone(),
            format!("{:.3}x", ratio.measured),
            format!("{:.2}x", ratio.target),
            if ratio.is_met() { "met" } else { "MISSED" }.to_owned(),
        ]
    };
    let headings = ["sample", "case", "variant", "against", "speed", "target", "verdict"];
    layout(&headings, &ratios.iter().map(row).collect::<Vec<_>>())
}

fn programs(results: &Results, layout: Layout) -> String {
    let rows = results.programs.iter().map(|program| {
        let peak = program.peak_host_bytes.map(|bytes| count::bytes(bytes.into()));
        vec![program.sample.clone(), format!("{:.2}", program.seconds), peak.unwrap_or_default()]
    });
    layout(&["whole program", "seconds", "peak host memory"], &rows.collect::<Vec<_>>())
}
