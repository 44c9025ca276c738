//! The decoded form of a module: what `isa` produces and `exec` runs.

use crate::lanes::{Compute, Operands, Reg, RowId};
use crate::role::Role;
use std::ops::Range;

/// A position in a module's code. While a function is being decoded, a label's number.
pub type Pc = usize;

/// An entry in a module's table of source lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct LineId(pub u16);

impl LineId {
    /// For code that the kernel's author did not write.
    pub const NONE: Self = Self(0);
}

pub enum Op {
    Compute(Compute, Operands),
    Special(Reg, Special),
    Access(Box<Access>),
    Texture(Box<TextureFetch>),
    Fence(Scope),
    Sleep,
    Barrier(Option<Tally>),
    Collective(Box<Collective>),
    Tensor(Box<Tensor>),
    Call(Box<Call>),
    Jump(Pc),
    /// The only jump backwards: every loop ends in one.
    Loop(Pc),
    /// `counted` is false where this stands for an instruction's guard.
    Branch {
        predicate: Reg,
        targets: [Pc; 2],
        counted: bool,
    },
    Switch(Reg, Vec<Pc>),
    Return,
    Exit,
    Trap,
    /// An instruction that the emulator lacks. Reaching it stops the launch.
    Unsupported(String),
}

impl Op {
    /// Where control can go next, or `None` if it simply carries on.
    pub fn targets(&mut self) -> Option<&mut [Pc]> {
        match self {
            Self::Jump(target) | Self::Loop(target) => Some(std::slice::from_mut(target)),
            Self::Branch { targets, .. } => Some(targets),
            Self::Switch(_, targets) => Some(targets),
            Self::Return | Self::Exit | Self::Trap => Some(&mut []),
            _ => None,
        }
    }
}

/// A value that comes from the machine. Axes count from 0 for x.
#[derive(Clone, Copy)]
pub enum Special {
    ThreadIndex(usize),
    BlockIndex(usize),
    BlockSize(usize),
    GridSize(usize),
    Lane,
    Warp,
    Multiprocessor,
    ActiveMask,
    DynamicSharedBytes,
    Clock,
    /// The local address of this offset in the current frame.
    Frame(u32),
}

/// A load, store or atomic.
pub struct Access {
    pub base: Reg,
    /// Added to `base` to give a generic address.
    pub displacement: u64,
    /// The address is relative to the current frame.
    pub in_frame: bool,
    pub bytes: u32,
    pub role: Role,
    pub action: Action,
}

pub enum Action {
    Load(Vec<Part>),
    Store(Vec<Part>),
    Atomic(Atomic),
}

/// At most one word of a load or store.
pub struct Part {
    pub offset: u32,
    pub bytes: u32,
    pub signed: bool,
    pub row: RowId,
}

/// The new value of a location, from its old value and the instruction's two operands.
pub type Update = fn(u64, u64, u64) -> u64;

pub struct Atomic {
    pub old: Reg,
    pub inputs: [Reg; 2],
    pub in_global: Update,
    pub in_shared: Update,
    /// Whether the new value owes nothing to the old.
    pub replaces: bool,
    /// Whether it adds whole numbers of 32 bits.
    pub is_count: bool,
}

pub struct TextureFetch {
    pub texture: Reg,
    pub x: Reg,
    pub y: Option<Reg>,
    /// Outside the texture, the nearest texel is read. Otherwise the result there is zero.
    pub clamps: bool,
    /// Takes each texel's address, which `load` then reads.
    pub address: Reg,
    pub output: RowId,
    pub load: Access,
}

/// The threads that a fence or an atomic is meant for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Block,
    #[default]
    Device,
}

/// A barrier that also counts the threads whose `input` is true.
#[derive(Clone, Copy)]
pub struct Tally {
    pub input: Reg,
    pub count: Reg,
}

/// What one lane sees of a warp-wide instruction.
pub struct Meeting<'a> {
    pub lane: usize,
    /// The lanes that take part.
    pub members: u32,
    /// What each of them brought.
    pub values: &'a [u64; 32],
    pub arguments: [u32; 2],
}

/// What one lane gets from a meeting.
pub struct Share {
    pub value: u32,
    pub flag: bool,
    /// The lanes whose values it comes from.
    pub from: u32,
}

pub type Exchange = fn(&Meeting) -> Share;

/// An instruction for which the lanes named in `members` wait for each other.
pub struct Collective {
    /// Lanes meet only at instructions of the same opcode.
    pub opcode: String,
    pub members: Reg,
    pub value: Reg,
    pub arguments: [Reg; 2],
    pub outputs: [Reg; 2],
    /// `None` for `bar.warp.sync`, which gives nothing but orders memory.
    pub result: Option<Exchange>,
}

/// What only a whole warp can ask of a tensor core.
#[allow(clippy::large_enum_variant, reason = "it is boxed")]
pub enum Tensor {
    /// Checks the place of a tile that is about to move. Its `pitch` is in bytes.
    Tile {
        start: Reg,
        pitch: Reg,
    },
    Product {
        factors: [[Reg; 8]; 2],
        by_columns: [bool; 2],
        sums: [Reg; 8],
        result: [Reg; 8],
    },
}

pub struct Call {
    /// Holds a function's address.
    pub function: Reg,
    /// Bytes of the caller's frame.
    pub arguments: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    /// `None` if the module only declares it.
    pub entry: Option<Pc>,
    pub rows: usize,
    pub frame_bytes: u32,
    /// The bytes of the frame that are its variables, and not arguments.
    pub variables: Vec<Range<u32>>,
    /// What a call of it is taken to use of a GPU's stack.
    pub stack_bytes: u32,
    /// Bytes of the frame or, for a kernel, of its parameter block.
    pub parameters: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}
