//! Flags, inputs and checks for the lesson in `main.rs`.

use crate::canvas::Canvas;
use crate::opengl::OpenGl;
use crate::route::Route;
use crate::scene::Scene;
use common::prelude::*;
use pictures::{Frame, Window};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// A still pattern, copied to the host and from there to OpenGL
    PatternCopy,
    /// The pattern, drawn into OpenGL's buffer
    PatternShared,
    /// Chapter 5's ripple, copied
    RippleCopy,
    /// The ripple, drawn into OpenGL's buffer
    RippleShared,
    /// Chapter 7's heat, copied
    HeatCopy,
    /// The heat, drawn into OpenGL's buffer
    HeatShared,
}

pub fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 32, device: 24 })
        .on_emulator(256)
        .ragged(37)
        .flags([Flag::Threads, Flag::Output, Flag::Frames])
        .run(interop)
}

fn interop(run: &Run) -> Result<()> {
    let side = run.size();
    let mut window = Window::open(run, side, side).ok();
    let in_window = window.as_ref().and_then(|window| {
        // SAFETY: `window` is declared first, so it is dropped last.
        let started = unsafe { OpenGl::in_window(window) };
        started
            .inspect_err(|why| run.say(format!("OpenGL did not start in a window ({why}).")))
            .ok()
    });
    if in_window.is_none() {
        window = None;
    }
    let canvas = match in_window.map_or_else(|| OpenGl::headless(run.devices()[0].as_raw()), Ok) {
        Ok(opengl) => Some(Canvas::new(opengl, side)?),
        Err(why) => {
            run.say(format!("OpenGL did not start ({why}), so the copies end on the host."));
            None
        }
    };
    if let Some(canvas) = &canvas {
        let place = if window.is_some() { "in the window" } else { "off screen" };
        run.say(format!("OpenGL draws {place}, on {}.", canvas.renderer()));
    }

    let set_up = |variant| -> Result<(Route, Scene)> {
        use Variant::*;
        let route = match variant {
            PatternCopy | RippleCopy | HeatCopy => Route::through_host(canvas.as_ref(), side)?,
            PatternShared | RippleShared | HeatShared => Route::shared(canvas.as_ref())?,
        };
        let scene = match variant {
            PatternCopy | PatternShared => Scene::Pattern,
            RippleCopy | RippleShared => Scene::Ripple { tick: 0 },
            HeatCopy | HeatShared => Scene::heat(side)?,
        };
        Ok((route, scene))
    };

    let mut last = None;
    run.each_variant(|variant| {
        let (mut route, mut scene) = set_up(variant)?;
        scene.advance(run, Frame { tick: 1, mouse: None })?;
        let expected = scene.first_frame_on_cpu(side);
        let (check, times) = run.repeat(|| {
            route.blank()?;
            // From the launch that draws to the picture being ready in OpenGL.
            let ((), time) = time_once(|| route.deliver(|pixels| scene.draw(run, pixels)))?;
            Ok((expected.check(&route.read_back()?.pixels), time))
        })?;
        last = Some(variant);
        let row = Row::new(check).with_copies(Timing::of(times));
        Ok(row.data("opengl", canvas.as_ref().map(Canvas::renderer)))
    })?;

    let last = last.filter(|_| !run.is_rehearsal());
    let Some((mut route, mut scene)) = last.map(set_up).transpose()? else { return Ok(()) };
    let mut next_frame = |route: &mut Route, frame| {
        scene.advance(run, frame)?;
        route.deliver(|pixels| scene.draw(run, pixels))
    };
    match (&mut window, &canvas) {
        (Some(window), Some(canvas)) => window.play(run, |window, frame| {
            next_frame(&mut route, frame)?;
            canvas.present(window)
        }),
        _ => pictures::animate(run, |frame| {
            next_frame(&mut route, frame)?;
            route.read_back()
        }),
    }
}
