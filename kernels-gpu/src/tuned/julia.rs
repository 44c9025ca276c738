//! The Julia set, with half the pixels and fewer tests for escape.

use crate::julia::{C, Complex, ESCAPE, STEPS};
use gpu_std::prelude::*;

/// The columns and rows that a warp colours, a patch of 8 by 4 at a time. Pixels that lie so close
/// together mostly take as many steps, so few lanes wait for others.
pub const STRIP: (usize, usize) = (8, warp::SIZE);
pub const WARPS: usize = 4;

/// Each thread colours pixels of the lower half and their mirror images, as z and -z have the same
/// square. The launch covers `side + 1` columns and `side / 2 + 1` rows.
#[kernel]
pub fn draw_tuned(mut pixels: Output<Rgba>) {
    let (lane, side) = (warp::lane_id(), pixels.width);
    let x = (thread::index_1d() / warp::SIZE * STRIP.0 + lane % STRIP.0) as u32;
    let bottom = thread::block_idx_y() * STRIP.1;
    // Dividing is slow, so each lane does it for its own column, and for one row on behalf of all.
    let own = Complex::at(x as usize, bottom + lane, side as usize);
    for patch in 0..STRIP.0 {
        let row = patch * warp::SIZE / STRIP.0 + lane / STRIP.0;
        let (y, z) =
            ((bottom + row) as u32, Complex { re: own.re, im: warp::shuffle(own.im, row) });
        let colour = if is_inside(z) { Rgba::RED } else { Rgba::BLACK };
        // The first row and column have no mirror image in the picture, and a middle row is its own.
        let mirrored = (side.wrapping_sub(x), side.wrapping_sub(y));
        if 2 * y <= side && pixels.contains((x, y)) {
            pixels[(x, y)] = colour;
        }
        if 2 * y < side && pixels.contains(mirrored) {
            pixels[mirrored] = colour;
        }
    }
}

/// A point that has escaped never comes back, so it is enough to look every few steps.
fn is_inside(mut z: Complex) -> bool {
    const BURST: u32 = 8;
    /// For a small enough `C`, a point with |z|² above this escapes within one more burst.
    const DOOMED: f32 = if C.re * C.re + C.im * C.im <= 2.0 { ESCAPE.min(4.0) } else { ESCAPE };
    let mut stays_within = |limit: f32, steps| {
        for _ in 0..steps {
            // Doubling is exact, so this `mul_add` saves an instruction and changes no bit.
            (z.re, z.im) = (z.re * z.re - z.im * z.im + C.re, (z.re * z.im).mul_add(2.0, C.im));
        }
        // False for a point that has overflowed to infinity or NaN, too.
        z.re * z.re + z.im * z.im <= limit
    };
    // Most of the picture is gone after a few steps.
    let (first, rest) = if STEPS > 2 * BURST { (3, STEPS - 3 - BURST) } else { (0, 0) };
    (first == 0 || stays_within(DOOMED, first))
        && (0..rest / BURST).all(|_| stays_within(DOOMED, BURST))
        && stays_within(ESCAPE, STEPS - first - rest / BURST * BURST)
}
