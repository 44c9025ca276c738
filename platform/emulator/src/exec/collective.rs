//! Shuffles, votes and warp barriers: lanes wait until all that their mask names have come.

use super::Result;
use super::step::{Next, Runner};
use super::warp::{Path, State};
use crate::code::{Collective, Meeting, Op};
use crate::fault::FaultKind;
use crate::lanes::{Mask, Registers, Row, WARP_SIZE, first, lanes, select};

/// What the lanes that have arrived brought with them.
#[derive(Default)]
struct Arrivals {
    mask: Mask,
    members: [Mask; WARP_SIZE],
    values: [u64; WARP_SIZE],
}

impl Arrivals {
    fn add(&mut self, collective: &Collective, registers: &Registers, mask: Mask, live: Mask) {
        self.mask |= mask;
        for lane in lanes(mask) {
            self.members[lane] = registers.row(collective.members.lo)[lane] & live;
            self.values[lane] = registers.get(collective.value, lane);
        }
    }

    /// The lanes that need wait no longer.
    fn complete(&self) -> Mask {
        self.mask & select(|lane| self.members[lane] & !self.mask == 0)
    }

    fn deliver(&self, collective: &Collective, registers: &mut Registers, mask: Mask) {
        let Some(result) = collective.result else { return };
        let [operand, control] = collective.arguments.map(|argument| registers.row(argument.lo));
        let (mut values, mut flags) = (Row::default(), Row::default());
        for lane in lanes(mask) {
            let arguments = [operand[lane], control[lane]];
            let (value, flag) = result(&Meeting {
                lane,
                members: self.members[lane],
                values: &self.values,
                arguments,
            });
            (values.0[lane], flags.0[lane]) = (value, flag.into());
        }
        registers.set_row(collective.outputs[0].lo, &values, mask);
        registers.set_row(collective.outputs[1].lo, &flags, mask);
    }
}

impl Runner<'_, '_> {
    pub fn collective(&mut self, collective: &Collective) -> Result<Next> {
        let (mask, live) = (self.path.mask, self.warp.live);
        let mut arrivals = Arrivals::default();
        arrivals.add(collective, &self.registers(), mask, live);
        let strangers = mask & select(|lane| arrivals.members[lane] >> lane & 1 == 0);
        if strangers != 0 {
            let lane = first(strangers);
            let members = self.registers().row(collective.members.lo)[lane];
            let action = format!("is lane {lane}, which the mask {members:#010x} leaves out");
            return Err(self.fault(FaultKind::WarpMask, lane, action));
        }
        if arrivals.complete() == mask {
            arrivals.deliver(collective, &mut self.registers(), mask);
            self.order_memory(collective, &arrivals, mask);
            return Ok(Next::Step);
        }
        self.warp.park(Path { state: State::AtCollective, ..std::mem::take(&mut self.path) });
        self.block.news = true;
        self.finish_collectives();
        Ok(Next::Park(State::Ready))
    }

    /// Lets waiting lanes go on, now that others have come or left. They may be at different
    /// instructions, as when both arms of a branch hold a warp barrier.
    pub fn finish_collectives(&mut self) {
        let context = self.context;
        let awaited = |path: &Path| match &context.module.code[path.pc] {
            Op::Collective(collective) if path.state == State::AtCollective => Some(&**collective),
            _ => None,
        };
        let mut arrivals = Arrivals::default();
        for path in &self.warp.paths {
            if let Some(collective) = awaited(path) {
                arrivals.add(
                    collective,
                    &path.registers(context, &mut self.warp.rows),
                    path.mask,
                    self.warp.live,
                );
            }
        }
        let complete = arrivals.complete();
        if complete == 0 {
            return;
        }
        for mut path in std::mem::take(&mut self.warp.paths) {
            let mask = path.mask & complete;
            if let Some(collective) = awaited(&path).filter(|_| mask != 0) {
                arrivals.deliver(
                    collective,
                    &mut path.registers(context, &mut self.warp.rows),
                    mask,
                );
                self.order_memory(collective, &arrivals, mask);
                self.warp.park(Path { mask, pc: path.pc + 1, state: State::Ready, ..path.clone() });
                path.mask &= !mask;
            }
            if path.mask != 0 {
                self.warp.park(path);
            }
        }
    }

    fn order_memory(&mut self, collective: &Collective, arrivals: &Arrivals, mut mask: Mask) {
        while mask != 0 && collective.result.is_none() && self.context.machine.options.check {
            let members = arrivals.members[first(mask)];
            self.warp.order.sync(&mut self.block.order, members | self.warp.exited);
            mask &= !members;
        }
    }
}
