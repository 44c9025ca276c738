//! Why a launch stopped, in words for someone new to GPUs.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    OutOfBounds,
    Misaligned,
    Freed,
    /// An address in no buffer that this device may use in this way.
    BadAddress,
    Uninitialised,
    SharedRace,
    GlobalRace,
    /// An atomic load and a later store, with another thread's write between them.
    LostUpdate,
    /// Two launches or copies that nothing orders.
    StreamRace,
    /// The host touches memory that a launch or a copy may still be using.
    HostRace,
    /// A barrier that only some of a block's threads reach.
    Barrier,
    /// A shuffle, vote or warp barrier whose mask leaves out a lane that runs it.
    WarpMask,
    Deadlock,
    Runaway,
    StackOverflow,
    /// The kernel stopped itself, as a panic does.
    Trap,
    /// No fault of the kernel's: it needs something that the emulator lacks.
    Unsupported,
}

impl FaultKind {
    fn title_and_help(self) -> (&'static str, &'static str) {
        match self {
            Self::OutOfBounds => (
                "out-of-bounds access",
                "A grid is rounded up to whole blocks, so compare the index with the length first. \
                 Check also that the buffer is as large as the kernel assumes.",
            ),
            Self::Misaligned => (
                "misaligned access",
                "An address must be a multiple of the size accessed. Look for a cast to a pointer to \
                 a wider type.",
            ),
            Self::Freed => (
                "access to freed memory",
                "Keep the buffer alive until the kernel has finished: synchronize before it is dropped.",
            ),
            Self::BadAddress => (
                "access to an invalid address",
                "A kernel can use only its own device's buffers and mapped host memory, and cannot \
                 write to constants. Copy host data to a device buffer first.",
            ),
            Self::Uninitialised => (
                "use of an undefined value",
                "New memory holds junk, so write it or zero it first. If another thread should have \
                 written it, put a barrier between that write and this read.",
            ),
            Self::SharedRace => (
                "race in shared memory",
                "Put `thread::sync_threads()` between the two accesses, or make both atomic, or give \
                 each thread its own element.",
            ),
            Self::GlobalRace => (
                "race in global memory",
                "Threads run in any order. Write to another buffer than the one that is read, or do the \
                 second step in a second launch. `thread::sync_threads()` orders only one block.",
            ),
            Self::LostUpdate => (
                "lost update",
                "A load and a store are two steps, and another thread can come between them. Use one \
                 atomic operation, such as `fetch_add`, `fetch_max` or `compare_and_swap`.",
            ),
            Self::StreamRace => (
                "race between streams",
                "Streams do not wait for each other. Put both in one stream, or record an event after \
                 the first and have the other stream `wait_event` for it, or give each its own buffer.",
            ),
            Self::HostRace => (
                "missing `synchronize`",
                "A launch or an asynchronous copy is only queued when its call returns. Call \
                 `synchronize` on its stream, or on an event after it, before the host touches its memory.",
            ),
            Self::Barrier => (
                "barrier that not all threads reach",
                "Every thread of a block must reach the same `thread::sync_threads()`. Move it out \
                 of the branch, and do not return before it.",
            ),
            Self::WarpMask => (
                "lanes that do not act together",
                "A mask must name every lane that runs the instruction. A tensor core needs all 32 \
                 lanes, and the same tile from each.",
            ),
            Self::Deadlock => (
                "deadlock",
                "Check that each lock is released on every path, that all threads take their locks in \
                 one order, and that some thread sets the flag waited for. Blocks start in any order, \
                 and one cannot wait for another that has no room to start.",
            ),
            Self::Runaway => (
                "runaway loop",
                "Check that the loop's variable moves towards its end in every thread. If the work \
                 is really this long, spread it over more blocks or raise CBE_STEP_LIMIT.",
            ),
            Self::StackOverflow => (
                "stack overflow",
                "Check that the recursion ends. Turn deep recursion into a loop, and keep large \
                 arrays in a buffer. Or ask for up to 512 KiB before the launch, with \
                 `CurrentContext::set_resource_limit(ResourceLimit::StackSize, bytes)`.",
            ),
            Self::Trap => ("panic or trap", ""),
            Self::Unsupported => (
                "limit of the emulator",
                "This is not a mistake in the kernel. Run it on a GPU, or add the instruction to the \
                 emulator: docs/emulator.md shows how.",
            ),
        }
    }

