//! `bench`: times every variant beside its peers, in one run on one card.

mod cases;
mod chart;
mod peers;
mod results;
mod tables;

pub(crate) use results::Ceilings;

use crate::Sample;
use crate::machine::{self, Machine};
use crate::probe::{self, Question};
use anyhow::{Context, Result, anyhow, bail};
use cases::{Case, Suite};
use child::Finished;
use driver::Choice;
use peers::{Peers, Rounding};
use reports::Status;
use reports::{Exit, Refusal};
pub use results::Results;
use results::{Comparison, Program};
use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    machine: machine::Flags,

    /// Time only these samples
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,

    /// Where to write the results
    #[arg(long, value_name = "FILE", default_value = "bench.json")]
    output: PathBuf,

    /// Time nothing, and show the results in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["only", "output"])]
    from: Option<PathBuf>,

    /// Print only this part, as Markdown or SVG
    #[arg(long, value_name = "PART", requires = "from")]
    show: Option<tables::Part>,
}

pub fn run(flags: &Flags) -> Result<Exit> {
    let results = match &flags.from {
        Some(path) => read(path).map_err(|error| Refusal::cannot_read(path, error))?,
        None => match measure(flags)? {
            Some(results) => results,
            None => return Ok(Exit::Machine),
        },
    };
    match flags.show {
        Some(part) => println!("{}", part.markdown(&results)),
        None => println!("{}", tables::for_terminal(&results)),
    }
    results.failures.iter().for_each(|failure| eprintln!("FAILED: {failure}"));
    Ok(if results.failures.is_empty() { Exit::Passed } else { Exit::Failed })
}

fn read(path: &Path) -> Result<Results> {
    let text = fs::read_to_string(path)?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

/// Gives `None` if the preflight failed, and has said why.
fn measure(flags: &Flags) -> Result<Option<Results>> {
    let mut samples = Sample::find(&flags.only)?;
    samples.retain(|sample| !sample.is_plain);
    let machine = Machine::examine(&flags.machine, flags.machine.device);
    machine.complain();
    if machine.is_emulated() {
        bail!(Refusal::Machine(
            "bench needs a GPU: the emulator's times say nothing about one".into()
        ));
    }
    let Some(gpu) = machine.gpus.iter().find(|gpu| gpu.problem.is_none()) else { return Ok(None) };
    let (device, limit) = (machine.device(gpu), flags.machine.time_limit);
    let cannot_write = |error| Refusal::cannot_write(&flags.output, error);
    fs::File::options().append(true).create(true).open(&flags.output).map_err(cannot_write)?;

    let scratch = tempfile::tempdir()?;
    let peers = Peers::compile(&samples, gpu, scratch.path())?;
    let ceilings = probe::ask(&Question::Ceilings { device }, limit);
    let mut results = Results {
        format: reports::FORMAT,
        gpu: gpu.name.clone(),
        driver: machine.driver.as_ref().and_then(|driver| driver.release.clone()),
        nvcc: peers.as_ref().map(|peers| peers.version.clone()),
        ceilings: ceilings.map_err(|problem| anyhow!(problem.reason))?,
        ..Results::default()
    };

    let bench = Bench { device, limit, peers, scratch: scratch.path() };
    for sample in &samples {
        eprintln!("Timing {}", sample.name);
        if let Err(error) = bench.time_sample(sample, &mut results) {
            results.failures.push(format!("{}: {error:#}", sample.name));
        }
        output::write_whole(&flags.output, serde_json::to_string(&results)? + "\n")
            .map_err(cannot_write)?;
    }
    eprintln!("Wrote {}", flags.output.display());
    Ok(Some(results))
}

struct Bench<'a> {
    device: Choice,
    limit: Duration,
    peers: Option<Peers>,
    scratch: &'a Path,
}

impl Bench<'_> {
    fn time_sample(&self, sample: &Sample, results: &mut Results) -> Result<()> {
        let suite = Suite::of(&sample.name)?;
        for case in &suite.cases {
            let round = || self.compare(sample, &suite, case).with_context(|| case.title());
            let mut comparison = round()?;
            if comparison.is_brief() {
                comparison.take_medians([round()?, round()?]);
            }
            results.comparisons.push(comparison);
        }
        if !suite.timed_loop {
            // The faster of two, since a first run also fills the driver's cache of compiled kernels.
            let runs = [self.run(sample, &[])?, self.run(sample, &[])?];
            let finished = runs.iter().min_by_key(|run| run.time).expect("there are two");
            results.programs.push(Program {
                sample: sample.name.clone(),
                seconds: finished.time.as_secs_f64(),
                peak_host_bytes: finished
                    .json::<reports::Report>()
                    .ok()
                    .and_then(|report| report.peak_host_bytes),
            });
        }
        Ok(())
    }

    fn compare(&self, sample: &Sample, suite: &Suite, case: &Case) -> Result<Comparison> {
        let flags = case.prepare(self.scratch)?;
        let finished = self.run(sample, &[&flags[..], &["--bench".into()]].concat())?;
        let report = finished.json::<reports::Report>().map_err(|ending| anyhow!(ending))?;
        let run = |rounding| match &self.peers {
            Some(peers) => peers.run(&sample.name, rounding, &flags, self.limit),
            None => Ok(Vec::new()),
        };
        let peers = run(Rounding::Fused)?;
        let mut unfused = if suite.unfused { run(Rounding::Unfused)? } else { Vec::new() };
        if let Some(wrong) = peers.iter().chain(&unfused).find(|it| it.status == Status::Failed) {
            bail!("the peer {} gave a wrong result", wrong.name);
        }
        // A library is compiled already.
        unfused.retain(|peer| report.variants.iter().any(|it| it.name == peer.name));
        Ok(Comparison::new(suite, case, &report, [&peers, &unfused]))
    }

    /// Runs a sample, which must pass or be skipped.
    fn run(&self, sample: &Sample, flags: &[String]) -> Result<Finished> {
        let flags = [flags, &[format!("--device={}", self.device)]].concat();
        let finished = sample.run(&flags, self.limit)?;
        let report = finished.json::<reports::Report>().map_err(|ending| anyhow!(ending))?;
        if report.status == Status::Failed {
            bail!(report.reason.unwrap_or_default());
        }
        Ok(finished)
    }
}
