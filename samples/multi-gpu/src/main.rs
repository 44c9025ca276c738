//! Splits a dot product over every GPU (sections 11.3 and 11.4). The kernel is chapter 5's, in
//! `kernels-gpu/src/dot.rs`.
//!
//! Try `cargo run -p multi-gpu`. The emulator has two devices.

use common::prelude::*;
use common::{dot_product, memory::from_fn};
use cust::{context::Context, device::Device, memory::DeviceSlice};
use kernels_gpu::dot::dot;
use launch::{HostMemory, Pinned};
use std::{ops::Range, thread};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Each thread copies its part to its GPU
    Copies,
    /// Every GPU reads the same portable, pinned arrays in place
    Portable,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(33 << 20, Needs { host: 8, device: 8 })
        .on_emulator(4 << 20)
        .flags([Flag::Blocks, Flag::Threads])
        .run(multi_gpu)
}

fn multi_gpu(run: &Run) -> Result<()> {
    let n = run.size();
    let mut devices = run.devices().to_vec();
    if let [only] = devices[..] {
        println!("There is one GPU, so both halves run on it.");
        devices.push(only);
    }
    // Starting a context is slow. Holding these keeps that out of the times.
    let _contexts =
        devices.iter().rev().map(|&device| Context::new(device)).collect::<Result<Vec<_>, _>>()?;

    let shape = (run.blocks(32), run.threads(256));
    let tolerance = dot_product::tolerance(n.div_ceil(devices.len()), shape.0, shape.1)?;
    let expected = dot_product::on_cpu(n);

    run.each_variant(|variant| {
        let (value, time) = match variant {
            Variant::Copies => {
                let (a, b) = (from_fn(n, dot_product::a), from_fn(n, dot_product::b));
                on_every_gpu(run, &devices, |part| {
                    let a = DeviceBuffer::from_slice(&a[part.clone()])?;
                    let b = DeviceBuffer::from_slice(&b[part])?;
                    dot_on_this_gpu(&a, &b, shape)
                })?
            }
            Variant::Portable => {
                let mut a = Pinned::zeroed(n, HostMemory::WriteCombined)?;
                let mut b = Pinned::zeroed(n, HostMemory::WriteCombined)?;
                dot_product::fill(&mut a, dot_product::a);
                dot_product::fill(&mut b, dot_product::b);
                on_every_gpu(run, &devices, |part| {
                    // SAFETY: the arrays outlive the threads, and nothing writes them any more.
                    let (a, b) = unsafe { (a.mapped()?, b.mapped()?) };
                    dot_on_this_gpu(&a.index(part.clone()), &b.index(part), shape)
                })?
            }
        };
        Ok(dot_product::row(value, expected, tolerance)
            .with_copies(time)
            .data("parts", devices.len()))
    })
}

/// Gives each device a thread and a part of the elements, and adds up what `work` returns.
fn on_every_gpu(
    run: &Run,
    devices: &[Device],
    work: impl Fn(Range<usize>) -> Result<f32> + Sync,
) -> Result<(f32, Timing)> {
    let (n, mut sum) = (run.size(), 0.0);
    let each = n.div_ceil(devices.len());
    let on_one = |device, start| {
        // A context is current on one thread, so every thread picks its own.
        let _context = Context::new(device)?;
        work(start..n.min(start + each))
    };
    let time = run.time(|| {
        thread::scope(|scope| {
            let parts = devices.iter().zip((0..n).step_by(each));
            let threads: Vec<_> =
                parts.map(|(&device, start)| scope.spawn(move || on_one(device, start))).collect();
            sum = threads
                .into_iter()
                .map(|thread| thread.join().expect("no panic"))
                .sum::<Result<f32>>()?;
            anyhow::Ok(())
        })
    })?;
    Ok((sum, time))
}

fn dot_on_this_gpu(
    a: &DeviceSlice<f32>,
    b: &DeviceSlice<f32>,
    (blocks, threads): (u32, u32),
) -> Result<f32> {
    let mut partial_sums = poisoned(blocks as usize)?;
    // SAFETY: barriers order the shared sums, and each block writes its own partial sum.
    unsafe { launch!(dot<<<blocks, threads>>>(a, b, &mut partial_sums))? };
    Ok(download(&partial_sums)?.iter().sum())
}
