//! Carries out the ops of one path, until other lanes should go first.

use super::block::Common;
use super::meter::Meter;
use super::warp::{Path, Pause, State, Warp};
use super::{Context, Result};
use crate::code::{Op, Pc, Special};
use crate::fault::FaultKind;
use crate::lanes::{Mask, Reg, Registers, Row, first, select};
use crate::limits;

pub struct Runner<'a, 'r> {
    pub context: &'r Context<'a>,
    pub block: &'r mut Common,
    pub meter: &'r mut Meter,
    pub warp: &'r mut Warp,
    pub path: Path,
    /// From here on, other lanes may be further behind.
    pub horizon: Pc,
}

/// What follows an op.
pub enum Next {
    Step,
    Jump(Pc),
    /// Set the path aside in this state, and let the warp choose again.
    Park(State),
}

impl Runner<'_, '_> {
    pub fn run(mut self) -> Result {
        let code = &self.context.module.code[..];
        loop {
            let (start, mask) = (self.path.pc, self.path.mask);
            let mut pc = start;
            if self.warp.undefined.is_empty() {
                let mut registers = self.registers();
                while let Op::Compute(compute, operands) = &code[pc] {
                    compute(&mut registers, operands, mask);
                    pc += 1;
                }
            } else {
                pc = self.follow_undefined()?;
            }
            self.path.pc = pc;
            self.block.steps += (pc - start) as u64 + 1;
            if self.context.is_profiled {
                self.meter_run(start);
            }
            let state = match self.step(&code[pc])? {
                Next::Step => {
                    self.path.pc += 1;
                    continue;
                }
                Next::Jump(target) => {
                    self.path.pc = target;
                    if target < self.horizon {
                        continue;
                    }
                    State::Ready
                }
                Next::Park(state) => state,
            };
            if self.path.mask != 0 {
                self.warp.park(Path { state, ..self.path });
            }
            return Ok(());
        }
    }

