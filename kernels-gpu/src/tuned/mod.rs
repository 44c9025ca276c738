//! The kernels of the `tuned` variants. They go beyond the book, and are written for speed.

#[cfg(feature = "dot")]
pub mod dot;
#[cfg(feature = "hashtable")]
pub mod hashtable;
#[cfg(feature = "heat")]
pub mod heat;
#[cfg(feature = "histogram")]
pub mod histogram;
#[cfg(feature = "julia")]
pub mod julia;
#[cfg(feature = "matmul")]
pub mod matmul;
#[cfg(feature = "ray")]
pub mod ray;
#[cfg(feature = "reduce")]
pub mod reduce;
#[cfg(feature = "transpose")]
pub mod transpose;
#[cfg(feature = "vector_sum")]
pub mod vector_sum;
