//! Finds races and reads of uninitialised memory.
//!
//! Two accesses race if they share a byte, one writes, one is not atomic, and nothing orders them.
//! `shadow` remembers recent accesses to each word; `order` says whether one came before another.

mod order;
mod record;
mod shadow;

pub use order::{BlockOrder, FenceLog, Observer, WarpOrder};
pub use record::{Packing, Record};
pub use shadow::Shadow;

use crate::code::{Access, Action};
use crate::lanes::{Mask, Row, WARP_SIZE, first, lanes, select};
use crate::memory::PAGE_BYTES;

#[derive(Clone, Copy)]
pub enum Finding {
    Uninitialised,
    /// With this earlier access.
    Race(Record),
}

/// What was found, and for which lane.
pub type Verdict = Result<(), (usize, Finding)>;

/// One instruction's accesses to one page.
#[derive(Clone, Copy)]
struct Request<'a> {
    /// Lane 0's record, without its bytes.
    record: Record,
    offsets: &'a Row,
    mask: Mask,
    /// For each lane.
    bytes: u32,
}

impl Request<'_> {
    fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    /// A lane's first word in the page, and the bytes that it uses of each of its words.
    #[inline(always)]
    fn place(&self, lane: usize) -> (usize, u8) {
        let offset = self.offsets.0[lane] % PAGE_BYTES;
        (offset as usize / 4, ((1 << self.bytes.min(4)) - 1) << (offset % 4))
    }
}

impl Observer<'_> {
    /// Checks and records one instruction's accesses, all of which are in this page.
    pub fn inspect(
        &mut self,
        shadow: &mut Shadow,
        access: &Access,
        offsets: &Row,
        mut mask: Mask,
    ) -> Verdict {
        let reads = !matches!(access.action, Action::Store(_));
        let writes = !matches!(access.action, Action::Load(_));
        // Where all lanes read one place, two of them can stand for the rest.
        let leader = offsets.0[first(mask)];
        if !writes && !access.strong && mask & select(|lane| offsets.0[lane] != leader) == 0 {
            mask = 1 << first(mask) | 1 << mask.ilog2();
        }
        let (packing, (block, order)) = (self.packing, self.block);
        let record = packing.record(block, order.clock, self.line, writes, access.strong);
        let record = packing.complete(record, self.warp.0 * WARP_SIZE, 0);
        let request = Request { record, offsets, mask, bytes: access.bytes };

        shadow.enter(self.launch);
        if access.strong && (shadow.has_stamps() || self.warp.1.has_knowledge()) {
            for lane in lanes(mask) {
                self.exchange_news(shadow, request.place(lane).0, lane, reads, writes);
            }
        }
        shadow.remember(request, self)?;
        if reads && let Some(lane) = shadow.find_blank(request, access.element_bytes) {
            return Err((lane, Finding::Uninitialised));
        }
        if writes {
            shadow.fill(request);
        }
        Ok(())
    }

    /// An atomic read hears of the fences announced at its word; an atomic write announces its own.
    fn exchange_news(
        &mut self,
        shadow: &mut Shadow,
        word: usize,
        lane: usize,
        reads: bool,
        writes: bool,
    ) {
        let (stamp, knowledge) = (shadow.stamp(word), self.warp.1.knowledge(lane));
        if reads && stamp > knowledge.heard {
            self.warp.1.knowledge_mut(lane).heard = stamp;
        }
        if writes {
            shadow.raise_stamp(word, knowledge.released);
        }
    }
}
