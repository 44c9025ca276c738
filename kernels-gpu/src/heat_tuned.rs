//! Many steps of the heat simulation for one trip through memory.
//!
//! The book's kernels wait for memory, twice a step. Here a block loads a tile into registers and
//! keeps it there. The tile's rim lacks neighbours, so with each step one more ring of cells goes
//! wrong. After `HALO` steps the block stores the middle, which is still right. Tiles overlap so
//! that their middles cover the plate.

use crate::heat::{Grid, blend};
use core::array::from_fn;
use gpu_std::prelude::*;

/// The most steps in a launch. A multiple of 4, so that tiles start on 16-byte boundaries.
pub const HALO: usize = 12;
/// A thread holds `ROWS` rows of 4 cells. A warp's threads lie side by side, and a block's warps
/// one above the other.
const ROWS: usize = 8;
const WARPS: usize = 16;
pub const THREADS: usize = WARPS * warp::SIZE;
/// The width and height of the part of a tile that is stored.
pub const MIDDLE: [usize; 2] = [4 * warp::SIZE - 2 * HALO, ROWS * WARPS - 2 * HALO];

type Row = Wide<f32, 4>;

/// Each thread takes its 32 cells through `steps` steps, sources included.
#[kernel]
pub fn run_steps(sources: &[f32], field: &[f32], next: Global<f32>, grid: Grid, steps: u32) {
    let (sources, field) = (sources.split_wide::<4>().0, field.split_wide::<4>().0);
    let mut next = next.split_wide::<4>().0;
    let side = grid.side as i32;
    let index = |x: i32, y: i32| grid.index(x as u32, y as u32) / 4;

    // This thread's first cell: from the corner of the tile's middle, then from the plate's.
    let me = thread::thread_idx_x();
    let column = (me % warp::SIZE * 4) as i32 - HALO as i32;
    let row = (me / warp::SIZE * ROWS) as i32 - HALO as i32;
    let x = (thread::block_idx_x() * MIDDLE[0]) as i32 + column;
    let y = (thread::block_idx_y() * MIDDLE[1]) as i32 + row;

    // A bit for each cell says that it is a source, which spares 31 registers.
    let mut is_source = 0;
    let mut cells: [Row; ROWS] = from_fn(|r| {
        let i = index(x.max(0).min(side - 1), mirrored(y + r as i32, side));
        let (Wide(source), Wide(cell)) = (sources[i], field[i]);
        Wide(from_fn(|c| {
            is_source |= u32::from(source[c] != 0.0) << (4 * r + c);
            if source[c] != 0.0 { source[c] } else { cell[c] }
        }))
    });

    for left_to_do in (0..steps).rev() {
        // To hold a source still is to apply it for the next step. The last step has no next.
        let held = if left_to_do > 0 { is_source } else { 0 };
        let (below, above) = swap_rims(&cells, left_to_do as usize % 2);
        cells = from_fn(|r| {
            let Wide(own) = cells[r];
            let Wide(below) = if r > 0 { cells[r - 1] } else { below };
            let Wide(above) = if r < ROWS - 1 { cells[r + 1] } else { above };
            let (before, after) = (warp::shuffle_up(own[3], 1), warp::shuffle_down(own[0], 1));
            let left = [if x == 0 { own[0] } else { before }, own[0], own[1], own[2]];
            let right = [own[1], own[2], own[3], after];
            Wide(from_fn(|c| {
                let right = if x + c as i32 == side - 1 { own[c] } else { right[c] };
                let blended = blend(own[c], [below[c], above[c], right, left[c]]);
                if held & 1 << (4 * r + c) != 0 { own[c] } else { blended }
            }))
        });
    }

    for (r, cells) in (0..).zip(cells) {
        let in_middle =
            (0..MIDDLE[0] as i32).contains(&column) && (0..MIDDLE[1] as i32).contains(&(row + r));
        if in_middle && x < side && y + r < side {
            next[index(x, y + r)] = cells;
        }
    }
}

/// Rows beyond the edge are the plate's mirror image. They stay so from step to step, so a cell on
/// the edge finds itself as its neighbour, with no test. (Mirrored columns would add left and right
/// in the other order, and round differently.)
fn mirrored(mut y: i32, side: i32) -> i32 {
    if !(0..side).contains(&y) {
        y = y.rem_euclid(2 * side.max(1));
    }
    y.min(2 * side - 1 - y)
}

/// Publishes this thread's first and last rows, and gives the rows just below and above them.
///
/// Steps take turns at two sets of arrays. So one step's writes cannot overtake the last step's
/// reads, and one barrier is enough.
fn swap_rims(cells: &[Row; ROWS], turn: usize) -> (Row, Row) {
    let (mut firsts, mut lasts) =
        (shared_array![Row; 2 * THREADS], shared_array![Row; 2 * THREADS]);
    // The outermost warps wrap round. They get wrong rows, as the rim of a tile may.
    let place = |thread: usize| turn * THREADS + thread % THREADS;
    let me = thread::thread_idx_x();
    firsts[place(me)] = cells[0];
    lasts[place(me)] = cells[ROWS - 1];
    // Every warp's rows are written before its neighbours read them.
    thread::sync_threads();
    (lasts[place(me + THREADS - warp::SIZE)], firsts[place(me + warp::SIZE)])
}
