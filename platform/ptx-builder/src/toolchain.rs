//! The pinned rustc, and its flags.

use crate::{Error, Result, error::at, files, sysroot, workspace_root};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io};

/// The one compiler that builds kernels, whichever builds the host.
pub const RUST_VERSION: &str = "1.95.0";

pub(crate) const TARGET: &str = "nvptx64-nvidia-cuda";

/// Where `rust-src` is in a toolchain.
pub(crate) const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// For every crate.
pub(crate) const GPU_FLAGS: [&str; 9] = [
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
    // Other threads write what a `&mut [T]` into a `Global` or a `Shared` covers.
    "-Zmutable-noalias=no",
];

/// For every crate outside the sysroot: what the macros of `gpu-std` expand to.
pub(crate) const FEATURES: &str = "-Zcrate-attr=feature(abi_ptx,asm_experimental_arch)";

/// For the crate with the kernels, into which the others are merged.
const KERNEL_FLAGS: [&str; 13] = [
    // The back end runs this pass too, but without the analysis that it needs to use what
    // `gpu-std` says about a pointer anywhere but at the top of a kernel.
    "-Cpasses=function(require<domtree>,infer-address-spaces)",
    // Strength reduction trades one index for several 64-bit ones, which a GPU pays for.
    "-Cllvm-args=-disable-lsr",
    // An array stays in registers only if every loop over it is written out.
    "-Cllvm-args=-unroll-threshold=2000",
    // Other loops take up to 8 turns at once, so that their loads overlap. A bounds check is a
    // second way out of a loop. Counting the turns may cost a little, but not a 64-bit division.
    "-Cllvm-args=-unroll-partial-threshold=600",
    "-Cllvm-args=-unroll-max-count=8",
    "-Cllvm-args=-unroll-runtime-multi-exit",
    "-Cllvm-args=-scev-cheap-expansion-budget=24",
    // There is no library to call for a 128-bit integer's conversion to a float.
    "-Cllvm-args=-expand-fp-convert-bits=64",
    // Its comments say where each instruction was inlined.
    "-Zverbose-asm",
    // An instruction that is moved or merged would otherwise have no line.
    "-Cllvm-args=-pick-merged-source-locations",
    // With `debug_assert!` on, these two would follow it, and slow every kernel.
    "-Coverflow-checks=no",
    "-Zub-checks=no",
    // The host's build of the same code gives the warnings.
    "-Awarnings",
];

/// The pinned rustc, with `core` and `std` built for the GPU.
#[derive(Clone)]
pub struct Toolchain {
    pub(crate) installed: PathBuf,
    /// Our own, under `target/`.
    pub(crate) sysroot: PathBuf,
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
        let toolchain = Self { installed, sysroot: sysroot::location() };
        toolchain.prepare_sysroot()?;
        Ok(toolchain)
    }

    /// The folder with `core` and `std` for the GPU.
    pub fn sysroot(&self) -> &Path {
        &self.sysroot
    }

    pub(crate) fn tool(&self, program: &str) -> Command {
        let mut command = Command::new(self.installed.join("bin").join(program));
        // The NVPTX back end's features are unstable. Pinning the version is what makes them safe.
        command.env("RUSTC_BOOTSTRAP", "1").env("RUSTC_ICE", "0");
        command
    }

    /// `program` is rustc, or one that takes its flags.
    pub(crate) fn for_gpu(&self, program: &str, crate_name: &str) -> Command {
        let mut command = self.tool(program);
        command.current_dir(workspace_root()).args(self.flags());
        command.args(["--target", TARGET, "--edition=2024", "--crate-name", crate_name]);
        command
    }

    /// [`GPU_FLAGS`], the sysroot, and what keeps this machine's paths out of the PTX. Code that is
    /// not the author's appears under `library/`.
    pub(crate) fn flags(&self) -> Vec<String> {
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
        let registries = fs::read_dir(home.join("registry/src")).into_iter().flatten().flatten();
        let mut libraries = Vec::from_iter(registries.map(|registry| registry.path()));
        libraries.sort();
        libraries.extend([home.join("git/checkouts"), self.installed.join(LIBRARY)]);

        let remap = |from: &Path, to| format!("--remap-path-prefix={}={to}", from.display());
        let mut flags = Vec::from(GPU_FLAGS.map(String::from));
        flags.push(format!("--sysroot={}", self.sysroot.display()));
        flags.extend([remap(workspace_root(), ""), remap(&self.sysroot, "")]);
        flags.extend(libraries.iter().map(|folder| remap(folder, "library")));
        flags
    }
}

/// What rustc writes for a crate of kernels.
pub(crate) struct Outputs(PathBuf);

impl Outputs {
    /// Nothing from an earlier run is left in `folder`.
    pub fn fresh_in(folder: &Path) -> Result<Self> {
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).map_err(at(folder))?;
        Ok(Self(folder.into()))
    }

    pub fn assembly(&self) -> PathBuf {
        self.0.join("kernels.s")
    }

    /// The list of the files and the environment variables that it read.
    pub fn dep_info(&self) -> PathBuf {
        self.0.join("kernels.d")
    }

    /// If LLVM gave up, this is under a temporary name.
    pub fn llvm_ir(&self) -> Result<String> {
        let all = files::all_in(&self.0)?;
        all.iter()
            .filter(|path| path.extension().is_some_and(|it| it == "ll"))
            .map(|path| files::read(path))
            .collect()
    }

    pub fn flags(&self, debug_assertions: bool) -> Vec<String> {
        let files = [
            ("asm", self.assembly()),
            ("llvm-ir", self.0.join("kernels.ll")),
            ("dep-info", self.dep_info()),
        ];
        let mut flags =
            Vec::from(files.map(|(kind, path)| format!("--emit={kind}={}", path.display())));
        flags.push(format!("-Ztemps-dir={}", self.0.display()));
        flags.push(format!("-Cdebug-assertions={debug_assertions}"));
        flags.extend(KERNEL_FLAGS.map(String::from));
        flags
    }
}

/// The sysroot of the rustc that `command` starts, if it is the pinned one and has `rust-src`.
fn pinned_sysroot(command: &[&str]) -> Option<PathBuf> {
    let ask = |question| {
        let output = Command::new(command[0]).args(&command[1..]).arg(question).output().ok()?;
        String::from_utf8(output.stdout).ok()
    };
    let pinned = ask("--version")?.starts_with(&format!("rustc {RUST_VERSION} "));
    let sysroot = PathBuf::from(ask("--print=sysroot")?.trim_end());
    (pinned && sysroot.join(LIBRARY).join("core").is_dir()).then_some(sysroot)
}

pub(crate) fn run(compiler: Command) -> Result<()> {
    run_with(compiler, Command::output)
}

pub(crate) fn run_with(
    mut compiler: Command,
    execute: impl FnOnce(&mut Command) -> io::Result<Output>,
) -> Result<()> {
    let output = execute(&mut compiler).map_err(at(compiler.get_program().as_ref()))?;
    if !output.status.success() {
        return Err(Error::Compile(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(())
}
