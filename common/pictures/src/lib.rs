//! Shows a sample's pictures in a window, or saves them.

pub mod expected;
mod file;
mod window;

pub use gpu_std::pixel::Rgba;
pub use window::Window;

use anyhow::Result;
use common::Run;
use std::path::PathBuf;

/// Pixels in rows. As in the book, row 0 is the bottom one.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub pixels: Vec<Rgba>,
}

impl Picture {
    /// Calls `pixel(x, y)` for every pixel, on all cores.
    pub fn from_fn(
        width: usize,
        height: usize,
        pixel: impl Fn(usize, usize) -> Rgba + Sync,
    ) -> Self {
        let pixels = common::memory::from_fn(width * height, |i| pixel(i % width, i / width));
        Self { width, pixels }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Whether every channel is within `tolerance` of `expected`'s.
    pub fn check(&self, expected: &Self, tolerance: u8) -> common::check::Check {
        common::check::pixels(&self.pixels, &expected.pixels, self.width, tolerance)
    }

    /// The pixels in the order that screens and files want them.
    fn top_down(&self) -> impl Iterator<Item = &Rgba> {
        self.pixels.rchunks(self.width).flatten()
    }
}

/// What an animation is told before it draws a frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Counts from 1.
    pub tick: u32,
    /// The pixel under the mouse, while its left button is down.
    pub mouse: Option<(usize, usize)>,
}

/// Shows a still picture until Esc is pressed, or saves it.
pub fn show(run: &Run, picture: &Picture) -> Result<()> {
    match Destination::choose(run, picture) {
        Destination::Nowhere => Ok(()),
        Destination::File(path) => file::save(&path, [Ok(picture.clone())]),
        Destination::Window(window) => window.hold(picture),
    }
}

/// Plays the frames that `draw` makes until Esc is pressed or `--frames` have passed, or saves them.
pub fn animate(run: &Run, mut draw: impl FnMut(Frame) -> Result<Picture>) -> Result<()> {
    let mut unattended = |tick| draw(Frame { tick, mouse: None });
    let first = unattended(1)?;
    match Destination::choose(run, &first) {
        Destination::Nowhere => Ok(()),
        Destination::File(path) => {
            let frames = run.frames().unwrap_or(if file::is_gif(&path) { GIF_FRAMES } else { 1 });
            file::save(&path, [Ok(first)].into_iter().chain((2..=frames).map(unattended)))
        }
        Destination::Window(mut window) => window.play(run, |window, frame| match frame.tick {
            1 => window.show(&first),
            _ => window.show(&draw(frame)?),
        }),
    }
}

/// Frames in a GIF without `--frames`. The ripple repeats after as many.
const GIF_FRAMES: u32 = 44;

enum Destination {
    Nowhere,
    File(PathBuf),
    Window(Box<Window>),
}

impl Destination {
    fn choose(run: &Run, picture: &Picture) -> Self {
        if let Some(path) = run.output() {
            return Self::File(path.to_owned());
        }
        if run.is_json() {
            return Self::Nowhere;
        }
        match Window::open(run, picture.width, picture.height()) {
            Ok(window) => Self::Window(Box::new(window)),
            Err(why) => {
                println!("{why}, so the picture goes to a file.");
                Self::File(format!("{}.png", run.name()).into())
            }
        }
    }
}
