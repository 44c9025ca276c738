//! `setp` and `selp`: making predicates, and choosing by them.

use super::float::widened;
use super::*;
use crate::lanes::{Formula, RowId, vector};
use crate::ptx::Type;

/// Every comparison is one of these, perhaps with its operands swapped and its result inverted.
#[derive(Clone, Copy)]
enum Test {
    Equal,
    Less,
    AtMost,
    Differ,
    Unordered,
}

/// The test, whether to swap, and whether to invert.
fn comparison(name: &str, float: bool) -> Option<(Test, bool, bool)> {
    Some(match (name, float) {
        ("eq", _) => (Test::Equal, false, false),
        ("ne", false) | ("neu", true) => (Test::Equal, false, true),
        ("lt", _) | ("lo", false) => (Test::Less, false, false),
        ("gt", _) | ("hi", false) => (Test::Less, true, false),
        ("ge" | "hs", false) | ("geu", true) => (Test::Less, false, true),
        ("le" | "ls", false) | ("leu", true) => (Test::Less, true, true),
        ("le", true) => (Test::AtMost, false, false),
        ("ge", true) => (Test::AtMost, true, false),
        ("gtu", true) => (Test::AtMost, false, true),
        ("ltu", true) => (Test::AtMost, true, true),
        ("ne", true) => (Test::Differ, false, false),
        ("equ", true) => (Test::Differ, false, true),
        ("nan", true) => (Test::Unordered, false, false),
        ("num", true) => (Test::Unordered, false, true),
        _ => return None,
    })
}

fn formula(test: Test, ty: Type, invert: bool) -> Result<Formula> {
    Ok(match test {
        Test::Equal if !ty.is_float() => {
            for_types!(ty.bytes(), vector, [2 => u16, 4 => u32, 8 => u64], move |a: T, b: T| (a == b) ^ invert)
        }
        Test::Less if !ty.is_float() => for_integers!(ty, move |a: T, b: T| (a < b) ^ invert),
        Test::Equal => for_floats!(ty, vector, move |a: T, b: T| (a == b) ^ invert),
        Test::Less => for_floats!(ty, vector, move |a: T, b: T| (a < b) ^ invert),
        Test::AtMost => for_floats!(ty, vector, move |a: T, b: T| (a <= b) ^ invert),
        Test::Differ => for_floats!(ty, vector, move |a: T, b: T| (a < b) ^ (a > b) ^ invert),
        Test::Unordered => {
            for_floats!(ty, vector, move |a: T, b: T| (a.is_nan() | b.is_nan()) ^ invert)
        }
    })
}

pub fn setp(d: &mut Decoder) -> Result {
    let (ty, flush) = (d.ty()?, d.flag("ftz"));
    let (test, swap, invert) =
        d.modifier(|name| comparison(name, ty.is_float())).ok_or(Reject::Unsupported)?;
    let combine = d.one_of(&["and", "or", "xor"]);
    let inputs = d.inputs(2 + usize::from(combine.is_some()))?;
    let half = ty == Type::F16;
    let mut pair = [widened(d, inputs[0], flush, half)?, widened(d, inputs[1], flush, half)?];
    if swap {
        pair.reverse();
    }
    let formula = formula(test, if half { Type::F64 } else { ty }, invert)?;
    let [result, opposite] = d.destinations()?;
    if combine.is_none() && opposite.lo == RowId::SINK {
        d.compute(result, formula, &pair);
        return Ok(());
    }
    let outcome = d.derive(formula, &pair);
    let other = d.derive(vector(|a: u32| a), &inputs[2..]);
    for (output, flip) in [(result, false), (opposite, true)] {
        let combined = move |outcome: bool, other: bool| match combine {
            Some("and") => (outcome ^ flip) & other,
            Some("or") => (outcome ^ flip) | other,
            _ => outcome ^ flip ^ other,
        };
        d.compute(output, crate::lanes::scalar(combined), &[outcome, other]);
    }
    Ok(())
}

pub fn selp(d: &mut Decoder) -> Result {
    let formula = for_widths!(d.ty()?, |a: T, b: T, first: bool| if first { a } else { b });
    d.apply(formula)
}
