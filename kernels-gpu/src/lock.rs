//! A spin lock made of one atomic number (section A.1.1).
//!
//! Threads of one warp may wait for each other: from compute capability 7.0 on, the one that holds
//! the lock keeps running while the others spin.

use gpu_std::prelude::*;

/// A lock starts as this, so a zeroed buffer is a row of free locks.
const FREE: u32 = 0;
const TAKEN: u32 = 1;

/// Waits for `lock`, runs `work` while no other thread holds it, and frees it again.
#[inline(always)]
pub fn with_lock<T>(lock: &Atomic<u32>, work: impl FnOnce() -> T) -> T {
    while lock.compare_and_swap(FREE, TAKEN) != FREE {}
    // An atomic orders nothing else. This fence lets `work` see what the last holder wrote...
    thread::device_fence();
    let result = work();
    // ...and this one publishes what `work` wrote before the next holder can start.
    thread::device_fence();
    lock.swap(FREE);
    result
}
