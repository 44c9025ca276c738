//! Compiling a crate of kernels with cargo, which finds its modules and builds its dependencies.

use crate::stamp::Inputs;
use crate::toolchain::{FEATURES, Outputs, TARGET};
use crate::{Error, Result, Toolchain, error::at, files, slashes, sysroot, tidy};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{env, process::Command};

/// Cargo gives these to a build script, and would pass them on as if the user had set them.
const OF_BUILD_SCRIPT: [&str; 11] = [
    "OUT_DIR",
    "TARGET",
    "HOST",
    "NUM_JOBS",
    "OPT_LEVEL",
    "DEBUG",
    "PROFILE",
    "RUSTC_LINKER",
    "RUSTC_WRAPPER",
    "RUSTC_WORKSPACE_WRAPPER",
    "KERNELS_PTX",
];

/// A crate of kernels, and how to build it.
pub(crate) struct Package {
    pub folder: PathBuf,
    /// Cargo's target folder for the GPU. The host's is locked while a build script runs.
    pub build_folder: PathBuf,
    /// In place of the crate's default features.
    pub features: Option<Vec<String>>,
    pub debug_assertions: bool,
}

impl Package {
    /// A crate of the checkout, with its default features.
    pub fn in_checkout(folder: &Path) -> Self {
        let build_folder = sysroot::build_folder();
        Self { folder: folder.into(), build_folder, features: None, debug_assertions: true }
    }

    /// The root of its workspace.
    pub fn root(&self) -> &Path {
        let is_root = |folder: &&Path| folder.join("Cargo.lock").is_file();
        self.folder.ancestors().find(is_root).unwrap_or(&self.folder)
    }

    /// Gives the PTX of the kernels whose path is `wanted`. What the compiler read is added to
    /// `inputs`, even if it fails.
    pub fn compile(
        &self,
        toolchain: &Toolchain,
        wanted: impl Fn(&str) -> bool,
        inputs: &mut Inputs,
    ) -> Result<String> {
        let _lock = files::lock(&self.build_folder)?;
        // Cargo misses its own list of inputs, and so never takes the crate to be up to date.
        let outputs = Outputs::fresh_in(&self.build_folder.join("output"))?;
        let mut cargo = self.cargo(toolchain, "rustc")?;
        // Only a linked output makes rustc merge in the other crates.
        cargo
            .args(["--lib", "--crate-type=staticlib", "--"])
            .args(outputs.flags(self.debug_assertions));
        let (messages, built) = self.run(cargo)?;

        inputs.add_dep_info(&outputs.dep_info(), self.root());
        for artifact in messages.iter().filter(|message| message["reason"] == "compiler-artifact") {
            self.add_inputs_of(artifact, inputs)?;
        }
        tidy::finish(&outputs, self.root(), built, wanted).map(slashes::forward)
    }

    /// Runs a command of cargo's that makes no PTX, and gives the files that it made for the crate.
    pub fn build(
        &self,
        toolchain: &Toolchain,
        command: &str,
        flags: &[&str],
    ) -> Result<Vec<PathBuf>> {
        let _lock = files::lock(&self.build_folder)?;
        let mut cargo = self.cargo(toolchain, command)?;
        cargo.arg("--lib").args(flags);
        let (messages, built) = self.run(cargo)?;
        built.map(|()| messages.iter().filter(|it| self.owns(it)).flat_map(filenames).collect())
    }

