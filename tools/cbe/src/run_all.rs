//! `cbe run-all`: the preflight, then every sample on every GPU.

use crate::machine::{self, Machine};
use crate::summary::{BURN, Summary};
use crate::{Outcome, Sample, between, doctor, junit, report};
use anyhow::Result;
use driver::Choice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reports::{Exit, Refusal, Status, count};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, slice, thread};

/// The sample that uses all GPUs at once, if there are several.
const ACROSS_GPUS: &str = "multi-gpu";

#[derive(clap::Args)]
pub struct Flags {
    /// Run only these samples
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', num_args = 1..)]
    only: Vec<String>,

    #[command(flatten)]
    preflight: machine::Flags,

    /// How long `burn` keeps up its load
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = count::seconds)]
    burn: Duration,

    /// At the end, burn for as long again in pulses, on all GPUs together
    #[arg(long)]
    pulse: bool,

    /// Print one JSON object and nothing else on standard output
    #[arg(long)]
    json: bool,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write the results as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Keep the logs of failures in a new folder here [default: the temporary folder]
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,

    /// This machine's name in reports [default: its host name]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
}

pub fn run(flags: &Flags) -> Result<Exit> {
    let start = Instant::now();
    let samples = Sample::find(&flags.only)?;
    if flags.pulse && samples.iter().all(|it| it.name != BURN) {
        return Err(Refusal::Usage("--pulse needs `burn`: add it to --only".into()).into());
    }
    // Emptied first, so that a run that is cut short leaves no earlier pass in it.
    let create = |path| {
        File::create(path).map(|file| (file, path)).map_err(|why| Refusal::cannot_write(path, why))
    };
    let junit_file = flags.junit.as_deref().map(create).transpose()?;
    let html_file = flags.html.as_deref().map(create).transpose()?;
    let host_name = || gethostname::gethostname().to_string_lossy().into_owned();
    let node = flags.node.clone().unwrap_or_else(host_name);

    let choice = flags.preflight.choice(flags.json || flags.junit.is_some());
    let machine = Machine::examine_fully(&flags.preflight, choice);
    let say = |text: &str| if flags.json { eprintln!("{text}") } else { println!("{text}") };
    say(&format!("{node}: {}", doctor::driver(&machine, flags.preflight.device)));
    let mut outcomes = run_samples(&samples, &machine.usable(), flags);
    if let Err(error) = keep_logs(&mut outcomes, flags.logs.clone().unwrap_or_else(env::temp_dir)) {
        eprintln!("warning: the logs were not kept: {error}");
    }

    let summary = Summary::new(node, machine, outcomes, start.elapsed());
    if !summary.samples.is_empty() {
        say(&format!("\n{}\n", summary.sample_table()));
    }
    if summary.machine.driver.is_some() {
        let tables = format!("{}\n\n{}", summary.gpu_table(), between::table(&summary.machine));
        say(&format!("{}\n", tables.trim_end()));
    }
    for outcome in summary.having(Status::Failed) {
        say(&format!(
            "{} FAILED: {}",
            outcome.title(),
            outcome.reason.as_deref().unwrap_or_default()
        ));
        say(&outcome
            .log
            .as_ref()
            .map(|log| format!("  log: {}\n", log.display()))
            .unwrap_or_default());
    }
    summary.machine.complain();
    say(&summary.verdict());

    if flags.json {
        println!("{}", serde_json::to_string(&summary)?);
    }
    if let Some((file, path)) = junit_file {
        junit::of(&summary).serialize(file).map_err(|why| Refusal::cannot_write(path, why))?;
    }
    if let Some((mut file, path)) = html_file {
        let page = report::page(slice::from_ref(&summary));
        file.write_all(page.as_bytes()).map_err(|why| Refusal::cannot_write(path, why))?;
    }
    Ok(summary.exit())
}

/// Each device takes its samples in turn, and the devices work side by side.
fn run_samples(samples: &[Sample], devices: &[Choice], flags: &Flags) -> Vec<Outcome> {
    let across = samples.iter().find(|sample| sample.name == ACROSS_GPUS && devices.len() > 1);
    let pulsed =
        samples.iter().find(|sample| sample.name == BURN && flags.pulse && !devices.is_empty());
    let progress =
        Progress::new(samples.len() * devices.len() + across.iter().chain(&pulsed).count());
    let (seconds, limit) = (flags.burn.as_secs_f64(), flags.preflight.time_limit);
    let burn = [format!("--seconds={seconds}"), format!("--pulse={}", (seconds / 2.0).min(0.5))];
    let run = |sample: &Sample, device| match sample.name.as_str() {
        BURN => progress.step(sample, device, &burn[..1], limit + flags.burn),
        _ => progress.step(sample, device, &[], limit),
    };
    if let Some(&device @ Choice::Gpu(_)) = devices.first() {
        // Without persistence mode the driver shuts the GPUs down whenever no process has it open,
        // and each sample would wait for them to start again. This takes no context.
        thread::spawn(move || driver::start(device));
    }

    let mut outcomes: Vec<Outcome> = thread::scope(|scope| {
        let on = |device| samples.iter().map(|sample| run(sample, device)).collect::<Vec<_>>();
        let threads: Vec<_> = devices.iter().map(|&it| scope.spawn(move || on(it))).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("no panic")).collect()
    });
    outcomes.extend(across.map(|sample| run(sample, Choice::Gpu(None))));
    let all = if devices.len() == 1 { devices[0] } else { Choice::Gpu(None) };
    let pulses = |sample| Outcome {
        sample: "burn --pulse".into(),
        ..progress.step(sample, all, &burn, limit + flags.burn)
    };
    outcomes.extend(pulsed.map(pulses));
    outcomes
}

/// A bar on a terminal, and a line for each step anywhere else.
struct Progress(ProgressBar);

impl Progress {
    fn new(steps: usize) -> Self {
        let style = ProgressStyle::with_template("[{pos}/{len}] {bar:24} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(steps as u64).with_style(style.expect("a valid template"));
        bar.enable_steady_tick(Duration::from_millis(250));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    fn step(&self, sample: &Sample, device: Choice, flags: &[String], limit: Duration) -> Outcome {
        let Self(bar) = self;
        bar.set_message(format!("{} on {device}", sample.name));
        let outcome = Outcome::of(sample, device, flags, limit);
        bar.inc(1);
        if bar.is_hidden() || outcome.status == Status::Failed {
            let (done, steps) = (bar.position(), bar.length().unwrap_or_default());
            bar.suspend(|| eprintln!("[{done}/{steps}] {}: {}", outcome.title(), outcome.status));
        }
        outcome
    }
}

/// Writes each failure's output to a new folder in `parent`.
fn keep_logs(outcomes: &mut [Outcome], parent: PathBuf) -> io::Result<()> {
    let mut failures = outcomes.iter_mut().filter(|it| it.status == Status::Failed).peekable();
    if failures.peek().is_none() {
        return Ok(());
    }
    fs::create_dir_all(&parent)?;
    let folder = tempfile::Builder::new().prefix("cbe-logs-").tempdir_in(parent)?.keep();
    failures.try_for_each(|outcome| {
        let path =
            folder.join(format!("{}-{}.log", outcome.sample, outcome.device.replace(':', "")));
        fs::write(&path, &outcome.output)?;
        outcome.log = Some(path);
        Ok(())
    })
}
