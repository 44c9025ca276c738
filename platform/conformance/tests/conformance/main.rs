//! The emulator against a GPU's recordings, the host, planted bugs and mangled PTX.

mod counters;
mod driver_calls;
mod faults;
mod instructions;
mod mangled;

use cust::context::Context;
use emulator::Options;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The process has one emulator, so tests take turns, and each starts it afresh.
fn emulator(configure: impl FnOnce(&mut Options)) -> (Context, MutexGuard<'static, ()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    driver::emulated::take_fault();
    driver::take_failure();
    driver::emulated::configure(|options| {
        *options = Options { source_root: options.source_root.clone(), ..Options::default() };
        configure(options);
    });
    (conformance::open(driver::Choice::Emulator).unwrap(), turn)
}

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recorded").join(name)
}

/// Like `unwrap`, with the emulator's report.
#[track_caller]
fn explained<T>(result: anyhow::Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("{}\n{error}", common::explain(&error).1))
}
