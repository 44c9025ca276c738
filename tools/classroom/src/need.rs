//! What a lab can require of an answer. Each is judged from what ran, and not from the source.

use crate::argument::Role;
use crate::case::Case;
use crate::cost::Evidence;
use driver::watch::{Span, Task};
use emulator::Options;
use serde::{Deserialize, Serialize};

/// The share of their time that copies and kernels must save by running at once.
const LEAST_OVERLAP: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Need {
    /// As many threads write as the result has elements.
    ThreadForEach,
    /// A thread reads from shared memory what another has put there.
    SharedMemory,
    SharedAtomics,
    ConstantMemory,
    Atomics,
    /// Atomics on global memory, with fences.
    Lock,
    Shuffle,
    Vote,
    /// No lane has finished before a shuffle or a vote.
    WholeWarps,
    /// The rest are for host code. Kernels write as many bytes as the result has, in each pass.
    Kernel,
    /// The inputs are uploaded, and the result is downloaded.
    Copies,
    /// No such copy is of pageable memory.
    PinnedMemory,
    /// There is no such copy at all.
    MappedMemory,
    /// The function also returns the time between two events, which have only kernels between them.
    Events,
    /// On the modelled timeline, copies and kernels run at once.
    Overlap,
    /// Each device runs a kernel, and none is sent much more than its share.
    EveryDevice,
}

impl Need {
    pub(crate) fn is_met(self, case: &Case, evidence: &Evidence) -> bool {
        let (all, history) = (evidence.kernels.total(), &evidence.history);
        let bytes = |is_wanted: fn(&Role) -> bool| -> u64 {
            let wanted = case.arguments.iter().filter(|it| is_wanted(&it.role));
            wanted.map(|it| it.before.bytes.len() as u64).sum()
        };
        let (inputs, result) =
            (bytes(|it| matches!(it, Role::Input)), bytes(|it| matches!(it, Role::Output)));
        let ((up, down), devices) = (evidence.copied(), Options::default().devices);
        let is_kernel = |span: &Span| matches!(span.task, Task::Kernel(_));
        let work = history.spans.iter().filter(|it| !matches!(it.task, Task::Fill(_)));
        match self {
            Self::SharedMemory => evidence.kernels.shares,
            Self::ThreadForEach => case
                .arguments
                .iter()
                .flat_map(|it| &it.expected)
                .all(|it| evidence.kernels.writers >= it.len() as u64),
            Self::WholeWarps => !evidence.kernels.has_short_warp,
            Self::SharedAtomics => all.shared_atomics > 0,
            Self::ConstantMemory => all.constant_requests > 0,
            Self::Atomics => all.atomics() > 0,
            Self::Lock => all.global_atomics > 0 && all.fences > 0,
            Self::Shuffle => all.shuffles > 0,
            Self::Vote => all.votes > 0,
            Self::Kernel => all.global_store_bytes >= result * case.passes as u64,
            Self::Copies => up >= inputs && down >= result,
            Self::PinnedMemory => history.pageable_bytes == 0,
            Self::MappedMemory => up + down == 0,
            Self::Events => history.readings.iter().any(|(milliseconds, time)| {
                let is_inside = |it: &Span| time.start <= it.time.start && it.time.end <= time.end;
                let is_given = |given: f32| (given - milliseconds).abs() <= 1e-5 + 1e-4 * given;
                evidence.milliseconds.is_some_and(is_given)
                    && work.clone().any(is_inside)
                    && work.clone().filter(|span| is_inside(span)).all(is_kernel)
            }),
            Self::Overlap => {
                let (sum, overlap) = Span::sum_and_overlap(&Vec::from_iter(work.cloned()));
                overlap >= sum.mul_f64(LEAST_OVERLAP)
            }
            Self::EveryDevice => (0..devices).all(|device| {
                let mut own = work.clone().filter(|it| it.device == device);
                let sent = |it: &Span| if let Task::Upload(bytes) = it.task { bytes } else { 0 };
                let sent = own.clone().map(sent).sum::<usize>() as u64;
                own.any(is_kernel) && 4 * sent <= 5 * inputs / devices as u64
            }),
        }
    }

    /// What the answer lacks, in a few words and in full.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::SharedMemory => {
                ("no shared memory", "no thread reads what another has put in shared memory")
            }
            Self::ThreadForEach => {
                ("too few threads work", "some threads write several elements, and others none")
            }
            Self::WholeWarps => (
                "lanes left early",
                "some lanes of a warp have finished when the others call on them",
            ),
            Self::SharedAtomics => ("no shared atomics", "no thread counts in shared memory"),
            Self::ConstantMemory => ("no constant memory", "no thread reads constant memory"),
            Self::Atomics => {
                ("no atomics", "no thread uses an atomic operation, such as `fetch_add`")
            }
            Self::Lock => ("no lock", "no thread uses an atomic together with a fence"),
            Self::Shuffle => ("no shuffle", "no warp makes a shuffle"),
            Self::Vote => ("no vote", "no warp takes a vote, such as `warp::ballot`"),
            Self::Kernel => ("not on the device", "kernels do not compute all of it"),
            Self::Copies => {
                ("no copies", "the inputs are not all copied to the device, or the result back")
            }
            Self::PinnedMemory => {
                ("not pinned", "some copy is to or from host memory that is not pinned")
            }
            Self::MappedMemory => ("not in place", "something is copied to or from the device"),
            Self::Events => (
                "not the kernel's time",
                "the time is not the milliseconds between two events that have the kernel, and no \
                 copy, between them",
            ),
            Self::Overlap => (
                "no overlap",
                "copies and kernels hardly ever run at the same time. The trace's last view shows what waits",
            ),
            Self::EveryDevice => (
                "not shared out",
                "the devices do not each get their own part, and a kernel for it",
            ),
        }
    }
}
