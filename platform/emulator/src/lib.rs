//! Runs PTX on the CPU, finds faults in kernels, and counts their memory traffic.
//!
//! ```
//! use emulator::{Kernel, Machine, Shape};
//! use std::sync::Arc;
//!
//! let ptx = ".version 6.0
//!     .entry seven(.param .u64 out) {
//!         .reg .b64 address;
//!         ld.param.u64 address, [out];
//!         st.u8 [address], 7;
//!     }";
//! let mut machine = Machine::default();
//! let module = Arc::new(machine.load(0, ptx)?);
//! let kernel = Kernel::find(&module, "seven").unwrap();
//! let out = machine.allocate(0, 1)?;
//! machine.run(&kernel.launch(Shape::linear(1, 1), &[&out.to_le_bytes()])?)?;
//! assert_eq!(machine.read(out, 1)?, [7]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Text passes through `ptx` (syntax), `load` (names and layout) and `isa` (meaning) to become the
//! ops in `code`, and `flow` says what each access is for. `exec` runs the ops a warp at a time, with
//! `check`, `undefined`, `profile` and `trace` looking on.

mod check;
mod code;
pub mod estimate;
mod exec;
mod fault;
mod flow;
mod footprint;
mod isa;
mod kernel;
mod lanes;
pub mod limits;
mod load;
mod machine;
mod memory;
#[cfg(all(windows, target_env = "gnu", target_arch = "x86_64"))]
mod mingw;
mod place;
pub mod profile;
mod ptx;
mod role;
pub mod trace;
mod undefined;

pub use check::Kind;
pub use fault::{Actor, Element, Fault, FaultKind, Site, SourceLine};
pub use footprint::{Footprint, Touch};
pub use kernel::{Kernel, Launch, Shape};
pub use lanes::WARP_SIZE;
pub use load::{Module, own_name};
pub use machine::{Machine, Options, Ran, Refusal, Texture};
pub use profile::{Counters, KernelProfile};
pub use ptx::{PtxError, stack::stack_to_reserve};
