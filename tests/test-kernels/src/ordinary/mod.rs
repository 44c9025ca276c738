//! Kernels as people write them who know Rust, and have not read how it is compiled here.

pub mod generic;
pub mod memory;
pub mod names;
pub mod parameters;
pub mod resources;
pub mod rust_cuda;
pub mod tiles;
