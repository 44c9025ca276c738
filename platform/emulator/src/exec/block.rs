//! One block: its shared memory, its warps, and the barriers between them.

use super::warp::{Path, State, Warp};
use super::{Context, Result};
use crate::check::BlockOrder;
use crate::code::{LineId, Op};
use crate::fault::{Fault, FaultKind, Site};
use crate::lanes::{Mask, Row, WARP_SIZE, first};
use crate::memory::Storage;
use crate::profile::Counters;

/// What a worker counts, across its blocks.
pub struct Meter {
    pub steps: u64,
    /// Past this many steps, a loop has run away.
    pub limit: u64,
    /// By line. Empty unless profiling.
    pub counters: Vec<Counters>,
}

impl Meter {
    pub fn new(context: &Context) -> Self {
        let lines = if context.machine.options.profile { context.module.lines.len() } else { 0 };
        Self { steps: 0, limit: context.step_limit, counters: vec![Counters::default(); lines] }
    }

    pub fn renew(&mut self, context: &Context) {
        self.limit = self.steps.saturating_add(context.step_limit);
    }
}

/// What a block's warps have in common.
#[derive(Default)]
pub struct Common {
    pub index: u64,
    pub position: [u32; 3],
    /// By array. Those that this kernel does not use are empty.
    pub shared: Vec<Storage>,
    pub order: BlockOrder,
    /// Whether, this round, a thread has done something that another might be waiting for.
    pub news: bool,
}

pub struct Block {
    common: Common,
    warps: Vec<Warp>,
}

#[derive(Clone, Copy)]
pub enum Progress {
    Finished,
    Moving,
    /// Every thread that can run is polling memory.
    Waiting,
    /// And each is exactly as it was a round ago.
    Stuck,
}

impl Block {
    pub fn new(context: &Context) -> Self {
        let used = &context.launch.kernel.info().shared;
        let size = |(array, &bytes): (usize, &u32)| match array {
            0 => context.shape.dynamic_shared_bytes,
            _ if used.contains(&array) => bytes,
            _ => 0,
        };
        let shared =
            context.module.shared.iter().enumerate().map(size).map(Storage::small).collect();
        let mut warps = Vec::from_iter((0..context.thread_indices.len()).map(Warp::new));
        if context.machine.options.reverse {
            warps.reverse();
        }
        Self { common: Common { shared, ..Common::default() }, warps }
    }

    pub fn index(&self) -> u64 {
        self.common.index
    }

    pub fn start(&mut self, context: &Context, index: u64) {
        let common = &mut self.common;
        (common.index, common.position) = (index, context.position(index));
        common.order = BlockOrder::default();
        common.shared.iter_mut().for_each(|array| array.scrub(context.machine.options.check));
        for warp in &mut self.warps {
            let threads = WARP_SIZE.min(context.shape.threads() as usize - warp.index * WARP_SIZE);
            warp.start(context, Mask::MAX >> (WARP_SIZE - threads));
        }
    }

    fn paths(&self) -> impl Iterator<Item = (&Warp, &Path)> {
        self.warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)))
    }

    /// Gives each warp a turn.
    pub fn round(&mut self, context: &Context, meter: &mut Meter) -> Result<Progress> {
        self.common.news = false;
        let turns =
            self.warps.iter_mut().try_for_each(|warp| warp.turn(context, &mut self.common, meter));
        turns.map_err(|fault| self.root_cause(context, meter, fault))?;
        if self.paths().next().is_none() {
            return Ok(Progress::Finished);
        }
        if self.paths().all(|(_, path)| path.state == State::AtBarrier) {
            self.pass_barrier(context)?;
            return Ok(Progress::Moving);
        }
        let able =
            || self.paths().map(|(_, path)| path).filter(|path| path.state == State::Yielded);
        if able().next().is_none() {
            Err(self.deadlock(context))
        } else if self.common.news || !able().all(|path| path.spin.is_waiting()) {
            Ok(Progress::Moving)
        } else if able().all(|path| path.spin.is_stuck()) {
            Ok(Progress::Stuck)
        } else {
            Ok(Progress::Waiting)
        }
    }

    /// A read may have found nothing only because it came before the write that it races with. So the
    /// other threads go on to their next barrier, to see whether one of them makes that write.
    #[cold]
    fn root_cause(
        &mut self,
        context: &Context,
        meter: &mut Meter,
        fault: Box<Fault>,
    ) -> Box<Fault> {
        if fault.kind != FaultKind::Uninitialised {
            return fault;
        }
        let later = self
            .warps
            .iter_mut()
            .filter_map(|warp| warp.turn(context, &mut self.common, meter).err());
        let mut races = later
            .filter(|later| matches!(later.kind, FaultKind::SharedRace | FaultKind::GlobalRace));
        races.next().unwrap_or(fault)
    }

    fn pass_barrier(&mut self, context: &Context) -> Result {
        if context.machine.options.check {
            self.check_barrier(context)?;
            self.common
                .order
                .sync(&mut Vec::from_iter(self.warps.iter_mut().map(|warp| &mut warp.order)));
        }
        let count = self.warps.iter().flat_map(|warp| &warp.paths).map(|path| path.votes).sum();
        for warp in &mut self.warps {
            for path in &mut warp.paths {
                if let Op::Barrier(Some(tally)) = context.module.code[path.pc] {
                    path.registers(context, &mut warp.rows).set_row(
                        tally.count.lo,
                        &Row::splat(count),
                        path.mask,
                    );
                }
                (path.pc, path.state, path.votes) = (path.pc + 1, State::Ready, 0);
            }
        }
        Ok(())
    }

    /// A GPU lets a barrier pass when the other threads have left or are at another, but it is a bug.
    fn check_barrier(&self, context: &Context) -> Result {
        let Some((warp, path)) = self.paths().next() else { return Ok(()) };
        let other = if let Some((warp, other)) =
            self.paths().find(|(_, other)| !other.is_level_with(path))
        {
            self.site(context, warp, other, "waits at a different one")
        } else if let Some(warp) = self.warps.iter().find(|warp| warp.exited != 0) {
            let thread = warp.index * WARP_SIZE + first(warp.exited);
            context.site(
                self.index(),
                thread,
                LineId::NONE,
                "has finished without reaching it".into(),
            )
        } else {
            return Ok(());
        };
        let site = self.site(context, warp, path, "waits at this barrier");
        Err(context.fault(FaultKind::Barrier, site, Some(other)))
    }

    /// Reports the thread that is most likely to be holding up the rest.
    pub fn deadlock(&self, context: &Context) -> Box<Fault> {
        let mut sites = [
            (State::Yielded, "waits here for a change that no thread will make"),
            (State::AtCollective, "waits here for lanes of its warp that will not come"),
            (State::AtBarrier, "waits at this barrier"),
        ]
        .into_iter()
        .filter_map(|(state, action)| {
            let (warp, path) = self.paths().find(|(_, path)| path.state == state)?;
            Some(self.site(context, warp, path, action))
        });
        let site = sites.next().expect("an unfinished block has a waiting thread");
        context.fault(FaultKind::Deadlock, site, sites.next())
    }

    fn site(&self, context: &Context, warp: &Warp, path: &Path, action: &str) -> Site {
        let thread = warp.index * WARP_SIZE + first(path.mask);
        let line = if path.state == State::Yielded { path.spin.line } else { path.line(context) };
        context.site(self.index(), thread, line, action.into())
    }
}
