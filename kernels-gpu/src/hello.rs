//! First kernels (chapter 3). `#[kernel]` is CUDA C's `__global__`: the host launches the function,
//! and every thread of the launch runs it.

use gpu_std::prelude::*;

/// Does nothing, on the GPU.
#[kernel]
pub fn empty() {}

/// Each thread says who it is, and signs the register so that the host can check.
#[kernel]
pub fn greet(mut present: Global<u8>) {
    let (block, thread) = (thread::block_idx_x(), thread::thread_idx_x());
    println!("Hello from block {block}, thread {thread}!");
    present[thread::index_1d()] = 1;
}

/// One thread adds two arguments. A kernel returns nothing, so the answer goes to device memory.
#[kernel]
pub fn add(a: i32, b: i32, mut answer: Global<i32>) {
    answer[0] = sum(a, b);
}

/// Any function that a kernel calls is compiled for the GPU too. It needs no `__device__`.
fn sum(a: i32, b: i32) -> i32 {
    a + b
}
