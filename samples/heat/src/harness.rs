//! Flags, inputs and checks for the lesson in `main.rs`.

use crate::{in_colour, in_global_memory, tuned, with_1d_textures, with_2d_textures};
use common::prelude::*;
use cust::device::DeviceAttribute::{MaximumTexture1DLinearWidth, MaximumTexture2DLinearHeight};
use heat::{cpu, plate::Plate};
use kernels_gpu::tuned::heat::THREADS;
use pictures::Picture;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Neighbours come from global memory
    Global,
    /// Neighbours come through a 1-D texture object
    #[value(name = "texture-1d")]
    Texture1d,
    /// Neighbours come through a 2-D texture object
    #[value(name = "texture-2d")]
    Texture2d,
    /// Tiles stay in registers for 12 steps at a time
    Tuned,
}

pub fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 28, device: 12 })
        .on_emulator(112)
        .checks_take(66)
        .ragged(229) // Large enough for a tile of the tuned kernel to touch no edge.
        .flags([Flag::Threads, Flag::Output, Flag::Frames])
        .run(heat)
}

fn heat(run: &Run) -> Result<()> {
    // Someone who waits for a window should not wait for each variant to play the whole film first.
    let frames = run.frames().filter(|_| run.is_unattended() || run.output().is_some());
    let (side, frames) = (run.size(), frames.unwrap_or(1));
    let (expected, time) = on_cpu(|| cpu::field_after(side, frames));
    run.baseline("cpu, all cores", Row::unchecked().kernel(time / frames));

    let mut first_variant = None;
    run.each_variant(|variant| {
        let mut plate = Plate::new(side)?;
        for _ in 1..frames {
            plate.field = next_frame(run, variant, &plate)?;
        }
        let is_right = |field: &Vec<f32>| check::equal(&plate.without_gaps(field), &expected);
        let measured =
            run.measure(Timed::Kernels, || next_frame(run, variant, &plate), is_right)?;
        first_variant.get_or_insert(variant);

        let total = cpu::total(&plate.without_gaps(&measured.output));
        let pixels = in_colour(&measured.output, plate.grid, run.tile())?;
        drop((plate, measured.output));
        let check = measured.check.and_then(|()| cpu::picture(&expected, side).check(&pixels));
        let row = Row::new(check).kernel(measured.work);
        Ok(row.cell("result", format!("{total:.4}")).data("result", total))
    })?;
    drop(expected);

    let Some(variant) = first_variant else { return Ok(()) };
    let mut plate = Plate::new(side)?;
    pictures::animate(run, |frame| {
        frame.mouse.into_iter().for_each(|spot| plate.paint(spot));
        plate.field = next_frame(run, variant, &plate)?;
        Ok(Picture { width: side, pixels: in_colour(&plate.field, plate.grid, run.tile())? })
    })
}

fn next_frame(
    run: &Run,
    variant: Variant,
    Plate { grid, sources, field }: &Plate,
) -> Result<Vec<f32>> {
    let fits = |size: usize, limit| -> Result<()> {
        let is_allowed = size <= run.devices()[0].get_attribute(limit)? as usize;
        let refusal = || Refusal::Machine("the device has no texture so large".into());
        Ok(is_allowed.then_some(()).ok_or_else(refusal)?)
    };
    match variant {
        Variant::Global => in_global_memory(sources, field, *grid, run.tile()),
        Variant::Texture1d => {
            fits(field.len(), MaximumTexture1DLinearWidth)?;
            with_1d_textures(sources, field, *grid, run.tile())
        }
        Variant::Texture2d => {
            fits(run.size(), MaximumTexture2DLinearHeight)?;
            with_2d_textures(sources, field, *grid, run.tile())
        }
        Variant::Tuned => {
            run.threads_exactly(THREADS as u32)?;
            tuned::next_frame(sources, field, *grid)
        }
    }
}
