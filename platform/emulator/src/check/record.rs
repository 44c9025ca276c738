//! One access, packed into 64 bits.

use super::Kind;
use crate::code::{LineId, Scope};
use crate::lanes::WARP_SIZE;

/// A [`Kind`], and whether it is atomic only within its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Class(u8);

/// A set of classes, a bit for each.
pub type Classes = u32;

impl Class {
    const COUNT: usize = 32;
    const NARROW: u8 = 16;

    pub fn new(kind: Kind, scope: Scope) -> Self {
        Self(kind as u8 | if scope == Scope::Block { Self::NARROW } else { 0 })
    }

    const fn kind(self) -> Kind {
        Kind::ALL[(self.0 % Self::NARROW) as usize % Kind::ALL.len()]
    }

    pub fn bit(self) -> Classes {
        1 << self.0
    }

    /// Those that it conflicts with, if only in another block.
    #[inline(always)]
    pub fn rivals(self) -> Classes {
        static RIVALS: [Classes; Class::COUNT] = {
            let (mut table, mut pair) = ([0; Class::COUNT], 0);
            while pair < Class::COUNT * Class::COUNT {
                let (a, b) =
                    (Class((pair / Class::COUNT) as u8), Class((pair % Class::COUNT) as u8));
                let is_narrow = (a.0 | b.0) & Class::NARROW != 0;
                let conflicts = a.kind().conflicts_with(b.kind())
                    || is_narrow && (a.kind().writes() || b.kind().writes());
                table[a.0 as usize] |= (conflicts as Classes) << b.0;
                pair += 1;
            }
            table
        };
        RIVALS[usize::from(self.0) % Self::COUNT]
    }
}

/// One access to one word. From the lowest bit: which bytes, class, line, thread, block, clock. Zero
/// is an empty slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Record(u64);

impl Record {
    pub const EMPTY: Self = Self(0);
    const BYTES: u64 = 0b1111;
    const CLASS_SHIFT: u32 = 4;
    const LINE_SHIFT: u32 = 9;

    #[inline(always)]
    pub(super) fn class(self) -> Class {
        Class((self.0 >> Self::CLASS_SHIFT) as u8 % Class::COUNT as u8)
    }

    pub fn kind(self) -> Kind {
        self.class().kind()
    }

    pub fn scope(self) -> Scope {
        if self.class().0 & Class::NARROW != 0 { Scope::Block } else { Scope::Device }
    }

    #[inline(always)]
    pub(super) fn may_conflict_with(self, other: Self) -> bool {
        (self.0 & other.0 & Self::BYTES != 0) & (self.class().rivals() & other.class().bit() != 0)
    }

    /// Whether whatever conflicts with `older` also conflicts with this.
    #[inline(always)]
    pub(super) fn covers(self, older: Self) -> bool {
        (older.0 & !self.0 & Self::BYTES == 0)
            & (older.class().rivals() & !self.class().rivals() == 0)
    }

    /// Whether both are of one class, and to the same bytes.
    #[inline(always)]
    pub(super) fn is_like(self, other: Self) -> bool {
        (self.0 ^ other.0).is_multiple_of(1 << Self::LINE_SHIFT)
    }
}

/// Settles the common cases of order without unpacking a record: the same thread, or a barrier.
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// The bits that name a thread, a warp and a block.
    thread: u64,
    warp: u64,
    block: u64,
    /// Records below these were made before the last barrier of the warp, and of the block.
    warp_barrier: u64,
    barrier: u64,
}

impl Shortcut {
    /// From 0, for one thread, through lanes and warps to 3, for different blocks.
    #[inline(always)]
    pub fn distance(self, a: Record, b: Record) -> u8 {
        [self.thread, self.warp, self.block]
            .map(|bits| u8::from((a.0 ^ b.0) & bits != 0))
            .iter()
            .sum()
    }

