//! Rounding to a float format in any direction, which the host's `as` cannot do.

use crate::ptx::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

impl Rounding {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "rn" => Self::Nearest,
            "rz" => Self::Zero,
            "rm" => Self::Down,
            "rp" => Self::Up,
            _ => return None,
        })
    }

    pub fn to_whole(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Format {
    exponent_bits: i32,
    fraction_bits: i32,
}

const DOUBLE: Format = Format { exponent_bits: 11, fraction_bits: 52 };

impl Format {
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::F16 => Self { exponent_bits: 5, fraction_bits: 10 },
            Type::F32 => Self { exponent_bits: 8, fraction_bits: 23 },
            _ => DOUBLE,
        }
    }

    /// A quiet NaN with the sign of `nan` and as much of its payload as fits.
    pub fn nan_like(self, nan: f64) -> u64 {
        let payload = (nan.to_bits() | 1 << 51) << 12 >> (64 - self.fraction_bits);
        u64::from(nan.is_sign_negative()) * self.sign() + self.infinity() + payload
    }

    /// Whether `value` would be below the normal range even after rounding to full precision.
    pub fn is_tiny(self, value: f64) -> bool {
        value.abs() < self.value(1 << self.fraction_bits) - self.value(1) / 4.0
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The power of two of the smallest subnormal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits
    }

    /// A finite number's magnitude, as a whole number times a power of two.
    fn split(self, bits: u64) -> (u64, i32) {
        let magnitude = bits & (self.sign() - 1);
        let scale = (magnitude >> self.fraction_bits).saturating_sub(1);
        (magnitude - (scale << self.fraction_bits), self.least_exponent() + scale as i32)
    }

    pub fn value(self, bits: u64) -> f64 {
        let negative = bits & self.sign() != 0;
        if bits & self.infinity() == self.infinity() {
            let payload = (bits & ((1 << self.fraction_bits) - 1)) << (52 - self.fraction_bits);
            return f64::from_bits(u64::from(negative) << 63 | DOUBLE.infinity() | payload);
        }
        let (whole, exponent) = self.split(bits);
        f64::from_bits(DOUBLE.encode(negative, whole, exponent, Rounding::Nearest))
    }

    pub fn round(self, value: f64, rounding: Rounding) -> u64 {
        let negative = value.is_sign_negative();
        if value.is_nan() {
            self.sign() - 1
        } else if value.is_infinite() {
            u64::from(negative) * self.sign() + self.infinity()
        } else {
            let (whole, exponent) = DOUBLE.split(value.to_bits());
            self.encode(negative, whole, exponent, rounding)
        }
    }

    /// The bits of ± `whole` × 2^`exponent`.
    pub fn encode(self, negative: bool, whole: u64, exponent: i32, rounding: Rounding) -> u64 {
        let sign = u64::from(negative) * self.sign();
        let Some(top) = whole.checked_ilog2() else { return sign };
        let last_place = self.least_exponent().max(exponent + top as i32 - self.fraction_bits);
        // The result in units of its last place, with 64 bits after the point.
        let fixed = match 64 + exponent - last_place {
            shift @ 0.. => u128::from(whole) << shift,
            _ => 1,
        };
        let (kept, rest) = ((fixed >> 64) as u64, fixed as u64);
        let outwards = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let nearest = rounding == Rounding::Nearest;
        let up = if nearest { rest > (1 << 63) - (kept & 1) } else { outwards && rest > 0 };
        let scale = ((last_place - self.least_exponent()) as u64) << self.fraction_bits;
        let largest = self.infinity() - u64::from(!nearest && !outwards);
        sign | largest.min(scale + kept + u64::from(up))
    }
}
