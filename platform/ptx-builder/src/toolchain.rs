//! Running the pinned rustc.

use crate::stamp::{self, Hash};
use crate::{Error, KernelFile, Result, at, core_patch, sources, tidy, workspace_root};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, io};

/// The one compiler that builds kernels, whichever builds the host.
pub const RUST_VERSION: &str = "1.95.0";

const TARGET: &str = "nvptx64-nvidia-cuda";

/// For `core`, `gpu-std` and kernels alike.
const GPU_FLAGS: [&str; 9] = [
    "--target=nvptx64-nvidia-cuda",
    "-Ctarget-cpu=sm_70",
    "-Ctarget-feature=+ptx70",
    "-Copt-level=3",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    // Anything more is DWARF that NVIDIA's JIT takes for a debug build.
    "-Cdebuginfo=line-directives-only",
    // Without these two, rustc and LLVM each copy a barrier into both arms of a branch.
    "-Zmir-enable-passes=-JumpThreading",
    "-Cllvm-args=-force-attribute=convergent",
];

/// What is not inlined from `core` is mostly formatting. Small, it takes NVIDIA's JIT far less time.
const CORE_FLAGS: [&str; 2] = ["-Copt-level=z", r#"--cfg=feature="optimize_for_size""#];

/// The pinned rustc, with `core` and `gpu-std` built for the GPU.
pub struct Toolchain {
    /// The installed toolchain.
    installed: PathBuf,
    /// Our own sysroot, under `target/`.
    sysroot: PathBuf,
    platform: Hash,
}

impl Toolchain {
    /// The folder of the pinned compiler, if it is installed with its `rust-src`.
    pub fn installed() -> Option<PathBuf> {
        let commands = [&["rustc"][..], &["rustup", "run", RUST_VERSION, "rustc"]];
        commands.into_iter().find_map(pinned_sysroot)
    }

    /// Finds the compiler. The first call in a checkout also builds `core`, which takes a while.
    pub fn find() -> Result<Self> {
        let installed = Self::installed().ok_or(Error::NoToolchain)?;
        let recipe =
            format!("{RUST_VERSION}{GPU_FLAGS:?}{CORE_FLAGS:?}{}", include_str!("core_patch.rs"));
        let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
        let sysroot = workspace_root()
            .join(target)
            .join(format!("kernel-sysroot/{}", Hash::default().and(recipe.as_bytes())));
        let toolchain = Self { installed, sysroot, platform: stamp::platform()? };
        once(&toolchain.sysroot, || toolchain.build_core())?;
        once(&toolchain.gpu_std_dir(), || toolchain.build_gpu_std())?;
        Ok(toolchain)
    }

    /// Compiles one kernel file.
    pub fn compile(&self, file: &KernelFile) -> Result<String> {
        self.compile_with(file, "", Command::output)
    }

    /// Like [`Self::compile`], with `items` added to the crate's root, where the file is a module.
    /// `execute` runs the compiler, and so can limit it.
    pub fn compile_with(
        &self,
        file: &KernelFile,
        items: &str,
        execute: impl FnOnce(&mut Command) -> io::Result<Output>,
    ) -> Result<String> {
        let scratch = Scratch::new(&self.sysroot)?;
        let mut rustc = self.for_kernels("rustc", file);
        // Only a linked output makes rustc merge in `core`. Verbose output has `tidy`'s input.
        rustc.args(["--crate-type=staticlib", "-Clto=fat", "--emit=asm,link,dep-info"]);
        // The back end runs this pass too, but without the analysis that it needs to use what
        // `gpu-std` says about a pointer anywhere but at the top of a kernel.
        rustc.arg("-Cpasses=function(require<domtree>,infer-address-spaces)");
        // Strength reduction trades one index for several 64-bit ones, which a GPU pays for.
        rustc.arg("-Cllvm-args=-disable-lsr");
        rustc.args(["-Zverbose-asm", "-Awarnings", "--out-dir"]).arg(&scratch.0);
        match run_with(rustc, Some((&(crate_root(file)? + items), &scratch.0)), execute) {
            // That is all that LLVM says, with no file or line.
            Err(Error::Compile(messages)) if messages.contains("unsupported library call") => {
                return Err(Error::Compile(format!(
                    "{}: the GPU lacks an operation here, such as a cast between u128 and a float",
                    file.path().display()
                )));
            }
            other => other?,
        }

        let inputs = dependencies(&sources::read(&scratch.0.join("kernels.d"))?);
        let names: Vec<String> = inputs.iter().map(|path| stamp::portable(path)).collect();
        let ptx = tidy::tidy(&sources::read(&scratch.0.join("kernels.s"))?, &names)?;
        Ok(stamp::header(&inputs, self.platform)? + &ptx)
    }

    /// Runs clippy over `gpu-std` and `files` as the GPU sees them. Any warning is an error.
    pub fn lint(&self, files: &[KernelFile]) -> Result<()> {
        let scratch = Scratch::new(&self.sysroot)?;
        let check = |mut clippy: Command, root: Option<(&str, &Path)>| {
            clippy.args(["--emit=metadata", "-Dwarnings", "-Dclippy::undocumented_unsafe_blocks"]);
            clippy.arg("--out-dir").arg(&scratch.0);
            run(clippy, root)
        };
        check(self.for_gpu_std("clippy-driver"), None)?;
        files.iter().try_for_each(|file| {
            let mut clippy = self.for_kernels("clippy-driver", file);
            clippy.arg("--crate-type=rlib");
            check(clippy, Some((&crate_root(file)?, &scratch.0)))
        })
    }

    fn build_core(&self) -> Result<()> {
        let library = |name: &str| {
            let mut rustc = self.for_gpu("rustc", name);
            rustc.args(["--crate-type=rlib", "-Zforce-unstable-if-unmarked", "--cap-lints=allow"]);
            rustc.arg("--out-dir").arg(self.sysroot.join("lib/rustlib").join(TARGET).join("lib"));
            rustc
        };
        let core_src = self.installed.join(CORE_SRC);
        let mut core = library("core");
        core.current_dir(&core_src).args(CORE_FLAGS);
        for folder in [&core_src, &self.sysroot] {
            core.arg(remap(folder, "library/core/src"));
        }
        let root = core_patch::patched_root(&core_src, &self.sysroot)?;
        run(core, Some((&root, &self.sysroot)))?;

        // rustc insists on this crate, but LLVM expands everything that it would provide.
        let empty = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]";
        run(library("compiler_builtins"), Some((empty, &self.sysroot)))
    }

    fn build_gpu_std(&self) -> Result<()> {
        let mut macros = self.tool("rustc", "gpu_std_macros");
        macros.args(["platform/gpu-std/macros/src/lib.rs", "--crate-type=proc-macro"]);
        macros.args(["--extern=proc_macro", "--out-dir"]).arg(self.gpu_std_dir());
        run(macros, None)?;

        let mut gpu_std = self.for_gpu_std("rustc");
        gpu_std.args(["-Awarnings", "--out-dir"]).arg(self.gpu_std_dir());
        run(gpu_std, None)
    }

    fn gpu_std_dir(&self) -> PathBuf {
        self.sysroot.join(format!("gpu-std-{}", self.platform))
    }

    fn tool(&self, program: &str, crate_name: &str) -> Command {
        let mut command = Command::new(self.installed.join("bin").join(program));
        // The NVPTX back end's features are unstable. Pinning the version is what makes them safe.
        command.env("RUSTC_BOOTSTRAP", "1").current_dir(workspace_root());
        command.args(["--edition=2024", "--crate-name", crate_name]);
        command.arg(remap(workspace_root(), ""));
        command
    }

    fn for_gpu(&self, program: &str, crate_name: &str) -> Command {
        let mut command = self.tool(program, crate_name);
        command.args(GPU_FLAGS).arg("--sysroot").arg(&self.sysroot);
        command
    }

    fn for_gpu_std(&self, program: &str) -> Command {
        let mut command = self.for_gpu(program, "gpu_std");
        command.args(["platform/gpu-std/src/lib.rs", "--crate-type=rlib"]);
        command.args(["--extern=gpu_std_macros", "-L"]).arg(self.gpu_std_dir());
        command
    }

    fn for_kernels(&self, program: &str, file: &KernelFile) -> Command {
        let mut command = self.for_gpu(program, "kernels");
        command.args(["--extern=gpu_std", "-L"]).arg(self.gpu_std_dir());
        command.arg(format!("--cfg=kernel_file={:?}", file.name()));
        command
    }
}

