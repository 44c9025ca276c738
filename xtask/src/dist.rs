//! `cargo xtask dist`: the samples and `cbe` in one archive, for machines with no Rust.

use crate::cbe;
use crate::workspace::{self, Workspace};
use anyhow::{Context, Result, ensure};
use ptx_builder::workspace_root;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::process::{Command, ExitCode};

/// What the archive holds besides the programs.
const FILES: [&str; 5] = [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs/smoke-testing.md",
    "docs/troubleshooting.md",
    "platform/cbe/smoke-test.sbatch",
];

pub fn run() -> Result<ExitCode> {
    let Workspace { samples, target } = Workspace::read()?;
    let programs = workspace::build(samples.iter().map(String::as_str).chain(["cbe"]))?;

    let name = format!("cbe-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let folder = target.join("dist-contents").join(&name);
    let dist = target.join("dist");
    if folder.exists() {
        fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot clear {}", folder.display()))?;
    }
    for folder in [&folder, &dist] {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    for file in programs.into_iter().chain(FILES.map(|file| workspace_root().join(file))) {
        fs::copy(&file, folder.join(file.file_name().unwrap_or_default()))
            .with_context(|| format!("cannot copy {}", file.display()))?;
    }
    cbe::write_list(&samples, &folder)?;

    let archive = dist.join(format!("{name}.tar.gz"));
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(&archive).arg(&name).current_dir(folder.with_file_name(""));
    ensure!(tar.status().context("cannot start tar")?.success(), "tar failed");
    let size = fs::metadata(&archive)?.len() as f64 / 1e6;
    println!("{} holds cbe and {} samples ({size:.0} MB)", archive.display(), samples.len());
    Ok(ExitCode::SUCCESS)
}
