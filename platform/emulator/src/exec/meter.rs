//! Counts what warps do, for the profile, and what that would ask of an H100.

use super::Context;
use super::access::Target;
use super::step::Runner;
use crate::code::{Access, LineId, Op, Pc};
use crate::estimate::{Limit, Work, h100, price::Price};
use crate::footprint::Tracks;
use crate::lanes::{Mask, Row, WARP_SIZE, lanes};
use crate::memory::{Origin, Region};
use crate::profile::tally::{ATOMIC_PLACES, Runs, Tally};
use crate::profile::{Busiest, Counters, SECTOR_BYTES, Traffic, Verb};
use fnv::FnvHashMap;

/// Of a line of the first cache.
const LINE_BYTES: u32 = 128;
/// A factor that makes a hash of a number.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

/// What a worker counts, across its blocks.
pub struct Meter {
    pub steps: u64,
    /// Empty unless profiling.
    pub tally: Tally,
    pub tracks: Tracks,
}

impl Meter {
    pub fn new(context: &Context) -> Self {
        let tally = if context.is_profiled { Tally::new(context.module) } else { Tally::default() };
        Self { steps: 0, tally, tracks: Tracks::default() }
    }

    pub fn add(&mut self, other: Self) {
        self.steps += other.steps;
        self.tally.add(other.tally);
        self.tracks.merge(other.tracks);
    }
}

#[derive(Default)]
pub struct BlockMeter {
    pub work: Work,
    /// The sectors in its multiprocessor's cache, each with the block's number.
    cache: Vec<u64>,
    /// The first thread to touch each word of each shared array, until another has read one.
    pub users: FnvHashMap<(u64, u32), usize>,
}

#[derive(Default)]
pub struct WarpMeter {
    /// How long it would have taken by itself.
    pub clock: u64,
    /// The slowest of the loads that it last sent off together.
    wait: u64,
    /// Of each lane, as in [`Busiest`].
    instructions: Row,
    accesses: Row,
    global_accesses: Row,
    /// The lanes that have stored to a buffer.
    pub writers: Mask,
}

impl WarpMeter {
    pub fn busiest(&self) -> Busiest {
        let most = |row: &Row| row.0.into_iter().fold(0, u32::max);
        Busiest {
            instructions: most(&self.instructions),
            accesses: most(&self.accesses),
            global_accesses: most(&self.global_accesses),
        }
    }
}

impl Runner<'_, '_> {
    /// The counters of the current line, if profiling.
    #[inline]
    pub fn counters(&mut self) -> Option<&mut Counters> {
        let line = self.context.is_profiled.then(|| self.path.line(self.context))?;
        Some(&mut self.meter.tally.lines[usize::from(line.0)].counters)
    }

    /// The path has run from `start`, and is about to do the op that it is at.
    #[inline(never)]
    pub fn meter_run(&mut self, start: Pc) {
        let (module, tally, mask) = (self.context.module, &mut self.meter.tally, self.path.mask);
        let (price, lanes) = (&module.price_from[start], u64::from(mask.count_ones()));
        if module.line_of[self.path.pc] == LineId::NONE {
            // A library's function counts for the line that calls it.
            tally.lines[usize::from(self.path.line(self.context).0)]
                .count(price, Runs { times: 1, lanes });
        } else {
            let runs = &mut tally.runs[start];
            (runs.times, runs.lanes) = (runs.times + 1, runs.lanes + lanes);
        }
        price.charge(&mut self.block.meter.work, 1);
        let warp = &mut self.warp.meter;
        warp.clock += u64::from(price.delay) * h100::CYCLE;
        warp.wait = if price.leads { 0 } else { warp.wait };
        warp.instructions.add(price.instructions, mask);
        self.count_op(&module.code[self.path.pc]);
        self.record_run(start);
    }

    fn count_op(&mut self, op: &Op) {
        let lanes = u64::from(self.path.mask.count_ones());
        self.meter.tally.has_short_warp |=
            matches!(op, Op::Collective(_)) && self.warp.live != Mask::MAX;
        let count: fn(&mut Counters, u64) = match op {
            Op::Barrier(_) => |it, _| it.barriers += 1,
            Op::Fence(_) => |it, _| it.fences += 1,
            Op::Texture(_) => |it, lanes| it.texture_fetches += lanes,
            Op::Collective(it) if it.opcode.starts_with("shfl") => {
                self.warp.meter.accesses.add(1, self.path.mask);
                |it, _| it.shuffles += 1
            }
            Op::Collective(it) if it.result.is_some() => |it, _| it.votes += 1,
            _ => return,
        };
        self.counters().into_iter().for_each(|it| count(it, lanes));
    }

