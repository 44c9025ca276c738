//! How a run can end badly, and the exit code for each way.

use cust::error::CudaError;
use driver::{Backend, Unavailable};
use std::process::ExitCode;

/// The exit codes of every sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    /// A wrong result or a kernel fault.
    Failed = 1,
    /// Bad usage or input.
    Usage = 2,
    /// This machine cannot run it.
    Machine = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A reason not to go ahead. Inside a variant it skips that variant, and the others still run.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The flags or the input ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
    /// This machine lacks something.
    #[error("{0}")]
    Machine(String),
}

/// The exit code for an error, and the fullest account of it that there is.
pub fn explain(error: &anyhow::Error) -> (Exit, String) {
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        let exit = if matches!(refusal, Refusal::Usage(_)) { Exit::Usage } else { Exit::Machine };
        return (exit, refusal.to_string());
    }
    if let Some(unavailable) = error.downcast_ref::<Unavailable>() {
        let hint = "To run without a GPU, pass `--device emulator`.";
        return (Exit::Machine, format!("{unavailable}\n{hint}"));
    }
    if let Some(account) = crate::emulation::explain_fault() {
        return account;
    }
    if let Some(panic) = launch::kernel_panic() {
        return (Exit::Failed, panic.to_string());
    }
    let failure = match error.downcast_ref::<CudaError>() {
        Some(_) => driver::take_failure(),
        None => error.downcast_ref().cloned(),
    };
    match (failure, error.downcast_ref::<CudaError>()) {
        (Some(failure), _) => match Unavailable::from_failure(&failure) {
            Some(_) if driver::backend() == Some(Backend::Emulator) => {
                (Exit::Machine, failure.to_string())
            }
            Some(unavailable) => explain(&unavailable.into()),
            None => (Exit::Failed, failure.to_string()),
        },
        // Its `Display` can panic.
        (None, Some(error)) => (Exit::Failed, format!("cust failed with {error:?}")),
        (None, None) => (Exit::Failed, format!("{error:#}")),
    }
}
