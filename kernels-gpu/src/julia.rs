//! The Julia set of z² + c: a loop over pixels becomes a 2-D launch (section 4.2.2).

use gpu_std::prelude::*;

pub const C: Complex = Complex { re: -0.8, im: 0.156 };
/// A point is inside the set if |z|² stays within `ESCAPE` for `STEPS` steps.
pub const STEPS: u32 = 200;
pub const ESCAPE: f32 = 1000.0;
/// The picture spans from `-SCALE` to `SCALE`.
pub const SCALE: f32 = 1.5;

#[derive(Clone, Copy)]
pub struct Complex {
    pub re: f32,
    pub im: f32,
}

impl Complex {
    /// The point that pixel `(x, y)` stands for.
    fn at(x: usize, y: usize, side: usize) -> Self {
        let half = side as f32 / 2.0;
        Self { re: SCALE * (half - x as f32) / half, im: SCALE * (half - y as f32) / half }
    }

    /// z² + c. Doubling is exact, so this `mul_add` saves an instruction and changes no bit.
    fn step(self) -> Self {
        let Self { re, im } = self;
        Self { re: re * re - im * im + C.re, im: (re * im).mul_add(2.0, C.im) }
    }

    /// False for a point that has overflowed to infinity or NaN, too.
    fn is_near(self) -> bool {
        self.re * self.re + self.im * self.im <= ESCAPE
    }
}

fn colour(mut z: Complex) -> Rgba {
    let mut steps = 0;
    while steps < STEPS && z.is_near() {
        z = z.step();
        steps += 1;
    }
    if z.is_near() { Rgba::RED } else { Rgba::BLACK }
}

/// Each block, of one thread, colours one pixel. That leaves 31 lanes of every warp idle.
#[kernel]
pub fn draw_by_block(mut pixels: Global<Rgba>, side: usize) {
    let (x, y) = (thread::block_idx_x(), thread::block_idx_y());
    pixels[x + y * side] = colour(Complex::at(x, y, side));
}

/// Each thread colours one pixel, and each block a tile. Tiles may hang over the edge.
#[kernel]
pub fn draw_by_tile(mut pixels: Global<Rgba>, side: usize) {
    let (x, y) = thread::index_2d();
    if x < side && y < side {
        pixels[x + y * side] = colour(Complex::at(x, y, side));
    }
}

/// Each thread colours a pixel of the lower half and its mirror image, as z and -z have the same
/// square. The launch covers `side + 1` columns and `side / 2 + 1` rows.
#[kernel]
pub fn draw_tuned(mut pixels: Global<Rgba>, side: usize) {
    let (x, y) = thread::index_2d();
    if x > side || y > side / 2 {
        return;
    }
    let colour = colour_in_bursts(Complex::at(x, y, side));
    if x < side {
        pixels[x + y * side] = colour;
    }
    // The first row and column have no mirror image, and a middle row is its own.
    if x > 0 && y > 0 && 2 * y != side {
        pixels[(side - x) + (side - y) * side] = colour;
    }
}

/// A point that has escaped never comes back, so it is enough to look every few steps.
fn colour_in_bursts(mut z: Complex) -> Rgba {
    const BURST: u32 = 8;
    const { assert!(STEPS.is_multiple_of(BURST)) };
    for _ in 0..STEPS / BURST {
        for _ in 0..BURST {
            z = z.step();
        }
        if !z.is_near() {
            return Rgba::BLACK;
        }
    }
    Rgba::RED
}
