//! What is remembered about one page of memory.

use super::Observer;
use crate::code::LineId;
use std::ops::Range;

/// Accesses remembered per word. With three, a write and two readers fit.
const SLOTS: usize = 3;

/// One access to one word. From the lowest bit: which bytes, write, strong, line, thread, block,
/// clock. Zero is an empty slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record(u64);

impl Record {
    const EMPTY: Self = Self(0);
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

    fn conflicts_with(self, other: Self) -> bool {
        let (both, either) = (self.0 & other.0, self.0 | other.0);
        (both & Self::BYTES != 0) & (either & Self::WRITE != 0) & (both & Self::STRONG == 0)
    }

    /// Whether whatever conflicts with `older` also conflicts with this.
    fn covers(self, older: Self) -> bool {
        let lost = older.0 & !self.0 & (Self::BYTES | Self::WRITE);
        lost | self.0 & !older.0 & Self::STRONG == 0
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

/// Each table here is empty until it is needed.
#[derive(Default)]
pub struct Shadow {
    words: usize,
    /// For each word, a bit for each byte that holds no value yet.
    unwritten: Vec<u8>,
    /// The launch that `records` and `stamps` belong to.
    launch: u64,
    /// Up to `SLOTS` planes, each with one record per word.
    records: Vec<Record>,
    /// For each word, the latest fence that an atomic write to it has announced.
    stamps: Vec<u32>,
}

impl Shadow {
    pub fn new(words: u32) -> Self {
        Self { words: words as usize, ..Self::default() }
    }

    pub fn mark(&mut self, bytes: Range<u32>, written: bool) {
        if bytes.len() == 4 * self.words {
            self.unwritten.clear();
            self.unwritten.resize(if written { 0 } else { self.words }, 0b1111);
        } else if !written || !self.unwritten.is_empty() {
            self.unwritten.resize(self.words, 0);
            for byte in bytes {
                let (word, bit) = (&mut self.unwritten[byte as usize / 4], 1 << (byte % 4));
                *word = if written { *word & !bit } else { *word | bit };
            }
        }
    }

    pub fn unwritten_words(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.unwritten).filter(|&(_, &bytes)| bytes == 0b1111).map(|(word, _)| word)
    }

    /// Whether none of these bytes of a word holds a value.
    pub fn is_blank(&self, word: usize, bytes: u8) -> bool {
        self.unwritten.get(word).is_some_and(|unwritten| unwritten & bytes == bytes)
    }

    pub fn fill(&mut self, word: usize, bytes: u8) {
        if let Some(unwritten) = self.unwritten.get_mut(word) {
            *unwritten &= !bytes;
        }
    }

    pub fn forget_accesses(&mut self) {
        self.records.clear();
        self.stamps.clear();
    }

    /// Launches are ordered, so one need not know what the last did.
    pub fn enter(&mut self, launch: u64) {
        if std::mem::replace(&mut self.launch, launch) != launch {
            self.forget_accesses();
        }
    }

    pub fn stamp(&self, word: usize) -> u32 {
        self.stamps.get(word).copied().unwrap_or(0)
    }

    pub fn raise_stamp(&mut self, word: usize, time: u32) {
        if time > self.stamp(word) {
            self.stamps.resize(self.words, 0);
            self.stamps[word] = time;
        }
    }

    /// Remembers an access, or returns the earlier one that it races with.
    #[inline]
    pub fn visit(&mut self, word: usize, new: Record, observer: &Observer) -> Result<(), Record> {
        let mut free = None;
        let mut slot = word;
        while let Some(&old) = self.records.get(slot) {
            let mut spare = old == Record::EMPTY;
            if !spare {
                let ordered = observer.follows(new, old);
                let conflict = new.conflicts_with(old);
                if conflict && !ordered && !observer.has_acquired(new, old) {
                    return Err(old);
                }
                spare = (ordered | conflict) & new.covers(old);
            }
            if spare {
                self.records[slot] = Record::EMPTY;
                free = free.or(Some(slot));
            }
            slot += self.words;
        }
        let slot = free.unwrap_or_else(|| self.make_room(word, new, observer.packing));
        self.records[slot] = new;
        Ok(())
    }

    /// Adds a plane or, failing that, gives up the record that adds least to `new`.
    fn make_room(&mut self, word: usize, new: Record, packing: Packing) -> usize {
        let used = self.records.len();
        if used < SLOTS * self.words {
            self.records.reserve_exact(self.words);
            self.records.resize(used + self.words, Record::EMPTY);
            return used + word;
        }
        let likeness = |&slot: &usize| {
            let old = self.records[slot];
            2 * u8::from(new.covers(old)) + u8::from(packing.block(old) == packing.block(new))
        };
        (0..SLOTS).map(|plane| plane * self.words + word).max_by_key(likeness).unwrap_or(word)
    }
}
