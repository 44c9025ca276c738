//! Another right answer: pads the tile with values that are below nothing.

use gpu_std::prelude::*;

/// Each thread counts the values in its block's tile that are below its own.
#[kernel]
pub fn rank(values: &[u32], mut ranks: Global<u32>) {
    // A block has at most 128 threads.
    let mut tile = shared_array![u32; 128];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    // How many values this block has.
    let filled = thread::block_dim_x().min(values.len() - (i - me));

    let mine = if me < filled { values[i] } else { u32::MAX };
    tile[me] = mine;
    thread::sync_threads();
    let mut below = 0;
    for other in 0..thread::block_dim_x() {
        below += u32::from(tile[other] < mine);
    }
    if i < ranks.len() {
        ranks[i] = below;
    }
}
