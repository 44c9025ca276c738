//! Heat spreads over a plate: each cell reads its neighbours, plainly or through a texture
//! (section 7.3). A step is two launches: `apply_sources`, then one of the `blend` kernels.

use gpu_std::prelude::*;

/// How fast heat flows. Above 0.25 the simulation is unstable.
pub const SPEED: f32 = 0.25;

/// A square of cells whose rows start `pitch` cells apart, as 2-D textures need.
#[plain]
pub struct Grid {
    pub side: u32,
    pub pitch: u32,
}

impl Grid {
    /// This thread's `(x, y)`, unless it is beyond the edge.
    fn my_cell(self) -> Option<(u32, u32)> {
        let (x, y) = thread::index_2d();
        let (x, y) = (x as u32, y as u32);
        (x < self.side && y < self.side).then_some((x, y))
    }

    /// Fewer than 2³² cells fit in a grid, and 32-bit sums take half the instructions.
    pub fn index(self, x: u32, y: u32) -> usize {
        (x + y * self.pitch) as usize
    }

    /// Where the cells below, above, right and left of `(x, y)` are. A neighbour beyond the edge
    /// is the cell itself.
    fn neighbours(self, x: u32, y: u32) -> [usize; 4] {
        let last = self.side - 1;
        [
            self.index(x, y.saturating_sub(1)),
            self.index(x, last.min(y + 1)),
            self.index(last.min(x + 1), y),
            self.index(x.saturating_sub(1), y),
        ]
    }
}

/// A cell's next temperature. Times four is exact, so this `mul_add` changes no bit.
pub fn blend(own: f32, [below, above, right, left]: [f32; 4]) -> f32 {
    own + SPEED * own.mul_add(-4.0, below + above + right + left)
}

/// Each thread puts its cell back to its source's temperature, if it has a source.
#[kernel]
pub fn apply_sources(sources: &[f32], mut field: Global<f32>, grid: Grid) {
    let Some((x, y)) = grid.my_cell() else { return };
    let i = grid.index(x, y);
    if sources[i] != 0.0 {
        field[i] = sources[i];
    }
}

/// Each thread blends one cell with its neighbours, which it reads from global memory.
#[kernel]
pub fn blend_global(field: &[f32], mut next: Global<f32>, grid: Grid) {
    let Some((x, y)) = grid.my_cell() else { return };
    let i = grid.index(x, y);
    next[i] = blend(field[i], grid.neighbours(x, y).map(|j| field[j]));
}

/// The same, through a 1-D texture.
#[kernel]
pub fn blend_texture_1d(field: Texture1d, mut next: Global<f32>, grid: Grid) {
    let Some((x, y)) = grid.my_cell() else { return };
    let i = grid.index(x, y);
    next[i] = blend(field.fetch(i as i32), grid.neighbours(x, y).map(|j| field.fetch(j as i32)));
}

/// The same, through a 2-D texture, which deals with the edges by itself.
#[kernel]
pub fn blend_texture_2d(field: Texture2d, mut next: Global<f32>, grid: Grid) {
    let Some((x, y)) = grid.my_cell() else { return };
    let at = |right, up| field.fetch(x as i32 + right, y as i32 + up);
    next[grid.index(x, y)] = blend(at(0, 0), [at(0, -1), at(0, 1), at(1, 0), at(-1, 0)]);
}

/// Each thread makes its cell white-hot, if that is within `radius` of `centre`.
#[kernel]
pub fn paint(mut field: Global<f32>, grid: Grid, centre: [f32; 2], radius: f32) {
    let Some((x, y)) = grid.my_cell() else { return };
    let (dx, dy) = (x as f32 - centre[0], y as f32 - centre[1]);
    if dx * dx + dy * dy <= radius * radius {
        field[grid.index(x, y)] = 1.0;
    }
}

/// Each thread turns its cell into a pixel. Rows of pixels have no gaps between them.
#[kernel]
pub fn draw_field(field: &[f32], mut pixels: Global<Rgba>, grid: Grid) {
    let Some((x, y)) = grid.my_cell() else { return };
    pixels[(x + y * grid.side) as usize] = colour(field[grid.index(x, y)]);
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
