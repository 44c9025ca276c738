//! Whether one access happens before another.
//!
//! Each block has a clock, which ticks at every barrier and fence, and each access records it.
//! That settles order within a block exactly. Order through atomics uses one number per thread
//! in place of a vector clock: fences are numbered as they happen, an atomic write announces its
//! thread's latest fence, and a thread that reads it and fences is taken to follow *all* fences up
//! to that number. This can overlook a race, but never invents one.

use super::{Packing, Record};
use crate::code::{Fence, LineId, Scope};
use crate::lanes::{Mask, WARP_SIZE, lanes};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct BlockOrder {
    pub clock: u64,
    /// Accesses before this came before a barrier.
    pub barrier: u64,
}

/// A thread's part in the numbering of fences.
#[derive(Clone, Copy, Default)]
pub struct Knowledge {
    /// The fence that its atomic writes announce.
    pub released: u32,
    /// The latest fence that its atomic reads have heard of.
    pub heard: u32,
    /// What it had heard when it last fenced, for each scope.
    acquired: [u32; 2],
}

impl Knowledge {
    fn join(self, other: Self) -> Self {
        Self {
            released: self.released.max(other.released),
            heard: self.heard.max(other.heard),
            acquired: [0, 1].map(|scope| self.acquired[scope].max(other.acquired[scope])),
        }
    }
}

#[derive(Default)]
pub struct WarpOrder {
    /// The clock of the latest warp barrier, and of the latest that all lanes came to.
    any_sync: u64,
    full_sync: u64,
    /// Lane `a` follows what lane `b` did before `partial_sync[a][b]`. Empty until needed.
    partial_sync: Vec<[u64; WARP_SIZE]>,
    /// Empty until needed.
    knowledge: Vec<Knowledge>,
}

impl WarpOrder {
    pub fn reset(&mut self) {
        (self.any_sync, self.full_sync) = (0, 0);
        self.partial_sync.clear();
        self.knowledge.clear();
    }

    pub fn has_knowledge(&self) -> bool {
        !self.knowledge.is_empty()
    }

    pub fn knowledge(&self, lane: usize) -> Knowledge {
        self.knowledge.get(lane).copied().unwrap_or_default()
    }

    pub fn knowledge_mut(&mut self, lane: usize) -> &mut Knowledge {
        self.knowledge.resize(WARP_SIZE, Knowledge::default());
        &mut self.knowledge[lane]
    }

    fn pooled(&self, members: Mask) -> Option<Knowledge> {
        self.knowledge.first()?;
        lanes(members).map(|lane| self.knowledge[lane]).reduce(Knowledge::join)
    }

    /// `members` have met at a warp barrier.
    pub fn sync(&mut self, block: &mut BlockOrder, members: Mask) {
        block.clock += 1;
        self.any_sync = block.clock;
        if members == Mask::MAX {
            self.full_sync = block.clock;
        } else {
            self.partial_sync.resize(WARP_SIZE, [0; WARP_SIZE]);
            let mut joined = [0; WARP_SIZE];
            for member in lanes(members) {
                for (joined, &clock) in joined.iter_mut().zip(&self.partial_sync[member]) {
                    *joined = clock.max(*joined);
                }
                joined[member] = block.clock;
            }
            lanes(members).for_each(|member| self.partial_sync[member] = joined);
        }
        if let Some(pooled) = self.pooled(members) {
            lanes(members).for_each(|member| self.knowledge[member] = pooled);
        }
    }
}

impl BlockOrder {
    /// The whole block has met at a barrier.
    pub fn sync(&mut self, warps: &mut [&mut WarpOrder]) {
        self.clock += 1;
        self.barrier = self.clock;
        let pooled = warps.iter().filter_map(|warp| warp.pooled(Mask::MAX));
        if let Some(pooled) = pooled.reduce(Knowledge::join) {
            for warp in warps {
                warp.knowledge.clear();
                warp.knowledge.resize(WARP_SIZE, pooled);
            }
        }
    }
}

