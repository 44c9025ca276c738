//! The commands of the `cbe` program. xtask builds it when one is asked for, and hands over.

use crate::workspace::{self, Workspace};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

/// Whatever follows the command's name, `--help` included.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Arguments {
    /// Whether the command could run this sample. If not, it need not be built.
    fn could_run(&self, sample: &str) -> bool {
        let text = self.words.join(",".as_ref()).to_string_lossy().to_lowercase();
        let has = |word: &str| text.split([',', '=', ' ']).any(|other| other == word);
        !["--help", "-h", "--from"].into_iter().any(has) && (!has("--only") || has(sample))
    }
}

pub fn without_samples(command: &str, arguments: Arguments) -> Result<ExitCode> {
    hand_over(&workspace::build(["cbe"])?, command, arguments)
}

pub fn with_samples(command: &str, arguments: Arguments) -> Result<ExitCode> {
    let samples = Workspace::read()?.samples;
    let wanted = samples.iter().map(String::as_str).filter(|sample| arguments.could_run(sample));
    let programs = workspace::build(wanted.chain(["cbe"]))?;
    write_list(&samples, &cbe(&programs)?.with_file_name(""))?;
    hand_over(&programs, command, arguments)
}

/// Tells the `cbe` in `folder` which samples there are, so that it ignores leftovers and misses none.
pub fn write_list(samples: &[String], folder: &Path) -> Result<()> {
    let path = folder.join("samples.txt");
    std::fs::write(&path, samples.join("\n") + "\n")
        .with_context(|| format!("cannot write {}", path.display()))
}

fn cbe(programs: &[PathBuf]) -> Result<&PathBuf> {
    let is_cbe = |program: &&PathBuf| program.file_stem().is_some_and(|name| name == "cbe");
    programs.iter().find(is_cbe).context("cargo built no cbe")
}

fn hand_over(programs: &[PathBuf], command: &str, arguments: Arguments) -> Result<ExitCode> {
    let mut cbe = Command::new(cbe(programs)?);
    cbe.arg(command).args(arguments.words);
    // Becoming it lets signals reach it.
    #[cfg(unix)]
    let code = Err(std::os::unix::process::CommandExt::exec(&mut cbe));
    #[cfg(not(unix))]
    let code = cbe.status().map(|end| end.code().and_then(|code| u8::try_from(code).ok()));
    code.map(|code: Option<u8>| code.unwrap_or(1).into()).context("cannot start cbe")
}
