//! Two matrix products for speed. Each first copies its factors into the order that it reads them in.

pub mod pipelined;
pub mod split;
