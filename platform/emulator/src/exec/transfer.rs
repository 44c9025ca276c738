//! Moves data between registers and one buffer, at offsets that are known to be good.

use super::access::Target;
use crate::check::Exchanged;
use crate::code::{Access, Action, Atomic, Part};
use crate::lanes::{Mask, Registers, Row, WARP_SIZE, first, lanes, select, widely};
use crate::memory::{PAGE_BYTES, Storage};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub struct Transfer<'a> {
    access: &'a Access,
    offsets: &'a Row,
    registers: Registers<'a>,
    target: Target<'a>,
    words: &'a [AtomicU32],
    /// Kept only for atomic and volatile accesses.
    pub changed_memory: bool,
}

/// Where each lane's words are. In `LOCAL` memory, each lane has its own copy of every word.
#[derive(Clone, Copy)]
struct Words<'a, const LOCAL: bool> {
    all: &'a [AtomicU32],
    /// Where in the stack the offsets start from.
    start: u32,
}

impl<'a, const LOCAL: bool> Words<'a, LOCAL> {
    /// The word that has a lane's byte, and how many bits of it come before that.
    #[inline(always)]
    fn at(self, offset: u32, lane: usize) -> (&'a AtomicU32, u32) {
        let offset = if LOCAL { self.start + offset } else { offset };
        let word = offset as usize / 4;
        (&self.all[if LOCAL { word * WARP_SIZE + lane } else { word }], 8 * (offset % 4))
    }

    #[inline(always)]
    fn read(self, offset: u32, lane: usize, bytes: u32, signed: bool) -> u32 {
        let ((word, shift), spare) = (self.at(offset, lane), 32 - 8 * bytes);
        let top = word.load(Relaxed) >> shift << spare;
        if signed { (top as i32 >> spare) as u32 } else { top >> spare }
    }

    /// Up to 8 bytes.
    #[inline(always)]
    fn read_long(self, offset: u32, lane: usize, bytes: u32) -> u64 {
        let upper = if bytes > 4 { self.read(offset + 4, lane, 4, false) } else { 0 };
        u64::from(upper) << 32 | u64::from(self.read(offset, lane, bytes.min(4), false))
    }

    /// Part of a word may be written only under its page's lock.
    #[inline(always)]
    fn write(self, offset: u32, lane: usize, bytes: u32, value: u32) -> bool {
        let (word, shift) = self.at(offset, lane);
        let (old, field) = (word.load(Relaxed), u32::MAX >> (32 - 8 * bytes) << shift);
        let new = old & !field | value << shift & field;
        word.store(new, Relaxed);
        new != old
    }
}

/// Splits some lanes by the page that each is in.
#[inline]
pub fn by_page(offsets: &Row, mut pending: Mask) -> impl Iterator<Item = (u32, Mask)> {
    std::iter::from_fn(move || {
        let page = offsets.0[first(pending)] / PAGE_BYTES;
        let mask = (pending != 0)
            .then(|| pending & select(|lane| offsets.0[lane] / PAGE_BYTES == page))?;
        pending &= !mask;
        Some((page, mask))
    })
}

impl<'a> Transfer<'a> {
    #[inline]
    pub fn new(
        access: &'a Access,
        target: Target<'a>,
        offsets: &'a Row,
        registers: Registers<'a>,
        shared: &'a [Storage],
        local: &'a [AtomicU32],
    ) -> Self {
        let words = target.storage(shared).map_or(local, Storage::words);
        Self { access, offsets, registers, target, words, changed_memory: false }
    }

    /// Makes the access, under the locks of its pages if it needs them.
    #[inline]
    pub fn run(&mut self, storage: Option<&Storage>, mask: Mask) {
        let is_whole = match &self.access.action {
            Action::Store(parts) => parts[0].bytes == 4,
            _ => true,
        };
        match storage.filter(|_| self.access.role.kind.is_atomic() || !is_whole) {
            None => self.perform(mask),
            Some(storage) => by_page(self.offsets, mask).for_each(|(page, mask)| {
                let _locked = storage.page(page);
                self.perform(mask);
            }),
        }
    }

