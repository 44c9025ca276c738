//! A sum with no memory.

use gpu_std::prelude::*;

/// Each warp adds up its lanes' values.
#[kernel]
pub fn warp_sums(values: &[u32], mut sums: Global<u32>) {
    let i = thread::index_1d();
    let mut value = if i < values.len() { values[i] } else { 0 };

    for distance in [16, 8, 4, 2, 1] {
        value += warp::shuffle_down(value, distance);
    }
    if warp::lane_id() == 0 && i < values.len() {
        sums[i / warp::SIZE] = value;
    }
}
