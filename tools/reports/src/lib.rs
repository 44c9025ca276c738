//! What the samples say and the tools read: reports, verdicts, tables and counts.

pub mod burn;
pub mod count;
mod error;
mod profile;
mod report;
mod row;
pub mod table;
mod timing;

pub use error::{Exit, Problem, Refusal, explain};
pub use profile::Profile;
pub use report::{DeviceInfo, DeviceKind, FORMAT, Report, Status};
pub use row::{Check, Row};
pub use timing::Timing;