    fn cargo(&self, toolchain: &Toolchain, command: &str) -> Result<Command> {
        let mut cargo = match command {
            "clippy" => toolchain.tool("cargo-clippy"),
            _ => toolchain.tool("cargo"),
        };
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            let is_about_host =
                ["CARGO_CFG_", "CARGO_FEATURE_"].iter().any(|it| text.starts_with(it));
            if is_about_host || OF_BUILD_SCRIPT.contains(&&*text) {
                cargo.env_remove(name);
            }
        }
        // Cargo does not look at the sysroot. A change of flags makes it build everything again.
        let own = [FEATURES.into(), format!("--cfg=std_{}", sysroot::std_hash()?)];
        cargo.env("CARGO_ENCODED_RUSTFLAGS", [toolchain.flags(), own.into()].concat().join("\x1f"));
        cargo.env("RUSTC", toolchain.tool("rustc").get_program());
        cargo.env("CARGO", toolchain.tool("cargo").get_program());
        cargo
            .env("CARGO_TARGET_DIR", &self.build_folder)
            .env("CARGO_BUILD_BUILD_DIR", &self.build_folder);
        cargo.envs([("CARGO_PROFILE_GPU_INHERITS", "release"), ("CARGO_PROFILE_GPU_LTO", "fat")]);
        cargo.env("CARGO_INCREMENTAL", "0").current_dir(&self.folder);
        cargo.args([
            command,
            "--quiet",
            "--message-format=json",
            "--profile=gpu",
            "--target",
            TARGET,
        ]);
        if let Some(features) = &self.features {
            cargo.args(["--no-default-features", "--features", &features.join(",")]);
        }
        Ok(cargo)
    }

    /// Gives cargo's messages, and how the build ended.
    fn run(&self, mut cargo: Command) -> Result<(Vec<Value>, Result<()>)> {
        let output = cargo.output().map_err(at(&self.folder))?;
        let lines = String::from_utf8_lossy(&output.stdout);
        let messages: Vec<Value> = lines.lines().filter_map(|line| line.parse().ok()).collect();
        let mut errors = messages.iter().filter(|it| it["message"]["level"] == "error").peekable();
        let rendered = |error: &Value| error["message"]["rendered"].as_str().map(str::to_owned);
        let built = match errors.peek() {
            _ if output.status.success() => Ok(()),
            None => Err(Error::Dependency(String::from_utf8_lossy(&output.stderr).into_owned())),
            Some(first) if self.owns(first) => {
                Err(Error::Compile(errors.filter_map(rendered).collect()))
            }
            Some(first) => Err(Error::Dependency(format!(
                "the crate `{}` does not compile for the GPU, which has no operating system. Add \
                 it, or the crate that needs it, with `--no-default-features`, and with \
                 `--features libm` if it has that.\n{}",
                first["target"]["name"].as_str().unwrap_or_default(),
                // The compiler's advice is for the crate's authors.
                rendered(first).unwrap_or_default().split("\nhelp:").next().unwrap_or_default()
            ))),
        };
        Ok((messages, built))
    }

    fn owns(&self, message: &Value) -> bool {
        let manifest = message["manifest_path"].as_str().map(Path::new);
        manifest.and_then(|it| it.parent()?.canonicalize().ok()) == self.folder.canonicalize().ok()
    }

    /// Adds what went into a crate that the kernels use.
    fn add_inputs_of(&self, artifact: &Value, inputs: &mut Inputs) -> Result<()> {
        let is_local = artifact["package_id"].as_str().is_some_and(|id| id.starts_with("path+"));
        let manifest = PathBuf::from(artifact["manifest_path"].as_str().unwrap_or_default());
        let mut own = Inputs::default();
        if self.owns(artifact) {
            return Ok(());
        } else if is_local && artifact["target"]["kind"][0] == "custom-build" {
            // Its build script may read any of them.
            own.files.extend(files::all_in(&manifest.with_file_name(""))?);
        }
        for library in filenames(artifact) {
            let name = library.file_stem().unwrap_or_default().to_string_lossy();
            let dep_info = format!("{}.d", name.strip_prefix("lib").unwrap_or(&name));
            own.add_dep_info(&library.with_file_name(dep_info), self.root());
        }
        inputs.variables.extend(own.variables);
        // Any other crate's files are settled by its version.
        if is_local {
            own.files.retain(|file| !file.starts_with(&self.build_folder));
            inputs.files.extend(own.files.into_iter().chain([manifest]));
        }
        Ok(())
    }
}

fn filenames(artifact: &Value) -> impl Iterator<Item = PathBuf> {
    let names = artifact["filenames"].as_array().into_iter().flatten();
    names.filter_map(Value::as_str).map(PathBuf::from)
}
