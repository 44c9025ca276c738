//! The emulated device: a small GPU of compute capability 7.0.

/// The most that there can be. `Options::devices` says how many there are.
pub const DEVICES: usize = 8;
pub const COMPUTE_CAPABILITY: (u32, u32) = (7, 0);
pub const MULTIPROCESSORS: u32 = 4;
/// Per device. It also bounds a single mapping of host memory.
pub const MEMORY_BYTES: u64 = 3 << 30;
pub const THREADS_PER_BLOCK: u32 = 1024;
pub const BLOCK_SIZE: [u32; 3] = [1024, 1024, 64];
pub const GRID_SIZE: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
/// Without opting in to more.
pub const SHARED_BYTES_PER_BLOCK: u32 = 48 << 10;
pub const SHARED_BYTES_PER_MULTIPROCESSOR: u32 = 96 << 10;
pub const CONSTANT_BYTES: u32 = 64 << 10;
pub const PARAMETER_BYTES: u32 = 4096;
pub const LOCAL_BYTES_PER_THREAD: u32 = 512 << 10;
/// A thread's stack in a new context.
pub const STACK_BYTES: u32 = 1 << 10;
/// What the driver adds to it for a module that has recursion.
pub const RECURSION_BYTES: u32 = 64 << 10;
