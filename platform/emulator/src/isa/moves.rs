//! `mov`, and moving addresses between state spaces.

use super::decoder::invalid;
use super::*;
use crate::lanes::{Reg, vector};
use crate::memory::{CONSTANT_WINDOW, FIRST_BUFFER, LOCAL_WINDOW, SHARED_WINDOW, window};
use crate::ptx::{Operand, Space};

pub fn mov(d: &mut Decoder) -> Result {
    let bits = d.ty()?.bits();
    d.finish()?;
    match (d.list(0)?, d.list(1)?) {
        ([output], [input]) => {
            let (output, input) = (d.destination(output)?, d.source(input)?);
            d.copy(output, input);
        }
        ([output], parts @ ([_, _] | [_, _, _, _])) => {
            let width = bits / parts.len() as u32;
            let parts = parts.iter().map(|part| d.source(part)).collect::<Result<Vec<Reg>>>()?;
            let output = d.destination(output)?;
            let place = move |part: u32, index: u32| {
                u64::from(part & u32::MAX >> (32 - width)).unbounded_shl(index * width)
            };
            let pack = move |a: u32, b: u32, c: u32, e: u32| {
                place(a, 0) | place(b, 1) | place(c, 2) | place(e, 3)
            };
            d.compute(output, vector(pack), &parts);
        }
        (parts @ ([_, _] | [_, _, _, _]), [input]) => unpack(d, parts, input, bits)?,
        _ => return invalid("expected one, two or four parts"),
    }
    Ok(())
}

fn unpack<'a>(
    d: &mut Decoder<'a, '_, '_, '_>,
    parts: &[Operand<'a>],
    whole: &Operand<'a>,
    bits: u32,
) -> Result {
    let whole = d.source(whole)?;
    for (index, part) in parts.iter().enumerate() {
        let (output, shift) = (d.destination(part)?, bits as usize / parts.len() * index);
        d.compute(output, vector(move |a: u64| (a >> shift) as u32), &[whole]);
    }
    Ok(())
}

/// Where a state space starts among generic addresses.
pub fn window_of(space: Space) -> u64 {
    match space {
        Space::Shared => SHARED_WINDOW,
        Space::Local | Space::Param => LOCAL_WINDOW,
        Space::Global | Space::Const => 0,
    }
}

pub fn address_space(d: &mut Decoder) -> Result {
    let space = d.modifier(Space::named).filter(|&space| space != Space::Param);
    let start = window_of(space.ok_or(Reject::Unsupported)?);
    if d.name == "isspacep" {
        return d.apply(match space {
            Some(Space::Global) => {
                vector(|a: u64| !(SHARED_WINDOW..FIRST_BUFFER).contains(&window(a)))
            }
            Some(Space::Const) => {
                vector(|a: u64| (CONSTANT_WINDOW..FIRST_BUFFER).contains(&window(a)))
            }
            _ => vector(move |a: u64| window(a) == start),
        });
    }
    if d.ty()?.bytes() != 8 {
        return Err(Reject::Unsupported);
    }
    let shift = if d.flag("to") { start.wrapping_neg() } else { start };
    d.apply(vector(move |a: u64| a.wrapping_add(shift)))
}