/// Whose earlier accesses a fence publishes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    /// Those of the fencing lanes of this warp.
    Lanes(u8),
    /// Those of this warp before its last warp barrier.
    Warp(u8),
    /// Those of the block before its last barrier.
    Block,
}

#[derive(Default)]
struct Fences {
    count: u32,
    /// From block, scope, group and clock to the lanes and the number of the fence.
    published: BTreeMap<(u64, Scope, Group, u64), (Mask, u32)>,
}

/// Every fence of a launch.
#[derive(Default)]
pub struct FenceLog(Mutex<Fences>);

impl FenceLog {
    fn lock(&self) -> MutexGuard<'_, Fences> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lanes in `mask`, of the warp and block with these indices, execute a fence.
    pub fn fence(
        &self,
        fence: Fence,
        (block_index, block): (u64, &mut BlockOrder),
        (warp_index, warp): (usize, &mut WarpOrder),
        mask: Mask,
    ) {
        if fence.acquire {
            for lane in lanes(mask) {
                let knowledge = warp.knowledge_mut(lane);
                knowledge.acquired[..=fence.scope as usize].fill(knowledge.heard);
            }
        }
        if fence.release {
            block.clock += 1;
            let mut log = self.lock();
            log.count = log.count.saturating_add(1);
            let number = log.count;
            for (group, clock, lanes) in [
                (Group::Lanes(warp_index as u8), block.clock, mask),
                (Group::Warp(warp_index as u8), warp.any_sync, Mask::MAX),
                (Group::Block, block.barrier, Mask::MAX),
            ] {
                if clock > 0 {
                    let key = (block_index, fence.scope, group, clock);
                    log.published.entry(key).or_insert((lanes, number));
                }
            }
            lanes(mask).for_each(|lane| warp.knowledge_mut(lane).released = number);
        }
    }
}

/// A warp's view of the past.
pub struct Observer<'a> {
    pub packing: Packing,
    pub launch: u64,
    /// Each with its index.
    pub block: (u64, &'a BlockOrder),
    pub warp: (usize, &'a mut WarpOrder),
    pub fences: &'a FenceLog,
    pub line: LineId,
}

impl Observer<'_> {
    /// Whether anything but program order and block barriers puts `new`, by this warp, after `old`.
    #[inline(never)]
    pub fn follows(&self, new: Record, old: Record) -> bool {
        let (p, (index, warp)) = (self.packing, &self.warp);
        let (lane, other) = (p.thread(new) % WARP_SIZE, p.thread(old));
        let partial = warp.partial_sync.get(lane).map_or(0, |row| row[other % WARP_SIZE]);
        let same_warp = p.block(new) == p.block(old) && *index == other / WARP_SIZE;
        same_warp && p.clock(old) < warp.full_sync.max(partial) || self.has_acquired(new, old)
    }

    /// Whether fences and atomics put `new`, by this warp, after `old`.
    fn has_acquired(&self, new: Record, old: Record) -> bool {
        let p = self.packing;
        let (block, thread) = (p.block(old), p.thread(old));
        let needed = if block == p.block(new) { Scope::Block } else { Scope::Device };
        let knowledge = self.warp.1.knowledge(p.thread(new) % WARP_SIZE);
        // Atomic and volatile accesses go past the cache, so they need no fence before them.
        let known = match new.is_strong() {
            true => knowledge.heard,
            false => knowledge.acquired[needed as usize],
        };
        let log = self.fences.lock();
        let published = |scope, group| {
            let later = (block, scope, group, p.clock(old) + 1)..(block, scope, group, u64::MAX);
            (log.published.range(later).map(|(_, fence)| fence))
                .take_while(|&&(_, number)| number <= known)
                .any(|&(lanes, _)| lanes >> (thread % WARP_SIZE) & 1 != 0)
        };
        let warp = (thread / WARP_SIZE) as u8;
        [Group::Lanes(warp), Group::Block, Group::Warp(warp)].into_iter().any(|group| {
            published(Scope::Device, group) || needed == Scope::Block && published(needed, group)
        })
    }
}
