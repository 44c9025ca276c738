//! Flags, inputs and checks for the lesson in `main.rs`.

use common::prelude::*;
use kernels_gpu::julia::{C, ESCAPE, SCALE, STEPS};
use pictures::{Expected, Rgba, Still};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// A block for each pixel
    Book,
    /// A thread for each pixel, in 16 x 16 tiles
    Tiles,
    /// Half the pixels, and fewer tests for escape
    Tuned,
}

pub fn main() -> ExitCode {
    sample!(Variant)
        .side(1000, Needs { host: 12, device: 4 })
        .on_emulator(400)
        .checks_take(7)
        .ragged(77)
        .flags([Flag::Threads, Flag::Output])
        .run(julia)
}

fn julia(run: &Run) -> Result<()> {
    let side = run.size();
    let (expected, cpu) = on_cpu(|| Expected::new(side, 0, |x, y| colour_on_cpu(x, y, side)));
    run.baseline("cpu, all cores", Row::unchecked().kernel(cpu));

    let mut picture = Still::new(run, expected);
    run.each_variant(|variant| match variant {
        Variant::Book => {
            run.threads_exactly(1)?;
            picture.measure(|| crate::julia_by_blocks(side))
        }
        Variant::Tiles => picture.measure(|| crate::julia_by_tiles(side, run.tile())),
        Variant::Tuned => {
            run.threads_exactly(crate::tuned::THREADS as u32)?;
            picture.measure(|| crate::tuned::julia(side))
        }
    })?;
    picture.show()
}

/// The set is chaotic, so the kernels must round exactly as this does to get the same picture.
fn colour_on_cpu(x: usize, y: usize, side: usize) -> Rgba {
    let half = side as f32 / 2.0;
    let (mut re, mut im) = (SCALE * (half - x as f32) / half, SCALE * (half - y as f32) / half);
    for _ in 0..STEPS {
        (re, im) = (re * re - im * im + C.re, 2.0 * re * im + C.im);
        if re * re + im * im > ESCAPE {
            return Rgba::BLACK;
        }
    }
    Rgba::RED
}
