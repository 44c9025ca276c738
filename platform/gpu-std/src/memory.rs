//! Arrays that many threads write.
//!
//! They are not `&mut [T]`, which would promise the optimiser that no other thread writes them.
//! Indexing is bounds-checked. That two threads do not race for an element is the promise that
//! the `unsafe` at the launch makes; the emulator checks it.
//!
//! Copy values in and out. Do not keep a reference to an element across a barrier.

use crate::Plain;
use core::ops::{Index, IndexMut};
use core::ptr::slice_from_raw_parts_mut;

macro_rules! arrays {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<T>(pub(crate) *mut [T]);

        impl<T> $name<T> {
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.0.len()
            }

            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }

            /// The address of the first element.
            #[inline(always)]
            pub fn as_ptr(&self) -> *mut T {
                self.0.cast()
            }
        }

        impl<T> Index<usize> for $name<T> {
            type Output = T;

            #[inline(always)]
            fn index(&self, index: usize) -> &T {
                // SAFETY: the array outlives the kernel, and indexing checks the bounds.
                unsafe { &(*self.0)[index] }
            }
        }

        impl<T> IndexMut<usize> for $name<T> {
            #[inline(always)]
            fn index_mut(&mut self, index: usize) -> &mut T {
                // SAFETY: as above, and the launch promised that no other thread races for it.
                unsafe { &mut (*self.0)[index] }
            }
        }
    )*};
}

arrays! {
    /// A device buffer that the kernel writes. The host passes `&mut buffer`.
    Global;
    /// An array in a block's shared memory, from [`shared_array!`](crate::shared_array).
    Shared;
}

/// CUDA C's `__shared__`: `shared_array![f32; 256]` is one array for all threads of a block.
///
/// It starts uninitialised. Each place that the macro is written is one array, however often it runs.
#[macro_export]
macro_rules! shared_array {
    ($type:ty; $len:expr) => {
        $crate::memory::Shared::<$type>::declare::<
            { $len },
            { line!() },
            { $crate::memory::place_hash(file!(), column!()) },
        >()
    };
}

/// Tells apart arrays that are declared on the same line number.
#[doc(hidden)]
pub const fn place_hash(file: &str, column: u32) -> u32 {
    let (mut hash, mut rest) = (column, file.as_bytes());
    while let [byte, tail @ ..] = rest {
        (hash, rest) = (hash.wrapping_mul(131).wrapping_add(*byte as u32), tail);
    }
    hash
}

/// What shared memory can hold: types for which leftover bits are still a value.
pub trait Sharable {}
impl<T: Plain> Sharable for T {}
impl<T: Plain> Sharable for crate::atomic::Atomic<T> {}

// `ptx-builder` moves each `.shared` line to the top of the module, so that it still declares one
// array after the optimiser has copied the code around it.
impl<T: Sharable> Shared<T> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn declare<const LEN: usize, const LINE: u32, const PLACE: u32>() -> Self {
        // SAFETY: this declares an array of `LEN` elements and takes its address.
        unsafe {
            let start = ptx!(
                "\n.shared .align {align} .b8 shared_line{line}_{place}_{bytes}_{align}[{bytes}];
                cvta.shared.u64 {0}, shared_line{line}_{place}_{bytes}_{align};" => reg64,
                align = const align_of::<T>(), bytes = const LEN * size_of::<T>(),
                line = const LINE, place = const PLACE, options(pure, nomem, nostack)
            );
            Self::at(start, LEN)
        }
    }

    /// CUDA C's `extern __shared__`: the bytes that the launch asked for in its third argument.
    #[inline(always)]
    pub fn dynamic() -> Self {
        const { assert!(align_of::<T>() <= 16) };
        // SAFETY: the GPU gives this array's address and size.
        unsafe {
            let start = ptx!(
                "\n.extern .shared .align 16 .b8 shared_dynamic[];
                cvta.shared.u64 {}, shared_dynamic;" => reg64, options(pure, nomem, nostack)
            );
            let bytes: u32 =
                ptx!("mov.u32 {}, %dynamic_smem_size;" => reg32, options(pure, nomem, nostack));
            Self::at(start, bytes as usize / size_of::<T>())
        }
    }

    /// # Safety
    /// `start` points to `len` elements of shared memory.
    #[inline(always)]
    unsafe fn at(start: *mut T, len: usize) -> Self {
        // SAFETY: the caller says so.
        let () = unsafe { assume_in!("isspacep.shared", start) };
        Self(slice_from_raw_parts_mut(start, len))
    }
}

/// CUDA C's `__ldg`: reads a kernel's input through the read-only cache.
///
/// # Safety
/// `value` is in one of the kernel's `&[T]` parameters.
#[inline(always)]
pub unsafe fn read_only<T: ReadOnly>(value: &T) -> T {
    // SAFETY: the caller says that it is global memory, which nothing writes during the kernel.
    unsafe { T::load(value) }
}

/// A type that [`read_only`] can load.
pub trait ReadOnly {
    /// # Safety
    /// As for [`read_only`].
    #[doc(hidden)]
    unsafe fn load(&self) -> Self;
}

macro_rules! read_only {
    ($($type:ty: $text:literal $register:ident),*) => {$(
        impl ReadOnly for $type {
            #[inline(always)]
            unsafe fn load(&self) -> Self {
                // SAFETY: passed on to the caller. Global and generic addresses are the same.
                unsafe {
                    ptx!(concat!("ld.global.nc.", $text, " {}, [{}];") => $register,
                        in(reg64) self, options(pure, readonly, nostack))
                }
            }
        }
    )*};
}
read_only!(u32: "u32" reg32, i32: "s32" reg32, f32: "f32" reg32, u64: "u64" reg64, f64: "f64" reg64);
