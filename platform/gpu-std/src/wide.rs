//! Moving 16 bytes with one instruction, which is what fills the memory bus.

use crate::Plain;
use crate::{memory::Global, plain::Padding};
use core::ptr::slice_from_raw_parts_mut;

/// `N` values that together are 16 bytes, like CUDA C's `float4`.
///
/// Take the values out and put them in: `Wide(from[i].0.map(f))`. LLVM turns a bare
/// `to[i] = from[i]` into two 8-byte moves; an array of `u128` copies in one.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide<T, const N: usize>(pub [T; N]);

// SAFETY: the layout is C's, and the only field is plain.
unsafe impl<T: Plain, const N: usize> Plain for Wide<T, N> {
    const ANY_BITS: bool = T::ANY_BITS;
    const PADDING: Padding = Padding::of_array::<T>(N, size_of::<Self>());
}
#[cfg(not(target_arch = "nvptx64"))]
// SAFETY: plain data holds no host pointer.
unsafe impl<T: Plain, const N: usize> cust_core::DeviceCopy for Wide<T, N> {}

impl<T, const N: usize> Wide<T, N> {
    /// The values of all `groups`, one after another.
    #[inline(always)]
    pub fn flatten(groups: &[Self]) -> &[T] {
        const { assert!(size_of::<[T; N]>() == 16, "a group must be 16 bytes") };
        // SAFETY: a group is then its values and nothing else.
        unsafe { core::slice::from_raw_parts(groups.as_ptr().cast(), groups.len() * N) }
    }
}

/// LLVM keeps an array that is only moved in local memory, and a number in registers.
impl<T: bytemuck::Pod, const N: usize> Wide<T, N> {
    #[inline(always)]
    pub fn to_bits(&self) -> u128 {
        const { assert!(size_of::<[T; N]>() == 16, "a group must be 16 bytes") };
        // SAFETY: it has the size and the alignment of a `u128`, and no padding.
        unsafe { *core::ptr::from_ref(self).cast() }
    }

    #[inline(always)]
    pub fn from_bits(bits: u128) -> Self {
        Self(bytemuck::cast(bits))
    }
}

/// An array that can be taken 16 bytes at a time.
pub trait SplitWide<T>: Sized {
    /// The same kind of array, holding `U`.
    type Of<U: 'static>;

    /// Splits it into groups of `N` values and the few left over at the end.
    ///
    /// Panics unless it starts on a multiple of 16 bytes, as every device buffer does.
    fn split_wide<const N: usize>(self) -> (Self::Of<Wide<T, N>>, Self);
}

impl<'a, T: Plain> SplitWide<T> for &'a [T] {
    type Of<U: 'static> = &'a [U];

    #[inline(always)]
    #[track_caller]
    fn split_wide<const N: usize>(self) -> (&'a [Wide<T, N>], Self) {
        let (groups, rest) = Global(core::ptr::from_ref(self).cast_mut()).split_wide();
        // SAFETY: both parts lie within `self`, and are only read.
        unsafe { (&*groups.0, &*rest.0) }
    }
}

impl<T: Plain> SplitWide<T> for Global<T> {
    type Of<U: 'static> = Global<U>;

    #[inline(always)]
    #[track_caller]
    fn split_wide<const N: usize>(self) -> (Global<Wide<T, N>>, Self) {
        const { assert!(size_of::<[T; N]>() == 16, "a group must be 16 bytes") };
        let start = self.as_ptr().cast::<Wide<T, N>>();
        assert!(start.is_aligned(), "the array does not start on a multiple of 16 bytes");
        let groups = self.len() / N;
        (
            Global(slice_from_raw_parts_mut(start, groups)),
            Global(slice_from_raw_parts_mut(start.wrapping_add(groups).cast(), self.len() % N)),
        )
    }
}
