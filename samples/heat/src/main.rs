//! Heat spreads over a plate (section 7.3). The kernels are in `kernels-gpu/src/heat.rs`, and
//! their launches in `plate.rs`.
//!
//! Try `cargo run -p heat`, and drag the mouse over the plate.

use common::prelude::*;
use heat::{Plate, Variant, cpu};
use pictures::Picture;

fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 16, device: 16 })
        .on_emulator(192)
        .flags([Flag::Threads, Flag::Output, Flag::Frames])
        .run(heat)
}

fn heat(run: &Run) -> Result<()> {
    let (side, frames) = (run.size(), run.frames().unwrap_or(1));
    let (expected, time) = on_cpu(|| cpu::field_after(side, frames));
    run.baseline("cpu, all cores", Row::unchecked().kernel(time / frames));

    let mut pixels = poisoned(side * side)?;
    let mut draw = |plate: &Plate| -> Result<Picture> {
        plate.draw(&mut pixels)?;
        Ok(Picture { width: side, pixels: download(&pixels)? })
    };

    let mut last_variant = None;
    run.each_variant(|variant| {
        let mut plate = Plate::new(run, side, variant)?;
        (1..frames).try_for_each(|_| plate.advance())?;
        // The warm-up is the frame to check. The timed ones go on from there.
        let mut checked = None;
        let time = run.time(|| {
            plate.advance()?;
            if checked.is_none() {
                let field = plate.download()?;
                let colours = draw(&plate)?.check(&cpu::picture(&expected, side), 1);
                checked = Some((check::equal(&field, &expected).and(colours), cpu::total(&field)));
            }
            anyhow::Ok(())
        })?;
        last_variant = Some(variant);
        let (check, total) = checked.expect("the work runs at least once");
        let row = Row::new(check).kernel(time);
        Ok(row.cell("result", format!("{total:.4}")).data("result", total))
    })?;
    drop(expected);

    let Some(variant) = last_variant else { return Ok(()) };
    let mut plate = Plate::new(run, side, variant)?;
    pictures::animate(run, |frame| {
        if let Some(spot) = frame.mouse {
            plate.paint(spot)?;
        }
        plate.advance()?;
        draw(&plate)
    })
}
