//! Tells NVIDIA's JIT when a tensor core's tile is in shared memory.
//!
//! It works that out for plain loads, but not for `wmma`, and then reads a tile in many small pieces.

use super::module::Line;
use std::collections::HashMap;

/// For each register, the opcode and the operands of each instruction that sets it.
type Setters<'a> = HashMap<&'a str, Vec<(&'a str, Vec<&'a str>)>>;

pub(super) fn name_shared(function: &mut Vec<Line>) {
    let is_transfer = |line: &Line| {
        ["wmma.load", "wmma.store"].iter().any(|it| line.code.trim_start().starts_with(it))
    };
    if !function.iter().any(is_transfer) {
        return;
    }
    let mut setters = Setters::new();
    for (opcode, operands) in function.iter().map(Line::instruction) {
        setters.entry(operands[0]).or_default().push((opcode, operands));
    }
    let named = |line: &Line| {
        let (start, rest) = line.code.split_once('[').filter(|_| is_transfer(line))?;
        let (address, end) =
            rest.split_once(']').filter(|it| is_shared(it.0, &setters, &mut Vec::new()))?;
        let ((address, offset), start) =
            (without_offset(address, &setters), start.trim_start().replacen(".f", ".shared.f", 1));
        let code = [
            "{",
            ".reg .b64 %tile;",
            &format!("cvta.to.shared.u64 %tile, {address};"),
            &format!("{start}[%tile+{offset}]{end}"),
            "}",
        ];
        Some(Vec::from(
            code.map(|code| Line { code: format!("\t{code}"), place: line.place.clone() }),
        ))
    };
    *function = function
        .iter()
        .flat_map(|line| named(line).unwrap_or_else(|| vec![line.clone()]))
        .collect();
}

/// Tiles that share a register also share the work of finding each lane's place.
fn without_offset<'a>(register: &'a str, setters: &Setters<'a>) -> (&'a str, i32) {
    if let [("add.s64", operands)] = &setters[register][..]
        && let Ok(offset) = operands[2].parse()
        && setters.get(operands[1]).is_some_and(|it| it.len() == 1)
    {
        return (operands[1], offset);
    }
    (register, 0)
}

/// Whether `register` is sure to point into shared memory. `path` has the registers that led here.
fn is_shared<'a>(register: &'a str, setters: &Setters<'a>, path: &mut Vec<&'a str>) -> bool {
    // The limit keeps a long chain of sums from taking long.
    let Some(own) = setters.get(register).filter(|_| path.len() < 12 && !path.contains(&register))
    else {
        return false;
    };
    path.push(register);
    let is_sure = own.iter().all(|(opcode, operands)| match *opcode {
        "cvta.shared.u64" => true,
        "add.s64" | "mov.b64" => operands[1..].iter().any(|it| is_shared(it, setters, path)),
        _ => false,
    });
    path.pop();
    is_sure
}

#[test]
fn only_a_tile_that_is_surely_shared_is_named() {
    let is_named = |before: &str| {
        let code = [
            "cvta.shared.u64 %rd1, %rd9;",
            "add.s64 %rd2, %rd8, %rd1;",
            before,
            "wmma.load.a.sync.f16 {%r1}, [%rd2], %r2;",
        ];
        let mut lines = Vec::from(code.map(|code| Line { code: code.into(), place: None }));
        name_shared(&mut lines);
        lines.iter().any(|it| it.code == "\twmma.load.a.sync.shared.f16 {%r1}, [%tile+0], %r2;")
    };
    assert!(is_named("add.s64 %rd3, %rd2, 32;"));
    assert!(!is_named("mov.b64 %rd2, %rd7;") && !is_named("ld.b64 %rd1, [%rd7];"));
}
