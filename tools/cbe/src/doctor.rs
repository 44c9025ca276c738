//! `cbe doctor`: what this machine has, and what is wrong with it.

use crate::machine::{self, Gpu, Machine};
use crate::summary::NO_GPU_TESTED;
use anyhow::Result;
use driver::Choice;
use ptx_builder::{RUST_VERSION, Toolchain};
use reports::{Exit, count};
use std::{env, fmt::Display};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    preflight: machine::Flags,

    /// Print one JSON object and nothing else on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags) -> Result<Exit> {
    let machine = Machine::examine_fully(&flags.preflight, flags.preflight.choice(flags.json));
    let exit = Exit::worst(machine.problems().map(|(_, problem)| problem.exit));
    let (display, toolchain) = (display(), toolchain());
    if flags.json {
        let status = if exit == Exit::Passed { "passed" } else { "failed" };
        let mut json = serde_json::json!(machine);
        (json["format"], json["status"]) = (reports::FORMAT.into(), status.into());
        (json["display"], json["toolchain"]) = (display.into(), toolchain.into());
        println!("{json}");
        machine.complain();
        return Ok(exit);
    }

    field("driver", driver(&machine, flags.preflight.device));
    for gpu in &machine.gpus {
        print_gpu(machine.device(gpu), gpu);
    }
    field("display", display);
    field("toolchain", toolchain);
    print!("\n{}", crate::between::table(&machine));
    machine.complain();
    match exit {
        Exit::Passed if machine.is_emulated() => println!("The emulator works. {NO_GPU_TESTED}"),
        Exit::Passed => println!("Every GPU ran its kernel.{}", machine.reservations()),
        _ => println!("FAILED: this machine is not ready."),
    }
    Ok(exit)
}

fn field(name: impl Display, value: impl Display) {
    println!("{:12}{value}", name.to_string());
}

/// One line on what answers CUDA's calls.
pub(crate) fn driver(machine: &Machine, choice: Choice) -> String {
    match &machine.driver {
        Some(driver) => {
            let known = |version: &Option<String>| version.clone().unwrap_or("unknown".into());
            let (release, cuda) = (known(&driver.release), known(&driver.cuda));
            format!("{}, release {release}, CUDA {cuda}", driver.library)
        }
        None if choice == Choice::Emulator => "the emulator".into(),
        None if machine.is_emulated() => "the emulator, as this machine has no NVIDIA GPU".into(),
        None => "not usable".into(),
    }
}

fn print_gpu(device: Choice, gpu: &Gpu) {
    let memory = count::bytes(gpu.memory_bytes as u128);
    field(device, format_args!("{}, {}, {memory}", gpu.name, gpu.capability));
    if device != Choice::Emulator {
        field("  UUID", &gpu.identity.uuid);
        field("  PCI id", &gpu.identity.pci_id);
    }
    gpu.trial.link.into_iter().for_each(|link| field("  link", link));
    if let Some(health) = &gpu.trial.health {
        field("  ECC", health);
        if health.nvlinks.count > 0 {
            field("  NVLink", health.nvlinks);
        }
    }
    for speed in &gpu.trial.speeds {
        field(format_args!("  {}", speed.route), speed);
    }
    field("  kernel", if gpu.problem.is_none() { "passed" } else { "FAILED" });
}

fn display() -> String {
    match env::var("DISPLAY") {
        _ if cfg!(any(windows, target_os = "macos")) => "the desktop".into(),
        Ok(name) if !name.is_empty() => format!("X11 at {name}"),
        _ => "none: pictures go to files".into(),
    }
}

fn toolchain() -> String {
    match Toolchain::installed() {
        Some(folder) => format!("Rust {RUST_VERSION} with rust-src, in {}", folder.display()),
        None => "none: only editing a kernel needs it (`cargo xtask setup`)".into(),
    }
}
