//! The accesses to one page that a later one may still race with.
//!
//! An access is forgotten only when others stand for it. One does that if it follows the access and
//! [covers](Record::covers) it. Where barriers are the only order, the two like accesses that are
//! furthest apart stand for all the rest: whatever follows both follows those too.

use super::record::{Class, Classes, Record, Shortcut};
use super::{Finding, Observer, Request, Verdict};
use crate::lanes::{Mask, Row, first, lanes, select};
use crate::memory::PAGE_BYTES;
use fnv::FnvHashMap;

/// A word's accesses beyond so many go to its crowd. Atomics that will all be kept go there sooner.
const MOST_PLANES: usize = 8;
const PLANES_FOR_LOCKS: usize = 1;
/// Runs claim a page in pieces of this size.
const PIECE_BYTES: u32 = PAGE_BYTES / u128::BITS;

/// A request in which each lane's bytes follow the last one's.
struct Run {
    record: Record,
    mask: Mask,
    /// Where in the page lane 0 would be.
    start: i16,
    bytes: u8,
    class: Class,
}

/// Many accesses to one word, such as a lock. They are looked at only by one that may conflict.
#[derive(Default)]
struct Crowd {
    records: Vec<Record>,
    classes: Classes,
}

/// Each table here is empty until it is needed.
#[derive(Default)]
pub struct History {
    words: usize,
    /// Most pages are only swept through once, so requests are kept whole until two of them meet.
    runs: Vec<Run>,
    claimed: u128,
    /// From then on: planes, each with one record per word.
    records: Vec<Record>,
    crowds: FnvHashMap<usize, Crowd>,
}

