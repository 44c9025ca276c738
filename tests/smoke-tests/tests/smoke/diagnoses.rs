//! Each way in which a machine can be broken: exit code 3, one explanation, and no emulator.

use crate::machine::Machine;
use reports::Exit;

/// `doctor`, `run-all` and a sample all name `cause`, show `evidence`, and give one remedy.
#[track_caller]
fn check(machine: Machine, cause: &str, evidence: &str) {
    let machine = machine.samples("burn");
    for line in ["cbe doctor", "cbe run-all", "cbe-burn --device gpu:0", "cbe-burn"] {
        let said = machine.run(line, Exit::Machine);
        said.has(cause).has(evidence).lacks("the emulator").lacks("panicked");
        // With two GPUs, burn gives a verdict for each.
        assert!(line == "cbe-burn" || said.all.matches("remedy:").count() == 1, "{}", said.all);
    }
    let manual = include_str!("../../../../docs/troubleshooting.md");
    assert!(manual.contains(cause), "docs/troubleshooting.md lacks {cause:?}");
}

macro_rules! diagnoses {
    ($($name:ident: $machine:expr => $cause:literal, $evidence:literal;)*) => {$(
        #[test]
        fn $name() {
            check($machine, $cause, $evidence);
        }
    )*};
}

fn failing(faults: &str) -> Machine {
    Machine::with_gpus(faults)
}

const WSL_LIBRARY: &str = "usr/lib/wsl/lib/libcuda.so.1";

#[test]
fn wsl_with_another_makers_gpu_has_no_nvidia_gpu() {
    let machine = Machine::bare().file("dev/dxg", "").file("usr/lib/wsl/lib/libd3d12.so", "");
    machine
        .samples("burn")
        .run("cbe doctor --or-emulator", Exit::Passed)
        .has("emulator")
        .lacks("remedy:");
}

diagnoses! {
    card_with_no_driver: Machine::bare().card() => "but no driver library", "nouveau";
    device_file_with_no_library: Machine::bare().file("dev/nvidiactl", "")
        => "but no driver library", "libcuda.so.1";
    jetson_with_no_library: Machine::bare().file("dev/nvhost-gpu", "")
        => "but no driver library", "libcuda.so.1";
    damaged_library: Machine::bare().file("libcuda.so.1", "") => "library is damaged", "too short";
    container_with_no_library: Machine::bare().card().file(".dockerenv", "")
        => "container has no GPU passed in", "0000:3b:00.0";
    container_with_no_device: failing("cuInit=100").file(".dockerenv", "")
        => "container has no GPU passed in", "(100)";
    wsl_library_off_the_path: Machine::bare().file(WSL_LIBRARY, "")
        => "WSL2's driver library", "/usr/lib/wsl/lib";
    wsl_library_shadowed: failing("cuInit=100").file(WSL_LIBRARY, "")
        => "WSL2's driver library", "libfake_driver.so";
    stub: failing("cuInit=34") => "toolkit's stub", "libfake_driver.so";
    old_driver: failing("cuInit=35") => "the driver is too old", "35";
    old_driver_that_starts: failing("version=10020") => "the driver is too old", "CUDA 10.2";
    busy: failing("cuDevicePrimaryCtxRetain=46") => "busy, or set to exclusive use", "46";
    no_device: failing("cuInit=100") => "the driver finds no GPU", "(100)";
    all_hidden: failing("cuInit=100").variable("CUDA_VISIBLE_DEVICES", "")
        => "CUDA_VISIBLE_DEVICES leaves no GPU", "set to \"\"";
    wrongly_listed: failing("cuInit=101").variable("CUDA_VISIBLE_DEVICES", "0,0")
        => "CUDA_VISIBLE_DEVICES leaves no GPU", "\"0,0\"";
    dead_under_slurm: failing("cuInit=100").variable("CUDA_VISIBLE_DEVICES", "3").variable("SLURM_JOB_ID", "7")
        => "the driver finds no GPU", "Slurm gave the job \"3\"";
    dead_and_rightly_listed: failing("cuInit=100").variable("CUDA_VISIBLE_DEVICES", "0,1")
        => "the driver finds no GPU", "(100)";
    none_asked_of_slurm: failing("cuInit=100").variable("CUDA_VISIBLE_DEVICES", "NoDevFiles").variable("SLURM_JOB_ID", "7")
        => "CUDA_VISIBLE_DEVICES leaves no GPU", "--gpus-per-node";
    after_suspend: failing("cuInit=999") => "after a laptop has slept", "rmmod nvidia_uvm";
    watchdog: failing("cuLaunchKernel=702") => "the display's watchdog", "not at fault";
    no_kernel_image: failing("cuModuleLoadDataEx=209") => "no kernel image", "(209)";
    ptx_refused: failing("cuModuleLoadDataEx=218").variable("JIT_LOG", "ptxas: Unsupported .version")
        => "too old for this PTX", "Unsupported .version";
    no_jit_library: failing("cuModuleLoadDataEx=221") => "JIT compiler is missing", "(221)";
    ptx_too_new: failing("cuModuleLoadDataEx=222") => "too old for this PTX", "(222)";
    no_fabric_manager: failing("cuInit=802") => "fabric manager is not running", "(802)";
    mismatch: failing("cuInit=803").file("proc/driver/nvidia/version", "NVRM x86_64  535.54.03 Tue")
        => "library and the kernel module differ", "module is 535.54.03";
    wrong_compat_library: failing("cuInit=804") => "library and the kernel module differ", "(804)";
    ecc_error: failing("cuLaunchKernel=214") => "uncorrectable ECC errors", "(214)";
    out_of_memory: failing("cuMemAlloc=2") => "memory ran out", "cuMemAlloc";
    old_card: failing("major=6") => "older than sm_70", "compute capability 6.0";
    unknown_code_at_the_start: failing("cuInit=12345") => "does not know", "12345";
    unknown_code_later: failing("cuLaunchKernel=777") => "does not know", "777";
}

