//! The CUDA driver's entry points, answered by NVIDIA's library or by the emulator.
//!
//! cust expects to be linked against `libcuda`. This crate defines those symbols instead and loads
//! NVIDIA's library at run time, so a program builds with no toolkit and starts with no driver.
//!
//! A program that just starts cust gets the device that `CBE_DEVICE` names, and each failure's full
//! report on standard error. One that calls [`select`] first chooses for itself, and gets the
//! reports from [`take_failure`].

mod choice;
mod diagnosis;
pub mod emulated;
mod entry_points;
mod failure;
pub mod host;
mod mark;
mod module;
mod nvidia;
mod panic;
mod plain;
pub mod record;
mod timeline;
pub mod watch;

pub use choice::{Backend, Choice, backend, is_emulated, select, show_only, start};
pub use diagnosis::{Cause, Unavailable, given_by_slurm};
pub use emulator::FaultKind;
pub use entry_points::cuGraphicsGLRegisterBuffer;
pub use failure::{Code, Failure, refuse, take_failure};
pub use nvidia::{CudaVersion, library_path};
pub use panic::{KernelPanic, kernel_panic};
