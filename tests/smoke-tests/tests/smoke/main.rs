//! `cbe` and `burn` as an administrator runs them, on fake machines.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod burn;
mod cards;
mod diagnoses;
mod machine;
mod node;
mod report;
mod run_all;
