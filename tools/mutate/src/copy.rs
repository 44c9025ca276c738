//! A copy of the checkout, in which kernels can be spoiled and samples built.

use anyhow::{Context, Result};
use ptx_builder::{Toolchain, sources_in, workspace_root};
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::{fs, process::Command, time::Duration};
use walkdir::WalkDir;

/// A run that takes longer has hung, which `run-all` reports too.
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Copy(PathBuf);

impl Copy {
    /// Brings the copy under `target` up to date. It keeps what it has built.
    pub fn refresh() -> Result<Self> {
        let copy = Self(workspace_root().join("target/mutate"));
        for entry in fs::read_dir(&copy.0).into_iter().flatten().flatten() {
            if entry.file_name() != "target" && entry.path().is_dir() {
                remove_what_is_gone(&entry.path(), &workspace_root().join(entry.file_name()))?;
            }
        }
        mirror(workspace_root(), &copy.0)?;
        let toolchain = Toolchain::find()?;
        let name = toolchain.sysroot().file_name().unwrap_or_default();
        mirror(toolchain.sysroot(), &copy.0.join("target/gpu").join(name))?;
        Ok(copy)
    }

    pub fn write_kernels(&self, file: &str, source: &str) -> Result<()> {
        Ok(fs::write(self.0.join("kernels-gpu/src").join(file), source)?)
    }

    /// Builds a sample, and runs it on the emulator as `run-all` does.
    pub fn try_sample(&self, sample: &str) -> Result<Outcome> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--quiet", "--package", sample]).current_dir(&self.0);
        let built = cargo.env_remove("CARGO_TARGET_DIR").output().context("cannot start cargo")?;
        if !built.status.success() {
            return Ok(Outcome::DoesNotCompile(String::from_utf8_lossy(&built.stderr).into()));
        }
        let mut program =
            Command::new(self.0.join(format!("target/debug/cbe-{sample}{EXE_SUFFIX}")));
        program
            .args(["--json", "--device=emulator"])
            .args((sample == "burn").then_some("--seconds=2"));
        let finished = child::run(program, TIME_LIMIT)?;
        Ok(finished.success().map_or_else(Outcome::Fails, |()| Outcome::Passes))
    }
}

pub enum Outcome {
    Passes,
    Fails(String),
    DoesNotCompile(String),
}

/// Copies the files that differ, but for hidden ones and what cargo has built.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    for path in sources_in(from)? {
        let copy = to.join(path.strip_prefix(from)?);
        if fs::read(&copy).ok() != Some(fs::read(&path)?) {
            fs::create_dir_all(copy.with_file_name(""))?;
            fs::write(&copy, fs::read(&path)?)
                .with_context(|| format!("cannot write {}", copy.display()))?;
        }
    }
    Ok(())
}

fn remove_what_is_gone(copy: &Path, original: &Path) -> Result<()> {
    for entry in WalkDir::new(copy).contents_first(true) {
        let path = entry?.into_path();
        if !original.join(path.strip_prefix(copy)?).exists() {
            if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }?;
        }
    }
    Ok(())
}