    /// Any but local memory.
    #[inline(always)]
    fn in_common(&self) -> Words<'a, false> {
        Words { all: self.words, start: 0 }
    }

    /// What is now at a lane's place, which is not in local memory.
    #[inline(always)]
    pub fn value(&self, lane: usize) -> u64 {
        self.in_common().read_long(self.offsets.0[lane], lane, self.access.bytes)
    }

    /// Makes an access to such a place, and gives what each lane found and left.
    pub fn exchange(&mut self, mask: Mask) -> Exchanged {
        let (mut values, words) = (Exchanged::default(), self.in_common());
        if let Action::Atomic(atomic) = &self.access.action {
            self.update(atomic, words, mask, |lane, old, new| {
                (values.before[lane], values.after[lane]) = (old, new)
            });
            return values;
        }
        for lane in lanes(mask) {
            values.before[lane] = self.value(lane);
            if let Action::Store(parts) = &self.access.action {
                parts.iter().for_each(|part| self.store(part, words, 1 << lane));
            }
            values.after[lane] = self.value(lane);
        }
        if let Action::Load(_) = self.access.action {
            self.perform(mask);
        }
        values
    }

    #[inline(never)]
    pub fn perform(&mut self, mask: Mask) {
        match self.target {
            Target::Local(start, _) => {
                self.perform_in(Words::<true> { all: self.words, start }, mask)
            }
            _ => widely(
                #[inline(always)]
                || self.perform_in(self.in_common(), mask),
            ),
        }
    }

    #[inline(always)]
    fn perform_in<const LOCAL: bool>(&mut self, words: Words<LOCAL>, mask: Mask) {
        match &self.access.action {
            Action::Load(parts) => parts.iter().for_each(|part| self.load(part, words, mask)),
            Action::Store(parts) => parts.iter().for_each(|part| self.store(part, words, mask)),
            Action::Atomic(atomic) if atomic.is_count => self.count(atomic, words, mask),
            Action::Atomic(atomic) => self.update(atomic, words, mask, |_, _, _| {}),
        }
    }

    #[inline(always)]
    fn load<const LOCAL: bool>(&mut self, part: &Part, words: Words<LOCAL>, mask: Mask) {
        let (offsets, leader) = (&self.offsets.0, first(mask));
        let read =
            |lane: usize| words.read(offsets[lane] + part.offset, lane, part.bytes, part.signed);
        let mut values = Row::splat(read(leader));
        if LOCAL || mask & select(|lane| offsets[lane] != offsets[leader]) != 0 {
            let whole = |lane: usize| words.at(offsets[lane] + part.offset, lane).0.load(Relaxed);
            match (part.bytes, mask) {
                (4, Mask::MAX) => values = Row(std::array::from_fn(whole)),
                (4, _) => lanes(mask).for_each(|lane| values.0[lane] = whole(lane)),
                (_, Mask::MAX) => values = Row(std::array::from_fn(read)),
                _ => lanes(mask).for_each(|lane| values.0[lane] = read(lane)),
            }
        }
        self.registers.set_row(part.row, &values, mask);
    }

    #[inline(always)]
    fn store<const LOCAL: bool>(&mut self, part: &Part, words: Words<LOCAL>, mask: Mask) {
        let (offsets, values) = (&self.offsets.0, self.registers.row(part.row));
        if part.bytes == 4 && !self.access.role.kind.is_atomic() {
            let store = |lane: usize| {
                words.at(offsets[lane] + part.offset, lane).0.store(values[lane], Relaxed)
            };
            if mask == Mask::MAX {
                (0..WARP_SIZE).for_each(store)
            } else {
                lanes(mask).for_each(store)
            }
        } else {
            for lane in lanes(mask) {
                self.changed_memory |=
                    words.write(offsets[lane] + part.offset, lane, part.bytes, values[lane]);
            }
        }
    }

    /// The commonest atomic by far.
    #[inline(always)]
    fn count<const LOCAL: bool>(&mut self, atomic: &Atomic, words: Words<LOCAL>, mask: Mask) {
        let (amounts, mut found) = (self.registers.row(atomic.inputs[0].lo), Row::default());
        for lane in lanes(mask) {
            let word = words.at(self.offsets.0[lane], lane).0;
            found.0[lane] = word.load(Relaxed);
            word.store(found.0[lane].wrapping_add(amounts[lane]), Relaxed);
        }
        self.changed_memory |= mask & select(|lane| amounts[lane] != 0) != 0;
        self.registers.set_row(atomic.old.lo, &found, mask);
    }

    /// Tells `note` each lane, with the old value and the new.
    #[inline(always)]
    fn update<const LOCAL: bool>(
        &mut self,
        atomic: &Atomic,
        words: Words<LOCAL>,
        mask: Mask,
        mut note: impl FnMut(usize, u64, u64),
    ) {
        let update =
            if let Target::Shared(..) = self.target { atomic.in_shared } else { atomic.in_global };
        let (bytes, offsets, [a, b]) = (self.access.bytes, &self.offsets.0, atomic.inputs);
        let rows = [a.lo, a.hi, b.lo, b.hi].map(|row| self.registers.row(row));
        let (width, mut found) = (u64::MAX >> (64 - 8 * bytes), [Row::default(); 2]);
        for lane in lanes(mask) {
            let input = |at: usize| {
                (u64::from(rows[at + 1][lane]) << 32 | u64::from(rows[at][lane])) & width
            };
            let old = words.read_long(offsets[lane], lane, bytes);
            let new = update(old, input(0), input(2)) & width;
            if new != old {
                words.write(offsets[lane], lane, bytes.min(4), new as u32);
                if bytes == 8 {
                    words.write(offsets[lane] + 4, lane, 4, (new >> 32) as u32);
                }
                self.changed_memory = true;
            }
            (found[0].0[lane], found[1].0[lane]) = (old as u32, (old >> 32) as u32);
            note(lane, old, new);
        }
        self.registers.set_row(atomic.old.lo, &found[0], mask);
        self.registers.set_row(atomic.old.hi, &found[1], mask);
    }
}
