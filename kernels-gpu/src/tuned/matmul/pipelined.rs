//! `register_tiles` at the speed of the f32 units: loads of 16 bytes, more sums for each thread, and the
//! next tiles on their way while these are multiplied.

use gpu_std::prelude::*;
use std::array::from_fn;

/// A block works out a square of this side.
pub const SIDE: usize = 128;
pub const THREADS: usize = 128;
/// How far along the inner dimension a step goes.
pub const DEPTH: usize = 8;
const FOURS: usize = SIDE / 4;

type Four = Wide<f32, 4>;
/// What a block needs of one factor for one step: `DEPTH` runs of `SIDE` floats.
pub type Panel = [Four; DEPTH * FOURS];

/// Each block makes one panel of the rows of the left factor, or else of the columns of the right one.
#[kernel]
pub fn pack(matrix: Input<f32>, is_left: bool, mut panels: Global<Panel>) {
    let (step, band) = (thread::block_idx_x(), thread::block_idx_y());
    // A warp has 4 fours of 8 runs, so it uses whole sectors whichever way they lie.
    let (run, four) = (thread::thread_idx_x() % DEPTH, thread::thread_idx_x() / DEPTH);
    let value = |i: usize| {
        let (k, line) = ((step * DEPTH + run) as u32, (band * SIDE + 4 * four + i) as u32);
        crate::matmul::or_zero(&matrix, if is_left { (k, line) } else { (line, k) })
    };
    panels[band * thread::grid_dim_x() + step][run * FOURS + four] = Wide(from_fn(value));
}

/// Each thread has 8 rows of 16 sums, in squares of 4 by 4 that are spread over its block's.
#[kernel]
pub fn multiply_panels(left: &[Panel], right: &[Panel], steps: usize, mut c: Output<f32>) {
    let mut shared = shared_array![[Panel; 2]; 2];
    let me = thread::thread_idx_x() % THREADS;
    let (column, row) = (me % 8, me / 8);
    let left = &left[thread::block_idx_y() * steps..][..steps];
    let right = &right[thread::block_idx_x() * steps..][..steps];
    // A thread moves two fours of each factor's panel.
    let fetch = |step: usize| -> [u128; 4] {
        from_fn(|i| [left, right][i / 2][step][me + i % 2 * THREADS].to_bits())
    };

    let (mut sums, mut next) = ([[0.0f32; 16]; 8], fetch(0));
    for step in 0..steps {
        // Steps take turns at two halves, so one barrier is enough.
        let panels = &mut shared[step % 2];
        for (i, &four) in next.iter().enumerate() {
            panels[i / 2][me + i % 2 * THREADS] = Wide::from_bits(four);
        }
        next = fetch((step + 1).min(steps - 1));
        thread::sync_threads();
        for k in 0..DEPTH {
            let a: [[f32; 4]; 2] = from_fn(|i| panels[0][k * FOURS + 16 * i + row].0);
            let b: [[f32; 4]; 4] = from_fn(|j| panels[1][k * FOURS + 8 * j + column].0);
            for (sums, a) in sums.iter_mut().zip(a.as_flattened()) {
                for (sum, b) in sums.iter_mut().zip(b.as_flattened()) {
                    *sum = a.mul_add(*b, *sum);
                }
            }
        }
    }

    for (i, sums) in sums.iter().enumerate() {
        for (j, &sum) in sums.iter().enumerate() {
            let x = (thread::block_idx_x() * SIDE + j / 4 * 32 + 4 * column + j % 4) as u32;
            let y = (thread::block_idx_y() * SIDE + i / 4 * 64 + 4 * row + i % 4) as u32;
            if c.contains((x, y)) {
                c[(x, y)] = sum;
            }
        }
    }
}