const CORE_SRC: &str = "lib/rustlib/src/rust/library/core/src";

/// The sysroot of the rustc that `command` starts, if it is the pinned one and has `rust-src`.
fn pinned_sysroot(command: &[&str]) -> Option<PathBuf> {
    let ask = |question| {
        let output = Command::new(command[0]).args(&command[1..]).arg(question).output().ok()?;
        String::from_utf8(output.stdout).ok()
    };
    let pinned = ask("--version")?.starts_with(&format!("rustc {RUST_VERSION} "));
    let sysroot = PathBuf::from(ask("--print=sysroot")?.trim_end());
    (pinned && sysroot.join(CORE_SRC).is_dir()).then_some(sysroot)
}

/// A crate of just this kernel file and the files that it uses.
fn crate_root(file: &KernelFile) -> Result<String> {
    let mut root = "#![no_std] #![feature(abi_ptx, asm_experimental_arch)] \
                    #![allow(unused_features)] extern crate gpu_std;\n"
        .to_owned();
    for (index, path) in file.modules()?.iter().enumerate() {
        // A borrowed file's kernels are left out, and with them the use of its other items.
        let lints = if index == 0 { "" } else { "#[allow(unused)]" };
        let name = sources::stem(path).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        root += &format!("{lints} #[path = {path:?}] pub mod r#{name};\n");
    }
    Ok(root)
}

