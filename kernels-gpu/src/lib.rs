//! The kernels of every sample, a file each. Edit one, and `cargo run -p <sample>` runs the edit.

gpu_std::include_ptx!();

pub mod tuned;

#[cfg(feature = "burn")]
pub mod burn;
#[cfg(feature = "dot")]
pub mod dot;
#[cfg(feature = "everyday")]
pub mod everyday;
#[cfg(feature = "hashtable")]
pub mod hashtable;
#[cfg(feature = "heat")]
pub mod heat;
#[cfg(feature = "hello")]
pub mod hello;
#[cfg(feature = "histogram")]
pub mod histogram;
#[cfg(feature = "interop")]
pub mod interop;
#[cfg(feature = "julia")]
pub mod julia;
#[cfg(feature = "lock")]
pub mod lock;
#[cfg(feature = "locks")]
pub mod locks;
#[cfg(feature = "matmul")]
pub mod matmul;
#[cfg(feature = "ray")]
pub mod ray;
#[cfg(feature = "reduce")]
pub mod reduce;
#[cfg(feature = "ripple")]
pub mod ripple;
#[cfg(feature = "shared_bitmap")]
pub mod shared_bitmap;
#[cfg(feature = "streams")]
pub mod streams;
#[cfg(feature = "sums")]
pub mod sums;
#[cfg(feature = "transpose")]
pub mod transpose;
#[cfg(feature = "unroll")]
mod unroll;
#[cfg(feature = "vector_sum")]
pub mod vector_sum;
