//! `cargo xtask ptx`: the committed PTX.

use anyhow::{Context, Result, ensure};
use ptx_builder::{KernelFile, Toolchain, workspace_root};
use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::{fs, process::ExitCode};

#[derive(clap::Args)]
pub struct Flags {
    /// Only this sample's, or this kernel file's
    name: Option<String>,
    /// Write nothing, and fail unless a fresh build gives the committed files
    #[arg(long, group = "mode")]
    check: bool,
    /// Write nothing, and print each kernel's PTX under the Rust lines that it came from
    #[arg(long, group = "mode", requires = "name")]
    show: bool,
    /// Write nothing, and run clippy on the code as it is built for the GPU
    #[arg(long, group = "mode")]
    clippy: bool,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let mut files = kernel_files()?;
    if let Some(name) = &flags.name {
        files.retain(|file| belongs_to(file, &name.to_lowercase()));
        ensure!(!files.is_empty(), "there is no sample or kernel file named {name}");
    }
    if flags.show {
        for file in &files {
            let ptx = file.current_ptx()?.map_or_else(|| Toolchain::find()?.compile(file), Ok)?;
            // The reader may have closed a pager.
            let _ = std::io::stdout().write_all(interleave(&ptx).as_bytes());
        }
        return Ok(ExitCode::SUCCESS);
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

/// Whether `name` is the file's own, or that of a sample that borrows its kernels.
fn belongs_to(file: &KernelFile, name: &str) -> bool {
    let main = workspace_root().join("samples").join(name).join("src/main.rs");
    let import = format!("kernels_gpu::{}::", file.name());
    file.name() == name.replace('-', "_")
        || fs::read_to_string(main).is_ok_and(|main| main.contains(&import))
}

/// The kernels in `ptx`, with each line directive replaced by the line that it names.
fn interleave(ptx: &str) -> String {
    let mut files = HashMap::new();
    let (mut text, mut in_kernel) = (String::new(), false);
    for line in ptx.lines() {
        in_kernel |= line.contains(".entry ");
        match line.trim().splitn(3, ' ').collect::<Vec<_>>()[..] {
            [".file", number, path] => {
                let path = path.trim_matches('"');
                let source = fs::read_to_string(workspace_root().join(path)).unwrap_or_default();
                files.insert(number, (path.rsplit('/').next().unwrap_or(path), source));
            }
            [".loc", number, place] if in_kernel => {
                let (name, source) = &files[number];
                let row: usize = place.trim_end_matches(" 0").parse().unwrap_or(1);
                let rust = source.lines().nth(row - 1).unwrap_or_default().trim();
                text += &format!("// {name}:{row}: {rust}\n");
            }
            _ if in_kernel => text += &format!("{line}\n"),
            _ => {}
        }
        in_kernel &= line != "}";
    }
    text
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_borrowed_kernel_is_shown_under_its_rust() {
        let mut files = kernel_files().unwrap();
        files.retain(|file| belongs_to(file, "multi-gpu"));
        let text = interleave(&fs::read_to_string(files[0].committed_ptx()).unwrap());
        let above_barrier = text.split_once("\tbar.sync").unwrap().0.lines().last().unwrap();
        assert!(above_barrier.starts_with("// dot.rs:"), "{above_barrier}");
        assert!(text.starts_with(".visible .entry dot(") && !text.contains(".loc"));
    }
}
