//! A dot product (section 5.3.1). The kernels are in `kernels-gpu/src/dot.rs`.
//!
//! Try `cargo run -p dot`. Then take a barrier out of the kernel, and run it on the emulator.

use common::prelude::*;
use common::{dot_product, memory::from_fn};
use kernels_gpu::dot::{dot, dot_tuned};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Each block reduces in shared memory, and the CPU adds the blocks' sums
    Book,
    /// Wide loads, warp shuffles and a full grid; the GPU finishes the sum
    Tuned,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(33 * 1024, Needs { host: 4, device: 8 })
        .flags([Flag::Blocks, Flag::Threads])
        .run(dot_sample)
}

fn dot_sample(run: &Run) -> Result<()> {
    let n = run.size();
    let a = DeviceBuffer::from_slice(&from_fn(n, dot_product::a))?;
    let b = DeviceBuffer::from_slice(&from_fn(n, dot_product::b))?;
    let (expected, cpu) = on_cpu(|| dot_product::on_cpu(n));
    run.baseline("cpu", Row::unchecked().cell("result", format!("{expected:.7e}")).kernel(cpu));

    run.each_variant(|variant| {
        let (value, tolerance, time) = match variant {
            Variant::Book => {
                let threads = run.threads(256);
                let blocks = run.blocks(n.div_ceil(threads as usize).min(32) as u32);
                let tolerance = dot_product::tolerance(n, blocks, threads)?;
                let mut partial_sums = poisoned(blocks as usize)?;
                // SAFETY: barriers order the shared sums, and each block writes its own partial sum.
                let time = run.time(|| unsafe {
                    launch!(dot<<<blocks, threads>>>(&a, &b, &mut partial_sums))
                })?;
                (download(&partial_sums)?.iter().sum(), tolerance, time)
            }
            Variant::Tuned => {
                let threads = run.threads_in_warps(256)?;
                let enough = n.div_ceil(4 * threads as usize) as u32;
                let blocks = run.blocks(enough.min(launch::blocks_to_fill(dot_tuned, threads)?));
                let tolerance = dot_product::tolerance(n, blocks, threads)?;
                let (mut mailboxes, mut total) =
                    (DeviceBuffer::zeroed(blocks as usize)?, poisoned(1)?);
                // SAFETY: barriers order the shared sums, and blocks share only the atomic mailboxes.
                let time = run.time(|| unsafe {
                    launch!(dot_tuned<<<blocks, threads>>>(&a, &b, &mut mailboxes, &mut total))
                })?;
                (download(&total)?[0], tolerance, time)
            }
        };
        Ok(dot_product::row(value, expected, tolerance).kernel(time).bytes(8 * n))
    })
}
