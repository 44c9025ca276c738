//! Why a machine cannot run kernels, and what to do about it.
//!
//! `docs/troubleshooting.md` has a section for each cause, under the same words.

use crate::host::{self, WSL_LIBRARIES};
use crate::nvidia::{self, LIBRARY_NAME};
use crate::{CudaVersion, Failure};
use std::fmt;

/// A reason why this machine's GPU cannot be used.
#[derive(Clone, Debug)]
pub struct Unavailable {
    pub cause: Cause,
    /// What was seen, such as the call that failed.
    pub evidence: String,
}

/// What is wrong with a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NoGpu,
    NoDriver,
    BrokenLibrary,
    Container,
    Wsl,
    Stub,
    OldDriver,
    Mismatch,
    NoPermission,
    Hidden,
    NoDevice,
    NoSuchGpu,
    OldCard,
    Busy,
    FabricManager,
    NoKernelImage,
    NoJit,
    NewPtx,
    OutOfMemory,
    Ecc,
    WornOut,
    RepairPending,
    Watchdog,
    Suspended,
    Unknown,
}

impl Cause {
    /// The cause and its remedy.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NoGpu => (
                "there is no NVIDIA GPU or driver here",
                "A container or a virtual machine must be given its GPU.",
            ),
            Self::NoDriver if cfg!(windows) => (
                "there is an NVIDIA GPU, but no driver library",
                "Install NVIDIA's driver and reboot.",
            ),
            Self::BrokenLibrary if cfg!(windows) => (
                "the driver library is damaged",
                "Reinstall NVIDIA's driver, and check PATH for a stray nvcuda.dll.",
            ),
            Self::NoDriver => (
                "there is an NVIDIA GPU, but no driver library",
                "Install NVIDIA's driver and reboot. If it is installed, run `ldconfig`, or add its \
                 folder to LD_LIBRARY_PATH.",
            ),
            Self::BrokenLibrary => (
                "the driver library is damaged",
                "Reinstall NVIDIA's driver, and check LD_LIBRARY_PATH for a stray copy.",
            ),
            Self::Container => (
                "this container has no GPU passed in",
                "Install the NVIDIA Container Toolkit on the host, and start the container with \
                 `--gpus all` (Docker), `--nv` (Apptainer) or an nvidia.com/gpu limit (Kubernetes).",
            ),
            Self::Wsl => (
                "WSL2's driver library is not the one on the library path",
                "Put /usr/lib/wsl/lib first in LD_LIBRARY_PATH, and remove any Linux driver package: \
                 WSL2 uses the driver of Windows.",
            ),
            Self::Stub => (
                "the library that loaded is the CUDA toolkit's stub, not a driver",
                "Take the toolkit's `stubs` folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d.",
            ),
            Self::OldDriver => (
                "the driver is too old",
                "Update NVIDIA's driver to release 450 (CUDA 11.0) or later.",
            ),
            Self::Mismatch => (
                "the driver library and the kernel module differ",
                "Reboot if the driver was just updated. Otherwise remove the other copy of the \
                 library, such as a `cuda-compat` package.",
            ),
            Self::NoPermission => (
                "this user may not open the GPU's device files",
                "Join the group that owns /dev/nvidia* (often `video`), or ask the scheduler for a GPU.",
            ),
            Self::Hidden => (
                "CUDA_VISIBLE_DEVICES leaves no GPU visible",
                "Unset it, or set it to numbers or UUIDs that `nvidia-smi -L` lists, each once. \
                 Under Slurm, ask for a GPU with `--gpus-per-node`.",
            ),
            Self::NoDevice => (
                "the driver finds no GPU",
                "See whether `nvidia-smi` lists one, and read `dmesg | grep NVRM`. The kernel module \
                 may not be loaded, or the card may have fallen off the bus.",
            ),
            Self::NoSuchGpu => ("there is no GPU with that number", "They are numbered from 0."),
            Self::OldCard => (
                "the GPU is older than sm_70",
                "The kernels need a Volta card (2017) or later. Choose another with `--device gpu:N`, or \
                 do without from now on: `cargo xtask device emulator`.",
            ),
            Self::Busy => (
                "the GPU is busy, or set to exclusive use",
                "Wait for the process that `nvidia-smi` lists. `nvidia-smi -q -d COMPUTE` shows \
                 whether the compute mode allows sharing.",
            ),
            Self::FabricManager => (
                "the fabric manager is not running",
                "A machine with NVSwitch needs it, at the driver's release: `systemctl start \
                 nvidia-fabricmanager`.",
            ),
            Self::NoKernelImage => (
                "the driver has no kernel image for this GPU",
                "Unset CUDA_DISABLE_PTX_JIT, and update the driver to one that knows this card.",
            ),
            Self::NoJit => (
                "the driver's JIT compiler is missing or turned off",
                "Install libnvidia-ptxjitcompiler at the driver's release, and unset \
                 CUDA_DISABLE_PTX_JIT.",
            ),
            Self::NewPtx => (
                "the driver's JIT compiler is too old for this PTX",
                "Update NVIDIA's driver, and check that libnvidia-ptxjitcompiler is of its release.",
            ),
            Self::OutOfMemory => (
                "memory ran out",
                "See with `nvidia-smi` whether another process holds the GPU's memory, or ask for \
                 a smaller size.",
            ),
            Self::Ecc => (
                "the GPU has uncorrectable ECC errors",
                "Take it out of service and read `nvidia-smi -q -d ECC,ROW_REMAPPER`. A reboot \
                 retires the bad memory. If the errors return, replace the card.",
            ),
            Self::WornOut => (
                "the GPU's memory is past repair",
                "Take it out of service, and return it with the output of `nvidia-bug-report.sh`.",
            ),
            Self::RepairPending => (
                "a repair of the GPU's memory is waiting for a reset",
                "Reboot, and test it again.",
            ),
            Self::Watchdog => (
                "the display's watchdog stopped a kernel that ran for a few seconds",
                "The card is not at fault. Choose a smaller size, or a GPU that drives no display.",
            ),
            Self::Suspended => (
                "the driver did not start, as often happens after a laptop has slept",
                if cfg!(windows) {
                    "Restart the computer."
                } else {
                    "Close the programs that use CUDA, and run `sudo rmmod nvidia_uvm && sudo modprobe \
                     nvidia_uvm`. If that does not help, read `dmesg | grep NVRM`, and reboot."
                },
            ),
            Self::Unknown => (
                "the driver failed in a way that this program does not know",
                "Look the code up under CUresult in the CUDA driver API's manual, and read \
                 `nvidia-smi` and `dmesg | grep NVRM`.",
            ),
        }
    }

    /// This cause, as `evidence` shows it.
    pub fn seen(self, evidence: impl fmt::Display) -> Unavailable {
        Unavailable { cause: self, evidence: evidence.to_string() }
    }

    /// The cause behind a code, if the code alone shows that the machine is at fault.
    fn of(failure: &Failure) -> Option<Self> {
        Some(match failure.code.0 {
            2 => Self::OutOfMemory,
            34 => Self::Stub,
            35 | 36 => Self::OldDriver,
            46 => Self::Busy,
            209 => Self::NoKernelImage,
            214 => Self::Ecc,
            218 if !blames_the_kernel(&failure.detail) => Self::NewPtx,
            221 | 223 => Self::NoJit,
            222 => Self::NewPtx,
            702 if !crate::is_emulated() => Self::Watchdog,
            999 if failure.call == "cuInit" => Self::Suspended,
            802 => Self::FabricManager,
            803 | 804 => Self::Mismatch,
            220 | 999 => Self::Unknown,
            _ if failure.code.known().is_none() => Self::Unknown,
            _ => return None,
        })
    }

    /// Why a driver that loaded offers no device.
    pub(crate) fn of_no_device() -> Self {
        let is_from_wsl = |path: std::path::PathBuf| path.starts_with("/usr/lib/wsl");
        if host::visible_devices().is_some_and(|list| may_hide_all(&list)) {
            Self::Hidden
        } else if host::has_wsl_driver() && !nvidia::library_path().is_some_and(is_from_wsl) {
            Self::Wsl
        } else if host::in_container() && !host::has_device_file() {
            Self::Container
        } else if host::is_denied_device_file() {
            Self::NoPermission
        } else {
            Self::NoDevice
        }
    }
}

