//! The emulator as a shared library with the CUDA driver's entry points.
//!
//! `fakes/driver.rs` sits in front of it and injects faults. Programs take the pair for NVIDIA's
//! driver, so the tests reach the code that runs on a real GPU. None of this is shipped.

/// Makes the emulator answer this library's entry points, for so many `devices`.
#[unsafe(no_mangle)]
pub extern "C" fn start_emulator(devices: usize) {
    driver::emulated::configure(|options| options.devices = devices);
    driver::start(driver::Choice::Emulator).expect("the emulator always starts");
}
