//! A kernel can read and write pinned host memory in place (section 11.2). The kernel is chapter
//! 5's, in `kernels-gpu/src/dot.rs`: only the host code differs.
//!
//! Try `cargo run -p zero-copy -- --blocks 1024`, which keeps more reads in flight on the bus.

use common::prelude::*;
use common::{dot_product, memory::from_fn};
use kernels_gpu::dot::dot;
use launch::{HostMemory, Pinned};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Upload from ordinary memory, launch, download
    Copies,
    /// Launch on mapped, write-combined host memory
    Mapped,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(33 << 20, Needs { host: 8, device: 8 })
        .flags([Flag::Blocks, Flag::Threads])
        .run(zero_copy)
}

fn zero_copy(run: &Run) -> Result<()> {
    let n = run.size();
    let threads = run.threads(256);
    let blocks = run.blocks(n.div_ceil(threads as usize).min(32) as u32);
    let tolerance = dot_product::tolerance(n, blocks, threads)?;
    let expected = dot_product::on_cpu(n);

    run.each_variant(|variant| {
        let (value, time) = match variant {
            Variant::Copies => with_copies(run, blocks, threads)?,
            Variant::Mapped => in_place(run, blocks, threads)?,
        };
        Ok(dot_product::row(value, expected, tolerance).with_copies(time).bytes(8 * n))
    })
}

fn with_copies(run: &Run, blocks: u32, threads: u32) -> Result<(f32, Timing)> {
    let n = run.size();
    let (a, b) = (from_fn(n, dot_product::a), from_fn(n, dot_product::b));
    let mut sums = vec![f32::NAN; blocks as usize];

    let (mut a_gpu, mut b_gpu, mut sums_gpu) = (poisoned(n)?, poisoned(n)?, poisoned(sums.len())?);
    let time = run.time(|| {
        a_gpu.copy_from(&a)?;
        b_gpu.copy_from(&b)?;
        // SAFETY: barriers order the shared sums, and each block writes its own partial sum.
        unsafe { launch!(dot<<<blocks, threads>>>(&a_gpu, &b_gpu, &mut sums_gpu))? };
        sums_gpu.copy_to(&mut sums)
    })?;
    Ok((sums.iter().sum(), time))
}

fn in_place(run: &Run, blocks: u32, threads: u32) -> Result<(f32, Timing)> {
    // The CPU only writes the inputs, so they can go past its caches. It reads the sums.
    let mut a = Pinned::zeroed(run.size(), HostMemory::WriteCombined)?;
    let mut b = Pinned::zeroed(run.size(), HostMemory::WriteCombined)?;
    let mut sums = Pinned::zeroed(blocks as usize, HostMemory::Cached)?;
    dot_product::fill(&mut a, dot_product::a);
    dot_product::fill(&mut b, dot_product::b);
    sums.fill(f32::NAN);

    // SAFETY: the arrays outlive these views, and the host leaves them alone until `time` has
    // waited for the kernel. No copy does that waiting here.
    let (a_gpu, b_gpu, mut sums_gpu) = unsafe { (a.mapped()?, b.mapped()?, sums.mapped()?) };
    // SAFETY: barriers order the shared sums, and each block writes its own partial sum.
    let time =
        run.time(|| unsafe { launch!(dot<<<blocks, threads>>>(&a_gpu, &b_gpu, &mut sums_gpu)) })?;
    Ok((sums.iter().sum(), time))
}
