//! Where a function's values come from, and where they go. The order of instructions is ignored, which
//! loses little, since compilers set most registers only once.

mod control;
mod fate;
mod prices;
mod roles;
mod traits;

pub use roles::Roles;
pub use traits::{Traits, Writes};

use crate::ptx::{self, Instruction, Operand, Space, StatementKind};
use fnv::{FnvHashMap, FnvHashSet};

/// An instruction's number in its function.
type Index = usize;

pub struct Flow<'a> {
    function: &'a ptx::Function<'a>,
    code: Vec<&'a Instruction<'a>>,
    labels: FnvHashMap<&'a str, Index>,
    /// For each register, the instructions that set it, and those that read it.
    setters: FnvHashMap<&'a str, Vec<Index>>,
    readers: FnvHashMap<&'a str, Vec<Index>>,
}

/// The registers and symbols in an operand.
fn names<'a>(operand: &'a Operand<'a>) -> Box<dyn Iterator<Item = &'a str> + 'a> {
    match operand {
        Operand::Name(name, _) | Operand::Not(name) => Box::new(std::iter::once(*name)),
        Operand::Address(members) | Operand::List(members) => {
            Box::new(members.iter().flat_map(names))
        }
        Operand::Literal(_) => Box::new(std::iter::empty()),
    }
}

impl<'a> Instruction<'a> {
    /// The opcode up to its first dot. A tile's load or store counts as any other.
    fn name(&self) -> &'a str {
        match self.opcode.split('.').next().unwrap_or_default() {
            "wmma" if self.has(&["load"]) => "ld",
            "wmma" if self.has(&["store"]) => "st",
            name => name,
        }
    }

    fn has(&self, modifiers: &[&str]) -> bool {
        self.opcode.split('.').skip(1).any(|modifier| modifiers.contains(&modifier))
    }

    fn space(&self) -> Option<Space> {
        self.opcode.split('.').find_map(Space::named)
    }

    fn is_update(&self) -> bool {
        matches!(self.name(), "atom" | "red")
    }

    fn is_atomic(&self) -> bool {
        self.is_update() || self.has(&["volatile", "relaxed", "acquire", "release"])
    }

    fn adds(&self) -> bool {
        self.has(&["add", "inc", "dec"])
    }

    fn is_block_barrier(&self) -> bool {
        matches!(self.name(), "bar" | "barrier") && !self.has(&["warp"])
    }

    /// How many of its operands are results.
    fn results(&self) -> usize {
        let has_none = matches!(self.name(), "st" | "red" | "bra" | "brx" | "call" | "nanosleep")
            || matches!(self.name(), "bar" | "barrier") && !self.has(&["red"]);
        usize::from(!has_none).min(self.operands.len())
    }

    fn outputs(&'a self) -> impl Iterator<Item = &'a str> {
        self.operands[..self.results()].iter().flat_map(names)
    }

    fn inputs(&'a self) -> &'a [Operand<'a>] {
        &self.operands[self.results()..]
    }

    /// The register or symbol, and the offset, of a memory instruction.
    fn address(&'a self) -> Option<(&'a str, i64)> {
        match self.inputs().first()? {
            Operand::Address(address) if let [Operand::Name(name, offset)] = address[..] => {
                Some((name, offset))
            }
            _ => None,
        }
    }

    /// The inputs that are no address.
    fn values(&'a self) -> impl Iterator<Item = &'a str> {
        self.inputs().iter().filter(|it| !matches!(it, Operand::Address(_))).flat_map(names)
    }
}

impl<'a> Flow<'a> {
    pub fn of(function: &'a ptx::Function<'a>) -> Self {
        let (code, labels, setters, readers) = Default::default();
        let mut flow = Self { function, code, labels, setters, readers };
        for statement in &function.body {
            let index = flow.code.len();
            match &statement.kind {
                StatementKind::Label(name) => drop(flow.labels.insert(name, index)),
                StatementKind::Instruction(it) => {
                    it.outputs().for_each(|name| flow.setters.entry(name).or_default().push(index));
                    for name in it.inputs().iter().chain(&it.guard).flat_map(names) {
                        flow.readers.entry(name).or_default().push(index);
                    }
                    flow.code.push(it);
                }
                _ => {}
            }
        }
        flow
    }

    fn setters(&self, name: &str) -> &[Index] {
        self.setters.get(name).map_or(&[], Vec::as_slice)
    }

    fn readers(&self, name: &str) -> &[Index] {
        self.readers.get(name).map_or(&[], Vec::as_slice)
    }

    /// The instructions that `start` comes from. `behind` gives the names to go on with for each.
    fn sources(
        &self,
        start: impl IntoIterator<Item = &'a str>,
        mut behind: impl FnMut(&'a Instruction<'a>) -> Vec<&'a str>,
    ) -> Vec<Index> {
        let (mut pending, mut seen, mut found) =
            (Vec::from_iter(start), FnvHashSet::default(), Vec::new());
        while let Some(name) = pending.pop() {
            for &index in self.setters(name).iter().filter(|&&index| seen.insert(index)) {
                found.push(index);
                pending.extend(behind(self.code[index]));
            }
        }
        found
    }

    /// The starts of the objects in the function's local memory, which compilers make one array of.
    pub fn local_offsets(&self) -> Vec<u32> {
        let mut offsets = Vec::from_iter(self.code.iter().filter_map(|it| it.local_offset()));
        offsets.sort_unstable();
        offsets.dedup();
        offsets
    }
}

impl Instruction<'_> {
    /// For `add.u64 %rd1, %SP, 64`, which is how both compilers take a local object's address.
    pub fn local_offset(&self) -> Option<u32> {
        match (self.opcode, &self.operands[..]) {
            ("add.u64", [_, Operand::Name("%SP" | "%SPL", 0), Operand::Literal(offset)]) => {
                offset.bits(ptx::Type::U64).try_into().ok()
            }
            _ => None,
        }
    }
}