/// The files that rustc read, from its Makefile-style list.
fn dependencies(list: &str) -> Vec<PathBuf> {
    let paths = list.lines().filter_map(|line| line.strip_suffix(':'));
    let paths = paths.map(|path| workspace_root().join(path.replace("\\ ", " ")));
    paths.filter(|path| path.is_file()).collect()
}

fn remap(from: &Path, to: &str) -> OsString {
    OsString::from_iter([
        "--remap-path-prefix=".as_ref(),
        from.as_os_str(),
        "=".as_ref(),
        to.as_ref(),
    ])
}

/// Runs a compiler. `root` is source text for its standard input, and a folder to keep that in.
fn run(compiler: Command, root: Option<(&str, &Path)>) -> Result<()> {
    run_with(compiler, root, Command::output)
}

fn run_with(
    mut compiler: Command,
    root: Option<(&str, &Path)>,
    execute: impl FnOnce(&mut Command) -> io::Result<Output>,
) -> Result<()> {
    if let Some((text, folder)) = root {
        let path = folder.join("root.rs");
        let input = fs::write(&path, text).and_then(|()| File::open(&path)).map_err(at(&path))?;
        compiler.arg("-").stdin(input);
    }
    let output = execute(&mut compiler).map_err(at(compiler.get_program().as_ref()))?;
    if !output.status.success() {
        return Err(Error::Compile(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(())
}

/// Fills `folder` with `build`, unless this or another process has already.
fn once(folder: &Path, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let done = folder.join("done");
    fs::create_dir_all(folder).map_err(at(folder))?;
    let lock = File::create(folder.join("lock")).map_err(at(folder))?;
    lock.lock().map_err(at(folder))?;
    if !done.exists() {
        build()?;
        File::create(&done).map_err(at(&done))?;
    }
    Ok(())
}

/// A folder for one run of the compiler, removed afterwards.
struct Scratch(PathBuf);

impl Scratch {
    fn new(parent: &Path) -> Result<Self> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        let path = parent.join(format!("scratch-{}-{count}", process::id()));
        fs::create_dir_all(&path).map_err(at(&path))?;
        Ok(Self(path))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
