//! Finishes a dot product on the GPU (section A.1). The kernels are in `kernels-gpu/src/locks.rs`,
//! and the lock is in `lock.rs` beside it.
//!
//! Try `cargo run -p locks -- --blocks 4096`, and see what queueing for the lock costs.

use common::prelude::*;
use common::{dot_product, memory::from_fn};
use kernels_gpu::locks::*;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Each block adds to the total while it holds a lock
    Lock,
    /// The last block to finish adds up all the blocks' sums
    LastBlock,
    /// Each block adds to the total atomically
    AtomicAdd,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(33 << 20, Needs { host: 4, device: 8 })
        .flags([Flag::Blocks, Flag::Threads])
        .run(locks)
}

fn locks(run: &Run) -> Result<()> {
    let n = run.size();
    let threads = run.threads_in_warps(256)?;
    let blocks = run.blocks(n.div_ceil(threads as usize).min(32) as u32);
    let tolerance = dot_product::tolerance(n, blocks, threads)?;

    let a = DeviceBuffer::from_slice(&from_fn(n, dot_product::a))?;
    let b = DeviceBuffer::from_slice(&from_fn(n, dot_product::b))?;
    let expected = dot_product::on_cpu(n);

    run.each_variant(|variant| {
        let mut total = poisoned(1)?;
        let time = match variant {
            Variant::Lock => {
                let mut lock = DeviceBuffer::zeroed(1)?;
                run.time(|| {
                    total.set_zero()?;
                    // SAFETY: only the lock's holder touches the total.
                    unsafe { launch!(dot_with_lock<<<blocks, threads>>>(&a, &b, &mut lock, &mut total)) }
                })?
            }
            Variant::LastBlock => {
                let (mut sums, mut done) = (poisoned(blocks as usize)?, poisoned(1)?);
                run.time(|| {
                    done.set_zero()?;
                    // SAFETY: each block writes its own sum, and the fences order the last one's reads.
                    unsafe {
                        launch!(dot_by_last_block<<<blocks, threads>>>(&a, &b, &mut sums, &mut done, &mut total))
                    }
                })?
            }
            Variant::AtomicAdd => run.time(|| {
                total.set_zero()?;
                // SAFETY: the total is only updated atomically.
                unsafe { launch!(dot_with_atomic_add<<<blocks, threads>>>(&a, &b, &mut total)) }
            })?,
        };
        Ok(dot_product::row(download(&total)?[0], expected, tolerance).kernel(time).bytes(8 * n))
    })
}
