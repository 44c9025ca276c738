//! Choosing between NVIDIA's driver and the emulator.

use crate::failure::{Failure, Outcome};
use crate::{Cause, CudaVersion, Unavailable, entry_points, nvidia, take_failure};
use cust_raw::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
};
use cust_raw::{CUdevice, CUresult::CUDA_ERROR_INVALID_DEVICE};
use std::{ffi::c_int, fmt, str::FromStr, sync::OnceLock};

/// What the user asked for, as in `--device`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// A GPU, or the emulator on a machine with no trace of one.
    #[default]
    Auto,
    /// Any GPU, or the one with this number. Never the emulator.
    Gpu(Option<u32>),
    Emulator,
}

impl Choice {
    /// The same, but the emulator only if it is named.
    pub fn without_fallback(self) -> Self {
        if self == Self::Auto { Self::Gpu(None) } else { self }
    }
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" | "" => Ok(Self::Auto),
            "gpu" => Ok(Self::Gpu(None)),
            "emulator" => Ok(Self::Emulator),
            other => {
                let number = other.strip_prefix("gpu:").and_then(|number| number.parse().ok());
                number.map(|n| Self::Gpu(Some(n))).ok_or("expected auto, gpu, gpu:N or emulator")
            }
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Gpu(None) => f.write_str("gpu"),
            Self::Gpu(Some(ordinal)) => write!(f, "gpu:{ordinal}"),
            Self::Emulator => f.write_str("emulator"),
        }
    }
}

/// What answers the entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Nvidia,
    Emulator,
}

static BACKEND: OnceLock<Backend> = OnceLock::new();

/// The back end of this process, once [`select`] has settled it.
pub fn backend() -> Option<Backend> {
    BACKEND.get().copied()
}

/// Whether the emulator answers this process's calls.
pub fn is_emulated() -> bool {
    backend() == Some(Backend::Emulator)
}

/// Settles the back end and starts it. Returns the numbers of the devices to use: at least one,
/// and the default first. A process keeps the back end of its first call.
pub fn select(choice: Choice) -> Result<Vec<u32>, Unavailable> {
    let visible = start(choice)?;
    let usable: Vec<u32> =
        visible.iter().copied().filter(|&ordinal| check_capability(ordinal).is_ok()).collect();
    if usable.is_empty() {
        check_capability(visible[0])?;
        return Ok(vec![visible[0]]);
    }
    Ok(usable)
}

/// Like [`select`], but also returns the devices that are too old to use.
pub fn start(choice: Choice) -> Result<Vec<u32>, Unavailable> {
    let backend = match choice {
        Choice::Emulator => Backend::Emulator,
        _ => match nvidia::load().map_err(Unavailable::from_load_error) {
            Ok(_) => Backend::Nvidia,
            Err(why) if why.cause == Cause::NoGpu && choice == Choice::Auto => Backend::Emulator,
            Err(why) => return Err(why),
        },
    };
    BACKEND.get_or_init(|| backend);

    let mut count = 0;
    // SAFETY: the one pointer is to a local.
    unsafe {
        entry_points::cuInit(0);
        entry_points::cuDeviceGetCount(&mut count);
    }
    succeeded()?;
    if CudaVersion::of_driver().is_some_and(|version| version < CudaVersion::OLDEST) {
        let needed = format!("the kernels need CUDA {}", CudaVersion::OLDEST);
        return Err(Cause::OldDriver.seen(needed).with_context());
    }
    match (choice, count as u32) {
        (_, 0) => Err(Cause::of_no_device().seen("the driver counts 0 devices").with_context()),
        (Choice::Gpu(Some(wanted)), count) if wanted < count => Ok(vec![wanted]),
        (Choice::Gpu(Some(wanted)), count) => Err(Cause::NoSuchGpu
            .seen(format_args!("gpu:{wanted} was asked for, and the driver offers {count}"))),
        (_, count) => Ok((0..count).collect()),
    }
}

static SHOWN: OnceLock<Vec<u32>> = OnceLock::new();

/// From now on the program sees only these devices, as its 0, 1 and so on.
pub fn show_only(ordinals: Vec<u32>) {
    SHOWN.get_or_init(|| ordinals);
}

/// `cuDeviceGetCount`.
pub(crate) unsafe fn device_count(
    call: impl FnOnce((*mut c_int,)) -> Outcome,
    (count,): (*mut c_int,),
) -> Outcome {
    call((count,))?;
    // SAFETY: the call has just written there.
    SHOWN.get().inspect(|shown| unsafe { count.write(shown.len() as c_int) });
    Ok(())
}

/// `cuDeviceGet`.
pub(crate) fn device(
    call: impl FnOnce((*mut CUdevice, c_int)) -> Outcome,
    (device, ordinal): (*mut CUdevice, c_int),
) -> Outcome {
    let Some(shown) = SHOWN.get() else { return call((device, ordinal)) };
    let lacking =
        || Failure::new(CUDA_ERROR_INVALID_DEVICE, format!("there is no device {ordinal}"));
    call((device, *shown.get(ordinal as usize).ok_or_else(lacking)? as c_int))
}

fn check_capability(ordinal: u32) -> Result<(), Unavailable> {
    let (mut device, mut major, mut minor) = (0, 0, 0);
    // SAFETY: every pointer is to a local.
    unsafe {
        use entry_points::{cuDeviceGet, cuDeviceGetAttribute};
        cuDeviceGet(&mut device, ordinal as i32);
        cuDeviceGetAttribute(&mut major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
        cuDeviceGetAttribute(&mut minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    }
    succeeded()?;
    let found = format_args!("it has compute capability {major}.{minor}");
    if major < 7 { Err(Cause::OldCard.seen(found)) } else { Ok(()) }
}

fn succeeded() -> Result<(), Unavailable> {
    take_failure().map_or(Ok(()), |failure| Err(Unavailable::from_sound_call(&failure)))
}
