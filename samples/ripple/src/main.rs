//! An animated ripple (section 5.2.2). The kernel is in `kernels-gpu/src/ripple.rs`.
//!
//! Try `cargo run -p ripple`, or add `-- --size 256 --output ripple.gif`.

use common::prelude::*;
use kernels_gpu::ripple::draw_ripple;
use pictures::{Picture, expected};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// A thread for each pixel, in 16 x 16 tiles
    Book,
}

fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 16, device: 4 })
        .flags([Flag::Threads, Flag::Output, Flag::Frames])
        .run(ripple)
}

fn ripple(run: &Run) -> Result<()> {
    let side = run.size();
    let (blocks, threads) = run.tiles(side, side);
    let mut pixels = poisoned(side * side)?;
    // SAFETY: each thread writes its own pixel.
    let draw = |pixels: &mut DeviceBuffer<_>, tick: u32| unsafe {
        launch!(draw_ripple<<<blocks, threads>>>(pixels, side, tick))
    };

    run.each_variant(|Variant::Book| {
        let tick = run.frames().unwrap_or(1);
        let time = run.time(|| draw(&mut pixels, tick))?;
        let picture = Picture { width: side, pixels: download(&pixels)? };
        // The GPU's cosine is close, not exact, and that can tip a shade over to the next.
        Ok(Row::new(picture.check(&expected::ripple(side, tick), 1)).kernel(time))
    })?;

    pictures::animate(run, |frame| {
        draw(&mut pixels, frame.tick)?;
        Ok(Picture { width: side, pixels: download(&pixels)? })
    })
}
