//! Counts what makes a kernel slow on a GPU. A *request* is one instruction of one warp.

use crate::code::{Access, Action};
use crate::fault::SourceLine;
use crate::lanes::{Mask, Row, WARP_SIZE, first, lanes, select};
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

const SECTOR_BYTES: u32 = 32;
const BANKS: usize = 32;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Counters {
            /// Every counter, with its name.
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }

        impl std::ops::AddAssign for Counters {
            fn add_assign(&mut self, other: Self) {
                $(self.$name += other.$name;)*
            }
        }
    };
}

counters! {
    global_load_requests,
    /// The 32-byte pieces of memory that those requests touched.
    global_load_sectors,
    /// The bytes that threads asked for.
    global_load_bytes,
    global_store_requests,
    global_store_sectors,
    global_store_bytes,
    shared_load_requests,
    /// Extra passes, needed when lanes want different words of one bank.
    shared_load_conflicts,
    shared_store_requests,
    shared_store_conflicts,
    shared_bytes,
    constant_requests,
    /// Extra passes, needed when lanes read different addresses.
    constant_replays,
    /// Atomic operations on global memory, one per thread.
    global_atomics,
    shared_atomics,
    /// Atomic operations that wait for another lane's, on the same address in the same request.
    atomic_collisions,
    /// Conditional branches, one per warp.
    branches,
    /// Branches at which a warp's lanes went different ways.
    divergent_branches,
}

impl Counters {
    /// 4 when a warp reads 32 neighbouring `f32`s; 32 when they are far apart.
    pub fn sectors_per_request(&self) -> Option<f64> {
        let requests = self.global_load_requests + self.global_store_requests;
        let sectors = self.global_load_sectors + self.global_store_sectors;
        (requests > 0).then(|| sectors as f64 / requests as f64)
    }

    pub fn bank_conflicts(&self) -> u64 {
        self.shared_load_conflicts + self.shared_store_conflicts
    }

    pub fn global_bytes(&self) -> u64 {
        self.global_load_bytes + self.global_store_bytes
    }

    /// `skew` is how far into a sector the buffer starts.
    pub(crate) fn global(&mut self, access: &Access, offsets: &Row, mask: Mask, skew: u64) {
        let (requests, sectors, bytes) = match access.action {
            Action::Load(_) => (
                &mut self.global_load_requests,
                &mut self.global_load_sectors,
                &mut self.global_load_bytes,
            ),
            Action::Store(_) => (
                &mut self.global_store_requests,
                &mut self.global_store_sectors,
                &mut self.global_store_bytes,
            ),
            Action::Atomic(_) => {
                self.global_atomics += u64::from(mask.count_ones());
                self.atomic_collisions += repeats(offsets, mask);
                return;
            }
        };
        let skew = skew as u32 % SECTOR_BYTES;
        let touched = Row(offsets.0.map(|offset| offset.wrapping_add(skew) / SECTOR_BYTES));
        *requests += 1;
        *sectors += u64::from(distinct(&touched, mask).count_ones());
        *bytes += u64::from(mask.count_ones() * access.bytes);
    }

    pub(crate) fn shared(&mut self, access: &Access, offsets: &Row, mask: Mask) {
        let (requests, conflicts) = match access.action {
            Action::Load(_) => (&mut self.shared_load_requests, &mut self.shared_load_conflicts),
            Action::Store(_) => (&mut self.shared_store_requests, &mut self.shared_store_conflicts),
            Action::Atomic(_) => {
                self.shared_atomics += u64::from(mask.count_ones());
                self.atomic_collisions += repeats(offsets, mask);
                return;
            }
        };
        *requests += 1;
        *conflicts += bank_conflicts(access, offsets, mask);
        self.shared_bytes += u64::from(mask.count_ones() * access.bytes);
    }

    pub(crate) fn constant(&mut self, offsets: &Row, mask: Mask) {
        self.constant_requests += 1;
        self.constant_replays += u64::from(distinct(offsets, mask).count_ones() - 1);
    }
}

