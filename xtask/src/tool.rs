//! Hands over to a tool that is a program of its own, so that no other command waits for it to build.

use crate::{cbe::Arguments, workspace};
use anyhow::{Context, Result};
use std::env::{consts::EXE_SUFFIX, current_exe};
use std::process::{Command, ExitCode};

pub fn run(name: &str, arguments: Arguments) -> Result<ExitCode> {
    // The first build takes a while, so that one shows its progress.
    let is_built = current_exe()?.with_file_name(format!("{name}{EXE_SUFFIX}")).exists();
    let built = workspace::programs([name.into()], if is_built { &["--quiet"] } else { &[] })?;
    let mut tool = Command::new(built.first().context("cargo built nothing")?);
    let status =
        tool.args(arguments.words).status().with_context(|| format!("cannot run {name}"))?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
