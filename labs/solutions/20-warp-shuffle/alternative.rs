//! Another right answer: a butterfly, which leaves the total in every lane.

use gpu_std::prelude::*;

/// Each warp adds up its lanes' values.
#[kernel]
pub fn warp_sums(values: &[u32], mut sums: Global<u32>) {
    let i = thread::index_1d();
    let mut value = if i < values.len() { values[i] } else { 0 };

    for bit in 0..5 {
        value += warp::shuffle_xor(value, 1 << bit);
    }
    let run = i / warp::SIZE;
    if warp::lane_id() == 31 && run < sums.len() {
        sums[run] = value;
    }
}
