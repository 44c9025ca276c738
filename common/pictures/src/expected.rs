//! The CPU's version of the pictures that more than one sample draws.

use crate::{Picture, Rgba};

/// The ripple at time `tick`.
pub fn ripple(side: usize, tick: u32) -> Picture {
    let centre = (side / 2) as f64;
    Picture::from_fn(side, side, |x, y| {
        let distance = (x as f64 - centre).hypot(y as f64 - centre) / 10.0;
        let wave = (distance - f64::from(tick) / 7.0).cos();
        Rgba::grey((128.0 + 127.0 * wave / (distance + 1.0)) as u8)
    })
}
