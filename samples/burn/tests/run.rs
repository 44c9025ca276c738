//! Faults are injected into `burn` by `tests/smoke-tests`.

use testkit::{Exit, sample};

#[test]
fn it_checks_every_bit_both_ways_on_every_device() {
    let report = sample!().passes("--seconds 0.01 --memory 100_001");
    for gpu in report.data["gpus"].as_array().unwrap() {
        assert_eq!(gpu["memory_bytes"], 100_016);
        assert!(gpu["memory_passes"].as_u64() >= Some(2));
    }
}

#[test]
fn it_comes_back_on_after_each_pulse() {
    let report = sample!().passes("--seconds 0.2 --pulse 0.001 --unit memory --memory 1Ki");
    assert!(report.data["gpus"][0]["pulses"].as_u64() >= Some(2));
}

#[test]
fn impossible_flags_are_refused() {
    sample!().ends("--seconds 0", Exit::Usage, "number of seconds");
    sample!().ends("--unit fp8", Exit::Usage, "tensor, f32, f64, memory");
    sample!().ends("--seconds 1 --pulse 2", Exit::Usage, "at most half");
    sample!().ends("--memory 101%", Exit::Usage, "up to 99%");
    sample!().ends("--memory 90", Exit::Usage, "such as 90%");
    sample!().ends("--memory 9Ti", Exit::Usage, "--memory asks for 9.0 TiB");
}
