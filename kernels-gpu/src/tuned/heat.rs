//! Many steps of the heat simulation for one trip through memory.
//!
//! The book's kernels wait for memory, twice a step. Here a block loads a tile into registers and
//! keeps it there. The tile's rim lacks neighbours, so with each step one more ring of cells goes
//! wrong. After `HALO` steps the block stores the middle, which is still right. Tiles overlap so
//! that their middles cover the plate.

use crate::heat::SPEED;
use crate::unroll::unroll;
use core::hint::select_unpredictable as select;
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

type Row = [f32; 4];

/// Each thread takes its 32 cells through `steps` steps, sources included.
///
/// Only a frame's `FIRST` launch reads `sources`. It leaves in `masks` a bit for each cell that is one, and
/// from then on those cells are held still, up to the frame's last step.
#[kernel(true, false)]
pub fn run_steps<const FIRST: bool>(
    sources: &[f32],
    mut masks: Global<u32>,
    field: &[f32],
    next: Global<f32>,
    grid: Layout,
    steps: u32,
    is_last: bool,
) {
    // Two blocks fit on a multiprocessor, so one can compute while the other waits for memory.
    thread::limit_registers::<64>();
    let (sources, field) = (sources.split_wide::<4>().0, field.split_wide::<4>().0);
    assert!(sources.len() == field.len() && !field.is_empty());
    let mut next = next.split_wide::<4>().0;
    let (width, height) = (grid.width as i32, grid.height as i32);
    let index = |x: i32, y: i32| grid.offset((x as u32, y as u32)) as usize / 4;

    // This thread's first cell: from the corner of the tile's middle, then from the plate's.
    let me = thread::thread_idx_x();
    let column = (me % warp::SIZE * 4) as i32 - HALO as i32;
    let row = (me / warp::SIZE * ROWS) as i32 - HALO as i32;
    let x = (thread::block_idx_x() * MIDDLE[0]) as i32 + column;
    let y = (thread::block_idx_y() * MIDDLE[1]) as i32 + row;

    let mut cells = [[0.0; 4]; ROWS];
    let own = (thread::block_idx_y() * thread::grid_dim_x() + thread::block_idx_x()) * THREADS + me;
    let mut is_source = if FIRST { 0 } else { masks[own] };
    unroll!(for r in 0..ROWS {
        // Off the plate, any value will do. With no bounds check left, the loads overlap.
        let i = index(x, y + r as i32).min(field.len() - 1);
        let (Wide(source), Wide(cell)) =
            (if FIRST { sources[i] } else { Wide([0.0; 4]) }, field[i]);
        for c in 0..4 {
            is_source |= u32::from(source[c] != 0.0) << (4 * r + c);
            cells[r][c] = select(source[c] != 0.0, source[c], cell[c]);
        }
    });
    if FIRST {
        masks[own] = is_source;
    }

    // Most warps have no source and no edge. Their copy of `step` has no tests, and half the work.
    let on_edge = |start: i32, len: usize, side: i32| start <= 0 || start + len as i32 >= side;
    let is_plain = !warp::any(is_source != 0 || on_edge(x, 4, width) || on_edge(y, ROWS, height));
    // A `for` over a range would take more registers than the limit leaves.
    let mut steps_left = steps;
    while steps_left > 0 {
        steps_left -= 1;
        let rims = swap_rims(cells[0], cells[ROWS - 1], steps_left as usize % 2);
        if is_plain {
            step(&mut cells, rims, 0, [-1; 4]);
        } else {
            // To hold a source still is to apply it for the next step. The last step has no next.
            let held = if steps_left > 0 || !is_last { is_source } else { 0 };
            step(&mut cells, rims, held, [-y, height - 1 - y, width - 1 - x, -x]);
        }
    }

    unroll!(for r in 0..ROWS {
        let (row, y) = (row + r as i32, y + r as i32);
        let within = |at: i32, len: usize| (0..len as i32).contains(&at);
        if within(column, MIDDLE[0]) && within(row, MIDDLE[1]) && x < width && y < height {
            next[index(x, y)] = Wide(cells[r]);
        }
    });
}

/// Blends every cell whose bit in `held` is clear. Left and right of this thread are other lanes.
/// `edges` are the plate's bottom and top rows and its right and left columns, counted from `cells`.
#[inline(always)]
fn step(cells: &mut [Row; ROWS], rims: (Row, Row), held: u32, edges: [i32; 4]) {
    let (old, [bottom, top, rightmost, leftmost]) = (*cells, edges);
    unroll!(for r in 0..ROWS {
        let own = old[r];
        let below = old.get(r.wrapping_sub(1)).unwrap_or(&rims.0);
        let above = old.get(r + 1).unwrap_or(&rims.1);
        let left = [warp::shuffle_up(own[3], 1), own[0], own[1], own[2]];
        let right = [own[1], own[2], own[3], warp::shuffle_down(own[0], 1)];
        for c in 0..4 {
            let or_own = |at: usize, edge: i32, other| select(at as i32 == edge, own[c], other);
            let around = or_own(r, bottom, below[c])
                + or_own(r, top, above[c])
                + or_own(c, rightmost, right[c])
                + or_own(c, leftmost, left[c]);
            // Times four is exact, so this `mul_add` changes no bit.
            let blended = own[c] + SPEED * own[c].mul_add(-4.0, around);
            cells[r][c] = select(held & 1 << (4 * r + c) != 0, own[c], blended);
        }
    });
}

/// Publishes this thread's first and last rows, and gives the rows just below and above them.
///
/// Steps take turns at two halves of the arrays. So one step's writes cannot overtake the last
/// step's reads, and one barrier is enough.
fn swap_rims(first: Row, last: Row, turn: usize) -> (Row, Row) {
    let mut firsts = shared_array![Wide<f32, 4>; 2 * THREADS];
    let mut lasts = shared_array![Wide<f32, 4>; 2 * THREADS];
    // The outermost warps wrap round. They get wrong rows, as the rim of a tile may.
    let place = |thread: usize| turn * THREADS + thread % THREADS;
    let me = thread::thread_idx_x();
    firsts[place(me)] = Wide(first);
    lasts[place(me)] = Wide(last);
    // Every warp's rows are written before its neighbours read them.
    thread::sync_threads();
    (lasts[place(me + THREADS - warp::SIZE)].0, firsts[place(me + warp::SIZE)].0)
}
