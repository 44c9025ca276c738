//! The commands of the `cbe` program, which `cargo xtask` hands over to.
//!
//! Whatever touches a GPU runs in a child process with a time limit, since a bad machine can hang
//! or kill any process that does.

pub mod bench;
mod between;
pub mod doctor;
mod junit;
pub mod machine;
mod outcome;
mod peers;
pub mod probe;
pub mod report;
pub mod run_all;
mod samples;
mod speed;
mod summary;
pub mod tools;

pub use outcome::Outcome;
pub use samples::Sample;
