//! The workspace's own commands. `cargo xtask --help` lists them.

mod cbe;
mod device;
mod dist;
mod docs;
mod new;
mod ptx;
mod setup;
mod tool;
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
    /// Look for bad accesses and races in a sample, with compute-sanitizer
    Sanitize(cbe::Arguments),
    /// Count what each line of a sample's kernels costs, with ncu
    Profile(cbe::Arguments),
    /// Step through a sample's kernels, with cuda-gdb
    Debug(cbe::Arguments),
    /// Write a working program and its kernel to start from, here or as a project of its own
    New(new::Flags),
    /// Refresh the generated parts of the docs
    Docs(docs::Flags),
    /// Pack the samples and `cbe` into an archive, for machines with no Rust
    Dist(dist::Flags),
    /// Choose the device for all later commands
    Device(device::Flags),
    /// Install and prepare the toolchain that compiles kernels
    Setup,
    /// Refresh the committed PTX, or show it beside its Rust
    Ptx(ptx::Flags),
    /// Do the classroom labs, or grade them
    Lab(cbe::Arguments),
    /// Plant mistakes in the kernels, and see whether default runs catch them
    Mutate(cbe::Arguments),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Doctor(arguments) => cbe::without_samples("doctor", arguments),
        Task::RunAll(arguments) => cbe::with_samples("run-all", arguments),
        Task::Bench(arguments) => cbe::with_samples("bench", arguments),
        Task::Report(arguments) => cbe::without_samples("report", arguments),
        Task::Sanitize(arguments) => cbe::with_named_sample("sanitize", arguments),
        Task::Profile(arguments) => cbe::with_named_sample("profile", arguments),
        Task::Debug(arguments) => cbe::with_named_sample("debug", arguments),
        Task::New(flags) => new::run(&flags),
        Task::Docs(flags) => docs::run(&flags),
        Task::Dist(flags) => dist::run(&flags),
        Task::Device(flags) => device::run(&flags),
        Task::Setup => setup::run(),
        Task::Ptx(flags) => ptx::run(&flags),
        Task::Lab(arguments) => tool::run("cbe-labs", arguments),
        Task::Mutate(arguments) => tool::run("cbe-mutate", arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
