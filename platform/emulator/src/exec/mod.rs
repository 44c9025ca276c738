//! Runs one launch: `grid` hands out blocks, `block` takes its warps in turn, `warp` picks which
//! lanes go next, and `step` carries out their ops. `schedule` says in what order, where that matters.

mod access;
mod advice;
mod block;
mod call;
mod collective;
mod grid;
mod meter;
mod printf;
mod record;
mod replay;
mod report;
mod retry;
mod schedule;
mod spin;
mod step;
mod tensor;
mod transfer;
mod turns;
mod warp;
mod watch;
mod written;

pub use replay::run;
pub use written::Written;

use crate::check::{NewsLog, Packing};
use crate::fault::Fault;
use crate::flow::Traits;
use crate::footprint::Footprint;
use crate::kernel::{Launch, Shape};
use crate::lanes::{Row, WARP_SIZE};
use crate::load::Module;
use crate::machine::Machine;
use crate::memory::Storage;
use crate::profile::KernelProfile;
use crate::trace::{BlockIndex, Trace, Tracer};
use schedule::{Order, Schedule};
use std::sync::Mutex;

type Result<T = ()> = std::result::Result<T, Box<Fault>>;

/// What all blocks of a launch share.
struct Context<'a> {
    machine: &'a Machine,
    launch: &'a Launch,
    module: &'a Module,
    shape: Shape,
    parameters: Storage,
    /// For each warp of a block, its threads' x, y and z.
    thread_indices: Vec<[Row; 3]>,
    step_limit: u64,
    traits: &'a Traits,
    schedule: Schedule,
    /// As in [`Watch`].
    is_checked: bool,
    is_tracked: bool,
    is_profiled: bool,
    tracer: Option<Tracer<'a>>,
    written: &'a Written,
    packing: Packing,
    news: NewsLog,
    output: Mutex<printf::Output>,
}

/// What to do besides running.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Look for races and the like.
    pub is_checked: bool,
    /// Make a footprint.
    pub is_tracked: bool,
    pub is_profiled: bool,
    /// Make a trace too, of these blocks.
    pub blocks: Option<&'a [BlockIndex]>,
}

pub struct Outcome {
    pub fault: Option<Box<Fault>>,
    pub output: Vec<u8>,
    pub steps: u64,
    pub profile: Option<KernelProfile>,
    pub trace: Option<Trace>,
    pub footprint: Footprint,
    order: Order,
}

/// The x, y and z of the item with this number.
pub fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|axis| axis as u32)
}

fn run_once(
    machine: &mut Machine,
    launch: &Launch,
    written: &Written,
    order: Order,
    Watch { is_checked, is_tracked, is_profiled, blocks }: Watch,
) -> Outcome {
    machine.runs += 1;
    let (machine, traits) = (&*machine, &launch.kernel.info().traits);
    let (module, shape) = (&*launch.kernel.module, launch.shape);
    let mut parameters = Storage::small(launch.parameters.len() as u32);
    parameters.contents().copy_from_slice(&launch.parameters);
    let mut thread_indices =
        vec![[Row::default(); 3]; (shape.threads() as usize).div_ceil(WARP_SIZE)];
    for thread in 0..shape.threads() as usize {
        let rows = thread_indices[thread / WARP_SIZE].iter_mut();
        for (row, index) in rows.zip(coordinates(thread as u64, shape.block)) {
            row.0[thread % WARP_SIZE] = index;
        }
    }
    // One thread may fairly be asked to walk through all of memory.
    let bytes: u64 =
        machine.memory.regions().iter().map(|region| u64::from(region.storage.bytes)).sum();
    let context = Context {
        machine,
        launch,
        module,
        shape,
        parameters,
        thread_indices,
        step_limit: machine.options.step_limit.unwrap_or((1 << 30) + 16 * bytes),
        traits,
        schedule: Schedule::new(order, machine.options.schedule, traits, shape.blocks()),
        is_checked,
        is_tracked,
        is_profiled,
        tracer: blocks.map(|blocks| Tracer::new(machine, launch, blocks)),
        written,
        packing: Packing::new(module.lines.len(), shape.threads(), shape.blocks()),
        news: NewsLog::default(),
        output: Mutex::default(),
    };
    let (fault, meter) = grid::run(&context);
    let output = context.output.into_inner().map(printf::Output::finish).unwrap_or_default();
    let footprint = meter.tracks.finish(module, traits);
    let profile = is_profiled.then(|| meter.tally.finish(launch, meter.steps));
    let trace = context.tracer.map(|tracer| tracer.finish(fault.is_some()));
    Outcome { fault, output, steps: meter.steps, profile, trace, footprint, order }
}
