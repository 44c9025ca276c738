//! Which host values may be passed for which kernel parameters.

use cust::memory::{DeviceBuffer, DeviceCopy, DeviceSlice};
use gpu_std::{Plain, atomic::Atomic, memory::Global};
use std::ffi::c_void;

/// A host value that can be passed for a kernel parameter of type `Param`.
///
/// # Safety
/// `Raw` has the layout that `Param` has on the GPU, and `raw` gives a valid one.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{Param}` here, not `{Self}`",
    note = "pass `&buffer` for `&[T]`, and `&mut buffer` for `Global<T>` or `&[Atomic<T>]`"
)]
pub unsafe trait Argument<Param> {
    type Raw;
    fn raw(self) -> Self::Raw;
}

// SAFETY: plain data is the same on both sides.
unsafe impl<T: Plain> Argument<T> for T {
    type Raw = T;
    fn raw(self) -> T {
        self
    }
}

macro_rules! buffers {
    ($($argument:ty => $param:ty;)*) => {$(
        // SAFETY: a kernel takes a slice as one 16-byte parameter: the address, then the length.
        unsafe impl<T: Plain + DeviceCopy> Argument<$param> for $argument {
            type Raw = [u64; 2];
            fn raw(self) -> [u64; 2] {
                // An empty buffer is null, which a slice must never be.
                let address = if self.is_empty() { 256 } else { self.as_device_ptr().as_raw() };
                [address, self.len() as u64]
            }
        }
    )*};
}

buffers! {
    &DeviceBuffer<T> => &[T];
    &DeviceSlice<T> => &[T];
    &mut DeviceBuffer<T> => Global<T>;
    &mut DeviceSlice<T> => Global<T>;
    &mut DeviceBuffer<T> => &[Atomic<T>];
    &mut DeviceSlice<T> => &[Atomic<T>];
}

/// A tuple with an [`Argument`] for each of `Params`.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{Params}`",
    label = "wrong number of arguments"
)]
pub trait Arguments<Params> {
    /// Calls `launch` with a pointer to each argument, as the driver wants them.
    fn with_pointers<R>(self, launch: impl FnOnce(&[*mut c_void]) -> R) -> R;
}

/// Implements `Arguments` for a tuple and every shorter one.
macro_rules! tuples {
    (@one $($argument:ident $param:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($argument: Argument<$param>, $param),*> Arguments<($($param,)*)> for ($($argument,)*) {
            fn with_pointers<R>(self, launch: impl FnOnce(&[*mut c_void]) -> R) -> R {
                let ($($argument,)*) = self;
                $(let mut $argument = $argument.raw();)*
                launch(&[$((&raw mut $argument).cast()),*])
            }
        }
    };
    () => { tuples!(@one); };
    ($argument:ident $param:ident $($rest:ident)*) => {
        tuples!(@one $argument $param $($rest)*);
        tuples!($($rest)*);
    };
}
tuples!(A0 P0 A1 P1 A2 P2 A3 P3 A4 P4 A5 P5 A6 P6 A7 P7 A8 P8 A9 P9 A10 P10 A11 P11);
