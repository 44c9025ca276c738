//! The float methods that `std` has and `core` lacks.
//!
//! rustc never fuses `a * b + c`, so kernels round exactly as the CPU does. Write `mul_add` where
//! the single, faster instruction is wanted.

use core::f32::consts::{LN_2, LOG2_E, TAU};

/// Exactly rounded operations: the GPU and the CPU agree to the bit.
pub trait GpuFloat: Sized {
    /// `self * factor + addend`, in one instruction and with one rounding.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn trunc(self) -> Self;
    fn round(self) -> Self;
    fn round_ties_even(self) -> Self;
}

macro_rules! forward {
    ($type:ident: $($name:ident($($argument:ident),*))*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: Self)*) -> Self {
            on_gpu!(core::$type::math::$name(self $(, $argument)*))
        }
    )*};
    ($($type:ident)*) => {$(
        impl GpuFloat for $type {
            forward!($type:
                mul_add(factor, addend) sqrt() floor() ceil() trunc() round() round_ties_even());
        }
    )*};
}
forward!(f32 f64);

/// Functions from the GPU's special-function units. They are fast and close, not exactly rounded.
pub trait FastFloat {
    /// Within about 1e-6 of the sine, for angles up to 1e6 radians.
    fn sin(self) -> Self;
    /// Within about 1e-6 of the cosine, for angles up to 1e6 radians.
    fn cos(self) -> Self;
    fn exp(self) -> Self;
    fn exp2(self) -> Self;
    fn ln(self) -> Self;
    fn log2(self) -> Self;
    /// `1 / sqrt(self)`.
    fn rsqrt(self) -> Self;
    /// Exactly `self as u8`, in one instruction where that takes three.
    fn to_byte(self) -> u8;
}

impl FastFloat for f32 {
    #[inline(always)]
    fn sin(self) -> f32 {
        nvvm!("sin.approx.f"(within_half_a_turn(self) => f32) -> f32)
    }

    #[inline(always)]
    fn cos(self) -> f32 {
        nvvm!("cos.approx.f"(within_half_a_turn(self) => f32) -> f32)
    }

    #[inline(always)]
    fn exp(self) -> f32 {
        (self * LOG2_E).exp2()
    }

    #[inline(always)]
    fn exp2(self) -> f32 {
        nvvm!("ex2.approx.f32"(self => f32) -> f32)
    }

    #[inline(always)]
    fn ln(self) -> f32 {
        self.log2() * LN_2
    }

    #[inline(always)]
    fn log2(self) -> f32 {
        nvvm!("lg2.approx.f"(self => f32) -> f32)
    }

    #[inline(always)]
    fn rsqrt(self) -> f32 {
        nvvm!("rsqrt.approx.f"(self => f32) -> f32)
    }

    #[inline(always)]
    fn to_byte(self) -> u8 {
        // SAFETY: it only converts a register. The instruction saturates, and takes NaN to zero.
        let byte: u32 = unsafe {
            ptx!("cvt.rzi.u8.f32 {}, {};" => reg32, in(reg32) self, options(pure, nomem, nostack))
        };
        byte as u8
    }
}

/// The same angle between -π and π, where the hardware's sine and cosine are accurate.
#[inline(always)]
fn within_half_a_turn(angle: f32) -> f32 {
    // What rounding 2π to an f32 left out.
    const TAU_REST: f32 = (core::f64::consts::TAU - TAU as f64) as f32;
    let turns = (angle * (1.0 / TAU)).round_ties_even();
    turns.mul_add(-TAU_REST, turns.mul_add(-TAU, angle))
}