impl History {
    pub fn new(words: u32) -> Self {
        Self { words: words as usize, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.claimed = 0;
        self.records.clear();
        self.crowds.clear();
    }

    /// Remembers a request, unless it races with an earlier one.
    #[inline]
    pub fn remember(&mut self, request: Request, class: Class, observer: &mut Observer) -> Verdict {
        let record = observer.record();
        if self.records.is_empty() && self.add_run(request, record, class) {
            return Ok(());
        }
        self.spread_runs(observer);
        let mask = request.mask & !self.stood_for(request, record, class, observer);
        self.visit_all(Request { mask, ..request }, record, class, observer)
    }

    /// The lanes whose word has had nothing but like accesses, from two warps of this block since its last
    /// barrier. If those do not conflict with each other, one more changes nothing.
    #[inline]
    fn stood_for(
        &self,
        request: Request,
        record: Record,
        class: Class,
        observer: &Observer,
    ) -> Mask {
        let (first, second) = self.records.split_at(self.words);
        let is_harmless = class.rivals() & class.bit() == 0 && observer.has_only_barriers;
        if !is_harmless
            || request.bytes != 4
            || second.len() != first.len()
            || !self.crowds.is_empty()
        {
            return 0;
        }
        let (new, shortcut) =
            (observer.packing.complete(record, 0, class, 0b1111), observer.shortcut());
        select(|lane| {
            let word = (request.offsets.0[lane] % PAGE_BYTES / 4) as usize;
            first
                .get(word)
                .zip(second.get(word))
                .is_some_and(|(&a, &b)| shortcut.stand_for([a, b], new))
        })
    }

    /// Remembers one lane's access to one word, or returns the earlier one that it races with.
    pub fn remember_one(
        &mut self,
        word: usize,
        new: Record,
        observer: &mut Observer,
    ) -> Option<Record> {
        self.spread_runs(observer);
        self.visit(word, new, observer.shortcut(), observer)
    }

    pub fn of_word(&self, word: usize) -> impl Iterator<Item = Record> {
        let crowd = self.crowds.get(&word).into_iter().flat_map(|crowd| &crowd.records);
        self.records.iter().skip(word).step_by(self.words).chain(crowd).copied()
    }

    fn add_run(&mut self, request: Request, record: Record, class: Class) -> bool {
        let Request { offsets, mask, bytes } = request;
        let (lowest, highest) = (offsets.0[first(mask)], offsets.0[mask.ilog2() as usize]);
        let start = lowest.wrapping_sub(first(mask) as u32 * bytes);
        let shift = bytes.ilog2();
        if mask & select(|lane| offsets.0[lane] != start.wrapping_add((lane as u32) << shift)) != 0
        {
            return false;
        }
        let [low, high] = [lowest, highest + bytes - 1].map(|it| it % PAGE_BYTES / PIECE_BYTES);
        let pieces = u128::MAX << low & u128::MAX >> (u128::BITS - 1 - high);
        if self.claimed & pieces != 0 {
            return false;
        }
        self.claimed |= pieces;
        let start = start.wrapping_sub(lowest - lowest % PAGE_BYTES) as i16;
        self.runs.push(Run { record, mask, start, bytes: bytes as u8, class });
        true
    }

    #[inline]
    fn spread_runs(&mut self, observer: &mut Observer) {
        if !self.records.is_empty() {
            return;
        }
        self.add_plane();
        let mut runs = std::mem::take(&mut self.runs);
        for Run { record, mask, start, bytes, class } in runs.drain(..) {
            let offsets = &Row(std::array::from_fn(|lane| {
                (lane as i32 * i32::from(bytes) + i32::from(start)) as u32
            }));
            // They share no byte, so none races.
            _ = self.visit_all(
                Request { offsets, mask, bytes: bytes.into() },
                record,
                class,
                observer,
            );
        }
        self.runs = runs;
    }

    fn add_plane(&mut self) {
        self.records.reserve_exact(self.words);
        self.records.resize(self.records.len() + self.words, Record::EMPTY);
    }

    fn visit_all(
        &mut self,
        request: Request,
        record: Record,
        class: Class,
        observer: &mut Observer,
    ) -> Verdict {
        let (packing, shortcut) = (observer.packing, observer.shortcut());
        for word in 0..request.words() {
            for lane in lanes(request.mask) {
                let (start, bytes) = request.place(lane);
                let (word, new) = (start + word, packing.complete(record, lane, class, bytes));
                // Each access takes the first free slot, so this one is free only if all are.
                if self.records[word] == Record::EMPTY {
                    self.records[word] = new;
                } else if let Some(old) = self.visit(word, new, shortcut, observer) {
                    return Err((lane, Finding::Race(old)));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn visit(
        &mut self,
        word: usize,
        new: Record,
        shortcut: Shortcut,
        observer: &mut Observer,
    ) -> Option<Record> {
        const NONE: usize = usize::MAX;
        let (mut slot, mut spare, mut alike) = (word, NONE, [NONE; 2]);
        while let Some(&old) = self.records.get(slot) {
            let is_outdated = match observer.outdates(new, old, shortcut) {
                Ok(is_outdated) => is_outdated,
                Err(old) => return Some(old),
            };
            if is_outdated {
                (self.records[slot], spare) = (Record::EMPTY, spare.min(slot));
            } else if new.is_like(old) {
                alike = [slot, alike[0]];
            }
            slot += self.words;
        }
        if !self.crowds.is_empty()
            && let Some(crowd) = self.crowds.get_mut(&word)
            && let Err(old) = crowd.meet(new, shortcut, observer)
        {
            return Some(old);
        }

        let is_kept = !observer.has_only_barriers && new.kind().is_atomic();
        let planes = if is_kept { PLANES_FOR_LOCKS } else { MOST_PLANES };
        if alike[1] != NONE && observer.has_only_barriers {
            let [a, b] = alike.map(|slot| self.records[slot]);
            if shortcut.distance(a, new) > shortcut.distance(a, b) {
                self.records[alike[1]] = new;
            }
            // The first slot must stay taken.
            if spare == word {
                self.records.swap(word, alike[0]);
            }
        } else if spare != NONE {
            self.records[spare] = new;
        } else if slot < planes * self.words {
            self.add_plane();
            self.records[slot] = new;
        } else {
            self.crowds.entry(word).or_default().add(new, shortcut);
        }
        None
    }
}

impl Crowd {
    #[inline(never)]
    fn meet(
        &mut self,
        new: Record,
        shortcut: Shortcut,
        observer: &mut Observer,
    ) -> Result<(), Record> {
        if self.classes & new.class().rivals() == 0 {
            return Ok(());
        }
        let (mut race, mut classes) = (Ok(()), 0);
        self.records.retain(|&old| {
            let is_outdated = race.is_ok()
                && observer.outdates(new, old, shortcut).map_err(|old| race = Err(old)) == Ok(true);
            classes |= if is_outdated { 0 } else { old.class().bit() };
            !is_outdated
        });
        self.classes = classes;
        race
    }

    /// Before it grows, it drops all but each thread's latest.
    #[inline(never)]
    fn add(&mut self, new: Record, shortcut: Shortcut) {
        if self.records.len() == self.records.capacity() {
            self.records.sort_unstable_by_key(|&it| (shortcut.identity(it), std::cmp::Reverse(it)));
            self.records.dedup_by_key(|it| shortcut.identity(*it));
            self.records.reserve_exact(self.records.len().max(MOST_PLANES));
        }
        self.records.push(new);
        self.classes |= new.class().bit();
    }
}
