//! `cargo xtask dist`: the samples and `cbe` in one archive, for machines with no Rust.

use crate::cbe;
use crate::workspace::{self, Workspace};
use anyhow::{Context, Result, ensure};
use ptx_builder::workspace_root;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

#[derive(clap::Args)]
pub struct Flags {
    /// Build for another system, such as x86_64-pc-windows-gnu or aarch64-unknown-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

/// What the archive holds besides the programs.
const FILES: [&str; 5] = [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs/smoke-testing.md",
    "docs/troubleshooting.md",
    "tools/cbe/smoke-test.sbatch",
];

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let workspace = Workspace::read()?;
    let Workspace { samples, target, .. } = &workspace;
    let choice = Vec::from_iter(flags.target.iter().flat_map(|triple| ["--target", triple]));
    let system = system_of(&choice)?;
    let programs = workspace::programs(workspace.program_names(|_| true), &choice)?;

    let name = format!("cbe-{}-{system}", env!("CARGO_PKG_VERSION"));
    let folder = target.join("dist-contents").join(&name);
    let dist = target.join("dist");
    if folder.exists() {
        fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot clear {}", folder.display()))?;
    }
    for folder in [&folder, &dist] {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let copy = |file: PathBuf| {
        let copy = folder.join(file.file_name().unwrap_or_default());
        fs::copy(&file, &copy).with_context(|| format!("cannot copy {}", file.display()))?;
        anyhow::Ok(copy)
    };
    // It comes with rustc, and knows the programs of every system.
    let objcopy =
        Path::new(&ask_rustc(&["--print=target-libdir"])?).with_file_name("bin/rust-objcopy");
    for program in programs {
        output(Command::new(&objcopy).arg("--strip-all").arg(copy(program)?))?;
    }
    for file in FILES {
        copy(workspace_root().join(file))?;
    }
    cbe::write_list(&workspace, &folder)?;

    let (extension, packer, options) = match system.ends_with("windows") {
        // Only Windows's own tar writes a zip.
        true if cfg!(windows) => ("zip", "tar", "-acf"),
        true => ("zip", "zip", "-qr"),
        false => ("tar.gz", "tar", "-czf"),
    };
    let archive = dist.join(format!("{name}.{extension}"));
    // `zip` would add to an old one.
    _ = fs::remove_file(&archive);
    let parent = folder.with_file_name("");
    output(Command::new(packer).arg(options).arg(&archive).arg(&name).current_dir(parent))?;
    let size = fs::metadata(&archive)?.len() as f64 / 1e6;
    println!("{} holds cbe and {} samples ({size:.0} MB)", archive.display(), samples.len());
    Ok(ExitCode::SUCCESS)
}

/// Such as `aarch64-linux`, for the `--target` in `choice` or else for this machine.
fn system_of(choice: &[&str]) -> Result<String> {
    let settings = ask_rustc(&[choice, &["--print=cfg"]].concat())?;
    let value = |name| settings.split_once(name).and_then(|(_, rest)| rest.split('"').nth(1));
    let (arch, os) =
        value("target_arch=").zip(value("target_os=")).context("rustc named no system")?;
    Ok(format!("{arch}-{os}"))
}

fn ask_rustc(question: &[&str]) -> Result<String> {
    output(Command::new("rustc").args(question))
}

/// What a command prints. It must succeed.
fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {name}"))?;
    ensure!(output.status.success(), "{name} failed");
    Ok(String::from_utf8(output.stdout)?.trim_end().into())
}

#[cfg(test)]
mod tests {
    use super::system_of;
    use std::env::consts::{ARCH, OS};

    #[test]
    fn an_archive_is_named_after_the_system_that_it_is_for() {
        assert_eq!(system_of(&[]).unwrap(), format!("{ARCH}-{OS}"));
        assert_eq!(system_of(&["--target=x86_64-pc-windows-gnu"]).unwrap(), "x86_64-windows");
        assert_eq!(system_of(&["--target=aarch64-apple-darwin"]).unwrap(), "aarch64-macos");
    }
}