    #[inline(always)]
    pub fn follows(self, new: Record, old: Record) -> bool {
        let same = |bits| (new.0 ^ old.0) & bits == 0;
        same(self.thread)
            | same(self.warp) & (old.0 < self.warp_barrier)
            | same(self.block) & (old.0 < self.barrier)
    }

    /// Whether both are like `new`, by different warps of its block, and since the same barrier.
    #[inline(always)]
    pub fn stand_for(self, [a, b]: [Record; 2], new: Record) -> bool {
        let alike = self.block | ((1 << Record::LINE_SHIFT) - 1);
        (((a.0 ^ new.0) | (b.0 ^ new.0)) & alike == 0)
            & ((a.0 ^ b.0) & self.warp != 0)
            & (a.0.min(b.0) >= self.barrier)
    }

    /// Equal for like accesses by one thread.
    pub fn identity(self, record: Record) -> u64 {
        record.0 & (self.thread | ((1 << Record::LINE_SHIFT) - 1))
    }
}

/// Counts a block's barriers and fences.
pub type Clock = u32;

/// Where a launch keeps the fields of its records: the smaller the grid, the longer the clock.
#[derive(Clone, Copy)]
pub struct Packing {
    thread_shift: u32,
    block_shift: u32,
    clock_shift: u32,
}

impl Packing {
    pub fn new(lines: usize, threads: u32, blocks: u64) -> Self {
        let bits = |count: u64| count.next_power_of_two().trailing_zeros();
        let thread_shift = Record::LINE_SHIFT + bits(lines as u64);
        let block_shift = thread_shift + bits(threads.max(WARP_SIZE as u32).into());
        let clock_shift = (block_shift + bits(blocks.min(1 << 32))).min(u64::BITS - 1);
        Self { thread_shift, block_shift, clock_shift }
    }

    /// A record of no class or bytes yet. A clock too large to fit counts as long ago.
    #[inline]
    pub(super) fn record(self, block: u64, thread: usize, clock: Clock, line: LineId) -> Record {
        let clock = if u64::from(clock).leading_zeros() < self.clock_shift { 0 } else { clock };
        Record(
            u64::from(clock) << self.clock_shift
                | self.below_clock(block << self.block_shift)
                | (thread as u64) << self.thread_shift
                | u64::from(line.0) << Record::LINE_SHIFT,
        )
    }

    /// The same `record` of lane 0, for another lane.
    #[inline(always)]
    pub(super) fn complete(self, record: Record, lane: usize, class: Class, bytes: u8) -> Record {
        let class = u64::from(class.0) << Record::CLASS_SHIFT;
        Record(record.0 | (lane as u64) << self.thread_shift | class | u64::from(bytes))
    }

    #[inline]
    pub(super) fn shortcut(self, warp_barrier: Clock, barrier: Clock) -> Shortcut {
        let from = |shift: u32| self.below_clock(u64::MAX << shift);
        let at = |clock: Clock| u64::from(clock).saturating_mul(1 << self.clock_shift);
        Shortcut {
            thread: from(self.thread_shift),
            warp: from(self.thread_shift + WARP_SIZE.ilog2()),
            block: from(self.block_shift),
            warp_barrier: at(warp_barrier),
            barrier: at(barrier),
        }
    }

    fn below_clock(self, bits: u64) -> u64 {
        bits & ((1 << self.clock_shift) - 1)
    }

    pub fn line(self, record: Record) -> LineId {
        LineId(((record.0 & ((1 << self.thread_shift) - 1)) >> Record::LINE_SHIFT) as u16)
    }

    pub fn thread(self, record: Record) -> usize {
        ((record.0 & ((1 << self.block_shift) - 1)) >> self.thread_shift) as usize
    }

    pub fn block(self, record: Record) -> u64 {
        self.below_clock(record.0) >> self.block_shift
    }

    pub(super) fn clock(self, record: Record) -> Clock {
        (record.0 >> self.clock_shift) as Clock
    }
}
