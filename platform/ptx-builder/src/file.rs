//! Compiling one file of kernels with rustc alone, as for a lab. It can use no crate but `gpu-std`.

use crate::cargo::Package;
use crate::toolchain::{FEATURES, Outputs, run_with};
use crate::{Result, Toolchain, error::at, files, slashes, sysroot, tidy, workspace_root};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, path};

/// The toolchain, with `gpu-std` built for the GPU.
pub struct FileCompiler {
    toolchain: Toolchain,
    gpu_std: PathBuf,
}

impl FileCompiler {
    /// The module that a file becomes, whatever it is called.
    pub const MODULE: &str = "kernels::file";

    pub fn find() -> Result<Self> {
        let toolchain = Toolchain::find()?;
        let package = Package::in_checkout(&workspace_root().join("platform/gpu-std"));
        let gpu_std = package.build(&toolchain, "build", &[])?.swap_remove(0);
        Ok(Self { toolchain, gpu_std })
    }

    pub fn compile(&self, file: &Path) -> Result<String> {
        self.compile_with(file, "", Command::output)
    }

    /// Like [`Self::compile`], with `items` added to the crate's root, beside the module `file`.
    /// `execute` runs the compiler, and so can limit it.
    pub fn compile_with(
        &self,
        file: &Path,
        items: &str,
        execute: impl FnOnce(&mut Command) -> io::Result<Output>,
    ) -> Result<String> {
        let scratch = Scratch::new();
        let (outputs, root) = (Outputs::fresh_in(&scratch.0)?, scratch.0.join("root.rs"));
        let file = path::absolute(file).map_err(at(file))?;
        files::write(
            &root,
            format!("extern crate gpu_std; #[path = {file:?}] pub mod file;\n{items}"),
        )?;

        let mut rustc = self.toolchain.for_gpu("rustc", "kernels");
        rustc.arg("-").stdin(File::open(&root).map_err(at(&root))?).env_remove("KERNELS_PTX");
        rustc.args([FEATURES, "--crate-type=staticlib", "-Clto=fat", "--emit=link"]);
        rustc.args(outputs.flags(true)).arg("--out-dir").arg(&scratch.0);
        rustc.arg(format!("--extern=gpu_std={}", self.gpu_std.display()));
        // The crates that `gpu-std` uses, and those of its macros.
        for folder in
            [self.gpu_std.with_file_name("deps"), sysroot::build_folder().join("gpu/deps")]
        {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        tidy::finish(&outputs, crate::workspace_root(), run_with(rustc, execute), |_| true)
            .map(slashes::forward)
    }
}

/// A folder for one run of the compiler, removed afterwards.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        Self(sysroot::build_folder().join(format!("scratch-{}-{count}", process::id())))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
