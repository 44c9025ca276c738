//! Checks and times the library from Rust. `caller/main.cpp` does the same from C++.
//!
//! Try `cargo run -p vector-library`. Both times are from host memory to host memory.

use cbe_vector::{Gpu, Input, add_on_cpu};
use common::prelude::*;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// On the CPU's cores
    Cpu,
    /// Through the GPU, a chunk for each core at a time
    Gpu,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(16 << 20, Needs { host: 12, device: 0 })
        .flags([Flag::Seed])
        .run(vector_library)
}

fn vector_library(run: &Run) -> Result<()> {
    let n = run.size();
    let [a, b] = run.random::<f32, 2>(n);
    let sum = |i: usize| a[i] + b[i];
    let (a, b) = (Input::Values(&a), Input::Values(&b));
    let gpu = Gpu::new(run.devices()[0])?;

    run.each_variant(|variant| {
        let mut c = common::memory::from_fn(n, |_| f32::NAN);
        let time = match variant {
            Variant::Cpu => {
                // The first call starts the threads.
                add_on_cpu(a, b, &mut c);
                on_cpu(|| add_on_cpu(a, b, &mut c)).1.into()
            }
            Variant::Gpu => run.time(|| gpu.add(a, b, &mut c))?,
        };
        let wrong = (0..n).find(|&i| c[i] != sum(i));
        let check =
            wrong.map_or(Ok(()), |i| Err(format!("element {i} is {}, not {}", c[i], sum(i))));
        Ok(Row::new(check).with_copies(time).bytes(12 * n))
    })
}
