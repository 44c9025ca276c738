//! NVIDIA's driver library, loaded at run time.

use crate::{Code, Failure};
use cust_raw::{CUjit_option, CUmodule, CUresult};
use libloading::Library;
use std::ffi::{CStr, c_char, c_uint, c_void};
use std::sync::OnceLock;
use std::{error::Error, ptr};

pub(crate) const LIBRARY_NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

static LIBRARY: OnceLock<Result<Library, String>> = OnceLock::new();

/// Loads the library, or gives the system's reason why not.
pub(crate) fn load() -> Result<&'static Library, &'static str> {
    let load = || {
        // SAFETY: NVIDIA's library is made to be loaded this way, and it is never unloaded.
        unsafe { Library::new(LIBRARY_NAME) }
            .map_err(|error| error.source().unwrap_or(&error).to_string())
    };
    LIBRARY.get_or_init(load).as_ref().map_err(String::as_str)
}

/// Looks up a function, if the library has been loaded.
///
/// # Safety
/// `F` is the function's pointer type.
pub(crate) unsafe fn function<F: Copy>(name: &str) -> Option<F> {
    let library = LIBRARY.get()?.as_ref().ok()?;
    // SAFETY: the caller vouches for the type.
    unsafe { library.get::<F>(name) }.ok().map(|symbol| *symbol)
}

/// The outcome of a call, given its code, or `None` if the library lacks the function.
pub(crate) fn outcome(code: Option<Code>) -> Result<(), Failure> {
    match code {
        Some(Code::SUCCESS) => Ok(()),
        Some(code) => Err(Failure::new(code, "")),
        None => Err(Failure::new(
            CUresult::CUDA_ERROR_NOT_SUPPORTED,
            format!("{LIBRARY_NAME} has no such function"),
        )),
    }
}

/// The driver's own name for a code.
pub(crate) fn error_name(code: Code) -> Option<String> {
    type GetName = unsafe extern "C" fn(Code, *mut *const c_char) -> Code;
    let mut name = ptr::null();
    // SAFETY: that is the function's signature, and it gives a static C string or null.
    unsafe {
        function::<GetName>("cuGetErrorName")?(code, &mut name);
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}

/// Why the JIT compiler refuses `image`. cust does not ask for the log, so this compiles it again.
///
/// # Safety
/// `image` is what `cuModuleLoadDataEx` takes.
pub(crate) unsafe fn jit_log(image: *const c_void) -> String {
    type Load = unsafe extern "C" fn(
        *mut CUmodule,
        *const c_void,
        c_uint,
        *const CUjit_option,
        *mut *mut c_void,
    ) -> Code;
    let mut log = [0u8; 8192];
    let options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
    // SAFETY: that is the function's signature, and the log is as long as the second value says.
    unsafe {
        if let Some(load) = function::<Load>("cuModuleLoadDataEx") {
            load(&mut ptr::null_mut(), image, 2, options.as_ptr(), values.as_mut_ptr());
        }
    }
    CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().into_owned()
}
