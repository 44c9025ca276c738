//! What went wrong in a driver call. cust keeps too little of it, so it is recorded here.

use cust_raw::CUresult;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// A driver's result code. Unlike cust's `CUresult`, it can hold codes that are newer than cust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Code(pub i32);

impl Code {
    pub const SUCCESS: Self = Self(0);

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
}

impl Failure {
    /// The entry point fills in its own name.
    pub(crate) fn new(code: impl Into<Code>, detail: impl Into<String>) -> Self {
        Self { code: code.into(), call: "", detail: detail.into() }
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

static FIRST: Mutex<Option<Failure>> = Mutex::new(None);

/// The first failure since the last call of this function. Later ones are mostly its echoes.
///
/// Code that expects a call to fail, and carries on, calls this to forget the failure.
pub fn take_failure() -> Option<Failure> {
    FIRST.lock().unwrap_or_else(PoisonError::into_inner).take()
}

/// Records how `call` ended, and gives the result that cust is to see.
pub(crate) fn finish(call: &'static str, result: Result<(), Failure>) -> CUresult {
    let Err(failure) = result else { return CUresult::CUDA_SUCCESS };
    let result = failure.code.known().unwrap_or(CUresult::CUDA_ERROR_UNKNOWN);
    // "Not ready" is an answer to a query, not a failure.
    if result != CUresult::CUDA_ERROR_NOT_READY {
        let mut first = FIRST.lock().unwrap_or_else(PoisonError::into_inner);
        first.get_or_insert(Failure { call, ..failure });
    }
    result
}
