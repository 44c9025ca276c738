//! The host's end of a kernel's panic.

use crate::{HostMemory, Pinned};
use cust::error::CudaResult;
use cust::memory::CopyDestination;
use cust::module::Module;
use gpu_std::Ptx;
use gpu_std::panic::{REPORT_VARIABLE, Report, Text};
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// One for each loaded module that can panic.
static REPORTS: Mutex<Vec<Pinned<Report>>> = Mutex::new(Vec::new());

/// Gives a module somewhere to report a panic.
pub(crate) fn attach_report(ptx: &Ptx, module: &Module) -> CudaResult<()> {
    if ptx.0.contains(&*REPORT_VARIABLE.to_string_lossy()) {
        let report = Pinned::<Report>::zeroed(1, HostMemory::Cached)?;
        module.get_global::<u64>(REPORT_VARIABLE)?.copy_from(&report.device_address()?)?;
        REPORTS.lock().unwrap_or_else(PoisonError::into_inner).push(report);
    }
    Ok(())
}

/// What the first thread to panic said.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelPanic {
    pub message: String,
    pub file: String,
    pub line: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

/// The panic that ended a kernel, if one did. Ask after a driver call has failed.
pub fn kernel_panic() -> Option<KernelPanic> {
    let reports = REPORTS.lock().unwrap_or_else(PoisonError::into_inner);
    let report = reports.iter().map(|report| report[0]).find(|report| report.line != 0)?;
    let text = |text: &Text| String::from_utf8_lossy(text.as_bytes()).into_owned();
    let Report { line, block, thread, index, len, .. } = report;
    let message = match report.out_of_bounds {
        0 => text(&report.message),
        _ => format!("index out of bounds: the len is {len} but the index is {index}"),
    };
    Some(KernelPanic { message, file: text(&report.file), line, block, thread })
}

impl fmt::Display for KernelPanic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { message, file, line, block: [bx, by, bz], thread: [tx, ty, tz] } = self;
        write!(f, "the kernel panicked at {file}:{line}, ")?;
        write!(f, "in block ({bx}, {by}, {bz}), thread ({tx}, {ty}, {tz}): {message}")
    }
}

impl std::error::Error for KernelPanic {}
