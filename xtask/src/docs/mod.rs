//! `cargo xtask docs`: keeps the docs from drifting away from the code.

mod claims;
mod figures;
mod generated;

use crate::workspace::{self, Workspace};
use anyhow::{Context, Result, ensure};
use ptx_builder::{sources_in, workspace_root};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

#[derive(clap::Args)]
pub struct Flags {
    /// Write nothing, and fail if a generated part is stale
    #[arg(long)]
    check: bool,
    /// Draw the gallery and the figures of traces again too
    #[arg(long, conflicts_with = "check")]
    gallery: bool,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    env::set_current_dir(workspace_root())?;
    let workspace = Workspace::read()?;
    let programs = Programs::build(&workspace, flags.gallery)?;
    if flags.gallery {
        for sample in &workspace.samples {
            if let Some(flags) = &sample.gallery {
                programs.output(&format!("cargo run -p {} -- {flags} --json", sample.name))?;
            }
        }
    }

    let mut problems = Vec::new();
    let mut pages = sources_in(Path::new("."))?;
    pages.retain(|path| path.extension() == Some("md".as_ref()));
    for page in &pages {
        let name = page.display().to_string();
        let text = fs::read_to_string(page).context(name.clone())?.replace("\r\n", "\n");
        for (path, fresh) in
            generated::files(page, &text, &workspace, &programs).context(name.clone())?
        {
            if fs::read_to_string(&path).is_ok_and(|old| old.lines().eq(fresh.lines())) {
                continue;
            }
            if flags.check {
                problems.push(format!("{} is stale: run `cargo xtask docs`", path.display()));
            } else {
                fs::write(&path, fresh)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        problems.extend(
            claims::false_in(page, &text, &programs).iter().map(|claim| format!("{name}: {claim}")),
        );
    }
    ensure!(problems.is_empty(), "the docs have drifted:\n{}", problems.join("\n"));
    println!("{} pages agree with the code", pages.len());
    Ok(ExitCode::SUCCESS)
}

/// The built programs that the docs' commands stand for.
#[derive(Default)]
pub struct Programs {
    paths: HashMap<String, PathBuf>,
    /// Whether to draw the figures that exist already.
    draws: bool,
}

impl Programs {
    fn build(workspace: &Workspace, draws: bool) -> Result<Self> {
        let tools = ["conformance", "differential", "cbe-estimates", "cbe-labs", "cbe-mutate"];
        let names = workspace.program_names(|_| true).chain(tools.map(String::from));
        let built = workspace::programs(names, &[])?;
        let name =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { paths: built.into_iter().map(|path| (name(&path), path)).collect(), draws })
    }

    /// The program and arguments of a `cargo run -p`, `cargo xtask` or `cbe` command line.
    fn command(&self, line: &str) -> Option<Command> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (program, arguments) = match words[..] {
            ["cargo", "run", "-p", name, "--", ref rest @ ..]
            | ["cargo", "run", "-p", name, ref rest @ ..] => {
                (self.paths.get(&format!("cbe-{name}")).or(self.paths.get(name))?.clone(), rest)
            }
            // Going through cargo for each of these would take most of the time.
            ["cargo", "xtask", "lab", ref rest @ ..] => (self.paths.get("cbe-labs")?.clone(), rest),
            ["cargo", "xtask", "mutate", ref rest @ ..] => {
                (self.paths.get("cbe-mutate")?.clone(), rest)
            }
            ["cargo", "xtask", ref rest @ ..] => (env::current_exe().ok()?, rest),
            ["cbe" | "./cbe", ref rest @ ..] => (self.paths.get("cbe")?.clone(), rest),
            _ => return None,
        };
        let mut command = Command::new(program);
        command.args(arguments);
        Some(command)
    }

    /// What a command line prints. It must succeed.
    fn output(&self, line: &str) -> Result<String> {
        let output =
            self.command(line).with_context(|| format!("`{line}` names no program"))?.output()?;
        ensure!(
            output.status.success(),
            "`{line}` failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }
}
