//! What kernels call. Start a kernel file with `use gpu_std::prelude::*;`.
//!
//! Kernel files compile twice. The GPU's build becomes PTX. The host's build checks their types
//! and gives `launch!` their signatures; there, arithmetic works too, so a kernel and its CPU
//! reference can share helpers, and whatever needs threads or GPU memory panics if it is called.

#![cfg_attr(
    target_arch = "nvptx64",
    feature(link_llvm_intrinsics, stdarch_nvptx),
    allow(internal_features)
)]
#![cfg_attr(not(target_arch = "nvptx64"), allow(unused, clippy::diverging_sub_expression))]

#[macro_use]
mod backend;

pub mod atomic;
pub mod constant;
pub mod float;
pub mod half;
mod kernel;
pub mod memory;
pub mod panic;
pub mod pixel;
mod plain;
pub mod plane;
pub mod ptx;
mod shared;
pub mod tensor;
pub mod texture;
pub mod thread;
pub mod warp;
pub mod wide;

pub use gpu_std_macros::{address_space, kernel, plain};
pub use kernel::{Compiled, Kernel, Param};
pub use plain::Plain;
pub use ptx::Ptx;
pub use std::{dbg, eprint, eprintln, print, println};

/// What this crate's macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use crate::kernel::{NotCompiledFor, Passing, instance, takes, travels_whole};
    pub use crate::plain::{Field, Padding, PodField, field};
    pub use crate::shared::{SharedStatic, shared_array};
    #[cfg(not(target_arch = "nvptx64"))]
    pub use {bytemuck::Zeroable, cust_core::DeviceCopy};
}

// Lets this crate use its own attributes.
extern crate self as gpu_std;

/// Everything that a kernel file usually needs.
pub mod prelude {
    pub use crate::atomic::Atomic;
    pub use crate::float::{FastFloat, GpuFloat};
    pub use crate::half::f16;
    pub use crate::memory::{Global, Shared, read_only};
    pub use crate::pixel::Rgba;
    pub use crate::plane::{self, Input, Layout, Output};
    pub use crate::texture::{Texture1d, Texture2d};
    pub use crate::wide::{SplitWide, Wide};
    pub use crate::{
        Plain, address_space, constant, kernel, plain, shared_array, tensor, thread, warp,
    };
    pub use crate::{dbg, eprint, eprintln, print, println};
}
