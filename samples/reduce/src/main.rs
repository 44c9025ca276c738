//! Adds up an array in ever better ways. The kernels are in `kernels-gpu/src/reduce.rs`.
//!
//! Try `cargo run -p reduce`, and compare the launches and the GB/s.

use common::prelude::*;
use gpu_std::memory::Global;
use kernels_gpu::reduce::*;
use launch::Kernel;
use rayon::prelude::*;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Every round of halving goes through global memory
    Global,
    /// Each block halves in shared memory
    Shared,
    /// Each warp halves in registers, with shuffles
    Shuffle,
    /// Wide loads, a long share for each thread, and one launch
    Tuned,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(1 << 24, Needs { host: 4, device: 9 })
        .on_emulator(1 << 20)
        .flags([Flag::Blocks, Flag::Threads, Flag::Seed])
        .run(reduce)
}

fn reduce(run: &Run) -> Result<()> {
    // Odd numbers from -15 to 15. Their sums stay small and whole, so an `f32` holds them exactly in
    // any order of adding. The check needs no tolerance, and one lost value fails it.
    let [mut values] = run.random::<f32, 1>(run.size());
    values.par_iter_mut().for_each(|value| *value = (2 * (*value * 16.0) as i32 - 15) as f32);
    let add = |part: &[f32]| part.iter().map(|&value| f64::from(value)).sum::<f64>();
    let (expected, cpu) = on_cpu(|| values.par_chunks(1 << 16).map(add).sum::<f64>());
    run.baseline("cpu, all cores", Row::unchecked().result(expected).kernel(cpu));
    let values = DeviceBuffer::from_slice(&values)?;

    run.each_variant(|variant| {
        let (total, launches, time) = match variant {
            Variant::Global => in_passes(run, sum_in_global, &values, run.threads(256), 2)?,
            Variant::Shared => {
                let threads = run.threads(256);
                in_passes(run, sum_in_shared, &values, threads, 2 * threads)?
            }
            Variant::Shuffle => {
                let threads = run.threads_in_warps(256)?;
                in_passes(run, sum_by_shuffle, &values, threads, 2 * threads)?
            }
            Variant::Tuned => in_one_launch(run, &values)?,
        };
        let row = Row::new(check::close(total, expected, 0.0)).result(total);
        Ok(row.cell("launches", launches).kernel(time).bytes(4 * values.len()))
    })
}

/// Launches `kernel`, which makes one sum of every `shrink` values, until one sum is left. Gives
/// that, the number of launches and their time.
fn in_passes(
    run: &Run,
    kernel: Kernel<(&[f32], Global<f32>)>,
    values: &DeviceBuffer<f32>,
    threads: u32,
    shrink: u32,
) -> Result<(f32, usize, Timing)> {
    let (mut passes, mut len) = (Vec::new(), values.len());
    while len > 1 || passes.is_empty() {
        let blocks = run.blocks_to_cover(len.div_ceil(2), threads)?;
        len = len.div_ceil(shrink as usize);
        passes.push((blocks, poisoned(len)?));
    }
    let time = run.time(|| {
        let mut values = values;
        for (blocks, sums) in &mut passes {
            // SAFETY: one thread writes each sum, and barriers order the shared memory.
            unsafe { launch!(kernel<<<*blocks, threads>>>(values, &mut *sums))? };
            values = sums;
        }
        Result::<()>::Ok(())
    })?;
    Ok((download(&passes[passes.len() - 1].1)?[0], passes.len(), time))
}

fn in_one_launch(run: &Run, values: &DeviceBuffer<f32>) -> Result<(f32, usize, Timing)> {
    let threads = run.threads_in_warps(512)?;
    let enough = values.len().div_ceil(PER_TURN * threads as usize);
    let blocks =
        run.blocks(enough.min(launch::blocks_to_fill(sum_tuned, threads)? as usize) as u32);
    let (mut mailboxes, mut total) = (DeviceBuffer::zeroed(blocks as usize)?, poisoned(1)?);
    // SAFETY: barriers order the shared sums, and blocks share only the atomic mailboxes.
    let time = run.time(|| unsafe {
        launch!(sum_tuned<<<blocks, threads>>>(values, &mut mailboxes, &mut total))
    })?;
    Ok((download(&total)?[0], 1, time))
}
