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
pub trait Param: Sized {
    /// Tells the optimiser where the parameter points.
    ///
    /// # Safety
    /// `self` came from the host, as an argument of the running kernel.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn arrive(self) -> Self {
        self
    }
}

impl<T: Plain> Param for T {}

impl<T: Plain> Param for &[T] {
    #[inline(always)]
    unsafe fn arrive(self) -> Self {
        // SAFETY: the host can pass no other kind of address.
        let () = unsafe { assume_in!("isspacep.global", self.as_ptr()) };
        self
    }
}

impl<T: Plain> Param for Global<T> {
    #[inline(always)]
    unsafe fn arrive(self) -> Self {
        // SAFETY: the host can pass no other kind of address.
        let () = unsafe { assume_in!("isspacep.global", self.as_ptr()) };
        self
    }
}

impl<T: Plain> Param for &[Atomic<T>] {
    #[inline(always)]
    unsafe fn arrive(self) -> Self {
        // LLVM uses the assumption only where it adds an offset, so `counter[0]` would get the slow,
        // generic atomic. This adds a zero that LLVM cannot see through, and NVIDIA's JIT can.
        // SAFETY: the host can pass no other kind of address, and the slice stays the same.
        unsafe {
            let () = assume_in!("isspacep.global", self.as_ptr());
            let zero: usize = ptx!("mov.u64 {}, 0;" => reg64, options(pure, nomem, nostack));
            core::slice::from_raw_parts(self.as_ptr().byte_add(zero), self.len())
        }
    }
}

#[doc(hidden)]
#[cfg(target_arch = "nvptx64")]
#[macro_export]
macro_rules! __kernel {
    (@name mut $name:ident) => { $name };
    (@name $name:ident) => { $name };
    ($file:literal $module:ident $(#[$attribute:meta])* $visibility:vis
        fn $name:ident($($($binding:ident)+: $type:ty),* $(,)?) $body:block
    ) => {
        // A file that only borrows helpers from this one does not get its kernels.
        #[cfg(kernel_file = $file)]
        $(#[$attribute])*
        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions, improper_gpu_kernel_arg)]
        pub extern "ptx-kernel" fn $name($($crate::__kernel!(@name $($binding)+): $type),*) {
            $(
                // SAFETY: this is the kernel's own argument.
                let $($binding)+ = unsafe { $crate::Param::arrive($crate::__kernel!(@name $($binding)+)) };
            )*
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
