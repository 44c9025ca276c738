//! Moves data between registers and one buffer, at offsets that are known to be good.

use super::access::Target;
use crate::check::{Observer, Verdict};
use crate::code::{Access, Action, Atomic, Part};
use crate::lanes::{Mask, Registers, Row, WARP_SIZE, first, lanes, select};
use crate::memory::PAGE_BYTES;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub struct Transfer<'a> {
    pub access: &'a Access,
    pub offsets: &'a Row,
    pub registers: Registers<'a>,
    /// Kept only for atomic and volatile accesses.
    pub changed_memory: bool,
}

/// Where each lane's words are.
#[derive(Clone, Copy)]
struct Words<'a> {
    all: &'a [AtomicU32],
    /// Local memory is interleaved: each lane has its own copy of every word.
    interleaved: bool,
}

impl<'a> Words<'a> {
    #[inline(always)]
    fn at(self, offset: u32, lane: usize) -> &'a AtomicU32 {
        let word = offset as usize / 4;
        &self.all[if self.interleaved { word * WARP_SIZE + lane } else { word }]
    }

    #[inline(always)]
    fn read(self, offset: u32, lane: usize, bytes: u32, signed: bool) -> u32 {
        let word = self.at(offset, lane).load(Relaxed);
        let spare = 32 - 8 * bytes;
        let top = word >> (8 * (offset % 4)) << spare;
        if signed { (top as i32 >> spare) as u32 } else { top >> spare }
    }

    /// Part of a word may be written only under its page's lock.
    #[inline(always)]
    fn write(self, offset: u32, lane: usize, bytes: u32, value: u32) -> bool {
        let (word, shift) = (self.at(offset, lane), 8 * (offset % 4));
        let (old, field) = (word.load(Relaxed), u32::MAX >> (32 - 8 * bytes) << shift);
        let new = old & !field | value << shift & field;
        word.store(new, Relaxed);
        new != old
    }
}

impl Transfer<'_> {
    #[inline]
    pub fn run(
        &mut self,
        target: Target,
        mut pending: Mask,
        local: &[AtomicU32],
        observer: Option<Observer>,
    ) -> Verdict {
        let (access, offsets) = (self.access, self.offsets);
        let Some(storage) = target.storage() else {
            self.perform(target, Words { all: local, interleaved: true }, pending);
            return Ok(());
        };
        let words = Words { all: storage.words(), interleaved: false };
        let whole_words = access.element_bytes >= 4 || matches!(access.action, Action::Load(_));
        if target.is_read_only() || observer.is_none() && !access.strong && whole_words {
            self.perform(target, words, pending);
            return Ok(());
        }
        let mut observer = observer;
        while pending != 0 {
            let page = offsets.0[first(pending)] / PAGE_BYTES;
            let mask = pending & select(|lane| offsets.0[lane] / PAGE_BYTES == page);
            let mut shadow = storage.page(page);
            if let Some(observer) = &mut observer {
                observer.inspect(&mut shadow, access, offsets, mask)?;
            }
            self.perform(target, words, mask);
            pending &= !mask;
        }
        Ok(())
    }

    #[inline(never)]
    fn perform(&mut self, target: Target, words: Words, mask: Mask) {
        match &self.access.action {
            Action::Load(parts) => parts.iter().for_each(|part| self.load(part, words, mask)),
            Action::Store(parts) => parts.iter().for_each(|part| self.store(part, words, mask)),
            Action::Atomic(atomic) => {
                self.update(atomic, matches!(target, Target::Shared(_)), words, mask)
            }
        }
    }

    fn load(&mut self, part: &Part, words: Words, mask: Mask) {
        let (offsets, leader) = (&self.offsets.0, first(mask));
        let read =
            |lane: usize| words.read(offsets[lane] + part.offset, lane, part.bytes, part.signed);
        let mut values = Row::splat(read(leader));
        if words.interleaved || mask & select(|lane| offsets[lane] != offsets[leader]) != 0 {
            if part.bytes == 4 && !words.interleaved {
                lanes(mask).for_each(|lane| {
                    values.0[lane] = words.at(offsets[lane] + part.offset, lane).load(Relaxed)
                });
            } else {
                lanes(mask).for_each(|lane| values.0[lane] = read(lane));
            }
        }
        self.registers.set_row(part.row, &values, mask);
    }

    fn store(&mut self, part: &Part, words: Words, mask: Mask) {
        let (offsets, values) = (&self.offsets.0, self.registers.row(part.row));
        if part.bytes == 4 && !self.access.strong {
            lanes(mask).for_each(|lane| {
                words.at(offsets[lane] + part.offset, lane).store(values[lane], Relaxed)
            });
        } else {
            for lane in lanes(mask) {
                self.changed_memory |=
                    words.write(offsets[lane] + part.offset, lane, part.bytes, values[lane]);
            }
        }
    }

    fn update(&mut self, atomic: &Atomic, in_shared: bool, words: Words, mask: Mask) {
        let update = if in_shared { atomic.in_shared } else { atomic.in_global };
        let (wide, bytes) = (self.access.bytes == 8, self.access.bytes.min(4));
        let width = u64::MAX >> (64 - 8 * self.access.bytes);
        for lane in lanes(mask) {
            let offset = self.offsets.0[lane];
            let upper = if wide { words.read(offset + 4, lane, 4, false) } else { 0 };
            let old = u64::from(upper) << 32 | u64::from(words.read(offset, lane, bytes, false));
            let [a, b] = atomic.inputs;
            let new = update(
                old,
                self.registers.get(a, lane) & width,
                self.registers.get(b, lane) & width,
            );
            self.changed_memory |= words.write(offset, lane, bytes, new as u32);
            self.changed_memory |= wide && words.write(offset + 4, lane, 4, (new >> 32) as u32);
            self.registers.set(atomic.old, lane, old);
        }
    }
}
