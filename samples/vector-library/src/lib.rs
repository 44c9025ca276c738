//! Vector addition as a library. `include/cbe_vector.h` describes it for C and C++, and [`c_api`]
//! implements that header on the safe Rust here.

pub mod c_api;
mod gpu;

pub use gpu::Gpu;

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use std::convert::Infallible;
use std::sync::LazyLock;

/// The elements that a thread takes at a time: few enough to stay in its cache between two steps.
const CHUNK: usize = 1 << 17;

/// More threads than this would only queue for the memory bus.
const MOST_WORKERS: usize = 16;

static WORKERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    ThreadPoolBuilder::new().num_threads(cores.min(MOST_WORKERS)).build().ok()
});

/// One of the two vectors to add.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// At least as many values as the output has.
    Values(&'a [f32]),
    /// The output's old values. C may pass one array twice, but Rust cannot borrow it so.
    Output,
}

impl<'a> Input<'a> {
    /// The values that go with `output`, a chunk that starts at element `start`.
    fn chunk(self, start: usize, output: &'a [f32]) -> &'a [f32] {
        match self {
            Self::Values(values) => &values[start..][..output.len()],
            Self::Output => output,
        }
    }
}

/// `c = a + b` on the CPU's cores.
pub fn add_on_cpu(a: Input, b: Input, c: &mut [f32]) {
    let Ok(()) = each_chunk(c, |start, c| {
        match (a, b) {
            (Input::Values(a), Input::Values(b)) => {
                c.iter_mut().zip(&a[start..]).zip(&b[start..]).for_each(|((c, a), b)| *c = a + b)
            }
            (Input::Values(other), Input::Output) | (Input::Output, Input::Values(other)) => {
                c.iter_mut().zip(&other[start..]).for_each(|(c, other)| *c += other)
            }
            (Input::Output, Input::Output) => c.iter_mut().for_each(|c| *c += *c),
        }
        Ok::<_, Infallible>(())
    });
}

/// Calls `work(start, chunk)` for each chunk of `output`. A short job is not worth waking a worker.
fn each_chunk<E: Send>(
    output: &mut [f32],
    work: impl Fn(usize, &mut [f32]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let work = |(i, chunk): (usize, &mut [f32])| work(i * CHUNK, chunk);
    if output.len() > 2 * CHUNK
        && let Some(workers) = &*WORKERS
    {
        return workers.install(|| output.par_chunks_mut(CHUNK).enumerate().try_for_each(work));
    }
    output.chunks_mut(CHUNK).enumerate().try_for_each(work)
}
