//! What an instruction takes of a multiprocessor, apart from its memory traffic.

use super::{Limit, Work, h100};
use std::ops::AddAssign;

/// Of one instruction of one warp, or of several in a row.
#[derive(Clone, Copy, Default)]
pub struct Price {
    /// Those of the PTX that NVIDIA's compiler keeps.
    pub instructions: u32,
    /// In cycles of a scheduler.
    pub issue: u32,
    pub doubles: u32,
    pub functions: u32,
    /// The cycles that it adds to a warp that runs alone.
    pub delay: u32,
    /// It is a load that cannot be sent off with the one before.
    pub leads: bool,
    /// It is an atomic that NVIDIA's compiler makes once for the warp.
    pub is_combined: bool,
    /// It is an atomic that shared memory does by a loop.
    pub is_looped: bool,
}

impl AddAssign for Price {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.issue += other.issue;
        self.doubles += other.doubles;
        self.functions += other.functions;
        self.delay += other.delay;
        self.leads |= other.leads;
        self.is_combined |= other.is_combined;
        self.is_looped |= other.is_looped;
    }
}

impl Price {
    /// Its `delay` is the whole time until its result is ready.
    pub fn of(opcode: &str) -> Self {
        let (name, modifiers) = opcode.split_once('.').unwrap_or((opcode, ""));
        let has = |any: &[&str]| modifiers.split('.').any(|it| any.contains(&it));
        let (is_double, is_float) = (has(&["f64"]), has(&["f16", "f32", "f64"]));
        let words = 1 + u32::from(has(&["b64", "u64", "s64"]));
        let (issue, doubles, functions, delay) = match name {
            "mov" | "cvta" | "ret" | "exit" => return Self::default(),
            "ld" | "st" if has(&["param"]) => return Self::default(),
            "neg" | "abs" if is_float => return Self::default(),
            "cvt" if !is_float => return Self::default(),
            // Each scheduler has a tensor core.
            "wmma" if has(&["mma"]) => (13, 0, 0, 33),
            "cvt" => (1, 0, 8, 14),
            _ if has(&["approx", "full"]) => (2, 0, 8, 24),
            "div" | "sqrt" | "rcp" if is_double => (20, 22, 8, 210),
            "div" | "sqrt" | "rcp" if is_float => (12, 0, 8, 90),
            _ if is_double && !matches!(name, "ld" | "st" | "atom" | "red" | "selp") => {
                (1, 2, 0, 8)
            }
            "div" | "rem" if words == 2 => (110, 0, 24, 330),
            "div" | "rem" => (21, 0, 16, 70),
            "popc" | "clz" | "brev" | "bfind" => (words, 0, 8 * words, 14),
            "mul" | "mad" if words == 2 && has(&["hi"]) => (16, 0, 0, 50),
            "mul" | "mad" if words == 2 => (9, 0, 0, 28),
            "mul" | "mad" if !is_float => (2, 0, 0, 4),
            "shfl" | "vote" | "match" => (4, 0, 0, 24),
            "fence" | "membar" if !has(&["cta"]) => (1, 0, 0, 600),
            "bra" | "brx" | "call" => (1, 0, 0, 12),
            "ld" | "ldu" | "st" | "atom" | "red" | "tex" => (1, 0, 0, 2),
            _ => (words, 0, 0, 4 * words),
        };
        let is_looped = matches!(name, "atom" | "red") && (is_float || words == 2);
        Self { instructions: 1, issue, doubles, functions, delay, is_looped, ..Self::default() }
    }

    /// Adds it to `work` so many `times`.
    #[inline]
    pub fn charge(&self, work: &mut Work, times: u64) {
        let slot = times * (h100::CYCLE / h100::SCHEDULERS);
        work[Limit::Instructions] += u64::from(self.issue) * slot;
        work[Limit::Doubles] += u64::from(self.doubles) * slot;
        work[Limit::Functions] += u64::from(self.functions) * slot;
        work[Limit::Latency] += u64::from(self.delay) * times * h100::CYCLE;
    }
}
