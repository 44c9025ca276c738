//! Compiles a Rust kernel file to PTX, with rustc's own NVPTX back end.
//!
//! A crate with kernels keeps `src/<name>.rs` and its committed `ptx/<name>.ptx`, calls
//! [`build_script`] from `build.rs`, and has `gpu_std::include_ptx!()` at the top of its root.

mod constants;
mod core_patch;
mod sources;
mod stamp;
mod tidy;
mod toolchain;

pub use checkout::workspace_root;
pub use sources::KernelFile;
pub use toolchain::{RUST_VERSION, Toolchain};

use std::path::{Path, PathBuf};
use std::{env, fmt, fs, io, process};

/// Why there is no PTX.
#[derive(Debug)]
pub enum Error {
    /// The pinned compiler or its `rust-src` is not installed.
    NoToolchain,
    /// rustc refused the code. Holds its messages.
    Compile(String),
    /// The kernel calls a function that has no GPU version.
    Undefined(String),
    Io(PathBuf, io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoToolchain => write!(
                f,
                "compiling kernels needs Rust {RUST_VERSION} with rust-src: run `cargo xtask setup`"
            ),
            Self::Compile(messages) => f.write_str(messages.trim_end()),
            Self::Undefined(name) => write!(f, "the kernel calls `{name}`, which the GPU lacks"),
            Self::Io(path, error) => write!(f, "{}: {error}", path.display()),
        }
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// For `map_err`: names the file that an I/O error is about.
fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Io(path.to_owned(), error)
}

/// The whole `build.rs` of a crate with kernels: uses the committed PTX of each kernel file if it
/// was built from today's sources, and compiles the file otherwise.
pub fn build_script() {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    if let Err(error) = prepare(&variable("CARGO_MANIFEST_DIR"), &variable("OUT_DIR")) {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn prepare(package: &Path, out_dir: &Path) -> Result<()> {
    let mut watched = vec![package.join("src")];
    watched.extend(sources::PLATFORM.map(|folder| workspace_root().join(folder)));

    let platform = stamp::platform()?;
    let mut toolchain = None;
    let mut statics = String::new();
    for file in KernelFile::all_in(package)? {
        let name = file.name();
        let built = out_dir.join(format!("{name}.ptx"));
        let current = |path: &Path| stamp::read_current(path, platform);
        let ptx = match current(&file.committed_ptx()).or_else(|| current(&built)) {
            Some(ptx) => ptx,
            None => match &toolchain {
                Some(toolchain) => toolchain,
                None => toolchain.insert(Toolchain::find()?),
            }
            .compile(&file)?,
        };
        watched.extend(stamp::sources_of(&ptx));
        fs::write(&built, ptx).map_err(at(&built))?;
        statics += &format!("pub static {name}: Ptx = Ptx(include_str!(\"{name}.ptx\"));\n");
    }

    // Relative paths, so that a copy of the checkout watches its own files and not the original's.
    let up = "../".repeat(package.ancestors().take_while(|it| *it != workspace_root()).count());
    for path in &watched {
        let path = Path::new(&up).join(stamp::portable(path));
        println!("cargo::rerun-if-changed={}", path.display());
    }

    let module = format!(
        "/// The PTX of each kernel file.
        #[allow(non_upper_case_globals)]
        pub mod ptx {{ use gpu_std::Ptx; {statics} }}"
    );
    let path = out_dir.join("ptx.rs");
    fs::write(&path, module).map_err(at(&path))
}
