//! The workspace's own commands. `cargo xtask --help` lists them.

mod cbe;
mod dist;
mod ptx;
mod setup;
mod workspace;

use clap::Parser;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The workspace's own commands")]
enum Task {
    /// Describe this machine, and run one kernel on each GPU
    Doctor(cbe::Arguments),
    /// Run every sample on every GPU
    RunAll(cbe::Arguments),
    /// Time every variant beside CUDA C++ and NVIDIA's libraries
    Bench(cbe::Arguments),
    /// Merge the JSON reports of many machines into one table
    Report(cbe::Arguments),
    /// Pack the samples and `cbe` into an archive, for machines with no Rust
    Dist,
    /// Install and prepare the toolchain that compiles kernels
    Setup,
    /// Refresh the committed PTX
    Ptx(ptx::Flags),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Doctor(arguments) => cbe::without_samples("doctor", arguments),
        Task::RunAll(arguments) => cbe::with_samples("run-all", arguments),
        Task::Bench(arguments) => cbe::with_samples("bench", arguments),
        Task::Report(arguments) => cbe::without_samples("report", arguments),
        Task::Dist => dist::run(),
        Task::Setup => setup::run(),
        Task::Ptx(flags) => ptx::run(&flags),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
