//! Where a thread is in its launch, and how it waits for others.
//!
//! Positions are `usize`, so they index slices directly and do not overflow on large grids.

/// The most threads that a block can have.
pub const MAX_PER_BLOCK: usize = 1024;

macro_rules! positions {
    ($($name:ident = $register:literal, $cuda_c:literal;)*) => {$(
        #[doc = concat!("CUDA C's `", $cuda_c, "`.")]
        #[inline(always)]
        pub fn $name() -> usize {
            let value: u32 = nvvm!($register() -> u32);
            value as usize
        }
    )*};
}

positions! {
    thread_idx_x = "read.ptx.sreg.tid.x", "threadIdx.x";
    thread_idx_y = "read.ptx.sreg.tid.y", "threadIdx.y";
    thread_idx_z = "read.ptx.sreg.tid.z", "threadIdx.z";
    block_idx_x = "read.ptx.sreg.ctaid.x", "blockIdx.x";
    block_idx_y = "read.ptx.sreg.ctaid.y", "blockIdx.y";
    block_idx_z = "read.ptx.sreg.ctaid.z", "blockIdx.z";
    block_dim_x = "read.ptx.sreg.ntid.x", "blockDim.x";
    block_dim_y = "read.ptx.sreg.ntid.y", "blockDim.y";
    block_dim_z = "read.ptx.sreg.ntid.z", "blockDim.z";
    grid_dim_x = "read.ptx.sreg.nctaid.x", "gridDim.x";
    grid_dim_y = "read.ptx.sreg.nctaid.y", "gridDim.y";
    grid_dim_z = "read.ptx.sreg.nctaid.z", "gridDim.z";
}

/// This thread's place among all threads of a 1-D launch.
#[inline(always)]
pub fn index_1d() -> usize {
    thread_idx_x() + block_idx_x() * block_dim_x()
}

/// This thread's `(x, y)` among all threads of a 2-D launch.
#[inline(always)]
pub fn index_2d() -> (usize, usize) {
    (index_1d(), thread_idx_y() + block_idx_y() * block_dim_y())
}

/// How many threads a 1-D launch has.
#[inline(always)]
pub fn count_1d() -> usize {
    block_dim_x() * grid_dim_x()
}

/// This thread's share of `0..len` when the whole grid takes turns: a grid-stride loop.
#[inline(always)]
pub fn grid_stride(len: usize) -> impl Iterator<Item = usize> {
    stride(index_1d(), count_1d(), len)
}

/// This thread's share of `0..len` when the threads of its block take turns.
#[inline(always)]
pub fn block_stride(len: usize) -> impl Iterator<Item = usize> {
    stride(thread_idx_x(), block_dim_x(), len)
}

/// Like `(next..end).step_by(step)`, without its 64-bit division, which is slow on a GPU.
#[inline(always)]
fn stride(mut next: usize, step: usize, end: usize) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let index = next;
        next += step;
        (index < end).then_some(index)
    })
}

/// CUDA C's `__syncthreads`: waits until every thread of the block is here, and shows each the
/// others' earlier writes.
///
/// Every thread of the block must reach the same call, so keep it out of branches that only some
/// of them take.
#[inline(always)]
pub fn sync_threads() {
    nvvm!("barrier.cta.sync.aligned.all"(0 => u32))
}

/// Like [`sync_threads`], and tells every thread whether any of them passed `true`.
#[inline(always)]
pub fn sync_threads_or(vote: bool) -> bool {
    nvvm!("barrier.cta.red.or.aligned.all"(0 => u32, vote => bool) -> bool)
}

/// CUDA C's `__threadfence_block`: [`device_fence`], as seen by this block only.
#[inline(always)]
pub fn block_fence() {
    nvvm!("membar.cta"())
}

/// CUDA C's `__threadfence`: all threads of the device see this thread's earlier accesses happen
/// before its later ones. It waits for no other thread.
#[inline(always)]
pub fn device_fence() {
    nvvm!("membar.gl"())
}

/// CUDA C's `__threadfence_system`: [`device_fence`], as seen by the host and other GPUs too.
#[inline(always)]
pub fn system_fence() {
    nvvm!("membar.sys"())
}

/// The GPU's clock, in nanoseconds. It may move in steps of a microsecond. The emulator counts its own
/// steps instead.
#[inline(always)]
pub fn nanoseconds() -> u64 {
    nvvm!("read.ptx.sreg.globaltimer"() -> u64)
}

/// Lets other threads run for about `nanoseconds`.
#[inline(always)]
pub fn nanosleep(nanoseconds: u32) {
    nvvm!("nanosleep"(nanoseconds => u32))
}

/// Caps this kernel's registers per thread, which is what CUDA C's `__launch_bounds__` does. With
/// 32 or fewer, a multiprocessor can hold all the threads that it has room for.
///
/// Call it once, at the top of the kernel itself.
#[inline(always)]
pub fn limit_registers<const COUNT: u32>() {
    // SAFETY: it is a directive, which `ptx-builder` moves to the kernel's heading.
    unsafe { on_gpu!(core::arch::asm!("\n.maxnreg {}", const COUNT, options(nomem, nostack))) }
}
