//! The functions of `include/cbe_vector.h`. They check what C passes, and turn errors and panics
//! into status codes.

use crate::{Gpu, Input, add_on_cpu};
use cust::{device::Device, error::CudaError};
use driver::Choice;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;
use std::sync::{Mutex, OnceLock, PoisonError};

/// `cbe_status`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    InvalidArgument = 1,
    NoDevice = 2,
    DeviceError = 3,
    InternalError = 4,
}

/// `cbe_device_info`.
#[repr(C)]
pub struct DeviceInfo {
    pub name: *const c_char,
    pub is_emulator: bool,
}

/// # Safety
/// Each pointer is null or leads to `n` floats, which no other thread writes during the call. No
/// other thread reads `c`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cbe_add_cpu(
    a: *const f32,
    b: *const f32,
    c: *mut f32,
    n: usize,
) -> Status {
    guarded(|| {
        // SAFETY: passed on to the caller.
        let (a, b, c) = unsafe { borrow(a, b, c, n)? };
        add_on_cpu(a, b, c);
        Ok(())
    })
}

/// # Safety
/// As for [`cbe_add_cpu`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cbe_add_gpu(
    a: *const f32,
    b: *const f32,
    c: *mut f32,
    n: usize,
) -> Status {
    guarded(|| {
        // SAFETY: passed on to the caller.
        let (a, b, c) = unsafe { borrow(a, b, c, n)? };
        Ok(opened()?.gpu.add(a, b, c)?)
    })
}

/// # Safety
/// `info` is null or may be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cbe_device(info: *mut DeviceInfo) -> Status {
    guarded(|| {
        check_pointer("info", info)?;
        let name = opened()?.name.as_ptr();
        let is_emulator = driver::is_emulated();
        // SAFETY: it is aligned and not null. The rest is the caller's.
        unsafe { info.write(DeviceInfo { name, is_emulator }) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cbe_last_error() -> *const c_char {
    // A thread that is ending may have lost its message already.
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

struct Error(Status, String);

impl From<CudaError> for Error {
    fn from(error: CudaError) -> Self {
        let failure = driver::take_failure().map(|failure| failure.to_string());
        Self(Status::DeviceError, failure.unwrap_or(format!("a CUDA call failed with {error:?}")))
    }
}

/// Runs `call`, and keeps its message if it fails. A panic that reached C would end the process.
fn guarded(call: impl FnOnce() -> Result<(), Error>) -> Status {
    let Error(status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(error)) => error,
        Err(_) => Error(Status::InternalError, "the library panicked".to_owned()),
    };
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

/// Turns C's pointers into Rust's slices, after every check that a pointer allows.
///
/// # Safety
/// As for [`cbe_add_cpu`], for as long as `'a`.
unsafe fn borrow<'a>(
    a: *const f32,
    b: *const f32,
    c: *mut f32,
    n: usize,
) -> Result<(Input<'a>, Input<'a>, &'a mut [f32]), Error> {
    if n == 0 {
        return Ok((Input::Output, Input::Output, &mut []));
    }
    if n > isize::MAX as usize / size_of::<f32>() {
        return Err(Error(Status::InvalidArgument, format!("no array has {n} floats")));
    }
    check_pointer("c", c)?;
    let input = |name, start: *const f32| {
        check_pointer(name, start)?;
        match start.addr().abs_diff(c.addr()) / size_of::<f32>() {
            0 => Ok(Input::Output),
            apart if apart < n => {
                Err(Error(Status::InvalidArgument, format!("{name} and c overlap in part")))
            }
            // SAFETY: it is aligned, not null, and clear of `c`. The rest is the caller's.
            _ => Ok(Input::Values(unsafe { slice::from_raw_parts(start, n) })),
        }
    };
    // SAFETY: it is aligned and not null, and no input borrows any of it.
    Ok((input("a", a)?, input("b", b)?, unsafe { slice::from_raw_parts_mut(c, n) }))
}

fn check_pointer<T>(name: &str, pointer: *const T) -> Result<(), Error> {
    match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => Err(Error(Status::InvalidArgument, format!("{name} is null"))),
        (_, false) => Err(Error(Status::InvalidArgument, format!("{name} is misaligned"))),
        _ => Ok(()),
    }
}

struct Opened {
    gpu: Gpu,
    name: CString,
}

/// The process's device. The first call to succeed opens it, and it is never closed.
fn opened() -> Result<&'static Opened, Error> {
    static OPENED: OnceLock<Opened> = OnceLock::new();
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(opened) = OPENED.get() {
        return Ok(opened);
    }
    let wanted = std::env::var_os("CBE_DEVICE").unwrap_or_default();
    let choice: Choice = (wanted.to_string_lossy().parse())
        .map_err(|why| Error(Status::NoDevice, format!("CBE_DEVICE is {wanted:?}: {why}")))?;
    let ordinals =
        driver::select(choice).map_err(|why| Error(Status::NoDevice, why.to_string()))?;
    let device = Device::get_device(ordinals[0])?;
    let (gpu, name) = (Gpu::new(device)?, CString::new(device.name()?).unwrap_or_default());
    Ok(OPENED.get_or_init(|| Opened { gpu, name }))
}

#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(guarded(|| panic!("a fault")), Status::InternalError);
    LAST_ERROR.with_borrow(|message| assert_eq!(**message, *c"the library panicked"));
}
