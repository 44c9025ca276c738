//! Runs a launch's blocks, on all cores and yet always to the same end.
//!
//! Blocks can affect each other only through atomics in global memory, or by a race. So two phases
//! take turns. In the first, blocks run freely on any core until they finish or come to such an atomic.
//! In the second, as many as the device has room for take turns on one core, in the schedule's order.
//!
//! Nothing here relies on x86's strong memory order. The helpers of the first phase are spawned and
//! joined within it, which orders every word that they write before the second, and a block passes
//! between threads only under the queue's lock. So `Relaxed` is enough for the words of memory. It is
//! for `full_at` and `fault_at` too: both change only under that lock, and only fall while helpers run,
//! so one that reads an old value does no more than run a block that could have waited.

use super::block::{Block, Progress};
use super::meter::Meter;
use super::{Context, Result};
use crate::fault::Fault;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A phase shorter than this is not worth starting threads for.
const STEPS_BEFORE_HELP: u64 = 100_000;
/// The length of a block's turn. The oldest block's is longer, so that one that runs away is soon seen to.
const TURN_STEPS: u64 = 1 << 16;
const OLDEST_TURN_STEPS: u64 = 1 << 22;
/// If more than a few blocks only spin while others get on, they have a turn in one pass of so many.
const FEW_BLOCKS: usize = 2;
const IDLE_PASSES: u64 = 32;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// Blocks go by the order in which they start.
#[derive(Default)]
struct Queue {
    /// Ranges, as each end by its start.
    unstarted: BTreeMap<u64, u64>,
    /// Blocks that have had a turn, and have other work to get on with.
    busy: Vec<Block>,
    /// Blocks that wait for a turn. The first few are on the device, and any others were started early.
    waiting: BTreeMap<u64, Block>,
    fault: Option<Box<Fault>>,
}

struct Grid<'a> {
    context: &'a Context<'a>,
    threads: u64,
    /// How many blocks the device holds.
    room: usize,
    queue: Mutex<Queue>,
    /// Blocks from here on need not start yet.
    full_at: AtomicU64,
    /// The first block with a fault, which is the one to report.
    fault_at: AtomicU64,
}

struct Worker {
    /// Finished blocks, whose memory the next can use.
    spare: Vec<Block>,
    meter: Meter,
}

pub fn run(context: &Context) -> (Option<Box<Fault>>, Meter) {
    let (options, shape) = (&context.machine.options, context.shape);
    let occupancy = context.launch.kernel.occupancy(shape.threads(), shape.dynamic_shared_bytes);
    let grid = Grid {
        context,
        threads: shape.blocks().min(options.threads.map_or(*CORES, NonZero::get) as u64),
        room: (occupancy * options.multiprocessors) as usize,
        queue: Mutex::new(Queue { unstarted: [(0, shape.blocks())].into(), ..Queue::default() }),
        full_at: AtomicU64::new(u64::MAX),
        fault_at: AtomicU64::new(u64::MAX),
    };
    let mut lead = Worker { spare: Vec::new(), meter: Meter::new(context) };
    let fault = grid.run(&mut lead).err();
    options.percent_begun.store(0, Relaxed);
    (fault, lead.meter)
}

