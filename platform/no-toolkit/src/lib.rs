//! Replaces cust's search for a CUDA toolkit. The `driver` crate defines the symbols instead.

/// Links nothing.
pub fn include_cuda() {}