/// Whether this `CUDA_VISIBLE_DEVICES` could leave no GPU visible on a machine that has some.
fn may_hide_all(list: &str) -> bool {
    let counts_from_zero = list.split(',').zip(0..).all(|(it, n)| it.trim().parse() == Ok(n));
    !counts_from_zero && given_by_slurm().is_none()
}

/// The GPUs that Slurm has given this job, as it lists them in `CUDA_VISIBLE_DEVICES`.
pub fn given_by_slurm() -> Option<String> {
    let list = host::visible_devices().filter(|it| !["", "-1", "NoDevFiles"].contains(&it.trim()));
    list.filter(|_| std::env::var_os("SLURM_JOB_ID").is_some())
}

/// Whether the JIT compiler's log finds fault with the code, rather than with its version.
fn blames_the_kernel(log: &str) -> bool {
    let is_about_versions = log.contains("Unsupported .version") || log.contains("SM version");
    crate::is_emulated() || log.contains("ptxas") && !is_about_versions
}

impl Unavailable {
    /// The machine's fault behind a failure, or `None` if the program or its kernel is to blame.
    pub fn from_failure(failure: &Failure) -> Option<Self> {
        let is_starting = matches!(failure.call, "cuInit" | "cuDevicePrimaryCtxRetain");
        (is_starting || Cause::of(failure).is_some()).then(|| Self::from_sound_call(failure))
    }

