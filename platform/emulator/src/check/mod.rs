//! Finds races and reads of uninitialised memory.
//!
//! Two accesses race if they share a byte, one writes, one is not atomic, and nothing orders them.
//! `shadow` remembers recent accesses to each word; `order` says whether one came before another.

mod order;
mod shadow;

pub use order::{BlockOrder, FenceLog, Observer, WarpOrder};
pub use shadow::{Packing, Record, Shadow};

use crate::code::{Access, Action};
use crate::lanes::{Mask, Row, WARP_SIZE, first, lanes, select};
use crate::memory::PAGE_BYTES;

#[derive(Clone, Copy)]
pub enum Finding {
    Uninitialised,
    /// With this earlier access.
    Race(Record),
}

impl Observer<'_> {
    /// Checks and records one request, all of whose lanes are in this page.
    pub fn inspect(
        &mut self,
        shadow: &mut Shadow,
        access: &Access,
        offsets: &Row,
        mut mask: Mask,
    ) -> Result<(), (usize, Finding)> {
        let reads = !matches!(access.action, Action::Store(_));
        let writes = !matches!(access.action, Action::Load(_));
        // Where all lanes read one place, two of them can stand for the rest.
        if !writes
            && !access.strong
            && mask & select(|lane| offsets.0[lane] != offsets.0[first(mask)]) == 0
        {
            mask = 1 << first(mask) | 1 << mask.ilog2();
        }
        shadow.enter(self.launch);
        let record =
            self.packing.record(self.block.0, self.block.1.clock, self.line, writes, access.strong);
        let (words, element_words) =
            (access.bytes.div_ceil(4) as usize, access.element_bytes.div_ceil(4) as usize);
        let span = (1u8 << access.bytes.min(4)) - 1;
        for lane in lanes(mask) {
            let offset = offsets.0[lane] % PAGE_BYTES;
            let (start, bytes) = (offset as usize / 4, span << (offset % 4));
            if access.strong {
                self.exchange_news(shadow, start, lane, reads, writes);
            }
            let record = self.packing.complete(record, self.warp.0 * WARP_SIZE + lane, bytes);
            for word in start..start + words {
                shadow.visit(word, record, self).map_err(|old| (lane, Finding::Race(old)))?;
            }
            // A struct's padding is never written, so only a wholly blank element counts.
            let is_blank = |element: usize| {
                (element..element + element_words).all(|word| shadow.is_blank(word, bytes))
            };
            if reads && (start..start + words).step_by(element_words).any(is_blank) {
                return Err((lane, Finding::Uninitialised));
            }
            if writes {
                (start..start + words).for_each(|word| shadow.fill(word, bytes));
            }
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
