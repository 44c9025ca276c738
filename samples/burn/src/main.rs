//! Loads every GPU and verifies every result. The kernels are in `kernels-gpu/src/burn.rs`.
//!
//! Try `cargo run -p burn -- --seconds 60`, and watch the temperature and the clock.

mod arithmetic;
mod floats;
mod load;
mod patterns;
mod state;
mod tiles;
mod worker;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use common::prelude::*;
use common::{Problem, count};
use load::Plan;
use patterns::Amount;
use reports::burn::Unit;
use std::thread::sleep;
use std::time::{Duration, Instant};
use worker::Worker;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Tensor cores, f32, f64 and memory, all at once
    Tuned,
}

#[derive(clap::Args)]
struct Flags {
    /// How long to keep up the load
    #[arg(long, value_name = "N", default_value = "10", value_parser = count::seconds)]
    seconds: Duration,

    /// Load only this unit [default: all at once]
    #[arg(long, ignore_case = true, value_parser = units())]
    unit: Option<Unit>,

    /// Switch all GPUs together between full load and idle, for so long each
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "0.5", value_parser = count::seconds)]
    pulse: Option<Duration>,

    /// How much memory to test: a share of what is free, or bytes as in 4Gi [default: 90%]
    #[arg(long, value_name = "AMOUNT")]
    memory: Option<Amount>,

    /// Stop and fail a GPU at this many degrees Celsius [default: where it starts to throttle]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=150))]
    max_temp: Option<u32>,

    /// Fail a GPU that finishes nothing for this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = count::seconds)]
    time_limit: Duration,
}

fn units() -> impl TypedValueParser<Value = Unit> {
    let named =
        |name: String| Unit::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(Unit::ALL.map(Unit::name))
        .try_map(move |name| named(name).ok_or("no such unit"))
}

fn main() -> ExitCode {
    sample!(Variant).flags([Flag::Seed]).own_flags::<Flags>().tests_the_gpu().run(burn)
}

fn burn(run: &Run) -> Result<()> {
    let flags: Flags = run.own_flags();
    let units = flags.unit.map_or(Unit::ALL.into(), |unit| vec![unit]);
    let mut memory = flags.memory;
    if driver::is_emulated()
        && units.contains(&Unit::Memory)
        && !matches!(memory, Some(Amount::Bytes(_)))
    {
        println!("To be quick, it tests 1 MiB of memory. `--memory 64Mi` tests more.");
        memory = Some(Amount::Bytes(1 << 20));
    }
    if flags.pulse.is_some_and(|pulse| 2 * pulse > flags.seconds) {
        return Err(Refusal::Usage("--pulse must be at most half of --seconds".into()).into());
    }
    let [random] = run.random::<f64, 1>(tiles::RANDOM_NUMBERS).map(Into::into);
    let plan = Plan {
        time: flags.seconds,
        units,
        memory,
        pulse: flags.pulse,
        epoch: Instant::now(),
        random,
    };

    run.each_variant(|Variant::Tuned| {
        let start = |&device| Worker::start(device, plan.clone(), flags.max_temp);
        let mut workers = Vec::from_iter(run.devices().iter().map(start));
        run.stop_showing_progress(); // It shows its own.
        watch(&mut workers, &flags);

        println!();
        let verdicts: Vec<_> = workers.iter().map(Worker::verdict).collect();
        for verdict in &verdicts {
            println!("{}", state::describe(verdict));
            verdict.remarks.iter().for_each(|it| eprintln!("warning: {}: {it}", verdict.device));
        }
        run.data("gpus", &verdicts);
        if let Some(problem) = Problem::of_all(workers.iter().filter_map(Worker::problem).cloned())
        {
            return Err(problem.into());
        }
        // The rate is that of all GPUs together.
        let time = workers.iter().map(|it| it.state.get().all_work.time).max().unwrap_or_default();
        let rate = verdicts.iter().filter_map(|it| it.tflop_per_s).reduce(|all, it| all + it);
        let row = Row::new(Ok(())).kernel(time);
        Ok(rate.into_iter().fold(row, |row, rate| row.operations(1e12 * rate * time.as_secs_f64())))
    })
}

/// Waits until every worker has ended or hung, and shows how each is doing meanwhile.
fn watch(workers: &mut [Worker], flags: &Flags) {
    let start = Instant::now();
    let interval = (flags.seconds / 60).as_secs().clamp(1, 10);
    let mut next_line = interval;
    while workers.iter().any(Worker::is_running) {
        sleep(Duration::from_millis(10));
        workers.iter_mut().for_each(|worker| worker.look_in(flags.time_limit));
        if start.elapsed().as_secs() >= next_line {
            workers.iter().for_each(|worker| println!("{next_line:4} s  {}", worker.status()));
            next_line += interval;
        }
    }
}
