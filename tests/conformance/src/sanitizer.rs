//! What a GPU and `compute-sanitizer` make of buggy programs, beside what the emulator does.

use anyhow::{Context, Result};
use rayon::prelude::*;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

const TOOLS: [&str; 4] = ["memcheck", "racecheck", "initcheck", "synccheck"];
/// For a program that the emulator says will hang, and for any other.
const SHORT: Duration = Duration::from_secs(8);
const LONG: Duration = Duration::from_secs(30);

/// A program that takes its device from `CBE_DEVICE`.
pub struct Case {
    pub name: String,
    pub command: Vec<OsString>,
}

impl Case {
    /// All that it says, or `None` if it does not end.
    fn run(
        &self,
        device: &str,
        tool: Option<&str>,
        limit: Duration,
    ) -> Result<Option<(bool, String)>> {
        let sanitizer = tool.map(|tool| {
            ["compute-sanitizer", "--tool", tool, "--print-limit", "1", "--show-backtrace", "no"]
        });
        let mut words =
            sanitizer.into_iter().flatten().map(OsString::from).chain(self.command.clone());
        let mut command = Command::new(words.next().context("there is no command")?);
        command.args(words).env("CBE_DEVICE", device).env("RUST_BACKTRACE", "0");
        let finished = child::run(command, limit).context("cannot start compute-sanitizer")?;
        let text = format!("{}{}", finished.stdout, finished.stderr);
        Ok(finished.status.ok().map(|status| (status.success(), text)))
    }

    fn on_emulator(&self) -> Result<String> {
        let (has_passed, text) = self.run("emulator", None, LONG)?.context("the emulator hangs")?;
        let title = text
            .lines()
            .map(|line| line.trim_start_matches("error: "))
            .find(|line| !line.starts_with("cu"));
        Ok(match title.and_then(|title| title.split(" in kernel").next()) {
            _ if has_passed => "-".into(),
            Some(title) if !title.starts_with("Error") => title.into(),
            _ => "(wrong result)".into(),
        })
    }

    fn on_gpu(&self, tool: Option<&str>, limit: Duration) -> Result<String> {
        let Some((has_passed, text)) = self.run("gpu", tool, limit)? else {
            return Ok("(hangs)".into());
        };
        let said = text.lines().filter_map(|line| line.strip_prefix("========= ")).nth(1);
        let routine = ["SUMMARY", "Program hit", "Target application", "process didn't terminate"];
        let code = text.split([' ', '\n']).find(|word| word.starts_with("CUDA_ERROR_"));
        Ok(match said.filter(|line| !routine.iter().any(|words| line.contains(words))) {
            Some(finding) => [" between ", " at 0x", " at host access"]
                .iter()
                .fold(finding, |it, end| it.split(end).next().unwrap_or(it))
                .into(),
            _ if text.contains("panicked") => "(panics)".into(),
            _ if text.contains("needs two devices") => "(needs two devices)".into(),
            _ if has_passed => "-".into(),
            _ => format!("({})", code.unwrap_or("wrong result")),
        })
    }
}

/// A Markdown table, in which `-` is a pass.
pub fn table(cases: &[Case]) -> Result<String> {
    let verdicts = cases.par_iter().map(Case::on_emulator).collect::<Result<Vec<_>>>()?;
    let is_endless = |&(_, verdict): &(&Case, &String)| {
        verdict.contains("deadlock") || verdict.contains("runaway")
    };
    let row = |(case, verdict): &(&Case, &String), limit| {
        let tools = Vec::from_iter([None].into_iter().chain(TOOLS.map(Some)));
        let cells =
            tools.par_iter().map(|&tool| case.on_gpu(tool, limit)).collect::<Result<Vec<_>>>()?;
        let row = format!("| {} | {verdict} | {} |\n", case.name, cells.join(" | "));
        eprint!("{row}");
        Ok(row)
    };
    // A kernel that never ends holds up all others, so those run last, one at a time.
    let (endless, others): (Vec<_>, Vec<_>) = cases.iter().zip(&verdicts).partition(is_endless);
    let rows = others.par_iter().map(|it| row(it, LONG)).collect::<Result<String>>()?
        + &endless.iter().map(|it| row(it, SHORT)).collect::<Result<String>>()?;
    Ok(format!(
        "| Program | Emulator | GPU alone | {} |\n{}|\n{rows}",
        TOOLS.join(" | "),
        "|---".repeat(3 + TOOLS.len())
    ))
}