    #[inline]
    pub fn registers(&mut self) -> Registers<'_> {
        self.path.registers(self.context, &mut self.warp.rows)
    }

    #[inline(always)]
    fn step(&mut self, op: &Op) -> Result<Next> {
        let mask = self.path.mask;
        match op {
            Op::Compute(compute, operands) => compute(&mut self.registers(), operands, mask),
            &Op::Special(output, special) => self.special(output, special),
            Op::Access(access) if access.role.kind.is_atomic() => return self.atomic(access),
            Op::Access(access) => self.access(access, mask)?,
            Op::Texture(fetch) => self.fetch(fetch)?,
            &Op::Fence(scope) if self.context.is_checked => self.observer().fence(scope, mask),
            // Atomics take locks, which already order the host's memory.
            Op::Fence(_) => {}
            Op::Sleep => self.path.spin.poll(self.path.line(self.context), false),
            Op::Barrier(tally) => {
                let votes = tally.map_or(0, |tally| self.registers().truth(tally.input) & mask);
                (self.path.votes, self.block.news) = (votes.count_ones(), true);
                return Ok(Next::Park(State::AtBarrier));
            }
            Op::Collective(collective) => return self.collective(collective),
            Op::Tensor(op) => self.tensor(op)?,
            &Op::Jump(target) => return Ok(Next::Jump(target)),
            &Op::Loop(start) => return self.next_lap(start),
            &Op::Branch { predicate, targets: [yes, no], counted } => {
                let taken = self.registers().truth(predicate) & mask;
                let splits = taken != 0 && taken != mask;
                if counted {
                    self.count_branch(splits);
                }
                if splits {
                    self.split(if yes > no { taken } else { mask & !taken }, yes.max(no));
                    return Ok(Next::Jump(yes.min(no)));
                }
                return Ok(Next::Jump(if taken == 0 { no } else { yes }));
            }
            Op::Switch(index, targets) => return self.switch(*index, targets),
            Op::Call(call) => return self.call(call),
            Op::Return => return Ok(self.leave()),
            Op::Exit => return Ok(self.exit()),
            Op::Trap => {
                return Err(self.fault(FaultKind::Trap, first(mask), "stopped here".into()));
            }
            Op::Unsupported(what) => return Err(self.unsupported(what)),
        }
        Ok(Next::Step)
    }

    #[inline]
    fn count_branch(&mut self, divergent: bool) {
        if let Some(counters) = self.counters() {
            counters.branches += 1;
            counters.divergent_branches += u64::from(divergent);
        }
    }

    /// Sends some lanes off on a path of their own.
    pub fn split(&mut self, mask: Mask, pc: Pc) {
        self.warp.park(Path { mask, pc, ..self.path.clone() });
        self.path.mask &= !mask;
        self.horizon = self.horizon.min(pc);
    }

    fn switch(&mut self, index: Reg, targets: &[Pc]) -> Result<Next> {
        let indices = *self.registers().row(index.lo);
        let target = |lane: usize| targets.get(indices[lane] as usize).copied();
        let mut divergent = false;
        loop {
            let lane = first(self.path.mask);
            let Some(pc) = target(lane) else {
                return Err(self.fault(
                    FaultKind::BadAddress,
                    lane,
                    "matched on an invalid value".into(),
                ));
            };
            let alike = self.path.mask & select(|other| target(other) == Some(pc));
            if alike == self.path.mask {
                self.count_branch(divergent);
                return Ok(Next::Jump(pc));
            }
            self.split(alike, pc);
            divergent = true;
        }
    }

    #[inline]
    fn next_lap(&mut self, start: Pc) -> Result<Next> {
        self.check_steps()?;
        let polled = self.path.spin.has_polled();
        if polled {
            let (bottom, top) = self.path.frame.rows;
            self.block.steps +=
                self.path.spin.end_lap(&self.warp.rows[bottom..top], self.path.mask);
        }
        if !(polled && self.path.spin.is_waiting()) {
            if self.block.steps < self.warp.slice_end.min(self.warp.busy_at) {
                return Ok(Next::Jump(start));
            } else if self.block.steps >= self.warp.busy_at {
                self.warp.pause = self.warp.pause.max(Some(Pause::Busy));
            }
            self.path.spin.interrupt(self.path.line(self.context));
        }
        self.path.pc = start;
        Ok(Next::Park(State::Yielded))
    }

    #[inline]
    pub fn check_steps(&self) -> Result {
        if self.block.steps > self.context.step_limit { Err(self.runaway()) } else { Ok(()) }
    }

    pub fn exit(&mut self) -> Next {
        let mask = std::mem::take(&mut self.path.mask);
        self.warp.live &= !mask;
        self.warp.exited |= mask;
        self.block.news = true;
        if !self.warp.paths.is_empty() {
            self.finish_collectives();
        }
        Next::Park(State::Ready)
    }

    fn special(&mut self, output: Reg, special: Special) {
        let (shape, mask) = (&self.context.shape, self.path.mask);
        let values = match special {
            Special::ThreadIndex(axis) => self.context.thread_indices[self.warp.index][axis],
            Special::Lane => Row(std::array::from_fn(|lane| lane as u32)),
            Special::BlockIndex(axis) => Row::splat(self.block.position[axis]),
            Special::BlockSize(axis) => Row::splat(shape.block[axis]),
            Special::GridSize(axis) => Row::splat(shape.grid[axis]),
            Special::Warp => Row::splat(self.warp.index as u32),
            Special::Multiprocessor => {
                Row::splat(self.block.index as u32 % limits::MULTIPROCESSORS)
            }
            Special::ActiveMask => Row::splat(mask),
            Special::DynamicSharedBytes => Row::splat(shape.dynamic_shared_bytes),
            Special::Frame(offset) => Row::splat(self.path.frame.local.0.wrapping_add(offset)),
            Special::Clock => {
                let steps = self.block.steps;
                self.registers().set_row(output.hi, &Row::splat((steps >> 32) as u32), mask);
                Row::splat(steps as u32)
            }
        };
        self.registers().set_row(output.lo, &values, mask);
        self.undefined().define(output, mask);
    }
}