/// One lane for each different value.
fn distinct(values: &Row, mut mask: Mask) -> Mask {
    let mut leaders = 0;
    while mask != 0 {
        let leader = first(mask);
        leaders |= 1 << leader;
        mask &= select(|lane| values.0[lane] != values.0[leader]);
    }
    leaders
}

fn repeats(values: &Row, mask: Mask) -> u64 {
    (mask & !distinct(values, mask)).count_ones().into()
}

/// A pass moves 128 bytes, so 8-byte accesses go by half warps and 16-byte ones by quarters.
/// Twice as many lanes load at once if neighbours, or second neighbours, all want the same.
fn bank_conflicts(access: &Access, offsets: &Row, mask: Mask) -> u64 {
    let words = Row(offsets.0.map(|offset| offset / 4));
    let paired = |by: usize| {
        lanes(mask).all(|lane| mask >> (lane ^ by) & 1 == 0 || words.0[lane] == words.0[lane ^ by])
    };
    let shares = matches!(access.action, Action::Load(_)) && (paired(1) || paired(2));
    let group = WARP_SIZE / access.bytes.div_ceil(if shares { 8 } else { 4 }) as usize;
    let extra_passes = (0..WARP_SIZE).step_by(group).map(|start| {
        let mut wanted = [0u64; BANKS];
        for lane in lanes(distinct(&words, mask & Mask::MAX >> (WARP_SIZE - group) << start)) {
            wanted[words.0[lane] as usize % BANKS] += 1;
        }
        wanted.into_iter().fold(1, u64::max) - 1
    });
    extra_passes.sum()
}

/// The counters of all launches of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelProfile {
    pub kernel: String,
    pub launches: u64,
    /// Warp instructions, plus one for each lane of each memory access.
    pub steps: u64,
    /// `None` gathers code that has no line of the author's.
    pub lines: BTreeMap<Option<SourceLine>, Counters>,
}

impl KernelProfile {
    pub fn total(&self) -> Counters {
        let mut total = Counters::default();
        self.lines.values().for_each(|&line| total += line);
        total
    }
}

impl Display for KernelProfile {
    /// A table with a row for each line.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let row = |name: String, c: &Counters| {
            let of =
                |count: u64, among: u64| if among == 0 { "-".into() } else { count.to_string() };
            [
                name,
                of(c.global_bytes(), c.global_bytes()),
                c.sectors_per_request().map_or("-".into(), |ratio| format!("{ratio:.1}")),
                of(c.shared_bytes, c.shared_bytes),
                of(c.bank_conflicts(), c.shared_bytes),
                of(c.global_atomics + c.shared_atomics, c.global_atomics + c.shared_atomics),
                of(c.atomic_collisions, c.global_atomics + c.shared_atomics),
                of(c.branches, c.branches),
                of(c.divergent_branches, c.branches),
            ]
        };
        let mut rows = vec![
            ["", "global", "sectors per", "shared", "bank", "", "atomic", "", "divergent"]
                .map(String::from),
            [
                "line",
                "bytes",
                "request",
                "bytes",
                "conflicts",
                "atomics",
                "collisions",
                "branches",
                "branches",
            ]
            .map(String::from),
        ];
        for (line, counters) in &self.lines {
            let place = line.as_ref().map_or("elsewhere".into(), SourceLine::to_string);
            rows.push(row(place.rsplit('/').next().unwrap_or_default().into(), counters));
        }
        rows.push(row("total".into(), &self.total()));

        let plural = if self.launches == 1 { "" } else { "es" };
        write!(f, "kernel `{}`, {} launch{plural}", self.kernel, self.launches)?;
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        for row in &rows {
            write!(f, "\n  {:<1$}", row[0], width(0))?;
            (1..row.len())
                .try_for_each(|column| write!(f, "  {:>1$}", row[column], width(column)))?;
        }
        Ok(())
    }
}
