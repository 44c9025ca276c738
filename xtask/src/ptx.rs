//! `cargo xtask ptx`: the committed PTX.

use anyhow::{Context, Result, ensure};
use ptx_builder::{KernelFile, Toolchain, workspace_root};
use std::path::Path;
use std::{fs, process::ExitCode};

#[derive(clap::Args)]
pub struct Flags {
    /// Only this sample's, or this kernel file's
    name: Option<String>,
    /// Write nothing, and fail unless a fresh build gives the committed files
    #[arg(long, group = "mode")]
    check: bool,
    /// Write nothing, and run clippy on the code as it is built for the GPU
    #[arg(long, group = "mode")]
    clippy: bool,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let mut files = kernel_files()?;
    if let Some(name) = &flags.name {
        files.retain(|file| file.name().eq_ignore_ascii_case(&name.replace('-', "_")));
        ensure!(!files.is_empty(), "there is no kernel file named {name}");
    }
    let toolchain = Toolchain::find()?;
    if flags.clippy {
        toolchain.lint(&files)?;
        println!("clippy has nothing to say about {} kernel files", files.len());
        return Ok(ExitCode::SUCCESS);
    }

    let mut stale = Vec::new();
    for file in &files {
        let (path, ptx) = (file.committed_ptx(), toolchain.compile(file)?);
        if !fs::read_to_string(&path).is_ok_and(|old| old.lines().eq(ptx.lines())) {
            if !flags.check {
                write(&path, &ptx).with_context(|| format!("cannot write {}", path.display()))?;
            }
            stale.push(file.name());
        }
    }
    ensure!(
        !flags.check || stale.is_empty(),
        "the committed PTX of {} is not what the sources give: run `cargo xtask ptx`",
        stale.join(", ")
    );
    println!("{} PTX files are up to date; {} were rewritten", files.len(), stale.len());
    Ok(ExitCode::SUCCESS)
}

fn write(path: &Path, ptx: &str) -> std::io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    fs::write(path, ptx)
}

/// The kernel files of every package whose build script compiles kernels.
fn kernel_files() -> Result<Vec<KernelFile>> {
    let mut files = KernelFile::all_in(&workspace_root().join("kernels-gpu"))?;
    for package in fs::read_dir(workspace_root().join("platform"))? {
        let package = package?.path();
        let script = fs::read_to_string(package.join("build.rs")).unwrap_or_default();
        if script.contains("ptx_builder::build_script") {
            files.extend(KernelFile::all_in(&package)?);
        }
    }
    Ok(files)
}
