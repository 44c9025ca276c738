//! Typed kernel launches on cust, and the few resources that cust does not wrap.
//!
//! A kernel's PTX is loaded the first time that it is launched in a context, as in CUDA C.

mod arguments;
mod modules;
mod panic;
mod pinned;
mod plane;
mod texture;
mod timing;

pub use arguments::{Argument, Arguments};
pub use gpu_std::{Kernel, Plain};
pub use modules::{allow_shared_bytes, blocks_to_fill, upload_constant};
pub use panic::{KernelPanic, kernel_panic};
pub use pinned::{HostMemory, Pinned};
pub use texture::Texture;
pub use timing::{mark, time_once};

use cust::error::{CudaError, CudaResult};
use cust::function::{BlockSize, GridSize};
use cust::stream::Stream;
use cust::sys::CUresult;

/// Launches a kernel, with the book's chevrons. It does not wait for the kernel to finish.
///
/// ```no_run
/// # use {cust::prelude::DeviceBuffer, kernels_gpu::dot::dot, launch::launch};
/// # fn f(a: DeviceBuffer<f32>, b: DeviceBuffer<f32>, mut sums: DeviceBuffer<f32>) {
/// unsafe { launch!(dot<<<32, 256>>>(&a, &b, &mut sums)) };
/// # }
/// ```
///
/// Blocks and threads are each a `u32`, `(x, y)` or `(x, y, z)`. Bytes of dynamic shared memory
/// and a `&Stream` may follow them.
///
/// The arguments must match the kernel's parameters in type,
/// ```compile_fail,E0277
/// # use {cust::prelude::DeviceBuffer, kernels_gpu::dot::dot, launch::launch};
/// # fn f(a: DeviceBuffer<f64>, b: DeviceBuffer<f32>, mut sums: DeviceBuffer<f32>) {
/// unsafe { launch!(dot<<<32, 256>>>(&a, &b, &mut sums)) };
/// # }
/// ```
/// in number,
/// ```compile_fail,E0277
/// # use {cust::prelude::DeviceBuffer, kernels_gpu::dot::dot, launch::launch};
/// # fn f(a: DeviceBuffer<f32>, b: DeviceBuffer<f32>, mut sums: DeviceBuffer<f32>) {
/// unsafe { launch!(dot<<<32, 256>>>(&a, &mut sums)) };
/// # }
/// ```
/// and in whether the kernel may write them:
/// ```compile_fail,E0277
/// # use {cust::prelude::DeviceBuffer, kernels_gpu::dot::dot, launch::launch};
/// # fn f(a: DeviceBuffer<f32>, b: DeviceBuffer<f32>, mut sums: DeviceBuffer<f32>) {
/// unsafe { launch!(dot<<<32, 256>>>(&a, &b, &sums)) };
/// # }
/// ```
///
/// # Safety
/// The compiler cannot see across threads, so the caller promises that with this launch shape
/// - no two threads race for an element, and all threads of a block reach each barrier;
/// - nothing else writes the kernel's input, or touches its output, until it has finished. Work
///   queued later in the same stream, and plain copies, wait by themselves.
#[macro_export]
macro_rules! launch {
    ($($kernel:ident)::+ <<< $($rest:tt)*) => {
        $crate::launch!(@split $($kernel)::+ [] $($rest)*)
    };
    (@split $kernel:path [$($shape:tt)*] >>> ($($argument:expr),* $(,)?)) => {
        $crate::launch!(@call $kernel, ($($argument,)*), $($shape)*)
    };
    (@split $kernel:path [$($shape:tt)*] $next:tt $($rest:tt)*) => {
        $crate::launch!(@split $kernel [$($shape)* $next] $($rest)*)
    };
    (@call $kernel:expr, $arguments:expr, $blocks:expr, $threads:expr) => {
        $crate::launch!(@call $kernel, $arguments, $blocks, $threads, 0)
    };
    (@call $kernel:expr, $arguments:expr, $blocks:expr, $threads:expr, $shared:expr) => {
        $crate::launch!(@call $kernel, $arguments, $blocks, $threads, $shared, &$crate::default_stream())
    };
    (@call $kernel:expr, $arguments:expr, $blocks:expr, $threads:expr, $shared:expr, $stream:expr) => {
        $crate::enqueue($kernel, $blocks, $threads, $shared, $stream, $arguments)
    };
}

/// What [`launch!`] calls.
///
/// # Safety
/// As for [`launch!`].
pub unsafe fn enqueue<Params>(
    kernel: Kernel<Params>,
    blocks: impl Into<GridSize>,
    threads: impl Into<BlockSize>,
    shared_bytes: u32,
    stream: &Stream,
    arguments: impl Arguments<Params>,
) -> CudaResult<()> {
    let function = modules::function(kernel)?;
    // SAFETY: `Arguments` gives each parameter in the kernel's own layout. The rest is the caller's.
    arguments.with_pointers(|pointers| unsafe {
        stream.launch(function, blocks, threads, shared_bytes, pointers)
    })
}

/// CUDA's default stream, where plain copies and launches that name no stream go.
pub fn default_stream() -> Stream {
    // SAFETY: a cust 0.3 stream is one raw handle. Null is the default stream, and dropping it
    // does nothing.
    unsafe { std::mem::transmute::<cust::sys::CUstream, Stream>(std::ptr::null_mut()) }
}

/// The result of a call through `cust::sys`. [`driver::take_failure`] has the code and the call.
pub fn checked(result: CUresult) -> CudaResult<()> {
    match result {
        CUresult::CUDA_SUCCESS => Ok(()),
        _ => Err(CudaError::UnknownError),
    }
}
