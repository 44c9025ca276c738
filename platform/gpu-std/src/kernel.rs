//! What `#[kernel]` turns a function into.

use crate::{Plain, atomic::Atomic, memory::Global};
use core::marker::PhantomData;

/// The PTX of one kernel file.
#[derive(Clone, Copy, Debug)]
pub struct Ptx(pub &'static str);

/// The host's handle on a kernel. `Params` is the tuple of its parameter types.
#[derive(Debug)]
pub struct Kernel<Params> {
    pub name: &'static str,
    pub ptx: &'static Ptx,
    params: PhantomData<fn(Params)>,
}

impl<Params> Kernel<Params> {
    /// Names an entry point of `ptx`. Launching it is sound only if it does take `Params`.
    pub const fn new(name: &'static str, ptx: &'static Ptx) -> Self {
        Self { name, ptx, params: PhantomData }
    }
}

impl<Params> Copy for Kernel<Params> {}
impl<Params> Clone for Kernel<Params> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A type that a kernel can take.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "take numbers and `#[plain]` structs by value, input as `&[T]`, and output as \
            `Global<T>` or `&[Atomic<T>]`",
    note = "`&mut [T]` would claim that no other thread touches the slice"
)]
pub trait Param {
    /// Tells the optimiser where the parameter points.
    ///
    /// # Safety
    /// `self` came from the host, as an argument of the running kernel.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn arrive(&self) {}
}

impl<T: Plain> Param for T {}

macro_rules! points_to_global_memory {
    ($($type:ty),*) => {$(
        impl<T: Plain> Param for $type {
            #[inline(always)]
            unsafe fn arrive(&self) {
                // SAFETY: the host can pass no other kind of address.
                unsafe { assume_in!("isspacep.global", self.as_ptr()) }
            }
        }
    )*};
}
points_to_global_memory!(&[T], &[Atomic<T>], Global<T>);

#[doc(hidden)]
#[cfg(target_arch = "nvptx64")]
#[macro_export]
macro_rules! __kernel {
    (@arrive mut $name:ident) => { $crate::__kernel!(@arrive $name) };
    (@arrive $name:ident) => {
        // SAFETY: this is the kernel's own argument.
        unsafe { $crate::Param::arrive(&$name) }
    };
    ($file:literal $module:ident $(#[$attribute:meta])* $visibility:vis
        fn $name:ident($($($binding:ident)+: $type:ty),* $(,)?) $body:block
    ) => {
        // A file that only borrows helpers from this one does not get its kernels.
        #[cfg(kernel_file = $file)]
        $(#[$attribute])*
        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions, improper_gpu_kernel_arg)]
        pub extern "ptx-kernel" fn $name($($($binding)+: $type),*) {
            $($crate::__kernel!(@arrive $($binding)+);)*
            $body
        }
    };
    ($($other:tt)*) => {
        compile_error!("a kernel is a safe `fn` with named parameters, no generics and no result");
    };
}

#[doc(hidden)]
#[cfg(not(target_arch = "nvptx64"))]
#[macro_export]
macro_rules! __kernel {
    ($file:literal $module:ident $(#[$attribute:meta])* $visibility:vis
        fn $name:ident($($($binding:ident)+: $type:ty),* $(,)?) $body:block
    ) => {
        $(#[$attribute])*
        #[allow(non_upper_case_globals, clippy::type_complexity)]
        $visibility static $name: $crate::Kernel<($($type,)*)> =
            $crate::Kernel::new(stringify!($name), $crate::__ptx_of!($module));

        // Never called: it gives the compiler and the editor the body to check.
        const _: () = {
            $(#[$attribute])*
            #[allow(dead_code)]
            fn $name($($($binding)+: $type),*) $body
        };
    };
    ($($other:tt)*) => {
        compile_error!("a kernel is a safe `fn` with named parameters, no generics and no result");
    };
}

#[doc(hidden)]
#[cfg(not(rust_analyzer))]
#[macro_export]
#[allow(clippy::crate_in_macro_def)] // The PTX is in the kernel's crate, not in this one.
macro_rules! __ptx_of {
    ($module:ident) => {
        &crate::ptx::$module
    };
}

/// An editor needs no PTX, so it understands a kernel that does not compile yet.
#[doc(hidden)]
#[cfg(rust_analyzer)]
#[macro_export]
macro_rules! __ptx_of {
    ($module:ident) => {
        &$crate::Ptx("")
    };
}

/// Brings in the PTX that `ptx_builder::build_script` prepared. Goes at the top of the crate.
#[macro_export]
macro_rules! include_ptx {
    () => {
        include!(concat!(env!("OUT_DIR"), "/ptx.rs"));
    };
}
