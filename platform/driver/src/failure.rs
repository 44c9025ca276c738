//! What went wrong in a driver call. cust keeps too little of it, so it is recorded here.

use cust_raw::CUresult;
use emulator::FaultKind;
use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

/// A driver's result code. Unlike cust's `CUresult`, it can hold codes that are newer than cust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Code(pub i32);

impl Code {
    pub const SUCCESS: Self = Self(0);

    /// Whether it says that a kernel was stopped, after which its context refuses all work.
    pub(crate) fn is_fault(self) -> bool {
        matches!(self.0, 700 | 702 | 710 | 714..=719)
    }

    /// The code as cust spells it, if cust knows it.
    pub fn known(self) -> Option<CUresult> {
        let known = matches!(
            self.0,
            0..=8 | 34 | 100..=102 | 200..=202 | 205..=224 | 300..=304 | 400 | 401 | 500 | 600
                | 700..=705 | 708..=720 | 800..=809 | 900..=911 | 999
        );
        // SAFETY: those are exactly the values of the `#[repr(i32)]` enum.
        known.then(|| unsafe { std::mem::transmute::<i32, CUresult>(self.0) })
    }
}

impl From<CUresult> for Code {
    fn from(result: CUresult) -> Self {
        Self(result as i32)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.known().map(|known| format!("{known:?}"));
        match name.or_else(|| crate::nvidia::error_name(*self)) {
            Some(name) => write!(f, "{name} ({})", self.0),
            None => write!(f, "error {}", self.0),
        }
    }
}

/// A driver call that failed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub code: Code,
    /// The entry point, such as `cuModuleLoadDataEx`.
    pub call: &'static str,
    /// The JIT compiler's log, or the emulator's report. May be empty.
    pub detail: String,
    /// What stopped a kernel, if the emulator or the kernel's own panic has told. `detail` is its report.
    pub fault: Option<FaultKind>,
}

impl Failure {
    /// The entry point fills in its own name.
    pub(crate) fn new(code: impl Into<Code>, detail: impl Into<String>) -> Self {
        Self { code: code.into(), call: "", detail: detail.into(), fault: None }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} failed with {}", self.call, self.code)?;
        if !self.detail.is_empty() {
            write!(f, "\n{}", self.detail.trim_end())?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}

/// Each thread's first failure, oldest first. Later ones are mostly its echoes.
static FIRST: Mutex<Vec<(ThreadId, Failure)>> = Mutex::new(Vec::new());

/// This thread's first failure since it last asked. If it has none, the first of the threads that
/// worked for it.
///
/// Code that expects a call to fail, and carries on, calls this to forget the failure.
pub fn take_failure() -> Option<Failure> {
    let mut first = FIRST.lock().unwrap_or_else(PoisonError::into_inner);
    match first.iter().position(|(id, _)| *id == thread::current().id()) {
        Some(own) => Some(first.remove(own).1),
        None => first.drain(..).next().map(|(_, failure)| failure),
    }
}

pub(crate) type Outcome = Result<(), Failure>;

/// The outcome of a call that this crate made through its own entry point.
pub(crate) fn succeeded(result: CUresult) -> Outcome {
    match result {
        CUresult::CUDA_SUCCESS => Ok(()),
        _ => Err(Failure::new(result, "")),
    }
}

/// Records that `call` was not made, as the driver would have refused it or gone wrong.
pub fn refuse(call: &'static str, code: CUresult, why: String) -> CUresult {
    finish(call, Err(Failure::new(code, why)))
}

/// Records how `call` ended, and gives the result that cust is to see.
pub(crate) fn finish(call: &'static str, outcome: Outcome) -> CUresult {
    let Err(failure) = outcome else { return CUresult::CUDA_SUCCESS };
    let result = failure.code.known().unwrap_or(CUresult::CUDA_ERROR_UNKNOWN);
    // "Not ready" is an answer to a query, not a failure.
    let is_early = result == CUresult::CUDA_ERROR_NOT_READY;
    if !(is_early && call.ends_with("Query")) {
        let detail = match result {
            _ if is_early => "the event has not happened yet: call `synchronize` on it first".into(),
            CUresult::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES if failure.detail.is_empty() => {
                "the block's threads need more registers than a multiprocessor has. The card is not at \
                 fault: launch fewer threads in a block, or call `thread::limit_registers`"
                    .into()
            }
            _ => failure.detail,
        };
        let failure = Failure { call, detail, ..failure };
        crate::plain::report(&failure);
        let mut first = FIRST.lock().unwrap_or_else(PoisonError::into_inner);
        let me = thread::current().id();
        if first.iter().all(|(id, _)| *id != me) {
            first.push((me, failure));
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_thread_gets_its_own_first_failure() {
        let fail = |call| _ = finish(call, Err(Failure::new(Code(2), "")));
        thread::spawn(move || fail("a worker's")).join().unwrap();
        fail("mine");
        fail("its echo");
        let taken = [(); 3].map(|()| take_failure().map(|failure| failure.call));
        assert_eq!(taken, [Some("mine"), Some("a worker's"), None]);
    }
}
