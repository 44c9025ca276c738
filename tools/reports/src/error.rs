//! How a run can end badly, and the exit code for each way.

use cust::error::CudaError;
use driver::{Cause, Failure, FaultKind, Unavailable};
use serde::{Deserialize, Serialize};
use std::{fmt::Display, path::Path, process::ExitCode};

/// The exit codes of every sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Passed = 0,
    /// A wrong result or a kernel fault.
    Failed = 1,
    /// Bad usage or input.
    Usage = 2,
    /// This machine cannot run it.
    Machine = 3,
}

impl Exit {
    /// The one code for many parts of a run. A wrong result outranks all else.
    pub fn worst(exits: impl IntoIterator<Item = Self>) -> Self {
        let failures = exits.into_iter().filter(|&exit| exit != Self::Passed);
        failures.min_by_key(|&exit| exit as u8).unwrap_or(Self::Passed)
    }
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

impl Refusal {
    pub fn cannot_read(path: &Path, why: impl Display) -> Self {
        Self::Usage(format!("cannot read {}: {why}", path.display()))
    }

    pub fn cannot_write(path: &Path, why: impl Display) -> Self {
        Self::Usage(format!("cannot write {}: {why}", path.display()))
    }
}

/// An error that has been [explained](explain), so that it can leave its thread or its process.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
pub struct Problem {
    pub exit: Exit,
    pub reason: String,
}

impl Problem {
    pub fn of(error: &anyhow::Error) -> Self {
        let (exit, reason) = explain(error);
        Self { exit, reason }
    }

    /// One that stands for them all, if there are any.
    pub fn of_all(problems: impl IntoIterator<Item = Self>) -> Option<Self> {
        problems.into_iter().reduce(|all, it| Self {
            exit: Exit::worst([all.exit, it.exit]),
            reason: format!("{}\n{}", all.reason, it.reason),
        })
    }
}

/// The exit code for an error, and the fullest account of it that there is.
pub fn explain(error: &anyhow::Error) -> (Exit, String) {
    if let Some(Problem { exit, reason }) = error.downcast_ref() {
        return (*exit, reason.clone());
    }
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        let exit = if matches!(refusal, Refusal::Usage(_)) { Exit::Usage } else { Exit::Machine };
        return (exit, refusal.to_string());
    }
    if let Some(unavailable) = error.downcast_ref::<Unavailable>() {
        let hint = match unavailable.cause {
            Cause::WornOut | Cause::Ecc | Cause::RepairPending => "",
            _ => "\nTo run without a GPU, pass `--device emulator`.",
        };
        return (Exit::Machine, format!("{unavailable}{hint}"));
    }
    // cust's error is only a code, so the driver has kept the rest.
    let failure = match error.downcast_ref::<CudaError>() {
        Some(_) => driver::take_failure(),
        None => error.downcast_ref().cloned(),
    };
    match (failure, error.downcast_ref::<CudaError>()) {
        (Some(Failure { fault: Some(kind), detail, .. }), _) => {
            (if kind == FaultKind::Unsupported { Exit::Machine } else { Exit::Failed }, detail)
        }
        (Some(failure), _) => match Unavailable::from_failure(&failure) {
            Some(_) if driver::is_emulated() => (Exit::Machine, failure.to_string()),
            Some(unavailable) => explain(&unavailable.into()),
            None => (Exit::Failed, failure.to_string()),
        },
        (None, Some(error)) => (Exit::Failed, format!("cust failed with {error:?}")),
        (None, None) => (Exit::Failed, format!("{error:#}")),
    }
}
