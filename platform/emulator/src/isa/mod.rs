//! The instruction set: what each PTX instruction means, as ops.
//!
//! To add an arithmetic instruction, add an arm to `integer::formula` or `float::formula` that says
//! what one lane computes. Then add it to the conformance set.

mod compare;
mod control;
mod convert;
mod decoder;
mod float;
mod integer;
mod memory;
mod moves;
mod rounding;
mod tensor;
mod warp;

use crate::code::Op;
use crate::load::Builder;
use crate::ptx::{Instruction, PtxError};
use decoder::Decoder;

/// Why an instruction could not be decoded.
enum Reject {
    /// It may be good PTX, but the emulator lacks it.
    Unsupported,
    Invalid(String),
}

type Result<T = ()> = std::result::Result<T, Reject>;

/// Makes a formula once for each listed type, which the closure knows as `T`.
macro_rules! for_types {
    ($ty:expr, $run:ident, [$($pattern:pat => $rust:ty),*], $formula:expr) => {
        match $ty {
            $($pattern => {
                type T = $rust;
                $run($formula)
            })*
            #[allow(unreachable_patterns)]
            _ => return Err(Reject::Unsupported),
        }
    };
}

/// For results whose low bits depend only on the inputs' low bits.
macro_rules! for_widths {
    ($ty:expr, $formula:expr) => {
        for_types!($ty.bytes(), vector, [8 => u64, _ => u32], $formula)
    };
}

macro_rules! for_integers {
    ($ty:expr, $formula:expr) => {
        for_types!(
            $ty,
            vector,
            [Type::U16 => u16, Type::U32 => u32, Type::U64 => u64,
             Type::S16 => i16, Type::S32 => i32, Type::S64 => i64],
            $formula
        )
    };
}

macro_rules! for_floats {
    ($ty:expr, $run:ident, $formula:expr) => {
        for_types!($ty, $run, [Type::F32 => f32, Type::F64 => f64], $formula)
    };
}

use {for_floats, for_integers, for_types, for_widths};

fn dispatch(d: &mut Decoder) -> Result {
    let name = d.name;
    match name {
        "mov" => moves::mov(d),
        "cvta" | "isspacep" => moves::address_space(d),
        "cvt" => convert::cvt(d),
        "setp" => compare::setp(d),
        "selp" => compare::selp(d),
        "ld" | "ldu" | "st" | "atom" | "red" => memory::access(d),
        "tex" => memory::tex(d),
        "fence" | "membar" => memory::fence(d),
        "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "nanosleep" => control::flow(d),
        "bar" | "barrier" => control::barrier(d),
        "shfl" | "vote" | "match" | "activemask" => warp::collective(d),
        "wmma" => tensor::wmma(d),
        _ if d.ty()?.is_float() => float::arithmetic(d),
        _ => integer::arithmetic(d),
    }
}

/// Emits the ops of one instruction. One that the emulator lacks becomes an op that says so.
pub fn decode<'a>(
    builder: &mut Builder<'a, '_, '_>,
    instruction: &'a Instruction<'a>,
    line: u32,
) -> std::result::Result<(), PtxError> {
    let opcode = instruction.opcode;
    let decoded = control::guarded(&mut Decoder::new(builder, instruction), |d| {
        match dispatch(d).and_then(|()| d.finish()) {
            Err(Reject::Unsupported) => {
                d.code.emit(Op::Unsupported(format!("`{opcode}` (PTX line {line})")));
                Ok(())
            }
            other => other,
        }
    });
    decoded.map_err(|reject| match reject {
        Reject::Invalid(why) => PtxError::new(line, format!("in `{opcode}`: {why}")),
        Reject::Unsupported => PtxError::new(line, format!("the emulator lacks this `{opcode}`")),
    })
}
