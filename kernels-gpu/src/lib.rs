//! The kernels of every sample, a file each. Edit one, and `cargo run -p <sample>` runs the edit.

#![no_std]

gpu_std::include_ptx!();

pub mod burn;
pub mod dot;
pub mod hashtable;
pub mod heat;
pub mod heat_tuned;
pub mod hello;
pub mod histogram;
pub mod interop;
pub mod julia;
pub mod lock;
pub mod locks;
pub mod ray;
pub mod reduce;
pub mod ripple;
pub mod shared_bitmap;
pub mod streams;
pub mod sums;
pub mod transpose;
mod unroll;
pub mod vector_sum;
