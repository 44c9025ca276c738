//! Finding the samples' programs, and running one.

use crate::Finished;
use anyhow::{Context, Result, bail};
use common::{Refusal, report::Report};
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs, io, process::Command, time::Duration};

/// The names of the samples that should be in a folder. xtask writes it, from the workspace.
const LIST: &str = "samples.txt";

/// A sample's program.
#[derive(Clone, Debug)]
pub struct Sample {
    pub name: String,
    pub path: PathBuf,
}

impl Sample {
    /// The samples beside this program: all of them, or those that `only` names.
    pub fn find(only: &[String]) -> Result<Vec<Self>> {
        let folder = env::current_exe()?.canonicalize()?.with_file_name("");
        let mut names = names_in(&folder).with_context(|| format!("{}", folder.display()))?;
        if names.is_empty() {
            bail!(Refusal::Usage(format!("there are no samples in {}", folder.display())));
        }
        let same = |name: &str, wanted: &str| name.eq_ignore_ascii_case(wanted.trim());
        if let Some(other) = only.iter().find(|it| !names.iter().any(|name| same(name, it))) {
            let known = names.join(", ");
            bail!(Refusal::Usage(format!("there is no sample named `{other}`: there are {known}")));
        }
        names.retain(|name| only.is_empty() || only.iter().any(|wanted| same(name, wanted)));
        let path = |name: &str| folder.join(format!("cbe-{name}{EXE_SUFFIX}"));
        Ok(names.into_iter().map(|name| Self { path: path(&name), name }).collect())
    }

    /// Runs it with `--json` and `flags`, and kills it after `limit`.
    pub fn run(&self, flags: &[impl AsRef<OsStr>], limit: Duration) -> Result<Finished> {
        let mut command = Command::new(&self.path);
        command.arg("--json").args(flags);
        Finished::run(command, limit).with_context(|| format!("cannot run {}", self.path.display()))
    }
}

impl Finished {
    /// The sample's report, which may be of a failure. Or, if it gave none, what became of it.
    pub fn report(&self) -> Result<Report, String> {
        self.json()
    }
}

/// What the list says or, after `cargo install`, which leaves none, what is there.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    if folder.join(LIST).exists() {
        let list = fs::read_to_string(folder.join(LIST))?;
        return Ok(list
            .trim_start_matches('\u{feff}')
            .split_whitespace()
            .map(Into::into)
            .collect());
    }
    let name_of = |file: fs::DirEntry| {
        let name = file.file_name().into_string().ok()?;
        let name = name.strip_prefix("cbe-")?.strip_suffix(EXE_SUFFIX)?;
        (!name.contains('.') && file.path().is_file()).then(|| name.to_owned())
    };
    let mut names: Vec<String> = fs::read_dir(folder)?.flatten().filter_map(name_of).collect();
    names.sort();
    Ok(names)
}
