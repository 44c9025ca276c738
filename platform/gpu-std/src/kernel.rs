//! What `#[kernel]` turns a function into.

use crate::atomic::{Atomic, Indivisible};
use crate::ptx::{ItemPath, Ptx};
use crate::{Plain, memory::Global, plain::Padding};
use core::any::TypeId;
use core::marker::PhantomData;
use core::{ptr::slice_from_raw_parts_mut, slice};

/// What a `#[kernel]` function is to the host. `Params` is the tuple of its parameter types.
///
/// It is a function, not a `static`, so that it can be generic and a variable can have its name.
pub type Kernel<Params> = fn() -> Compiled<Params>;

/// Where to find a kernel's code.
#[derive(Debug)]
pub struct Compiled<Params> {
    path: ItemPath,
    ptx: Ptx,
    params: PhantomData<fn(Params)>,
}

impl<Params> Compiled<Params> {
    /// Names a kernel in `ptx`.
    ///
    /// # Safety
    /// If `ptx` has that kernel, it takes `Params`.
    pub const unsafe fn new(path: ItemPath, ptx: Ptx) -> Self {
        Self { path, ptx, params: PhantomData }
    }

    pub fn name(self) -> &'static str {
        self.path.name()
    }

    pub fn path(self) -> ItemPath {
        self.path
    }

    pub fn ptx(self) -> Ptx {
        self.ptx
    }
}

impl<Params> Copy for Compiled<Params> {}
impl<Params> Clone for Compiled<Params> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The name of the instance `Wanted` of a generic kernel, if it is among those that were `compiled`.
pub fn instance<Wanted: 'static>(compiled: &[(TypeId, &'static str)]) -> Option<&'static str> {
    compiled.iter().find_map(|&(id, name)| (id == TypeId::of::<Wanted>()).then_some(name))
}

/// Stands in for the entry point of a kernel whose bounds are not met.
pub trait NotCompiledFor {
    const PARAMETERS: &[Passing] = &[];

    fn entry() {}
}

impl<T> NotCompiledFor for T {}

/// How a parameter is passed. It goes into the PTX, so that the emulator can name a buffer's elements.
#[derive(Clone, Copy)]
pub struct Passing {
    /// How many parameters of the entry point it takes.
    pub parts: usize,
    /// Zero unless the first part is an address.
    pub element_bytes: usize,
    pub padding: Padding,
}

impl Passing {
    pub const fn value<T>() -> Self {
        Self { parts: (size_of::<T>() > 0) as usize, element_bytes: 0, padding: Padding::NONE }
    }

    pub const fn buffer<T: Plain>(parts: usize) -> Self {
        Self { parts, element_bytes: size_of::<T>(), padding: T::PADDING }
    }

    /// Any byte of an unknown type may be padding.
    pub const fn pointer<T>() -> Self {
        Self { parts: 1, element_bytes: size_of::<T>(), padding: Padding::UNKNOWN }
    }

    pub const fn nth(all: &[Self], index: usize) -> Self {
        if index < all.len() { all[index] } else { Self::value::<()>() }
    }
}

/// A type that a kernel can take. It travels as up to two parameters of the PTX entry point, so a
/// slice is an address and a length, as it is for `cuda_std`.
///
/// # Safety
/// `arrive` gives a valid value from what `launch::Argument` sends for this type.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel's parameter",
    note = "take numbers and `#[plain]` structs by value, input as `&[T]`, and output as \
            `Global<T>` or `&[Atomic<T>]`, where `T` is a number or a `#[plain]` struct",
    note = "another crate's type can be a field of such a struct, if it is `bytemuck::Pod`"
)]
pub unsafe trait Param: Sized {
    #[doc(hidden)]
    type First;
    #[doc(hidden)]
    type Second;
    #[doc(hidden)]
    const PASSING: Passing = Passing::value::<Self::First>();

    /// # Safety
    /// The parts came from the host, as arguments of the running kernel.
    #[doc(hidden)]
    unsafe fn arrive(first: Self::First, second: Self::Second) -> Self;
}

/// Compiles only for a type that a kernel can take.
pub const fn takes<T: Param>() {}

/// A value on its way to a kernel. rustc cannot pass one that is aligned to more than 16 bytes.
#[doc(hidden)]
#[repr(C, packed(16))]
pub struct Packed<T>(T);

// SAFETY: plain data is the same on both sides.
#[diagnostic::do_not_recommend]
unsafe impl<T: Plain> Param for T {
    type First = Packed<T>;
    type Second = ();

    #[inline(always)]
    unsafe fn arrive(value: Packed<T>, (): ()) -> T {
        value.0
    }
}

/// Makes parameters of types that are one address or handle.
#[doc(hidden)]
#[macro_export]
macro_rules! __travels_whole {
    ($([$($generics:tt)*] $type:ty $([$($bounds:tt)*])? $(=> $passing:expr)?),*) => {$(
        // SAFETY: it is the same 64 bits on both sides.
        #[diagnostic::do_not_recommend]
        unsafe impl $($generics)* $crate::Param for $type $($($bounds)*)? {
            type First = Self;
            type Second = ();
            $(const PASSING: $crate::__private::Passing = $passing;)?

            #[inline(always)]
            unsafe fn arrive(value: Self, (): ()) -> Self {
                value
            }
        }
    )*};
}

pub use __travels_whole as travels_whole;

// Rust allows no one `impl` for every `&T` beside the one above, so `#[plain]` adds its own.
__travels_whole!(
    [<T>] *const T => Passing::pointer::<T>(),
    [<T>] *mut T => Passing::pointer::<T>(),
    [<T: Plain, const N: usize>] &[T; N] => Passing::buffer::<T>(1),
    [<T: Indivisible>] &Atomic<T> => Passing::buffer::<T>(1)
);

macro_rules! slices {
    ($($bound:ident: $type:ty, $start:ty, $join:expr;)*) => {$(
        // SAFETY: the host sends the address and the length of a buffer of `T`.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: $bound> Param for $type {
            type First = $start;
            type Second = usize;
            const PASSING: Passing = Passing::buffer::<T>(2);

            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn arrive(start: $start, len: usize) -> Self {
                // SAFETY: the buffer outlives the kernel.
                unsafe { $join(start, len) }
            }
        }
    )*};
}

slices! {
    // As a reference, it tells LLVM that nothing writes the buffer while the kernel runs.
    Plain: &[T], &'static [T; 0], |start: &[T; 0], len| slice::from_raw_parts(start.as_ptr(), len);
    Indivisible: &[Atomic<T>], *mut Atomic<T>, slice::from_raw_parts;
    Plain: Global<T>, *mut T, |start, len| Global(slice_from_raw_parts_mut(start, len));
}