#[test]
fn too_many_registers_are_not_the_cards_fault() {
    let machine = failing("cuLaunchKernel=701").samples("burn");
    machine.run("cbe-burn", Exit::Failed).has("more registers").has("not at fault");
}

#[test]
fn a_gpu_that_slurm_gave_must_answer() {
    let machine =
        failing("").variable("CUDA_VISIBLE_DEVICES", "0,1,2").variable("SLURM_JOB_ID", "7");
    machine
        .run("cbe doctor", Exit::Machine)
        .has("a GPU is missing: Slurm gave the job 3, and 2 answered");
}

#[test]
fn a_sample_passes_over_an_old_card_and_says_so() {
    let said = failing("major@0=6").samples("burn").run("cbe-burn --seconds 0.1", Exit::Passed);
    said.has("gpu:0 is older than sm_70").has("gpu:1 passed");
}

#[test]
fn a_kernel_that_the_jit_refuses_is_not_the_machines_fault() {
    let log = "ptxas application ptx input, line 9; error : Unknown modifier";
    let machine = failing("cuModuleLoadDataEx=218").variable("JIT_LOG", log).samples("burn");
    machine.run("cbe-burn", Exit::Failed).has(log).lacks("remedy");
}

#[test]
fn with_no_gpu_a_script_sees_no_pass() {
    let machine = Machine::bare().samples("burn good").file(".dockerenv", "");
    for line in [
        "cbe-burn",
        "cbe doctor",
        "cbe run-all",
        "cbe doctor --or-emulator --device gpu",
        "cbe doctor --or-emulator --json",
        "cbe run-all --or-emulator --json",
        "cbe run-all --or-emulator --junit run.xml",
    ] {
        machine
            .run(line, Exit::Machine)
            .has("no NVIDIA GPU or driver here")
            .has("--device emulator");
    }
    machine.run("cbe doctor --json --device emulator", Exit::Passed);
    // This is what `cargo xtask` passes.
    machine.run("cbe doctor --or-emulator", Exit::Passed).ends_with("No GPU was tested.");
    machine
        .run("cbe doctor --or-emulator --gpus 1", Exit::Machine)
        .has("expects 1, and 0 answered");
    machine.card().run("cbe doctor --device emulator", Exit::Passed);
}

#[test]
fn a_driver_that_hangs_or_crashes_is_reported() {
    let said = failing("cuInit=hang").run("cbe doctor --time-limit 0.3", Exit::Machine);
    said.has("starting the driver hung");
    let said = failing("cuLaunchKernel@1=crash").run("cbe doctor", Exit::Machine);
    said.has("gpu:1: the first kernel crashed");
}

#[test]
fn a_gpu_that_computes_wrongly_or_not_at_all_fails() {
    for faults in ["flip_result@1=100", "cuLaunchKernel@1=skip"] {
        let said = failing(faults).run("cbe doctor", Exit::Failed);
        said.has("gpu:1: the first kernel gave a wrong result");
    }
}

#[test]
fn doctor_describes_a_good_machine() {
    let machine = Machine::with_gpus("").card();
    let said = machine.run("cbe doctor", Exit::Passed);
    said.has("libfake_driver.so, release 550.1, CUDA 12.4").has("gpu:1").has("sm_70");
    said.has("GPU-").has("PCIe 3 x8").has("retired pages: 1").has("display").has("toolchain");
    said.has("warning: the driver does not offer the card at 0000:3b:00.0");
    assert_eq!(machine.run("cbe doctor --json", Exit::Passed).json()["gpus"][1]["ordinal"], 1);
    machine.run("cbe doctor --device gpu:2", Exit::Machine).has("no GPU with that number (gpu:2");
    machine.run("cbe doctor --gpus 3", Exit::Machine).has("expects 3, and 2 answered");
    let machine = machine.variable("CUDA_VISIBLE_DEVICES", "0,1,9");
    machine.run("cbe doctor", Exit::Passed).has("lists 3 GPUs, and 2 answered");
}
