//! A picture that is right only with a barrier (section 5.3.3). The kernels are in
//! `kernels-gpu/src/shared_bitmap.rs`.
//!
//! Try `cargo run -p shared-bitmap -- --variant no-barrier`, on a GPU and on the emulator.

use common::prelude::*;
use kernels_gpu::shared_bitmap::*;
use pictures::{Picture, Rgba};
use std::f64::consts::TAU;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Write the tile, wait, read it
    Barrier,
    /// The same without the wait. Wrong on purpose, and run only by name
    NoBarrier,
}

fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 20, device: 4 })
        .flags([Flag::Threads, Flag::Output])
        .opt_in(Variant::NoBarrier)
        .run(shared_bitmap)
}

fn shared_bitmap(run: &Run) -> Result<()> {
    let side = run.size();
    run.threads_exactly((TILE * TILE) as u32)?;
    let (blocks, threads) = run.tiles(side, side);
    let expected = Picture::from_fn(side, side, on_the_cpu);

    let mut picture = None;
    run.each_variant(|variant| {
        let draw = match variant {
            Variant::Barrier => draw_with_barrier,
            Variant::NoBarrier => draw_without_barrier,
        };
        let mut pixels = poisoned(side * side)?;
        // SAFETY: each thread writes its own pixel, and the barrier orders the tile. `no-barrier`
        // breaks that promise on purpose. What it reads is only ever used as a colour.
        let time = run.time(|| unsafe { launch!(draw<<<blocks, threads>>>(&mut pixels, side)) })?;

        let drawn = picture.insert(Picture { width: side, pixels: download(&pixels)? });
        // The GPU's sine is close, not exact, and that can tip a shade over to the next.
        Ok(Row::new(drawn.check(&expected, 1)).kernel(time))
    })?;
    picture.map_or(Ok(()), |picture| pictures::show(run, &picture))
}

fn on_the_cpu(x: usize, y: usize) -> Rgba {
    let opposite = |at: usize| at / TILE * TILE + (TILE - 1 - at % TILE);
    let wave = |at: usize| (TAU * opposite(at) as f64 / f64::from(PERIOD)).sin() + 1.0;
    Rgba::new(0, (255.0 * wave(x) * wave(y) / 4.0) as u8, 0)
}
