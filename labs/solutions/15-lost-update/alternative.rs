//! Another right answer: counts alone first, and then tries until no other thread got in between.

use gpu_std::prelude::*;

/// Each thread counts its share of the values.
#[kernel]
pub fn count_above(values: &[u32], limit: u32, count: &[Atomic<u32>]) {
    let mine = thread::grid_stride(values.len()).filter(|&i| values[i] > limit).count() as u32;
    let mut seen = count[0].load();
    loop {
        match count[0].compare_and_swap(seen, seen + mine) {
            old if old == seen => break,
            newer => seen = newer,
        }
    }
}
