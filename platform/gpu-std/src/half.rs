//! Floats of 16 bits, which is what [tensor cores](crate::tensor) multiply.

use crate::Plain;
use core::{cmp::Ordering, fmt, ops};

/// CUDA C's `half`: 11 significant bits, and values up to 65,504. Rust's own `f16` is not stable yet.
#[allow(non_camel_case_types)]
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct f16(u16);

// SAFETY: it is a `u16`.
unsafe impl Plain for f16 {}
#[cfg(not(target_arch = "nvptx64"))]
// SAFETY: plain data holds no host pointer.
unsafe impl cust_core::DeviceCopy for f16 {}
// SAFETY: it is a `u16`.
unsafe impl bytemuck::Zeroable for f16 {}
// SAFETY: it is a `u16`.
unsafe impl bytemuck::Pod for f16 {}

/// An f16's exponent and fraction, moved to their places in an f32, are too small by this factor.
const SCALE: f32 = (1u128 << 112) as f32;
const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7c00;

impl f16 {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(0x3c00);

    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The nearest value. Of two that are as near, it is the even one.
    #[inline(always)]
    pub fn from_f32(value: f32) -> Self {
        if cfg!(target_arch = "nvptx64") {
            // SAFETY: it only converts.
            return Self(unsafe {
                ptx!("cvt.rn.f16.f32 {}, {};" => reg16, in(reg32) value, options(pure, nomem, nostack))
            });
        }
        // Adding a number 2^13 times as large rounds away the 13 bits that do not fit.
        let size = value.abs().min(65_536.0);
        let large = f32::from_bits(size.to_bits() & 0x7f80_0000).max(1.0 / 16_384.0) * 8192.0;
        let bits = (((size + large - large) / SCALE).to_bits() >> 13) as u16;
        Self(if value.is_nan() { !SIGN } else { bits | (value.to_bits() >> 16) as u16 & SIGN })
    }

    /// The same value: an f32 can hold every one.
    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        if cfg!(target_arch = "nvptx64") {
            // SAFETY: it only converts.
            return unsafe {
                ptx!("cvt.f32.f16 {}, {};" => reg32, in(reg16) self.0, options(pure, nomem, nostack))
            };
        }
        let size = match self.0 & !SIGN {
            finite @ ..INFINITY => f32::from_bits(u32::from(finite) << 13) * SCALE,
            INFINITY => f32::INFINITY,
            _ => f32::NAN,
        };
        if self.0 & SIGN == 0 { size } else { -size }
    }
}

impl From<f16> for f32 {
    #[inline(always)]
    fn from(value: f16) -> Self {
        value.to_f32()
    }
}

// An f32 has more than twice the bits, so rounding twice gives what rounding once would.
macro_rules! operators {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident;)*) => {$(
        impl ops::$trait for f16 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_f32(ops::$trait::$method(self.to_f32(), other.to_f32()))
            }
        }

        impl ops::$assign_trait for f16 {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
}

impl ops::Neg for f16 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0 ^ SIGN)
    }
}

impl PartialEq for f16 {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.to_f32() == other.to_f32()
    }
}

impl PartialOrd for f16 {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.to_f32().partial_cmp(&other.to_f32())
    }
}

impl fmt::Debug for f16 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.to_f32(), f)
    }
}

impl fmt::Display for f16 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.to_f32(), f)
    }
}
