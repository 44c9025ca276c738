//! Pictures in a window. Esc closes it.

use crate::{Frame, Picture, Rgba};
use anyhow::Result;
use minifb::{Key, KeyRepeat, MouseButton, MouseMode, WindowOptions};
use std::time::{Duration, Instant};

/// Larger pictures are shown scaled down, to fit on a screen.
const MAX_SIDE: usize = 1024;

pub(crate) struct Window {
    name: &'static str,
    window: minifb::Window,
}

impl Window {
    pub fn open(name: &'static str, picture: &Picture) -> Result<Self> {
        let shrink = picture.width.max(picture.height()).div_ceil(MAX_SIDE);
        let (width, height) = (picture.width.div_ceil(shrink), picture.height().div_ceil(shrink));
        let title = format!("{name} (Esc quits)");
        let mut window = minifb::Window::new(&title, width, height, WindowOptions::default())?;
        window.set_target_fps(60);
        Ok(Self { name, window })
    }

    pub fn hold(mut self, picture: &Picture) -> Result<()> {
        while self.draw(picture)? {}
        Ok(())
    }

    pub fn play(
        mut self,
        mut picture: Picture,
        frames: u32,
        mut next: impl FnMut(Frame) -> Result<Picture>,
    ) -> Result<()> {
        let mut rate = FrameRate::new(self.name);
        let mut tick = 1;
        while self.draw(&picture)? && tick < frames {
            if let Some(title) = rate.count_frame() {
                self.window.set_title(&title);
            }
            tick += 1;
            picture = next(Frame { tick, mouse: self.mouse(&picture) })?;
        }
        Ok(())
    }

    /// Shows `picture`, and says whether the user wants the window to stay.
    fn draw(&mut self, picture: &Picture) -> Result<bool> {
        let pack = |pixel: &Rgba| u32::from_be_bytes([0, pixel.red, pixel.green, pixel.blue]);
        let buffer: Vec<u32> = picture.top_down().map(pack).collect();
        self.window.update_with_buffer(&buffer, picture.width, picture.height())?;
        // A tap between two slow frames shows only as a release.
        let escape = self.window.is_key_pressed(Key::Escape, KeyRepeat::Yes)
            || self.window.is_key_released(Key::Escape);
        Ok(self.window.is_open() && !escape)
    }

    fn mouse(&self, picture: &Picture) -> Option<(usize, usize)> {
        let (x, y) = self.window.get_mouse_pos(MouseMode::Discard)?;
        let (width, height) = self.window.get_size();
        let scale = |at: f32, shown: usize, full: usize| (at as usize * full / shown).min(full - 1);
        let row = picture.height() - 1 - scale(y, height, picture.height());
        let pressed = self.window.get_mouse_down(MouseButton::Left);
        pressed.then(|| (scale(x, width, picture.width), row))
    }
}

/// Counts frames for a window's title.
pub struct FrameRate {
    name: &'static str,
    since: Instant,
    frames: u32,
}

impl FrameRate {
    pub fn new(name: &'static str) -> Self {
        Self { name, since: Instant::now(), frames: 0 }
    }

    /// Gives a new title about twice a second.
    pub fn count_frame(&mut self) -> Option<String> {
        self.frames += 1;
        let elapsed = self.since.elapsed();
        (elapsed > Duration::from_millis(500)).then(|| {
            let rate = f64::from(self.frames) / elapsed.as_secs_f64();
            *self = Self::new(self.name);
            format!("{}: {rate:.0} frames/s (Esc quits)", self.name)
        })
    }
}
