//! CUDA C's `#pragma unroll`.

#![allow(unused, reason = "it is built for programs that may come to use it")]

/// Writes out the body of `for i in 0..COUNT { ... }` once for each `i`, up to 8 times.
///
/// An array stays in registers only if every index into it is a constant. The compiler unrolls
/// short loops by itself, but gives up on long ones.
macro_rules! unroll {
    (for $i:ident in 0..$count:tt $body:block) => {{
        const { assert!($count <= 8) };
        unroll!($i, $count, $body, 0 1 2 3 4 5 6 7);
    }};
    ($i:ident, $count:tt, $body:block, $($value:literal)*) => {$(
        if let Some($i) = (0..$count).nth($value) {
            $body
        }
    )*};
}
pub(crate) use unroll;
