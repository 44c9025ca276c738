//! Transposes a matrix in several ways. The kernels are in `kernels-gpu/src/transpose.rs`.
//!
//! Try `cargo run -p transpose`. On the emulator, add `-- --profile` to count the memory traffic.

mod matrix;

use common::memory::from_fn;
use common::prelude::*;
use gpu_std::plane::{Input, Layout, Output};
use kernels_gpu::transpose::*;
use launch::Kernel;
use matrix::{Bands, Element};
use std::hint::black_box;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Variant {
    /// No transpose: the speed to aim at
    Copy,
    /// Reads rows and writes columns
    CoalescedRead,
    /// Reads columns and writes rows
    CoalescedWrite,
    /// Reads columns through the read-only cache
    ReadOnly,
    /// Turns a tile in shared memory, with bank conflicts
    Tile,
    /// Pads the tile's rows, which ends the conflicts
    PaddedTile,
    /// Larger tiles, in the order that they are written
    Tuned,
}

#[derive(Clone, Copy, ValueEnum)]
enum Type {
    F32,
    F64,
}

#[derive(clap::Args)]
struct Flags {
    /// The type of the elements
    #[arg(long = "type", value_name = "TYPE", default_value = "f64", ignore_case = true)]
    element: Type,
}

fn main() -> ExitCode {
    sample!(Variant)
        .side(12_800, Needs { host: 0, device: 16 })
        .on_emulator(1024)
        .flags([Flag::Threads])
        .own_flags::<Flags>()
        .run(|run| match run.own_flags::<Flags>().element {
            Type::F32 => transpose(run, |variant| kernels(variant).0),
            Type::F64 => transpose(run, |variant| kernels(variant).1),
        })
}

type Transpose<T> = Kernel<(Input<T>, Output<T>)>;

fn kernels(variant: Variant) -> (Transpose<f32>, Transpose<f64>) {
    match variant {
        Variant::Copy => (copy_f32, copy_f64),
        Variant::CoalescedRead => (coalesced_read_f32, coalesced_read_f64),
        Variant::CoalescedWrite => (coalesced_write_f32, coalesced_write_f64),
        Variant::ReadOnly => (read_only_f32, read_only_f64),
        Variant::Tile => (tile_f32, tile_f64),
        Variant::PaddedTile => (padded_tile_f32, padded_tile_f64),
        Variant::Tuned => (tuned_f32, tuned_f64),
    }
}

fn transpose<T: Element>(run: &Run, kernel_of: fn(Variant) -> Transpose<T>) -> Result<()> {
    // Past this, two whole matrices on the host would take longer than all the rest.
    if run.size() <= 4096 {
        run.baseline("cpu, all cores", Row::unchecked().kernel(on_the_cpu::<T>(run.size())));
    }
    let mut bands = Bands::<T>::new(run.size())?;
    let from = bands.upload()?;
    let mut to = poisoned(from.len())?;
    let side = run.size() as u32;
    let square = Layout::square(side);

    run.each_variant(|mut variant| {
        // Large tiles pay only when there are enough of them to fill the GPU.
        if variant == Variant::Tuned && !large_tiles_fill(run, kernel_of(variant))? {
            variant = Variant::PaddedTile;
        }
        let (kernel, (blocks, threads)) = (kernel_of(variant), shape(run, variant)?);
        // NaN, so that no variant passes on the last one's work.
        to.set_8(u8::MAX)?;
        // SAFETY: one thread writes each element, and a barrier orders each tile.
        let time = run.time(|| unsafe {
            launch!(kernel<<<blocks, threads>>>((&from, square), (&mut to, square)))
        })?;
        let check = match variant {
            Variant::Copy => bands.check(&to, |x, y| x + y * side)?,
            _ => bands.check(&to, |x, y| y + x * side)?,
        };
        let [mean, deviation] = [time.mean, time.deviation].map(|time| time.as_secs_f64() * 1e3);
        let row = Row::new(check).kernel(time).data("mean_ms", mean);
        let row = row.cell("mean ± deviation", format!("{mean:.3} ± {deviation:.3}"));
        Ok(row.bytes(2 * from.len() * size_of::<T>()))
    })
}

fn on_the_cpu<T: Element>(side: usize) -> Timing {
    let from = from_fn(side * side, |i| T::number(i as u32));
    on_cpu(|| black_box(from_fn(from.len(), |i| from[i / side + i % side * side]))).1.into()
}

/// Blocks, and threads in a block.
type Shape = ((u32, u32), (u32, u32));

fn shape(run: &Run, variant: Variant) -> Result<Shape, Refusal> {
    let side = run.size();
    let Tiling { side: tile, rows } = match variant {
        Variant::Tile | Variant::PaddedTile => SMALL,
        Variant::Tuned => LARGE,
        _ => return Ok(run.tiles(side, side)),
    };
    run.threads_exactly((tile * rows) as u32)?;
    let tiles = side.div_ceil(tile) as u32;
    Ok(((tiles, tiles), (tile as u32, rows as u32)))
}

fn large_tiles_fill<T>(run: &Run, kernel: Transpose<T>) -> Result<bool> {
    let fill = launch::blocks_to_fill(kernel, (LARGE.side * LARGE.rows) as u32)?;
    Ok(run.size().div_ceil(LARGE.side).pow(2) >= fill as usize)
}
