//! `cbe report`: the runs of many machines in one table, and on one page.

mod chart;
mod cluster;
mod html;

use crate::summary::Summary;
use anyhow::{Result, bail};
use cluster::{Cluster, Verdict};
use rayon::prelude::*;
use reports::{Exit, FORMAT, Refusal, table};
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Flags {
    /// What `run-all --json` printed on each machine
    #[arg(value_name = "FILE", required_unless_present = "nodes")]
    files: Vec<PathBuf>,

    /// The machines that should have reported
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    nodes: Vec<String>,

    /// Also write the results as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(flags: &Flags) -> Result<Exit> {
    // As in `--html *.json`, which takes the first of them for the page.
    if let Some(path) = flags.html.as_ref().filter(|path| path.is_file() && read(path).is_ok()) {
        bail!(Refusal::cannot_write(path, "it is a machine's report, which would be lost"));
    }
    let read = |path: &PathBuf| read(path).map_err(|why| format!("{}: {why}", path.display()));
    let (runs, errors): (Vec<Summary>, Vec<String>) =
        flags.files.par_iter().map(read).partition_map(|it| {
            it.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left)
        });
    if !errors.is_empty() {
        bail!(Refusal::Usage(errors.join("\nerror: ")));
    }
    let cluster = Cluster::of(&runs, &flags.nodes);
    let Some(worst) = cluster.nodes.first() else {
        bail!(Refusal::Usage("there are no reports, and --nodes names no machine".into()));
    };

    let (headings, rows) =
        (cluster::headings(), Vec::from_iter(cluster.nodes.iter().map(cluster::Node::row)));
    let mut text =
        table::plain(&Vec::from_iter(headings.iter().map(String::as_str)), &rows) + "\n\n";
    for node in &cluster.nodes {
        text.extend(node.reasons.iter().map(|reason| format!("{}: {reason}\n", node.name)));
    }
    println!("{text}{}", cluster.conclusion().join("\n"));
    if let Some(path) = &flags.html {
        output::write_whole(path, html::page(&cluster))
            .map_err(|why| Refusal::cannot_write(path, why))?;
    }
    Ok(if worst.verdict < Verdict::Slow { Exit::Failed } else { Exit::Passed })
}

pub(crate) fn page(runs: &[Summary]) -> String {
    html::page(&Cluster::of(runs, &[]))
}

fn read(path: &Path) -> Result<Summary, String> {
    #[derive(Deserialize)]
    struct Any {
        format: u32,
    }
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let text = text.trim_start_matches('\u{feff}');
    let run = serde_json::from_str::<Summary>(text);
    let format = run
        .as_ref()
        .map(|it| it.format)
        .or_else(|_| serde_json::from_str(text).map(|it: Any| it.format));
    if let Some(format) = format.ok().filter(|&format| format != FORMAT) {
        return Err(format!("it is in format {format}, and this program reads format {FORMAT}"));
    }
    let mut run = run.map_err(|error| match () {
        () if error.is_eof() => format!("it is cut short ({error})"),
        () if error.is_syntax() => format!("it is not JSON ({error})"),
        () => format!("it is not from `run-all --json` ({error})"),
    })?;
    run.read_burns();
    Ok(run)
}
