//! The PTX of a crate in this workspace, which is committed, and compiled a part at a time.
//!
//! A module at the top of the crate is a part if it has a feature of the same name. Its PTX is what
//! the crate gives with only that feature on. So a sample waits for its own kernels alone, and a
//! mistake in another's does not stop it. The module `tuned::NAME` goes with the part `NAME`. Kernels
//! anywhere else are in the part `lib`.

use crate::cargo::Package;
use crate::stamp::{Hash, Inputs, Snapshot, portable};
use crate::toolchain::{TARGET, run};
use crate::{Error, Result, Toolchain, error::at, files, sysroot, workspace_root};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{env, process::Command};

/// The folders that all PTX depends on, from the workspace root.
pub(crate) const PLATFORM: [&str; 5] = [
    "platform/gpu-std/src",
    "platform/gpu-std/macros/src",
    "platform/gpu-std/std/src",
    "platform/gpu-std/cuda-std/src",
    "platform/ptx-builder/src",
];

/// A crate's parts, for some choice of its features.
pub struct Parts {
    folder: PathBuf,
    /// The features that are parts, and the others.
    modules: Vec<String>,
    options: Vec<String>,
    /// The hash of the platform, whose sources hold the compiler's version and flags.
    platform: Hash,
    toolchain: OnceCell<Toolchain>,
    crates: OnceCell<String>,
}

/// One module of PTX.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    of: &'a Parts,
    module: Option<&'a str>,
}

impl Parts {
    pub fn new(folder: &Path, features: impl IntoIterator<Item = String>) -> Result<Self> {
        let is_module = |name: &String| {
            let path = folder.join("src").join(name);
            path.with_extension("rs").is_file() || path.join("mod.rs").is_file()
        };
        let features =
            features.into_iter().filter(|name| !["", "default"].contains(&name.as_str()));
        let (modules, options) = features.partition(is_module);
        let platform = PLATFORM.iter().try_fold(Hash::default(), |hash, folder| {
            let mut sources = files::all_in(&workspace_root().join(folder))?;
            sources.retain(|path| path.extension().is_some_and(|it| it == "rs"));
            hash.and_files(&sources)
        })?;
        let (toolchain, crates) = Default::default();
        Ok(Self { folder: folder.into(), modules, options, platform, toolchain, crates })
    }

    /// `lib` comes last.
    pub fn iter(&self) -> impl Iterator<Item = Part<'_>> {
        let modules = self.modules.iter().map(|module| Some(module.as_str()));
        modules.chain([None]).map(|module| Part { of: self, module })
    }

    /// Runs clippy over the kernels and the platform as the GPU sees them. Any warning is an error.
    pub fn lint(&self) -> Result<()> {
        let toolchain = self.toolchain()?;
        let mut std = toolchain.for_std("clippy-driver", &sysroot::build_folder().join("lint"));
        std.args(["--emit=metadata", "-Dwarnings", "-Dclippy::undocumented_unsafe_blocks"]);
        run(std)?;
        Package::in_checkout(&self.folder)
            .build(toolchain, "clippy", &["--", "-Dwarnings"])
            .map(drop)
    }

    fn toolchain(&self) -> Result<&Toolchain> {
        cached(&self.toolchain, Toolchain::find)
    }

    /// The versions and features of the crates that it uses beyond the platform, a line each.
    fn crates(&self) -> Result<&String> {
        cached(&self.crates, || {
            let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
            cargo.args(["tree", "--quiet", "--all-features", "--edges=normal", "--prefix=none"]);
            cargo.args(["--format={p} {f}", "--target", TARGET, "--prune=gpu-std"]);
            let output = cargo.current_dir(&self.folder).output().map_err(at(&self.folder))?;
            if !output.status.success() {
                return Err(Error::Dependency(
                    String::from_utf8_lossy(&output.stderr).into_owned(),
                ));
            }
            let tree = String::from_utf8_lossy(&output.stdout);
            let tree = tree.replace(&*workspace_root().to_string_lossy(), "").replace('\\', "/");
            Ok(tree
                .split_inclusive('\n')
                .skip(1)
                .filter(|it| !it.starts_with("cuda_std "))
                .collect())
        })
    }
}

