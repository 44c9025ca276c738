//! First kernels (chapter 3). They are in `kernels-gpu/src/hello.rs`.
//!
//! Try `cargo run -p hello -- --blocks 3 --threads 2`, and look at the order of the lines.

use common::prelude::*;
use cust::context::{CurrentContext, ResourceLimit};
use kernels_gpu::hello::{add, empty, greet};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// A kernel that does nothing
    Empty,
    /// Every thread prints a line
    Print,
    /// Arguments in, an answer out, and a device function
    Add,
}

/// The driver keeps printed lines in a buffer until the kernel ends, and drops what does not fit.
const PRINT_BUFFER: usize = 32 << 20;
const MOST_LINES: usize = PRINT_BUFFER / 512;

fn main() -> ExitCode {
    sample!(Variant).flags([Flag::Blocks, Flag::Threads]).run(hello)
}

fn hello(run: &Run) -> Result<()> {
    CurrentContext::set_resource_limit(ResourceLimit::PrintfFifoSize, PRINT_BUFFER)?;

    run.each_variant(|variant| match variant {
        Variant::Empty => {
            // SAFETY: it touches no memory.
            let time =
                run.time(|| unsafe { launch!(empty<<<run.blocks(1), run.threads(1)>>>()) })?;
            Ok(Row::new(Ok(())).kernel(time))
        }
        Variant::Print => {
            let (blocks, threads) = (run.blocks(2), run.threads(2));
            let lines = blocks as usize * threads as usize;
            if lines > MOST_LINES {
                let reason = format!("the driver can hold {MOST_LINES} printed lines, not {lines}");
                return Err(Refusal::Usage(reason).into());
            }
            let mut present = DeviceBuffer::zeroed(lines)?;
            // SAFETY: each thread writes its own element.
            let ((), time) =
                time_once(|| unsafe { launch!(greet<<<blocks, threads>>>(&mut present)) })?;
            Ok(Row::new(check::equal(&download(&present)?, &vec![1; lines])).kernel(time))
        }
        Variant::Add => {
            let mut answer = poisoned(1)?;
            // SAFETY: there is only one thread.
            let time = run.time(|| unsafe { launch!(add<<<1, 1>>>(2, 7, &mut answer)) })?;
            let answer = download(&answer)?;
            println!("2 + 7 = {}", answer[0]);
            Ok(Row::new(check::equal(&answer, &[2 + 7])).kernel(time).result(answer[0]))
        }
    })
}