    /// What to try, if nothing more is known. Empty for a panic, which brings its own message.
    pub fn help(self) -> &'static str {
        self.title_and_help().1
    }
}

impl Display for FaultKind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(self.title_and_help().0)
    }
}

/// A line that the kernel's author wrote.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl SourceLine {
    /// The line itself, if its file can be read from `root`.
    pub fn text(&self, root: &Path) -> Option<String> {
        let source = std::fs::read_to_string(root.join(&self.file)).ok()?;
        let line = source.lines().nth(self.line.checked_sub(1)? as usize)?;
        Some(line.trim().to_owned())
    }
}

impl Display for SourceLine {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Actor {
    Thread {
        block: [u32; 3],
        thread: [u32; 3],
    },
    /// Such as "the host" or "an upload in stream 2".
    Other(String),
}

impl Display for Actor {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let brief = |index: &[u32; 3]| match index {
            [x, 0, 0] => format!("{x}"),
            [x, y, 0] => format!("({x}, {y})"),
            [x, y, z] => format!("({x}, {y}, {z})"),
        };
        match self {
            Self::Thread { block, thread } => {
                write!(f, "thread {} of block {}", brief(thread), brief(block))
            }
            Self::Other(name) => f.write_str(name),
        }
    }
}

/// Who did what, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub actor: Actor,
    /// Finishes the sentence "thread 0 of block 0 ...".
    pub action: String,
    pub source: Option<SourceLine>,
    /// The text of that line.
    pub text: Option<String>,
}

impl Site {
    /// `root` is the folder that the source's path starts from.
    pub fn new(actor: Actor, action: String, source: Option<SourceLine>, root: &Path) -> Self {
        Self { actor, action, text: source.as_ref().and_then(|source| source.text(root)), source }
    }
}

impl Display for Site {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", self.actor, self.action)?;
        if let Some(source) = &self.source {
            write!(f, "\n    --> {source}")?;
            if let Some(text) = &self.text {
                write!(f, "\n{:>7} | {text}", source.line)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// `None` for a fault between launches, copies and the host.
    pub kernel: Option<String>,
    pub site: Site,
    /// The other side of a race, a thread that did not come to a barrier, or where a value came from.
    pub other: Option<Site>,
    pub help: &'static str,
    /// The seed that threads took turns by, if their order could matter.
    pub schedule: Option<u64>,
    /// What the access was to, if that has a name.
    pub element: Option<Element>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub array: String,
    /// Counted through all rows. It may be outside the array.
    pub index: i64,
    pub length: u64,
}

impl Fault {
    pub fn new(kind: FaultKind, site: Site, other: Option<Site>) -> Self {
        Self { kind, kernel: None, site, other, help: kind.help(), schedule: None, element: None }
    }

    /// The source lines of both sides.
    pub fn lines(&self) -> impl Iterator<Item = &SourceLine> {
        std::iter::once(&self.site).chain(&self.other).filter_map(|site| site.source.as_ref())
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        if let Some(kernel) = &self.kernel {
            write!(f, " in kernel `{kernel}`")?;
        }
        std::iter::once(&self.site)
            .chain(&self.other)
            .try_for_each(|site| write!(f, "\n  {site}"))?;
        if !self.help.is_empty() {
            write!(f, "\n  help: {}", self.help)?;
        }
        match self.schedule {
            Some(seed) => write!(
                f,
                "\n  note: Threads took turns as CBE_SCHEDULE={seed} has them. A GPU may pick any order."
            ),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Fault {}