impl Grid<'_> {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, lead: &mut Worker) -> Result {
        let (mut chance, mut idle, mut stuck_passes) =
            (self.context.schedule.chance(None), BTreeSet::new(), 0);
        for pass in 0u64.. {
            self.run_freely(lead);
            let queue = &mut *self.queue();
            queue.fault.take().map_or(Ok(()), Err)?;
            let mut resident = Vec::from_iter(queue.waiting.keys().take(self.room).copied());
            let Some(&oldest) = resident.first() else { break };
            let is_for_all =
                !(FEW_BLOCKS..resident.len()).contains(&idle.len()) || pass % IDLE_PASSES == 0;
            resident.retain(|nth| is_for_all || !idle.contains(nth));
            self.context.schedule.arrange_blocks(&mut resident, &mut chance);

            let (mut best, before) =
                (if is_for_all { Progress::Stuck } else { Progress::Moving }, lead.meter.steps);
            for nth in resident {
                let Some(block) = queue.waiting.get_mut(&nth) else { continue };
                let steps = if nth == oldest { OLDEST_TURN_STEPS } else { TURN_STEPS };
                let progress = block.take_turn(self.context, &mut lead.meter, steps)?;
                best = best.min(progress);
                idle.remove(&nth);
                match progress {
                    Progress::Finished => lead.spare.extend(queue.waiting.remove(&nth)),
                    Progress::Busy => queue.busy.extend(queue.waiting.remove(&nth)),
                    Progress::Waiting | Progress::Stuck => drop(idle.insert(nth)),
                    _ => {}
                }
            }
            stuck_passes = if best == Progress::Stuck { stuck_passes + 1 } else { 0 };
            if let Some(block) =
                queue.waiting.get_mut(&oldest).filter(|_| best >= Progress::Waiting)
            {
                // Waiting in vain must come to the limit no later than one block's loop would.
                block.charge(lead.meter.steps - before);
                if stuck_passes == 2 {
                    return Err(block.deadlock(self.context));
                }
            }
            self.note_room(queue);
        }
        Ok(())
    }

    fn note_room(&self, queue: &Queue) {
        let last = queue.waiting.keys().nth(self.room - 1);
        self.full_at.store(last.copied().unwrap_or(u64::MAX), Relaxed);
    }

    fn run_freely(&self, lead: &mut Worker) {
        let enough = lead.meter.steps + STEPS_BEFORE_HELP;
        thread::scope(|scope| {
            let help = || {
                let mut helper = Worker { spare: Vec::new(), meter: Meter::new(self.context) };
                self.work(&mut helper, &mut |_| {});
                helper.meter
            };
            let mut helpers = None;
            self.work(lead, &mut |steps| {
                if steps > enough && helpers.is_none() {
                    let start = |_| thread::Builder::new().spawn_scoped(scope, help).ok();
                    helpers = Some(Vec::from_iter((1..self.threads).map_while(start)));
                }
            });
            for helper in helpers.into_iter().flatten() {
                lead.meter
                    .add(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        });
    }

    fn work(&self, worker: &mut Worker, after_round: &mut dyn FnMut(u64)) {
        let mut claimed = 0..0;
        while let Some(mut block) = self.next_block(worker, &mut claimed) {
            while block.nth() < self.fault_at.load(Relaxed) {
                let progress = block.round(self.context, &mut worker.meter, false);
                after_round(worker.meter.steps);
                match progress {
                    Ok(Progress::Finished) => worker.spare.push(block),
                    Ok(Progress::NeedsTurn | Progress::Stuck) => {
                        let queue = &mut *self.queue();
                        queue.waiting.insert(block.nth(), block);
                        self.note_room(queue);
                    }
                    Ok(_) => continue,
                    Err(fault) => {
                        let queue = &mut *self.queue();
                        if block.nth() < self.fault_at.fetch_min(block.nth(), Relaxed) {
                            queue.fault = Some(fault);
                        }
                    }
                }
                break;
            }
        }
    }

    fn next_block(&self, worker: &mut Worker, claimed: &mut Range<u64>) -> Option<Block> {
        let is_due = |nth: u64| nth < self.full_at.load(Relaxed).min(self.fault_at.load(Relaxed));
        if claimed.is_empty() || !is_due(claimed.start) {
            let queue = &mut *self.queue();
            let rest = std::mem::take(claimed);
            queue.unstarted.extend((!rest.is_empty()).then_some((rest.start, rest.end)));
            if let Some(block) = queue.busy.pop() {
                return Some(block);
            }
            let (start, end) =
                queue.unstarted.first_entry().filter(|it| is_due(*it.key()))?.remove_entry();
            let (blocks, is_one_by_one) =
                (self.context.shape.blocks(), self.context.traits.minds_block_order);
            let batch =
                if is_one_by_one { 1 } else { (blocks / (64 * self.threads)).clamp(1, 256) };
            *claimed = start..end.min(start + batch);
            queue.unstarted.extend((claimed.end < end).then_some((claimed.end, end)));
            let percent = (100.0 * start as f64 / blocks as f64).min(99.0);
            self.context.machine.options.percent_begun.store(percent as u8, Relaxed);
        }
        let mut block = worker.spare.pop().unwrap_or_else(|| Block::new(self.context));
        block.start(self.context, claimed.next()?);
        Some(block)
    }
}