    /// The path has made an access to one target, which begins at `start`.
    #[inline(never)]
    pub fn meter_access(
        &mut self,
        access: &Access,
        (target, start): (Target, u64),
        traffic: &Traffic,
        has_changed: bool,
    ) {
        // What a panic or a library keeps for itself is not the author's traffic.
        if let Target::Global(Region { origin: Origin::Global(_) | Origin::Host, .. }) = target
            && self.context.module.line_of[self.path.pc] == LineId::NONE
        {
            return;
        }
        let line = usize::from(self.path.line(self.context).0);
        let (mut work, counters) = (Work::default(), &mut self.meter.tally.lines[line].counters);
        let mut latency = h100::NEAR_LATENCY;
        match target {
            Target::Global(region) => {
                let sectors = traffic.leaders::<SECTOR_BYTES>();
                counters.global(traffic, sectors.count_ones().into());
                latency = self.meter_global(access, region, (traffic, sectors), &mut work);
                if traffic.verb == Verb::Update {
                    self.meter_atomic(access, start, (traffic, has_changed), &mut work);
                }
            }
            Target::Shared(..) => {
                let conflicts = traffic.bank_conflicts();
                counters.shared(traffic, conflicts);
                let passes = traffic.groups().count() as u64 + conflicts;
                work[Limit::SharedMemory] = match traffic.verb {
                    Verb::Update if access.role.compares || self.price().is_looped => {
                        let queues = traffic.queues::<{ u32::MAX }>();
                        (passes + queues.map(|(_, depth)| depth - 1).sum::<u64>())
                            * h100::SHARED_SWAP_PASS
                    }
                    Verb::Update => passes * h100::SHARED_ATOMIC_PASS,
                    _ => passes * h100::PASS,
                };
            }
            Target::Constant(_) => {
                let replays = traffic.places() - 1;
                counters.constant_requests += 1;
                counters.constant_replays += replays;
                work[Limit::Constants] = (1 + replays) * h100::CONSTANT_PASS;
            }
            Target::Local(..) if !access.in_frame => {
                let words = u64::from(traffic.bytes.div_ceil(4));
                work[Limit::Requests] = traffic.places() * words * h100::PASS;
            }
            Target::Local(..) | Target::Parameters(_) => return,
        }

        let is_awaited = traffic.verb == Verb::Read || access.role.is_used;
        let passes = work[Limit::Requests] + work[Limit::SharedMemory] + work[Limit::Constants];
        let warp = &mut self.warp.meter;
        let is_global = matches!(target, Target::Global(_));
        let is_data = match target {
            Target::Global(region) => !matches!(region.origin, Origin::Global(_)),
            _ => !matches!(target, Target::Local(..)),
        };
        let is_idle = is_awaited && access.role.kind.is_atomic() && is_global && !has_changed;
        if is_data && !is_idle && !access.role.compares {
            warp.accesses.add(1, traffic.mask);
            warp.global_accesses.add(is_global.into(), traffic.mask);
            warp.writers |= if is_global && traffic.verb == Verb::Write { traffic.mask } else { 0 };
        }
        let longer = if is_awaited { latency.saturating_sub(warp.wait) } else { 0 };
        work[Limit::Latency] = passes + longer;
        (warp.wait, warp.clock) = (warp.wait + longer, warp.clock + work[Limit::Latency]);
        self.meter.tally.lines[line].work += work;
        self.block.meter.work += work;
        if matches!(target, Target::Shared(..)) && !self.meter.tally.shares {
            self.look_for_sharing(start, traffic);
        }
        self.record_access(target, traffic);
    }

    fn look_for_sharing(&mut self, start: u64, traffic: &Traffic) {
        for (lane, offset) in traffic.each() {
            let thread = self.warp.index * WARP_SIZE + lane;
            for word in offset / 4..(offset + traffic.bytes).div_ceil(4) {
                let first = self.block.meter.users.entry((start, word)).or_insert(thread);
                self.meter.tally.shares |= *first != thread && traffic.verb != Verb::Write;
            }
        }
    }

