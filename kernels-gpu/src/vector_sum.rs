//! `c[i] = a[i] + b[i]`, shared out among threads in four ways (sections 4.2.1 and 5.2.1).

use gpu_std::prelude::*;

/// Each block, of one thread, adds one element.
#[kernel]
pub fn add_by_block(a: &[f32], b: &[f32], mut c: Global<f32>) {
    let i = thread::block_idx_x();
    if i < c.len() {
        c[i] = a[i] + b[i];
    }
}

/// Each thread adds one element. The last block may have threads to spare, hence the guard.
#[kernel]
pub fn add_by_thread(a: &[f32], b: &[f32], mut c: Global<f32>) {
    let i = thread::thread_idx_x() + thread::block_idx_x() * thread::block_dim_x();
    if i < c.len() {
        c[i] = a[i] + b[i];
    }
}

/// Each thread adds an element, then steps over all the other threads to its next one. So any
/// launch shape covers any length. Later kernels write this loop as `thread::grid_stride(len)`.
#[kernel]
pub fn add_grid_stride(a: &[f32], b: &[f32], mut c: Global<f32>) {
    // One check here lets the compiler drop the bounds checks from the loop.
    assert!(a.len() == c.len() && b.len() == c.len());
    let mut i = thread::thread_idx_x() + thread::block_idx_x() * thread::block_dim_x();
    while i < c.len() {
        c[i] = a[i] + b[i];
        i += thread::block_dim_x() * thread::grid_dim_x();
    }
}

/// Each thread adds four neighbours at once. Memory is the limit, and 16-byte accesses keep four
/// times the bytes in flight.
#[kernel]
pub fn add_tuned(a: &[f32], b: &[f32], c: Global<f32>) {
    assert!(a.len() == c.len() && b.len() == c.len());
    let (a, a_rest) = a.split_wide::<4>();
    let (b, b_rest) = b.split_wide::<4>();
    let (mut c, mut c_rest) = c.split_wide::<4>();
    for i in thread::grid_stride(c.len()) {
        let (Wide(a), Wide(b)) = (a[i], b[i]);
        c[i] = Wide([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]);
    }
    for i in thread::grid_stride(c_rest.len()) {
        c_rest[i] = a_rest[i] + b_rest[i];
    }
}
