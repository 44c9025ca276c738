//! A still pattern, to draw into OpenGL's memory (section 8.2). To a kernel, that is a buffer like
//! any other: the sample's other two scenes use the kernels of `ripple.rs` and `heat.rs` unchanged.

use gpu_std::prelude::*;

/// Each thread shades one pixel. The stripes run diagonally, away from the centre lines.
#[kernel]
pub fn draw_pattern(mut pixels: Global<Rgba>, side: usize) {
    let (x, y) = thread::index_2d();
    if x >= side || y >= side {
        return;
    }
    let from_centre = |at: usize| (100.0 * (at as f32 / side as f32 - 0.5)).abs();
    let wave = (from_centre(x) - from_centre(y)).sin();
    pixels[x + y * side] = Rgba::new(0, (128.0 + 127.0 * wave) as u8, 0);
}