    fn price(&self) -> &Price {
        &self.context.module.price_from[self.path.pc]
    }

    /// Gives the time until an answer comes. `sectors` has one lane for each.
    fn meter_global(
        &mut self,
        access: &Access,
        region: &Region,
        (traffic, sectors): (&Traffic, u32),
        work: &mut Work,
    ) -> u64 {
        let (lines, bytes) =
            (u64::from(traffic.leaders::<LINE_BYTES>().count_ones()), region.storage.bytes);
        let is_cached = traffic.verb == Verb::Read && !access.role.kind.is_atomic();
        let misses = match is_cached {
            true if bytes <= h100::SMALL_BUFFER && region.origin != Origin::Host => 0,
            true => {
                let cache = &mut self.block.meter.cache;
                cache.resize(h100::L1_SECTORS, 0);
                let own = region.start ^ (self.block.nth + 1).wrapping_mul(SPREAD);
                let is_miss = |&lane: &usize| {
                    let sector = u64::from(traffic.offsets.0[lane] / SECTOR_BYTES);
                    // Neighbours stay together, and strides of any length are spread.
                    let mixed = ((sector >> 3) ^ region.start >> 12).wrapping_mul(SPREAD);
                    let slot = (mixed >> 48 << 3 | sector & 7) as usize % h100::L1_SECTORS;
                    std::mem::replace(&mut cache[slot], own ^ sector) != own ^ sector
                };
                lanes(sectors).filter(is_miss).count() as u64
            }
            false => sectors.count_ones().into(),
        };
        let width = traffic.total_bytes().div_ceil(LINE_BYTES.into());
        // The cache has the banks of shared memory, and looks up three lines in a pass.
        let passes = if lines > 4 { (1 + traffic.bank_conflicts()).max(lines / 3) } else { lines };
        work[Limit::Requests] = passes.max(width).max(misses / 2) * h100::PASS;
        if misses == 0 {
            return h100::NEAR_LATENCY;
        } else if region.origin == Origin::Host {
            work[Limit::Bus] = misses * h100::BUS_SECTOR;
            return h100::BUS_LATENCY;
        }
        work[Limit::Cache] = match traffic.verb {
            Verb::Read => misses * h100::CACHE_LOAD,
            Verb::Write => misses * h100::CACHE_STORE + lines * h100::CACHE_STORE_LINE,
            Verb::Update => 0,
        };
        work[Limit::Bandwidth] = misses * h100::MEMORY_SECTOR;
        let moved =
            self.meter.tally.moved.entry((region.start, traffic.verb != Verb::Read)).or_default();
        (moved.sectors, moved.most) = (moved.sectors + misses, bytes.div_ceil(SECTOR_BYTES).into());
        if bytes <= h100::CACHED_BUFFER { h100::CACHE_LATENCY } else { h100::MEMORY_LATENCY }
    }

    fn meter_atomic(
        &mut self,
        access: &Access,
        start: u64,
        (traffic, has_changed): (&Traffic, bool),
        work: &mut Work,
    ) {
        let Price { is_combined, is_looped, .. } = *self.price();
        let held = &mut self.meter.tally.held;
        let address = |lane: usize| start + u64::from(traffic.offsets.0[lane]);
        if access.role.compares {
            // How often a wait goes round here says nothing of a GPU. So only its end counts.
            for lane in lanes(traffic.leaders::<1>()).filter(|_| has_changed) {
                *held.entry(address(lane) / 4 % ATOMIC_PLACES).or_default() += h100::HANDOVER;
                work[Limit::Atomics] += h100::ATOMIC_SECTOR;
            }
            return;
        }
        for (lane, depth) in traffic.queues::<SECTOR_BYTES>() {
            let turns = if is_combined { 1 } else { depth };
            let place = address(lane) / h100::ATOMIC_SPAN % ATOMIC_PLACES;
            let again = if is_looped { h100::ATOMIC_FLOAT_TURN } else { h100::ATOMIC_TURN };
            *held.entry(place).or_default() += h100::ATOMIC_TURN + (turns - 1) * again;
            work[Limit::Atomics] += turns * h100::ATOMIC_SECTOR;
        }
    }
}
