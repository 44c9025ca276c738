//! Compiles Rust kernels to PTX, with rustc's own NVPTX back end.
//!
//! A crate of kernels calls one of two things from its `build.rs`. [`CudaBuilder`] compiles the
//! whole crate. [`build_script`] is for the crates of this workspace, whose PTX is committed.

mod cargo;
mod core_patch;
mod error;
mod file;
mod files;
mod parts;
mod root;
mod script;
mod slashes;
mod stamp;
mod sysroot;
mod tidy;
mod toolchain;

pub use error::{Error, Result};
pub use file::FileCompiler;
pub use files::all_in as sources_in;
pub use parts::{Part, Parts};
pub use root::{ONE_BUILD, running_root, workspace_root};
pub use script::{CudaBuilder, build_script};
pub use toolchain::{RUST_VERSION, Toolchain};
