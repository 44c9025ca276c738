//! Loads, stores, atomics, fences and texture fetches.

use super::decoder::invalid;
use super::float::Float;
use super::moves::window_of;
use super::*;
use crate::code::{Access, Action, Atomic, Part, Scope, TextureFetch, Update};
use crate::lanes::{Reg, RowId, Value, vector};
use crate::load::Symbol;
use crate::memory::PARAMETER_WINDOW;
use crate::ptx::{Operand, Space, Type};

fn scope(d: &mut Decoder) -> Scope {
    match d.one_of(&["cta", "gpu", "gl", "sys"]) {
        Some("cta") => Scope::Block,
        _ => Scope::Device,
    }
}

pub fn fence(d: &mut Decoder) -> Result {
    d.one_of(&["sc", "acq_rel"]);
    let scope = scope(d);
    d.code.emit(Op::Fence(scope));
    Ok(())
}

pub fn access(d: &mut Decoder) -> Result {
    let (ty, space, role) = (d.ty()?, d.modifier(Space::named), d.code.role());
    // The role has taken these in.
    scope(d);
    d.one_of(&["volatile", "relaxed", "acquire", "release", "acq_rel"]);
    let count = d.one_of(&["v2", "v4"]).map_or(1, |vector| if vector == "v2" { 2 } else { 4 });
    // Hints about caching change no result.
    while d.one_of(&["weak", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"]).is_some() {}
    while d.modifier(|hint| (hint.contains("::") && hint.starts_with('L')).then_some(())).is_some()
    {
    }

    let address = usize::from(!matches!(d.name, "st" | "red"));
    let mut widen = Vec::new();
    let action = match d.name {
        "atom" | "red" if count == 1 => Action::Atomic(atomic(d, address)?),
        "atom" | "red" => return Err(Reject::Unsupported),
        _ if d.list(1 - address)?.len() != count => {
            return invalid(format!("expected {count} values"));
        }
        "st" => {
            let values: Result<Vec<Reg>> = d.list(1)?.iter().map(|value| d.source(value)).collect();
            Action::Store(parts(ty, &values?))
        }
        _ => {
            let values =
                d.list(0)?.iter().map(|value| d.destination(value)).collect::<Result<Vec<_>>>()?;
            widen.extend(values.iter().filter(|value| ty.bytes() < 8 && value.hi != RowId::SINK));
            Action::Load(parts(ty, &values))
        }
    };
    d.finish()?;
    let (base, displacement, in_frame) = locate(d, address, space)?;
    let bytes = count as u32 * ty.bytes();
    d.code.emit(Op::Access(Box::new(Access { base, displacement, in_frame, bytes, role, action })));
    for value in widen {
        let word = if ty.is_signed() { Type::S32 } else { Type::U32 };
        d.compute(value, convert::between_integers(word, Type::U64), &[value]);
    }
    Ok(())
}

pub fn parts(ty: Type, values: &[Reg]) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, value) in (0..).zip(values) {
        let (offset, bytes, signed) = (index * ty.bytes(), ty.bytes().min(4), ty.is_signed());
        parts.push(Part { offset, bytes, signed, row: value.lo });
        parts.extend((ty.bytes() == 8).then_some(Part {
            offset: offset + 4,
            bytes,
            signed,
            row: value.hi,
        }));
    }
    parts
}

/// An address operand as a register, a displacement, and whether it is relative to the frame.
pub fn locate(d: &mut Decoder, index: usize, space: Option<Space>) -> Result<(Reg, u64, bool)> {
    let Operand::Address(address) = d.operand(index)? else {
        return invalid("expected an address");
    };
    let [address] = &address[..] else { return invalid("expected one address") };
    let window = space.map_or(0, window_of);
    let &Operand::Name(name, offset) = address else {
        return Ok((d.source(address)?, window, false));
    };
    let (window, base, in_frame) = match d.symbol(address)? {
        Symbol::Frame { offset, .. } => {
            (window_of(Space::Local) + u64::from(offset), Reg::ZERO, true)
        }
        symbol => {
            let window = match symbol {
                Symbol::Shared(_) => window_of(Space::Shared),
                _ if space == Some(Space::Param) && d.code.in_kernel() => PARAMETER_WINDOW,
                _ => window,
            };
            (window, d.source(&Operand::Name(name, 0))?, false)
        }
    };
    Ok((base, window.wrapping_add_signed(offset), in_frame))
}

