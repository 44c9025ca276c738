//! Heat spreads over a plate: each cell reads its neighbours, plainly or through a texture
//! (section 7.3). A step is two launches: `apply_sources`, then one of the `blend` kernels.

use gpu_std::prelude::*;

/// How fast heat flows. Above 0.25 the simulation is unstable.
pub const SPEED: f32 = 0.25;

/// A cell's next temperature. Times four is exact, so this `mul_add` changes no bit.
pub fn blend(own: f32, [below, above, right, left]: [f32; 4]) -> f32 {
    own + SPEED * own.mul_add(-4.0, below + above + right + left)
}

/// The same, where `at(right, up)` reads the cell that far from this one. Beyond the edge it must
/// give the cell itself: no heat flows out there.
fn blend_around(at: impl Fn(i32, i32) -> f32) -> f32 {
    blend(at(0, 0), [at(0, -1), at(0, 1), at(1, 0), at(-1, 0)])
}

/// Each thread blends one cell with its neighbours, which it reads from global memory.
#[kernel]
pub fn blend_global(field: Input<f32>, mut next: Output<f32>) {
    let cell = plane::position();
    if field.contains(cell) & next.contains(cell) {
        next[cell] = blend_around(|right, up| field.neighbour(cell, right, up));
    }
}

/// The same, through a 1-D texture. The kernel still has to mind the edges.
#[kernel]
pub fn blend_texture_1d(field: Texture1d, mut next: Output<f32>) {
    let cell = plane::position();
    if next.contains(cell) {
        let offset = |right, up| next.offset(next.beside(cell, right, up)) as i32;
        next[cell] = blend_around(|right, up| field.fetch(offset(right, up)));
    }
}

/// The same, through a 2-D texture, which minds the edges by itself.
#[kernel]
pub fn blend_texture_2d(field: Texture2d, mut next: Output<f32>) {
    let (x, y) = plane::position();
    if next.contains((x, y)) {
        next[(x, y)] = blend_around(|right, up| field.fetch(x as i32 + right, y as i32 + up));
    }
}

/// Each thread puts its cell back to its source's temperature, if it has a source.
#[kernel]
pub fn apply_sources(sources: Input<f32>, mut field: Output<f32>) {
    let cell = plane::position();
    if sources.contains(cell) && sources[cell] != 0.0 {
        field[cell] = sources[cell];
    }
}

/// Each thread makes its cell white-hot, if that is within `radius` of `centre`.
#[kernel]
pub fn paint(mut field: Output<f32>, centre: [f32; 2], radius: f32) {
    let (x, y) = plane::position();
    let (dx, dy) = (x as f32 - centre[0], y as f32 - centre[1]);
    if field.contains((x, y)) && dx * dx + dy * dy <= radius * radius {
        field[(x, y)] = 1.0;
    }
}

/// Each thread turns its cell into a pixel.
#[kernel]
pub fn draw_field(field: Input<f32>, mut pixels: Output<Rgba>) {
    let cell = plane::position();
    if field.contains(cell) {
        pixels[cell] = colour(field[cell]);
    }
}

/// From black at 0 to white at 1, once round the colour wheel on the way.
pub fn colour(heat: f32) -> Rgba {
    let high = if heat <= 0.5 { 2.0 * heat } else { (heat + 1.0) - heat };
    let low = 2.0 * heat - high;
    let channel = |degrees: u32| {
        let level = match (degrees + (360.0 * heat) as u32) % 360 {
            hue @ 0..60 => low + (high - low) * hue as f32 / 60.0,
            60..180 => high,
            hue @ 180..240 => low + (high - low) * (240 - hue) as f32 / 60.0,
            _ => low,
        };
        (255.0 * level) as u8
    };
    Rgba::new(channel(300), channel(180), channel(60))
}
