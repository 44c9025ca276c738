//! Faults during `burn`. Each is on one GPU of two, which alone must get the blame.

use crate::machine::Machine;
use reports::Exit;

#[track_caller]
fn second_gpu_fails(faults: &str, flags: &str, reason: &str) {
    let machine = Machine::with_gpus(&faults.replace('=', "@1=")).samples("burn");
    let said = machine.run(&format!("cbe-burn --json {flags}"), Exit::Failed);
    said.has("gpu:0 passed").has("gpu:1 FAILED").has(&format!("gpu:1: {reason}"));
    let report = said.json();
    assert_eq!([&report["gpus"][0]["status"], &report["gpus"][1]["status"]], ["passed", "failed"]);
}

#[test]
fn one_flipped_bit_in_a_result() {
    second_gpu_fails("flip_result=24", "--seconds 0.1", "wrong arithmetic in tensor: warp 1 gave");
}

#[test]
fn one_unit_alone_is_loaded_and_checked() {
    second_gpu_fails("flip_in=fma.rn.f64", "--seconds 0.1 --unit F64", "wrong arithmetic in f64");
    let machine = Machine::with_gpus("flip_in=fma.rn.f64").samples("burn");
    let report = machine.run("cbe-burn --seconds 0.1 --unit f32 --json", Exit::Passed).json();
    assert_eq!(Vec::from_iter(report["gpus"][0]["rates"].as_object().unwrap().keys()), ["f32"]);
}

#[test]
fn a_card_with_errors_on_record_is_refused() {
    let machine = Machine::with_gpus("ecc@1=2").samples("burn");
    let said = machine.run("cbe-burn --seconds 0.1", Exit::Machine);
    said.has("gpu:0 passed").has("gpu:1: the GPU has uncorrectable ECC errors");
}

#[test]
fn kernels_that_never_run() {
    second_gpu_fails("cuLaunchKernel=skip", "--seconds 0.1", "wrong arithmetic");
}

#[test]
fn a_worker_that_dies() {
    second_gpu_fails("cuLaunchKernel=719", "--seconds 0.1", "cuLaunchKernel failed");
}

#[test]
fn a_worker_that_hangs() {
    second_gpu_fails("cuLaunchKernel=hang", "--seconds 0.1 --memory 1Ki --time-limit 3", "hung");
}

#[test]
fn heat_stops_it() {
    let machine = Machine::with_gpus("celsius_later=86").samples("burn");
    let said = machine.run("cbe-burn --device gpu:1 --seconds 600", Exit::Failed);
    said.has("gpu:1: stopped at 86 °C: the limit is 85 °C");
    let said = machine.run("cbe-burn --max-temp 55 --seconds 600", Exit::Failed);
    said.has("gpu:0: stopped at 60 °C: the limit is 55 °C");
}

#[test]
fn a_newer_cards_limit_comes_from_its_fields() {
    let machine = Machine::with_gpus("zero_at=90 field196=7 celsius_later=84").samples("burn");
    machine.run("cbe-burn --seconds 600", Exit::Failed).has("stopped at 84 °C: the limit is 83 °C");
}

#[test]
fn throttling_for_anything_but_power_fails() {
    for (bits, words) in [(0x40, "overheating"), (0x80, "power brake"), (0x08, "hardware slowdown")]
    {
        let machine = Machine::with_gpus(&format!("throttle={bits}")).samples("burn");
        let said = machine.run("cbe-burn --device gpu:0 --seconds 600", Exit::Failed);
        said.has(&format!("gpu:0: throttled by {words}"));
    }
}

#[test]
fn the_sensors_are_shown_live() {
    let machine = Machine::with_gpus("").samples("burn");
    let said = machine.run("cbe-burn --device gpu:0 --seconds 1.2 --json", Exit::Passed);
    said.has("70 W, 60 °C, 1200 MHz").has("throttled by power cap").has("at most 60 °C");
    assert_eq!(said.json()["gpus"][0]["history"][1].as_array().unwrap()[1..], [70, 60, 1200]);
}

#[test]
fn run_all_can_end_with_pulses_on_all_gpus() {
    let machine = Machine::with_gpus("").samples("burn");
    let run = machine.run("cbe run-all --burn 1.2 --pulse --json", Exit::Passed).json();
    let pulsed = &run["samples"][2];
    assert_eq!([&pulsed["sample"], &pulsed["device"]], ["burn --pulse", "gpu"]);
    assert_eq!(run["samples"][0]["report"]["gpus"][0]["pulses"], 1);
    assert!(
        pulsed["report"]["gpus"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["pulses"].as_u64() >= Some(1))
    );
}

#[test]
fn it_carries_on_without_nvml() {
    let machine = Machine::with_gpus("nvmlInit=9").samples("burn");
    machine.run("cbe-burn --seconds 0.1", Exit::Passed).has("no temperature limit");
}
