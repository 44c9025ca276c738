//! `cvt`: conversions between integer and float types.

use super::float::{Float, chain, flushed, saturated};
use super::rounding::{Format, Rounding};
use super::*;
use crate::lanes::{Formula, scalar, vector};
use crate::ptx::Type::{self, *};

pub fn cvt(d: &mut Decoder) -> Result {
    let (to, from) = (d.ty()?, d.ty()?);
    let (flush, saturate) = (d.flag("ftz"), d.flag("sat"));
    let rounding = d.modifier(Rounding::named).unwrap_or(Rounding::Nearest);
    let whole = d.modifier(|name| Rounding::named(name.strip_suffix('i')?));
    let (inputs, output) = (d.inputs(1)?, d.output()?);

    let mut steps = Vec::new();
    if flush && from == F32 {
        steps.extend([flushed(F32)?, scalar(|a: f32| a.of([]))]);
    }
    steps.push(match (from.is_float(), to.is_float()) {
        (false, false) if saturate => scalar(move |a: u64| to.saturate(from.value(a))),
        (false, false) => between_integers(from, to),
        (false, true) => to_float(from, to, rounding),
        (true, false) => to_integer(from, to, whole.ok_or(Reject::Unsupported)?),
        (true, true) => between_floats(from, to, rounding, whole),
    });
    steps.extend((flush && to == F32).then(|| flushed(F32)).transpose()?);
    steps.extend((saturate && to.is_float()).then(|| saturated(to)).transpose()?);
    chain(d, output, steps, inputs);
    Ok(())
}

/// A register may be wider than the result's type, and is then filled by that type's sign.
pub fn between_integers(from: Type, to: Type) -> Formula {
    let narrower = if to.bytes() <= from.bytes() { to } else { from };
    let spare = 32u32.saturating_sub(narrower.bits());
    if narrower.bytes() == 8 {
        vector(|a: u64| a)
    } else if !narrower.is_signed() {
        vector(move |a: u32| u64::from(a << spare >> spare))
    } else if to.is_signed() || to.bytes() == 8 {
        vector(move |a: i32| i64::from(a << spare >> spare))
    } else {
        scalar(move |a: u64| to.value(from.value(a) as u64) as u64)
    }
}

fn to_float(from: Type, to: Type, rounding: Rounding) -> Formula {
    match (from, to, rounding) {
        (U32, F32, Rounding::Nearest) => vector(|a: u32| a as f32),
        (S32, F32, Rounding::Nearest) => vector(|a: i32| a as f32),
        (U64, F32, Rounding::Nearest) => scalar(|a: u64| a as f32),
        _ => scalar(move |a: u64| {
            let value = from.value(a);
            Format::of(to).encode(value < 0, value.unsigned_abs() as u64, 0, rounding)
        }),
    }
}

fn to_integer(from: Type, to: Type, rounding: Rounding) -> Formula {
    let nan =
        if from == F64 || to.bytes() == 8 { to.value(1 << (to.bits() - 1)) as u64 } else { 0 };
    let convert =
        move |a: f64| if a.is_nan() { nan } else { to.saturate(rounding.to_whole(a) as i128) };
    match (from, to, rounding) {
        (F32, S32, Rounding::Zero) => vector(|a: f32| i64::from(a as i32)),
        (F32, U32, Rounding::Zero) => vector(|a: f32| u64::from(a as u32)),
        (F32, U16, Rounding::Zero) => vector(|a: f32| u64::from(a as u16)),
        (F32, ..) => scalar(move |a: f32| convert(a.into())),
        _ => scalar(move |a: u64| convert(Format::of(from).value(a))),
    }
}

fn between_floats(from: Type, to: Type, rounding: Rounding, whole: Option<Rounding>) -> Formula {
    match (from, to, whole) {
        (F32, F32, Some(Rounding::Nearest)) => vector(|a: f32| a.round_ties_even().of([])),
        (F32, F32, Some(Rounding::Down)) => vector(|a: f32| a.floor().of([])),
        (F32, F64, None) => vector(|a: f32| f64::from(a)),
        (F64, F32, None) if rounding == Rounding::Nearest => vector(|a: f64| a as f32),
        _ => scalar(move |a: u64| {
            let value = Format::of(from).value(a);
            match whole.map_or(value, |whole| whole.to_whole(value)) {
                result if to == F64 => result.of([value]).to_bits(),
                result if from == F64 && result.is_nan() => Format::of(to).nan_like(result),
                result => Format::of(to).round(result, rounding),
            }
        }),
    }
}
