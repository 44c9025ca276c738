//! Guards, branches, calls and barriers.

use super::decoder::invalid;
use super::*;
use crate::code::{Call, Collective, Exchange, Pc, Tally};
use crate::lanes::{Reg, vector};
use crate::load::Symbol;
use crate::ptx::{Operand, Type};
use std::ops::Range;

fn label<'a>(d: &mut Decoder<'a, '_, '_, '_>, operand: &Operand<'a>) -> Result<Pc> {
    match d.symbol(operand)? {
        Symbol::Label(label) => Ok(label),
        _ => invalid("expected a label"),
    }
}

/// Decodes `@p instruction` as a branch around the instruction.
pub fn guarded(d: &mut Decoder, instruction: impl FnOnce(&mut Decoder) -> Result) -> Result {
    let (name, negated) = match d.instruction.guard {
        None => return instruction(d),
        Some(Operand::Name(name, _)) => (name, false),
        Some(Operand::Not(name)) => (name, true),
        Some(_) => return invalid("the guard must be a predicate"),
    };
    let predicate = d.source(&Operand::Name(name, 0))?;
    let is_branch = matches!(d.instruction.opcode, "bra" | "bra.uni");
    let taken = if is_branch { label(d, d.operand(0)?)? } else { d.code.new_label() };
    let skipped = d.code.new_label();
    let targets = if negated { [skipped, taken] } else { [taken, skipped] };
    d.code.emit(Op::Branch { predicate, targets, counted: is_branch });
    if !is_branch {
        d.code.start(taken);
        instruction(d)?;
    }
    d.code.start(skipped);
    Ok(())
}

pub fn flow(d: &mut Decoder) -> Result {
    d.flag("uni");
    d.one_of(&["idx", "u32"]);
    d.finish()?;
    let op = match d.name {
        "bra" => Op::Jump(label(d, d.operand(0)?)?),
        "brx" => {
            let Symbol::Targets(labels) = d.symbol(d.operand(1)?)? else {
                return invalid("expected a list of branch targets");
            };
            let targets: Result<_> = labels.iter().map(|target| label(d, target)).collect();
            Op::Switch(d.input(0)?, targets?)
        }
        "call" => Op::Call(Box::new(call(d)?)),
        "ret" => Op::Return,
        "exit" => Op::Exit,
        "trap" => Op::Trap,
        _ => Op::Sleep,
    };
    d.code.emit(op);
    Ok(())
}

/// `call (results), function, (arguments), prototype`, where all but the function are optional.
fn call(d: &mut Decoder) -> Result<Call> {
    let has_results = matches!(d.operand(0)?, Operand::List(_));
    let at = usize::from(has_results);
    let results = if has_results { parameters(d, 0)? } else { Vec::new() };
    let has_arguments = matches!(d.operand(at + 1), Ok(Operand::List(_)));
    let arguments = if has_arguments { parameters(d, at + 1)? } else { Vec::new() };
    Ok(Call { function: d.input(at)?, arguments, results })
}

fn parameters(d: &mut Decoder, index: usize) -> Result<Vec<Range<u32>>> {
    let names = d.list(index)?.iter();
    let ranges = names.map(|name| match d.symbol(name)? {
        Symbol::Frame { offset, bytes } => Ok(offset..offset + bytes),
        _ => Err(Reject::Unsupported),
    });
    ranges.collect()
}

/// Waits for `members`, or else for the whole warp.
pub fn meet(d: &mut Decoder, members: Option<Reg>, result: Option<Exchange>) {
    let meeting = Collective {
        opcode: d.instruction.opcode.into(),
        members: members.unwrap_or_else(|| d.code.constant(u32::MAX.into())),
        value: Reg::ZERO,
        arguments: [Reg::ZERO; 2],
        outputs: [Reg::SINK; 2],
        result,
    };
    d.code.emit(Op::Collective(Box::new(meeting)));
}

/// Barriers for a warp or a whole block. Those for a counted part of a block are not supported.
pub fn barrier(d: &mut Decoder) -> Result {
    d.flag("aligned");
    d.flag("cta");
    let (sync, operands) = (d.flag("sync"), d.instruction.operands.len());
    if sync && d.flag("warp") {
        let members = d.input(0)?;
        meet(d, Some(members), None);
    } else if sync && operands == 1 {
        d.code.emit(Op::Barrier(None));
    } else if d.flag("red") && operands == 3 {
        let kind = d.one_of(&["popc", "and", "or"]).ok_or(Reject::Unsupported)?;
        d.ty()?;
        d.ty = Type::Pred;
        let (mut input, count, output) = (d.input(2)?, d.code.temporary(), d.output()?);
        if kind == "and" {
            input = d.derive(vector(|a: u32| !a), &[input]);
        }
        d.code.emit(Op::Barrier(Some(Tally { input, count })));
        let invert = kind == "and";
        match kind {
            "popc" => d.copy(output, count),
            _ => d.compute(output, vector(move |count: u32| (count != 0) ^ invert), &[count]),
        }
    } else {
        return Err(Reject::Unsupported);
    }
    Ok(())
}
