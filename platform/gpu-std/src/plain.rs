//! Data that crosses between the host and the GPU.

/// A number, or an array or `#[plain]` struct of them.
///
/// # Safety
/// The type has the same layout on the host and the GPU, and every bit pattern is a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross between the host and the GPU",
    note = "use numbers, arrays of them, or a struct marked `#[plain]`"
)]
pub unsafe trait Plain: Copy + 'static {}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        // SAFETY: hosts and GPUs are both 64-bit and little-endian.
        unsafe impl Plain for $type {}
    )*};
}
numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

// SAFETY: an array adds nothing to its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

#[doc(hidden)]
#[macro_export]
macro_rules! __plain {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type),*
        }

        // SAFETY: the layout is C's, and the bounds make every field plain.
        unsafe impl $crate::Plain for $name where $($type: $crate::Plain),* {}
        #[cfg(not(target_arch = "nvptx64"))]
        // SAFETY: plain data holds no host pointer.
        unsafe impl $crate::DeviceCopy for $name {}
        #[cfg(not(target_arch = "nvptx64"))]
        // SAFETY: every bit pattern is valid, so zero is.
        unsafe impl $crate::Zeroable for $name {}
    };
}
