//! Floating-point arithmetic.

use super::rounding::{Format, Rounding};
use super::*;
use crate::lanes::{Formula, Reg, scalar, vector};
use crate::ptx::Type;

/// The host's NaNs differ from a GPU's, and from one host to the next.
pub trait Float: Copy {
    /// This result of an operation on `inputs`, with the NaN that a GPU would give.
    fn of<const N: usize>(self, inputs: [Self; N]) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn of<const N: usize>(self, _: [Self; N]) -> Self {
        // In integers, since the optimiser takes one NaN to be as good as another.
        let nan = u32::from(self.is_nan()).wrapping_neg();
        Self::from_bits((self.to_bits() | nan) ^ nan << 31)
    }
}

impl Float for f64 {
    /// The last NaN among the inputs is passed on.
    #[inline(always)]
    fn of<const N: usize>(self, inputs: [Self; N]) -> Self {
        let mut nan = 1 << 63;
        for input in inputs {
            nan = if input.is_nan() { input.to_bits() } else { nan };
        }
        if self.is_nan() { Self::from_bits(nan | 0x7FF8 << 48) } else { self }
    }
}

pub fn arithmetic(d: &mut Decoder) -> Result {
    let (ty, flush, saturate) = (d.ty, d.flag("ftz"), d.flag("sat"));
    // Approximate instructions get the exact result, which is within their documented error.
    d.one_of(&["rn", "approx", "full"]);
    // Doubles serve for halves, and show whether a product was subnormal before it was rounded.
    let in_doubles = ty == Type::F16 || ty == Type::F32 && flush && matches!(d.name, "mul" | "div");
    let formula = formula(d, if in_doubles { Type::F64 } else { ty })?;
    let (mut inputs, output) = (d.inputs(formula.inputs)?, d.output()?);
    let mut steps = vec![formula];
    for input in &mut inputs {
        *input = widened(d, *input, flush, in_doubles)?;
    }
    if in_doubles {
        let format = Format::of(ty);
        let kept = move |a: f64| if flush && format.is_tiny(a) { 0f64.copysign(a) } else { a };
        steps.push(scalar(move |a: f64| format.round(kept(a), Rounding::Nearest)));
    }
    steps.extend(flush.then(|| flushed(ty)).transpose()?);
    steps.extend(saturate.then(|| saturated(ty)).transpose()?);
    chain(d, output, steps, inputs);
    Ok(())
}

/// Feeds each formula's result to the next.
pub fn chain(d: &mut Decoder, output: Reg, mut steps: Vec<Formula>, mut inputs: Vec<Reg>) {
    let Some(last) = steps.pop() else { return d.copy(output, inputs[0]) };
    for step in steps {
        inputs = vec![d.derive(step, &inputs)];
    }
    d.compute(output, last, &inputs);
}

/// An input as arithmetic sees it: perhaps flushed, and perhaps as an `f64`.
pub fn widened(d: &mut Decoder, mut input: Reg, flush: bool, to_double: bool) -> Result<Reg> {
    if flush {
        input = d.derive(flushed(d.ty)?, &[input]);
    }
    if to_double {
        let format = Format::of(d.ty);
        input = d.derive(scalar(move |a: u64| format.value(a)), &[input]);
    }
    Ok(input)
}

/// `.ftz`: subnormal numbers become zero.
pub fn flushed(ty: Type) -> Result<Formula> {
    Ok(match ty {
        Type::F16 => scalar(|a: u16| if a & 0x7C00 == 0 { a & 0x8000 } else { a }),
        _ => for_floats!(ty, vector, |a: T| if a.abs() < T::MIN_POSITIVE {
            T::copysign(0.0, a)
        } else {
            a
        }),
    })
}

/// `.sat`: the result lies in 0 to 1, and NaN becomes 0.
pub fn saturated(ty: Type) -> Result<Formula> {
    Ok(for_floats!(ty, scalar, |a: T| if a > 0.0 { a.min(1.0) } else { 0.0 }))
}

fn formula(d: &mut Decoder, ty: Type) -> Result<Formula> {
    let single = |f: fn(f32) -> f32| scalar(move |a: f32| f(a).of([]));
    Ok(match d.name {
        "add" => for_floats!(ty, vector, |a: T, b: T| (a + b).of([a, b])),
        "sub" => for_floats!(ty, vector, |a: T, b: T| (a - b).of([a, b])),
        "mul" => for_floats!(ty, vector, |a: T, b: T| (a * b).of([a, b])),
        "div" => for_floats!(ty, vector, |a: T, b: T| (a / b).of([b, a])),
        "fma" | "mad" => for_floats!(ty, vector, |a: T, b: T, c: T| a.mul_add(b, c).of([a, c, b])),
        "sqrt" => for_floats!(ty, vector, |a: T| a.sqrt().of([a])),
        "rcp" => for_floats!(ty, scalar, |a: T| a.recip().of([a])),
        "rsqrt" => for_floats!(ty, scalar, |a: T| a.sqrt().recip().of([a])),
        "neg" => for_floats!(ty, vector, |a: T| (-a).of([a])),
        "abs" => for_floats!(ty, vector, |a: T| a.abs().of([a])),
        "copysign" => for_floats!(ty, scalar, |sign: T, a: T| a.copysign(sign)),
        // A NaN loses to any number, and -0 is less than +0.
        "min" => for_floats!(ty, vector, |a: T, b: T| {
            let first = (a < b) | b.is_nan() | (a == b) & a.is_sign_negative();
            (if first { a } else { b }).of([a, b])
        }),
        "max" => for_floats!(ty, vector, |a: T, b: T| {
            let first = (a > b) | b.is_nan() | (a == b) & a.is_sign_positive();
            (if first { a } else { b }).of([a, b])
        }),
        "sin" if ty == Type::F32 => single(f32::sin),
        "cos" if ty == Type::F32 => single(f32::cos),
        "ex2" if ty == Type::F32 => single(f32::exp2),
        "lg2" if ty == Type::F32 => single(f32::log2),
        "testp" => {
            use std::num::FpCategory::*;
            let kinds = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"];
            let wanted: &[_] = match d.one_of(&kinds).ok_or(Reject::Unsupported)? {
                "finite" => &[Zero, Subnormal, Normal],
                "infinite" => &[Infinite],
                "number" => &[Zero, Subnormal, Normal, Infinite],
                "notanumber" => &[Nan],
                "normal" => &[Zero, Normal],
                _ => &[Subnormal],
            };
            for_floats!(d.ty, scalar, move |a: T| wanted.contains(&a.classify()))
        }
        _ => return Err(Reject::Unsupported),
    })
}
