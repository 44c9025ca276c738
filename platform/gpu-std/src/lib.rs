//! What kernels call. Start a kernel file with `use gpu_std::prelude::*;`.
//!
//! Kernel files compile twice. The GPU's build becomes PTX. The host's build checks their types
//! and gives `launch!` their signatures; there, whatever needs a GPU panics if it is called.

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(asm_experimental_arch, core_float_math, link_llvm_intrinsics, stdarch_nvptx),
    allow(internal_features)
)]
#![cfg_attr(not(target_arch = "nvptx64"), allow(unused, clippy::diverging_sub_expression))]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

#[macro_use]
mod backend;

pub mod atomic;
pub mod constant;
pub mod float;
mod kernel;
pub mod memory;
pub mod panic;
pub mod pixel;
mod plain;
pub mod plane;
pub mod print;
pub mod texture;
pub mod thread;
pub mod warp;
pub mod wide;

pub use gpu_std_macros::{kernel, plain};
pub use kernel::{Kernel, Param, Ptx};
pub use plain::Plain;

#[doc(hidden)]
#[cfg(not(target_arch = "nvptx64"))]
pub use {bytemuck::Zeroable, cust_core::DeviceCopy};

// Lets this crate use its own attributes.
extern crate self as gpu_std;

/// Everything that a kernel file usually needs.
pub mod prelude {
    pub use crate::atomic::Atomic;
    pub use crate::float::{FastFloat, GpuFloat};
    pub use crate::memory::{Global, Shared, read_only};
    pub use crate::pixel::Rgba;
    pub use crate::plane::{self, Input, Layout, Output};
    pub use crate::texture::{Texture1d, Texture2d};
    pub use crate::wide::{SplitWide, Wide};
    pub use crate::{constant, kernel, plain, println, shared_array, thread, warp};
}