fn atomic(d: &mut Decoder, address: usize) -> Result<Atomic> {
    fn float(bits: u64) -> f32 {
        f32::from_register(bits)
    }
    fn flush(value: f32) -> f32 {
        if value.is_subnormal() { 0f32.copysign(value) } else { value }
    }
    fn add_doubles(a: u64, b: u64) -> u64 {
        let (a, b) = (f64::from_bits(a), f64::from_bits(b));
        (a + b).of([a, b]).to_bits()
    }
    let names = ["add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"];
    let name = d.one_of(&names).ok_or(Reject::Unsupported)?;
    let in_shared: Update = match (name, d.ty) {
        ("add", Type::F32) => |old, a, _| (float(old) + float(a)).of([]).to_register(),
        ("add", Type::F64) => |old, a, _| add_doubles(a, old),
        (_, Type::F16 | Type::F32 | Type::F64) => return Err(Reject::Unsupported),
        ("add", _) => |old, a, _| old.wrapping_add(a),
        ("min", Type::S32) => |old, a, _| (old as i32).min(a as i32) as u64,
        ("max", Type::S32) => |old, a, _| (old as i32).max(a as i32) as u64,
        ("min", Type::S64) => |old, a, _| (old as i64).min(a as i64) as u64,
        ("max", Type::S64) => |old, a, _| (old as i64).max(a as i64) as u64,
        ("min", _) => |old, a, _| old.min(a),
        ("max", _) => |old, a, _| old.max(a),
        ("inc", _) => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        ("dec", _) => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        ("and", _) => |old, a, _| old & a,
        ("or", _) => |old, a, _| old | a,
        ("xor", _) => |old, a, _| old ^ a,
        ("exch", _) => |_, a, _| a,
        _ => |old, expected, new| if old == expected { new } else { old },
    };
    let in_global: Update = match d.ty {
        Type::F32 => |old, a, _| flush(flush(float(old)) + flush(float(a))).of([]).to_register(),
        // The memory system's adder passes a NaN on untouched.
        Type::F64 => |old, a, _| {
            [a, old]
                .into_iter()
                .find(|&bits| f64::from_bits(bits).is_nan())
                .unwrap_or(add_doubles(old, a))
        },
        _ => in_shared,
    };
    let old = if d.name == "atom" { d.output()? } else { Reg::SINK };
    let second = if name == "cas" { d.input(address + 2)? } else { Reg::ZERO };
    Ok(Atomic {
        old,
        inputs: [d.input(address + 1)?, second],
        in_global,
        in_shared,
        replaces: name == "exch",
        is_count: name == "add" && matches!(d.ty, Type::U32 | Type::S32),
    })
}

/// Fetches from a texture of one 32-bit channel, unfiltered.
pub fn tex(d: &mut Decoder) -> Result {
    let flat = d.one_of(&["1d", "2d"]).ok_or(Reject::Unsupported)? == "1d";
    let (texel, coordinate) = (d.ty()?, d.ty()?);
    if !d.flag("v4") || texel.bytes() != 4 || d.instruction.operands.len() != 2 {
        return Err(Reject::Unsupported);
    }
    d.finish()?;
    let Operand::Address(address) = d.operand(1)? else { return invalid("expected a texture") };
    let ([texture, Operand::List(position)], [red, others @ ..]) = (&address[..], d.list(0)?)
    else {
        return Err(Reject::Unsupported);
    };
    let mut axes = Vec::new();
    for axis in position {
        let axis = d.source(axis)?;
        axes.push(match coordinate {
            Type::F32 => d.derive(vector(|a: f32| a.floor() as i32), &[axis]),
            _ => axis,
        });
    }
    let (x, y) = match (flat, &axes[..]) {
        (true, &[x, ..]) => (x, None),
        (false, &[x, y, ..]) => (x, Some(y)),
        _ => return invalid("too few coordinates"),
    };
    let (texture, output, address) = (d.source(texture)?, d.destination(red)?, d.code.temporary());
    let action = Action::Load(parts(texel, &[output]));
    let load = Access {
        base: address,
        displacement: 0,
        in_frame: false,
        bytes: 4,
        role: Default::default(),
        action,
    };
    d.code.emit(Op::Texture(Box::new(TextureFetch {
        texture,
        x,
        y,
        clamps: !flat && coordinate == Type::F32,
        address,
        output: output.lo,
        load,
    })));
    for channel in others {
        let channel = d.destination(channel)?;
        d.copy(channel, Reg::ZERO);
    }
    Ok(())
}
