//! One access, packed into 64 bits.

use crate::code::LineId;

/// One access to one word. From the lowest bit: which bytes, write, strong, line, thread, block,
/// clock. Zero is an empty slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record(u64);

impl Record {
    pub const EMPTY: Self = Self(0);
    const BYTES: u64 = 0b1111;
    const WRITE: u64 = 1 << 4;
    const STRONG: u64 = 1 << 5;
    const LINE_SHIFT: u32 = 6;

    pub fn is_write(self) -> bool {
        self.0 & Self::WRITE != 0
    }

    pub fn is_strong(self) -> bool {
        self.0 & Self::STRONG != 0
    }

    pub fn conflicts_with(self, other: Self) -> bool {
        let (both, either) = (self.0 & other.0, self.0 | other.0);
        (both & Self::BYTES != 0) & (either & Self::WRITE != 0) & (both & Self::STRONG == 0)
    }

    /// Whether whatever conflicts with `older` also conflicts with this.
    pub fn covers(self, older: Self) -> bool {
        let lost = older.0 & !self.0 & (Self::BYTES | Self::WRITE);
        lost | self.0 & !older.0 & Self::STRONG == 0
    }
}

/// Settles the common cases of order, the same thread or a barrier, without unpacking a record.
#[derive(Clone, Copy)]
pub struct Shortcut {
    /// The bits of these fields.
    thread: u64,
    block: u64,
    /// Records below this were made before the block's last barrier.
    barrier: u64,
}

impl Shortcut {
    #[inline(always)]
    pub fn same_block(self, new: Record, old: Record) -> bool {
        (new.0 ^ old.0) & self.block == 0
    }

    #[inline(always)]
    pub fn follows(self, new: Record, old: Record) -> bool {
        self.same_block(new, old) & (((new.0 ^ old.0) & self.thread == 0) | (old.0 < self.barrier))
    }
}

/// Where a launch keeps the fields of its records: the smaller the grid, the longer the clock.
#[derive(Clone, Copy)]
pub struct Packing {
    thread_shift: u32,
    clock_shift: u32,
}

impl Packing {
    const THREAD_BITS: u32 = 10;

    pub fn new(lines: usize, blocks: u64) -> Self {
        let bits = |count: u64| count.next_power_of_two().trailing_zeros();
        let thread_shift = Record::LINE_SHIFT + bits(lines as u64);
        let clock_shift = thread_shift + Self::THREAD_BITS + bits(blocks.min(1 << 30));
        Self { thread_shift, clock_shift }
    }

    /// A record of no bytes yet, by thread 0 of `block`. A clock too large to fit counts as long ago.
    pub fn record(self, block: u64, clock: u64, line: LineId, write: bool, strong: bool) -> Record {
        let clock = if clock.leading_zeros() < self.clock_shift { 0 } else { clock };
        let kind = u64::from(write) * Record::WRITE + u64::from(strong) * Record::STRONG;
        let line = u64::from(line.0) << Record::LINE_SHIFT;
        let block = self.below_clock(block << (self.thread_shift + Self::THREAD_BITS));
        Record(clock << self.clock_shift | block | line | kind)
    }

    pub fn complete(self, record: Record, thread: usize, bytes: u8) -> Record {
        Record(record.0 | (thread as u64) << self.thread_shift | u64::from(bytes))
    }

    pub fn shortcut(self, barrier: u64) -> Shortcut {
        Shortcut {
            thread: ((1 << Self::THREAD_BITS) - 1) << self.thread_shift,
            block: self.below_clock(u64::MAX << (self.thread_shift + Self::THREAD_BITS)),
            barrier: barrier.saturating_mul(1 << self.clock_shift),
        }
    }

    fn below_clock(self, bits: u64) -> u64 {
        bits & ((1 << self.clock_shift) - 1)
    }

    pub fn line(self, record: Record) -> LineId {
        LineId(((record.0 & ((1 << self.thread_shift) - 1)) >> Record::LINE_SHIFT) as u16)
    }

    pub fn thread(self, record: Record) -> usize {
        (record.0 >> self.thread_shift) as usize % (1 << Self::THREAD_BITS)
    }

    pub fn block(self, record: Record) -> u64 {
        self.below_clock(record.0) >> (self.thread_shift + Self::THREAD_BITS)
    }

    pub fn clock(self, record: Record) -> u64 {
        record.0 >> self.clock_shift
    }
}