fn cached<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Part<'_> {
    pub fn name(&self) -> &str {
        self.module.unwrap_or("lib")
    }

    /// Where the repository keeps its PTX.
    pub fn committed(&self) -> PathBuf {
        self.of.folder.join("ptx").join(format!("{}.ptx", self.name()))
    }

    /// The PTX at `path`, if it was built from its inputs as they are now.
    pub fn current(&self, path: &Path) -> Result<Option<String>> {
        let Ok(ptx) = files::read(path) else { return Ok(None) };
        let (inputs, hash) = Inputs::of(&ptx);
        let now = self.hash(&inputs, &Snapshot::take(inputs.files.clone()))?.to_string();
        Ok((hash == Some(&now)).then_some(ptx))
    }

    pub fn compile(&self) -> Result<String> {
        self.compile_noting(&mut Inputs::default())
    }

    /// Like [`Self::compile`], and adds what it read to `read`, even if it fails.
    pub(crate) fn compile_noting(&self, read: &mut Inputs) -> Result<String> {
        let mut likely = files::all_in(&self.of.folder.join("src"))?;
        loop {
            let (before, mut inputs) = (Snapshot::take(likely), Inputs::default());
            let ptx = self.compile_once(&mut inputs);
            read.add(&inputs);
            let ptx = ptx?;
            let platform =
                ["gpu-std", "ptx-builder"].map(|it| workspace_root().join("platform").join(it));
            inputs.files.retain(|file| !platform.iter().any(|folder| file.starts_with(folder)));
            inputs.has_crates = !self.of.crates()?.is_empty();

            // A file that was saved meanwhile may not be the one that the compiler read.
            let after = Snapshot::take(inputs.files.clone());
            if before.agrees_with(&after) {
                return Ok(inputs.header(self.hash(&inputs, &after)?) + &ptx);
            }
            likely = inputs.files.into_iter().collect();
        }
    }

    fn compile_once(&self, inputs: &mut Inputs) -> Result<String> {
        let Parts { folder, modules, options, .. } = self.of;
        let part_of = |path: &str| {
            let path = path.strip_prefix("tuned::").unwrap_or(path);
            let top = path.split_once("::").map(|(top, _)| top.trim_start_matches("r#"));
            modules.iter().map(String::as_str).find(|&module| Some(module) == top)
        };
        let mut with = |modules: Vec<String>| {
            let features = Some([modules, options.clone()].concat());
            let package = Package { features, ..Package::in_checkout(folder) };
            package.compile(self.of.toolchain()?, |path| part_of(path) == self.module, inputs)
        };
        let own = Vec::from_iter(self.module.map(str::to_owned));
        match with(own.clone()) {
            // It may use a module that its feature does not name, and that is on for the host.
            Err(Error::Compile(messages)) if own != *modules && messages.contains("is gated") => {
                with(modules.clone())
            }
            other => other,
        }
    }

    fn hash(&self, inputs: &Inputs, files: &Snapshot) -> Result<Hash> {
        let mut hash = self.of.platform.and(self.of.options.join(",").as_bytes());
        if inputs.has_crates {
            hash = hash.and(self.of.crates()?.as_bytes());
        }
        let root = self.of.folder.join("src/lib.rs");
        Ok(files.hash(hash, &inputs.variables, |path, text| match self.module {
            Some(_) if portable(path) == portable(&root) => without_modules(text),
            _ => text.into(),
        }))
    }
}

/// The crate's root without its list of modules, so that adding one leaves the other parts current.
fn without_modules(root: &[u8]) -> Vec<u8> {
    let is_listing = |line: &str| {
        let declares = ["mod ", "pub mod "].iter().any(|start| line.starts_with(start));
        declares && line.find(';') == Some(line.len() - 1) || line.starts_with("#[cfg(feature = ")
    };
    let text = String::from_utf8_lossy(root);
    let lines = Vec::from_iter(text.lines().map(|line| if is_listing(line) { "" } else { line }));
    lines.join("\n").trim_end().into()
}
