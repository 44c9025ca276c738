//! Overlaps copies and kernels with streams (sections 10.4 to 10.7). The kernel is in
//! `kernels-gpu/src/streams.rs`.
//!
//! Try `cargo run -p streams`, and look for bars that stand above each other in the timelines.

mod timeline;

use common::prelude::*;
use cust::memory::AsyncCopyDestination;
use cust::stream::{Stream, StreamFlags};
use kernels_gpu::streams::{OVERLAP, average};
use launch::{HostMemory, Pinned};
use std::ops::Range;
use timeline::Timeline;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Variant {
    /// One stream
    Single,
    /// Two streams, each given all of a chunk's steps at once
    DepthFirst,
    /// Two streams, given each step in turn
    BreadthFirst,
    /// Chunks that shrink, so that the uploads are few and little is left to do after the last
    Tuned,
}

#[derive(clap::Args)]
struct OwnFlags {
    /// Elements in a chunk [default: a twentieth of --size, as in the book]
    #[arg(long, value_name = "N", value_parser = common::count::parse)]
    chunk: Option<usize>,
}

/// What happens to each chunk.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    UploadA,
    UploadB,
    Kernel,
    Download,
}
const STEPS: [Step; 4] = [Step::UploadA, Step::UploadB, Step::Kernel, Step::Download];

fn main() -> ExitCode {
    sample!(Variant)
        .elements(20 << 20, Needs { host: 16, device: 32 })
        .on_emulator(1 << 20)
        .flags([Flag::Blocks, Flag::Threads, Flag::Seed])
        .own_flags::<OwnFlags>()
        .run(streams)
}

fn streams(run: &Run) -> Result<()> {
    let n = run.size();
    let chunk = run.own_flags::<OwnFlags>().chunk.unwrap_or(n.div_ceil(20)).min(n);
    if n.div_ceil(chunk) > 10_000 {
        return Err(Refusal::Usage("that is over 10,000 chunks: raise --chunk".to_owned()).into());
    }

    // Only pinned memory can be copied while the host, and other streams, carry on.
    let pinned = |len| Pinned::<f32>::zeroed(len, HostMemory::Cached);
    let mut host = Host { a: pinned(n + OVERLAP)?, b: pinned(n + OVERLAP)?, c: pinned(n)? };
    run.fill_random(0, &mut host.a);
    run.fill_random(1, &mut host.b);
    let mean = |values: &[f32], i: usize| values[i..i + 3].iter().sum::<f32>() / 3.0;
    let expected = common::memory::from_fn(n, |i| (mean(&host.a, i) + mean(&host.b, i)) / 2.0);

    run.each_variant(|variant| {
        let chunks = split(n, |left| match variant {
            Variant::Tuned => (left / 3).max(1 << 18),
            _ => chunk,
        });
        let streams = if variant == Variant::Single { 1 } else { 2 };
        let lanes = chunks.iter().take(streams).map(|first| Lane::new(first.len()));
        let mut lanes = lanes.collect::<Result<Vec<_>>>()?;

        // Chunk `i` goes to lane `i % streams`. Only the order of queueing differs.
        let mut work: Vec<(usize, Step)> =
            (0..chunks.len()).flat_map(|i| STEPS.map(|step| (i, step))).collect();
        if variant == Variant::BreadthFirst {
            work.sort_by_key(|&(i, step)| (i / streams, step as u8));
        }

        host.c.fill(f32::NAN);
        let time = run.time(|| {
            work.iter().try_for_each(|&(i, step)| {
                lanes[i % streams].queue(run, step, &chunks[i], &mut host)
            })
        })?;
        let check = check::equal(&host.c, &expected);
        if variant == Variant::Tuned {
            time_the_bus(run, &mut host)?;
        }

        // Events take time too, so the timeline gets a run of its own: four chunks show the pattern.
        let mut timeline = Timeline::start()?;
        for &(i, step) in work.iter().filter(|&&(i, _)| i < 4) {
            let lane = &mut lanes[i % streams];
            lane.queue(run, step, &chunks[i], &mut host)?;
            timeline.mark(i % streams, step, &lane.stream)?;
        }
        println!("\n{}: {}", common::name_of(&variant), timeline.draw()?);
        Ok(Row::new(check).with_copies(time).bytes(12 * n))
    })
}

/// What no pipeline can beat: the uploads by themselves, and then with the download beside them.
fn time_the_bus(run: &Run, host: &mut Host) -> Result<()> {
    let all = 0..run.size();
    let (mut up, mut down) = (Lane::new(all.end)?, Lane::new(all.end)?);
    for (name, both_ways) in [("uploads-alone", false), ("copies-alone", true)] {
        let time = run.time(|| {
            up.queue(run, Step::UploadA, &all, host)?;
            up.queue(run, Step::UploadB, &all, host)?;
            if both_ways { down.queue(run, Step::Download, &all, host) } else { Ok(()) }
        })?;
        run.baseline(name, Row::unchecked().with_copies(time));
    }
    Ok(())
}

/// Cuts `0..n` into chunks, asking `len` for each one's length given how much is left.
fn split(n: usize, len: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
    let from = |start| (start < n).then(|| start..n.min(start + len(n - start)));
    std::iter::successors(from(0), |last| from(last.end)).collect()
}

struct Host {
    a: Pinned<f32>,
    b: Pinned<f32>,
    c: Pinned<f32>,
}

/// A stream, with device buffers for the chunk that it is working on.
struct Lane {
    stream: Stream,
    a: DeviceBuffer<f32>,
    b: DeviceBuffer<f32>,
    c: DeviceBuffer<f32>,
}

impl Lane {
    fn new(len: usize) -> Result<Self> {
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        Ok(Self {
            stream,
            a: poisoned(len + OVERLAP)?,
            b: poisoned(len + OVERLAP)?,
            c: poisoned(len)?,
        })
    }

    /// Queues one step for `chunk`, and returns at once.
    fn queue(
        &mut self,
        run: &Run,
        step: Step,
        chunk: &Range<usize>,
        host: &mut Host,
    ) -> Result<()> {
        let inputs = chunk.start..chunk.end + OVERLAP;
        let (mut a, mut b) = (self.a.index(..inputs.len()), self.b.index(..inputs.len()));
        let (mut c, stream) = (self.c.index(..chunk.len()), &self.stream);
        let threads = run.threads(256);
        let blocks = run.blocks(chunk.len().div_ceil(threads as usize) as u32);
        // SAFETY: a stream does its steps in order, each thread writes its own elements of `c`, and
        // the host leaves its arrays alone until it has waited for the streams.
        unsafe {
            match step {
                Step::UploadA => a.async_copy_from(&host.a[inputs], stream)?,
                Step::UploadB => b.async_copy_from(&host.b[inputs], stream)?,
                Step::Kernel => launch!(average<<<blocks, threads, 0, stream>>>(&a, &b, &mut c))?,
                Step::Download => c.async_copy_to(&mut host.c[chunk.clone()], stream)?,
            }
        }
        Ok(())
    }
}
