//! The workspace's own commands. `cargo xtask --help` lists them.

mod ptx;
mod setup;

use clap::Parser;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The workspace's own commands")]
enum Task {
    /// Install and prepare the toolchain that compiles kernels
    Setup,
    /// Refresh the committed PTX
    Ptx(ptx::Flags),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Setup => setup::run(),
        Task::Ptx(flags) => ptx::run(&flags),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
