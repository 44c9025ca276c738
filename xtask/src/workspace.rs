//! Finding the workspace's samples, and building programs with cargo.

use anyhow::{Context, Result, ensure};
use ptx_builder::{ONE_BUILD, workspace_root};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Workspace {
    /// The packages under `samples/`, in order.
    pub samples: Vec<Sample>,
    pub kernel_crates: Vec<KernelCrate>,
    pub target: PathBuf,
}

/// A package whose build script compiles kernels.
pub struct KernelCrate {
    pub folder: PathBuf,
    pub features: Vec<String>,
}

pub struct Sample {
    pub name: String,
    pub description: String,
    /// From `[package.metadata]`: where the README lists it.
    pub chapter: Option<String>,
    /// From `[package.metadata]`: the flags that draw its picture, with the file last.
    pub gallery: Option<String>,
    /// Whether it does without the harness in `common`, and so has no flags and gives no report.
    pub is_plain: bool,
    /// The features of `kernels-gpu` that it turns on.
    pub kernel_files: Vec<String>,
}

impl Workspace {
    pub fn read() -> Result<Self> {
        let metadata = cargo(&["metadata", "--no-deps", "--format-version=1"])?;
        let metadata: Value = serde_json::from_str(&metadata)?;
        let path = |value: &Value| value.as_str().map(PathBuf::from).context("cargo gave no path");
        let folder = path(&metadata["workspace_root"])?.join("samples");
        let sample = |package: &Value| {
            let is_sample = Path::new(package["manifest_path"].as_str()?).starts_with(&folder);
            let text = |pointer| Some(package.pointer(pointer)?.as_str()?.to_owned());
            is_sample.then_some(Sample {
                name: text("/name")?,
                description: text("/description").unwrap_or_default(),
                chapter: text("/metadata/chapter"),
                gallery: text("/metadata/gallery"),
                is_plain: package["metadata"]["plain"] == true
                    || dependency(package, "common").is_none(),
                kernel_files: dependency(package, "kernels-gpu").map_or(Vec::new(), |it| {
                    items(&it["features"]).filter_map(|name| Some(name.as_str()?.into())).collect()
                }),
            })
        };
        let kernel_crate = |package: &Value| {
            dependency(package, "ptx-builder").filter(|it| it["kind"] == "build")?;
            let folder = Path::new(package["manifest_path"].as_str()?).parent()?.into();
            Some(KernelCrate {
                folder,
                features: package["features"].as_object()?.keys().cloned().collect(),
            })
        };
        let kernel_crates = items(&metadata["packages"]).filter_map(kernel_crate).collect();
        let mut samples: Vec<Sample> = items(&metadata["packages"]).filter_map(sample).collect();
        samples.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { samples, kernel_crates, target: path(&metadata["target_directory"])? })
    }

    pub fn sample_names(&self) -> impl Iterator<Item = &str> {
        self.samples.iter().map(|sample| sample.name.as_str())
    }

    /// Builds `cbe` and the samples that are `wanted`, and returns their programs.
    pub fn build(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
        programs(self.program_names(wanted), &[])
    }

    pub fn program_names(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
        let samples = self.sample_names().filter(move |name| wanted(name));
        samples.map(|name| format!("cbe-{name}")).chain(["cbe".into()])
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn dependency<'a>(package: &'a Value, name: &str) -> Option<&'a Value> {
    items(&package["dependencies"]).find(|dependency| dependency["name"] == name)
}

/// Builds the programs that have these names, with more `flags` for cargo, and returns them.
pub fn programs(names: impl IntoIterator<Item = String>, flags: &[&str]) -> Result<Vec<PathBuf>> {
    let bins = Vec::from_iter(names.into_iter().map(|name| format!("--bin={name}")));
    let mut arguments = vec!["build", "--message-format=json-render-diagnostics"];
    arguments.extend(ONE_BUILD.iter().chain(flags).copied().chain(bins.iter().map(String::as_str)));
    let program = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    Ok(cargo(&arguments)?.lines().filter_map(program).collect())
}

fn cargo(arguments: &[&str]) -> Result<String> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(arguments).current_dir(workspace_root()).stderr(Stdio::inherit());
    let output = cargo.output().context("cannot start cargo")?;
    ensure!(output.status.success(), "`cargo {}` failed", arguments[0]);
    Ok(String::from_utf8(output.stdout)?)
}
