//! A ray tracer that leaves out the spheres that are nowhere near, or hidden.

use gpu_std::plane::Position;
use gpu_std::prelude::*;

/// The three numbers that every ray needs come first, aligned so that one load can fetch them.
#[plain]
#[repr(align(16))]
pub struct AlignedSphere {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
    pub z: f32,
    pub colour: [f32; 3],
}

impl AlignedSphere {
    /// How far the surface rises over the centre at this distance from it, if it is there at all.
    fn rise(&self, dx: f32, dy: f32) -> Option<f32> {
        let rise_squared = self.radius * self.radius - (dx * dx + dy * dy);
        (rise_squared > 0.0).then(|| rise_squared.sqrt())
    }

    /// The most and the least height that it has in the tile that starts at `corner`.
    fn heights(&self, corner: &Ray) -> (f32, f32) {
        let distances = |centre: f32, start: f32| {
            let (first, last) = (start - centre, (start + (TILE - 1) as f32) - centre);
            (first.max(-last).max(0.0), (-first).max(last))
        };
        let ((near_x, far_x), (near_y, far_y)) =
            (distances(self.x, corner.x), distances(self.y, corner.y));
        let Some(most) = self.rise(near_x, near_y) else { return (NOTHING, NOTHING) };
        (self.z + most, self.rise(far_x, far_y).map_or(NOTHING, |least| self.z + least))
    }
}

/// The height where there is no sphere.
const NOTHING: f32 = f32::NEG_INFINITY;

/// One pixel's ray, and the highest surface that it has met so far.
struct Ray {
    x: f32,
    y: f32,
    height: f32,
    colour: [f32; 3],
}

impl Ray {
    /// The scene's origin is the middle of the picture.
    fn through((x, y): Position, picture: Layout) -> Self {
        let centred = |at: u32, len: u32| (at as i32 - (len / 2) as i32) as f32;
        let (x, y) = (centred(x, picture.width), centred(y, picture.height));
        Self { x, y, height: NOTHING, colour: [0.0; 3] }
    }

    fn meet(&mut self, sphere: &AlignedSphere) {
        let Some(rise) = sphere.rise(self.x - sphere.x, self.y - sphere.y) else { return };
        if sphere.z + rise > self.height {
            self.height = sphere.z + rise;
            // A surface is brightest where it faces the eye.
            let light = rise / sphere.radius;
            self.colour = sphere.colour.map(|channel| channel * light);
        }
    }

    fn shade(&self) -> Rgba {
        let [red, green, blue] = self.colour.map(|channel| (255.0 * channel).to_byte());
        Rgba::new(red, green, blue)
    }
}

/// The side of `trace_tuned`'s blocks.
pub const TILE: usize = 16;

/// Few spheres show in any one tile. So each thread first tries four spheres on its block's whole tile.
/// One that covers the tile hides all that stay below it. Each ray then meets only those that are left.
#[kernel]
pub fn trace_tuned(scene: &[AlignedSphere], mut pixels: Output<Rgba>) {
    const THREADS: usize = TILE * TILE;
    const WARPS: usize = THREADS / warp::SIZE;
    let mut floors = shared_array![f32; WARPS];
    // A bit for each sphere of the batch. Bits keep the scene's order, which settles ties.
    let mut found = shared_array![u32; 4 * WARPS];
    let me = (thread::thread_idx_x() + thread::thread_idx_y() * TILE) % THREADS;
    let (pixel, start) = (plane::position(), |block: usize| (block * TILE) as u32);
    let corner =
        Ray::through((start(thread::block_idx_x()), start(thread::block_idx_y())), *pixels);
    let (mut ray, mut floor) = (Ray::through(pixel, *pixels), NOTHING);

    for batch in scene.chunks(4 * THREADS) {
        let heights: [(f32, f32); 4] = std::array::from_fn(|i| {
            batch.get(i * THREADS + me).map_or((NOTHING, NOTHING), |sphere| sphere.heights(&corner))
        });
        floor = heights.iter().fold(floor, |floor, &(_, least)| floor.max(least));
        floor = [16, 8, 4, 2, 1]
            .iter()
            .fold(floor, |floor, &it| floor.max(warp::shuffle_xor(floor, it)));
        if me.is_multiple_of(warp::SIZE) {
            floors[me / warp::SIZE] = floor;
        }
        // Every warp's floor is written, and the last batch's votes have been read.
        thread::sync_threads();
        floor = floors.iter().fold(floor, |floor, &other| floor.max(other));
        for (i, &(most, _)) in heights.iter().enumerate() {
            let votes = warp::ballot(most > NOTHING && most >= floor);
            if me.is_multiple_of(warp::SIZE) {
                found[i * WARPS + me / warp::SIZE] = votes;
            }
        }
        // Every warp's votes are written, and the floors have been read.
        thread::sync_threads();
        for word in set_bits(warp::ballot(found[me % warp::SIZE] != 0)) {
            set_bits(found[word]).for_each(|bit| ray.meet(&batch[word * warp::SIZE + bit]));
        }
    }
    if pixels.contains(pixel) {
        pixels[pixel] = ray.shade();
    }
}

/// From the lowest up.
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