    /// The machine's fault behind the failure of a call that is known to be right.
    pub fn from_sound_call(failure: &Failure) -> Self {
        let cause = match (failure.code.0, failure.call) {
            // Older drivers say "invalid device" of one that is taken.
            (101, "cuDevicePrimaryCtxRetain") => Cause::Busy,
            (100 | 101, _) => Cause::of_no_device(),
            (218, _) => Cause::NewPtx,
            _ if host::is_denied_device_file() => Cause::NoPermission,
            _ => Cause::of(failure).unwrap_or(Cause::Unknown),
        };
        cause.seen(failure).with_context()
    }

    /// Why the library did not load, given the system's words for it.
    pub(crate) fn from_load_error(error: &str) -> Self {
        let cards = host::cards();
        let has_trace_of_gpu =
            !cards.is_empty() || host::kernel_module().is_some() || host::is_tegra();
        let cause = if !nvidia::is_absent(error) {
            Cause::BrokenLibrary
        } else if host::has_wsl_driver() {
            Cause::Wsl
        } else if has_trace_of_gpu && host::in_container() && !host::has_device_file() {
            Cause::Container
        } else if has_trace_of_gpu || host::has_device_file() {
            Cause::NoDriver
        } else {
            Cause::NoGpu
        };
        let mut evidence = format!("{LIBRARY_NAME} did not load: {error}");
        for card in cards {
            evidence += &format!("\nthere is a card at {}", card.address);
            if cfg!(target_os = "linux") {
                evidence +=
                    &format!(" (kernel module: {})", card.module.as_deref().unwrap_or("none"));
            }
        }
        cause.seen(evidence).with_context()
    }

    /// Adds the facts that this cause's remedy needs.
    pub(crate) fn with_context(mut self) -> Self {
        let library =
            nvidia::library_path().map(|path| format!("the library is {}", path.display()));
        let other = match self.cause {
            Cause::Hidden => host::visible_devices().map(|list| format!("it is set to {list:?}")),
            Cause::NoDevice => given_by_slurm().map(|list| format!("Slurm gave the job {list:?}")),
            Cause::Mismatch => host::kernel_module().map(|it| format!("the kernel module is {it}")),
            Cause::OldDriver => CudaVersion::of_driver().map(|it| format!("it offers CUDA {it}")),
            Cause::Wsl => Some(format!("the right one is in {WSL_LIBRARIES}")),
            _ => None,
        };
        let is_about_library =
            matches!(self.cause, Cause::Stub | Cause::Mismatch | Cause::OldDriver | Cause::Wsl);
        for fact in library.filter(|_| is_about_library).into_iter().chain(other) {
            self.evidence += &format!("\n{fact}");
        }
        self
    }
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (cause, remedy) = self.cause.words();
        let evidence = self.evidence.replace('\n', "\n          ");
        match self.cause {
            // Nothing is broken, so one line does.
            Cause::NoGpu => write!(f, "{cause}. {remedy}"),
            Cause::NoSuchGpu => write!(f, "{cause} ({evidence}). {remedy}"),
            _ => write!(f, "{cause}\n  seen:   {evidence}\n  remedy: {remedy}"),
        }
    }
}

impl std::error::Error for Unavailable {}
