//! The CUDA C++ programs in `bench/peers`, which this program carries and nvcc compiles.

use super::cases::Suite;
use crate::{Sample, machine::Gpu};
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use reports::Row;
use std::path::{Path, PathBuf};
use std::{process::Command, time::Duration};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../bench/peers");

/// What nvcc does with a multiplication and the addition after it. Rust rounds each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    Fused,
    Unfused,
}

pub struct Peers {
    /// nvcc's.
    pub version: String,
    folder: PathBuf,
    gpu_uuid: String,
}

impl Peers {
    /// Compiles the peers of `samples` in `folder`. Gives `None` if there is no nvcc.
    pub fn compile(samples: &[Sample], gpu: &Gpu, folder: &Path) -> Result<Option<Self>> {
        let Ok(about) = Command::new("nvcc").arg("--version").output() else {
            eprintln!("There is no nvcc on the PATH, so the Rust kernels are timed alone.");
            return Ok(None);
        };
        let about = String::from_utf8_lossy(&about.stdout);
        let version = about.split_once(", V").and_then(|(_, rest)| rest.lines().next());

        eprintln!("Compiling the CUDA C++ peers");
        SOURCES.extract(folder)?;
        let mut builds = Vec::new();
        for Sample { name, .. } in samples.iter().filter(|sample| exists(&sample.name)) {
            builds.push((name, Rounding::Fused));
            builds.extend(Suite::of(name)?.unfused.then_some((name, Rounding::Unfused)));
        }
        builds.into_par_iter().try_for_each(|(name, rounding)| {
            let mut nvcc = Command::new("nvcc");
            nvcc.args(["-O3", "-std=c++17", "--extended-lambda", "-lcublas", "-ldl"]);
            nvcc.args([
                "-arch",
                &gpu.capability,
                &format!("{name}.cu"),
                "-o",
                &format!("{name}-{rounding:?}"),
            ]);
            nvcc.arg(format!("-fmad={}", rounding == Rounding::Fused));
            let output = nvcc.current_dir(folder).output()?;
            let messages = String::from_utf8_lossy(&output.stderr);
            ensure!(output.status.success(), "nvcc refused {name}.cu:\n{messages}");
            Ok(())
        })?;
        Ok(Some(Self {
            version: version.unwrap_or("unknown").to_owned(),
            folder: folder.to_owned(),
            gpu_uuid: gpu.identity.uuid.clone(),
        }))
    }

    /// A row for each implementation in a sample's peer.
    pub fn run(
        &self,
        sample: &str,
        rounding: Rounding,
        flags: &[String],
        limit: Duration,
    ) -> Result<Vec<Row>> {
        if !exists(sample) {
            return Ok(Vec::new());
        }
        let mut peer = Command::new(self.folder.join(format!("{sample}-{rounding:?}")));
        peer.args(flags).env("CUDA_VISIBLE_DEVICES", &self.gpu_uuid);
        let finished = child::run(peer, limit)?;
        ensure!(finished.code() == Some(0), "the peer did not finish: {}", finished.stderr.trim());
        let row =
            |line| serde_json::from_str(line).with_context(|| format!("the peer said {line}"));
        finished.stdout.lines().map(row).collect()
    }
}

fn exists(sample: &str) -> bool {
    SOURCES.contains(format!("{sample}.cu"))
}
