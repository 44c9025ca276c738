//! The commands of the `cbe` program. xtask builds it when one is asked for, and hands over.

use crate::workspace::{Sample, Workspace};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// Whatever follows the command's name, `--help` included.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub words: Vec<OsString>,
}

impl Arguments {
    fn has(&self, word: &str) -> bool {
        let text = self.words.join(",".as_ref()).to_string_lossy().to_lowercase();
        text.split([',', '=', ' ']).any(|other| other == word)
    }
}

pub fn without_samples(command: &str, arguments: Arguments) -> Result<ExitCode> {
    hand_over(&Workspace::read()?.build(|_| false)?, command, arguments)
}

/// Builds every sample, or those after `--only`.
pub fn with_samples(command: &str, arguments: Arguments) -> Result<ExitCode> {
    let all = !["--only", "--from", "--help", "-h"].into_iter().any(|flag| arguments.has(flag));
    build_and_hand_over(command, arguments, all)
}

pub fn with_named_sample(command: &str, arguments: Arguments) -> Result<ExitCode> {
    build_and_hand_over(command, arguments, false)
}

fn build_and_hand_over(command: &str, arguments: Arguments, all: bool) -> Result<ExitCode> {
    let workspace = Workspace::read()?;
    let programs = workspace.build(|sample| all || arguments.has(sample))?;
    write_list(&workspace, &cbe(&programs)?.with_file_name(""))?;
    hand_over(&programs, command, arguments)
}

/// Tells the `cbe` in `folder` which samples there are, so that it ignores leftovers and misses none.
pub fn write_list(workspace: &Workspace, folder: &Path) -> Result<()> {
    let path = folder.join("samples.txt");
    let line = |it: &Sample| format!("{}{}\n", it.name, if it.is_plain { ":plain" } else { "" });
    std::fs::write(&path, String::from_iter(workspace.samples.iter().map(line)))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn cbe(programs: &[PathBuf]) -> Result<&PathBuf> {
    let is_cbe = |program: &&PathBuf| program.file_stem().is_some_and(|name| name == "cbe");
    programs.iter().find(is_cbe).context("cargo built no cbe")
}

fn hand_over(programs: &[PathBuf], command: &str, arguments: Arguments) -> Result<ExitCode> {
    let mut cbe = Command::new(cbe(programs)?);
    cbe.arg(command).args(["doctor", "run-all"].contains(&command).then_some("--or-emulator"));
    cbe.args(arguments.words);
    // Becoming it lets signals reach it.
    #[cfg(unix)]
    let code = Err(std::os::unix::process::CommandExt::exec(&mut cbe));
    #[cfg(not(unix))]
    let code = cbe.status().map(|end| end.code().and_then(|code| u8::try_from(code).ok()));
    code.map(|code: Option<u8>| code.unwrap_or(1).into()).context("cannot start cbe")
}
