//! `wmma`, for 16 x 16 tiles of f16 with sums in f32.
//!
//! PTX does not say which lane holds which element. Here lane `l` holds half `l / 16` of line `l % 16`,
//! which is how a GPU reads a tile from shared memory. A line is a row, or else a column of a factor
//! that is stored by columns.

use super::*;
use crate::code::{Access, Action, Share, Special, Tensor};
use crate::lanes::{Reg, vector};
use crate::ptx::{Space, Type};

pub fn wmma(d: &mut Decoder) -> Result {
    d.flag("aligned");
    if !(d.flag("sync") && d.flag("m16n16k16")) {
        return Err(Reject::Unsupported);
    }
    match d.one_of(&["load", "store", "mma"]) {
        Some("mma") => product(d),
        Some(verb) => transfer(d, verb == "load"),
        None => Err(Reject::Unsupported),
    }
}

/// The lanes wait for each other. As with a shuffle, that does not order their memory.
fn meet(d: &mut Decoder) {
    control::meet(d, None, Some(|_| Share { value: 0, flag: false, from: 0 }));
}

fn is_by_columns(d: &mut Decoder) -> Result<bool> {
    Ok(d.one_of(&["row", "col"]).ok_or(Reject::Unsupported)? == "col")
}

fn fragment(d: &mut Decoder, index: usize, is_output: bool) -> Result<[Reg; 8]> {
    let members = d.list(index)?;
    let register = |it| if is_output { d.destination(it) } else { d.source(it) };
    let registers: Vec<Reg> = members.iter().map(register).collect::<Result<_>>()?;
    registers.try_into().or_else(|_| decoder::invalid("expected 8 registers"))
}

fn product(d: &mut Decoder) -> Result {
    let by_columns = [is_by_columns(d)?, is_by_columns(d)?];
    if [d.ty()?, d.ty()?] != [Type::F32; 2] {
        return Err(Reject::Unsupported);
    }
    d.finish()?;
    let (result, sums) = (fragment(d, 0, true)?, fragment(d, 3, false)?);
    let factors = [fragment(d, 1, false)?, fragment(d, 2, false)?];
    meet(d);
    d.code.emit(Op::Tensor(Box::new(Tensor::Product { factors, by_columns, sums, result })));
    Ok(())
}

fn transfer(d: &mut Decoder, is_load: bool) -> Result {
    let is_factor = matches!(d.one_of(&["a", "b", "c", "d"]), Some("a" | "b"));
    let (by_columns, space) = (is_by_columns(d)?, d.modifier(Space::named));
    let (ty, role) = (d.ty()?, d.code.role());
    if ty != if is_factor { Type::F16 } else { Type::F32 } {
        return Err(Reject::Unsupported);
    }
    d.finish()?;
    let registers = fragment(d, usize::from(!is_load), is_load)?;
    d.ty = Type::U32;
    let stride = if d.instruction.operands.len() > 2 { d.input(2)? } else { d.code.constant(16) };
    let (base, displacement, _) = memory::locate(d, usize::from(is_load), space)?;
    let (size, start) = (
        u64::from(ty.bytes()),
        d.derive(vector(move |a: u64| a.wrapping_add(displacement)), &[base]),
    );
    let pitch = d.derive(vector(move |stride: u32| u64::from(stride) * size), &[stride]);
    meet(d);
    d.code.emit(Op::Tensor(Box::new(Tensor::Tile { start, pitch })));

    // Sums are always held by rows, so those that are stored by columns move one at a time.
    let is_turned = by_columns && !is_factor;
    let lane = d.special(Special::Lane);
    let words = &registers[..if is_factor { 4 } else { 8 }];
    for (first, values) in words.chunks(if is_turned { 1 } else { 4 }).enumerate() {
        let first = (first * values.len()) as u64;
        let address = move |start: u64, pitch: u64, lane: u64| {
            let (line, along) = (lane % 16, lane / 16 * 8 + first);
            let (line, along) = if is_turned { (along, line) } else { (line, along) };
            start.wrapping_add(line.wrapping_mul(pitch)).wrapping_add(along * size)
        };
        let base = d.derive(vector(address), &[start, pitch, lane]);
        let (parts, bytes) = (memory::parts(Type::U32, values), 4 * values.len() as u32);
        let action = if is_load { Action::Load(parts) } else { Action::Store(parts) };
        let access = Access { base, displacement: 0, in_frame: false, bytes, role, action };
        d.code.emit(Op::Access(Box::new(access)));
    }
    // A factor's fragment holds each value twice.
    for (&copy, &value) in registers[words.len()..].iter().zip(words) {
        d.copy(copy, value);
    }
    Ok(())
}
