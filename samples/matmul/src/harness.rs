//! Flags, inputs and checks for the lesson in `main.rs`.

use crate::exact::Exact;
use crate::{Matrix, layout, multiply, multiply_on_tensor_cores, tuned};
use clap::value_parser;
use common::{memory::from_fn, prelude::*};
use kernels_gpu::matmul::*;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Variant {
    /// A thread for each element
    Naive,
    /// Tiles in shared memory
    Shared,
    /// Many sums in each thread's registers
    Registers,
    /// The same, with wide loads that overlap the arithmetic
    Pipelined,
    /// Tensor cores, on factors rounded to f16
    Tensor,
    /// Tensor cores, with the accuracy of f32
    Tuned,
}

#[derive(clap::Args)]
struct Flags {
    /// Rows of the product, up to --size [default: --size]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    rows: Option<u32>,

    /// Columns of the product, up to --size [default: --size]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    columns: Option<u32>,

    /// Scale each input by a random power of two, from 2^-N to 2^N
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=40))]
    spread: u32,
}

pub fn main() -> ExitCode {
    sample!(Variant)
        .side(1024, Needs { host: 24, device: 20 })
        .on_emulator(192)
        .ragged(141)
        .flags([Flag::Seed])
        .own_flags::<Flags>()
        .run(matmul)
}

/// Values from -1 to 1, before they are scaled.
fn random(run: &Run, array: usize, width: u32, height: u32, spread: u32) -> Matrix {
    let mut bits = vec![0u32; width as usize * height as usize];
    run.fill_random(array, &mut bits);
    let value = |i: usize| {
        let exponent = 127 - spread + (bits[i].wrapping_mul(0x9e37_79b9) >> 16) % (2 * spread + 1);
        bits[i] as i32 as f32 / 2f32.powi(31) * f32::from_bits(exponent << 23)
    };
    Matrix { values: from_fn(bits.len(), value), layout: layout(width, height) }
}

fn matmul(run: &Run) -> Result<()> {
    let (flags, inner): (Flags, _) = (run.own_flags(), run.size() as u32);
    // Squares would hide a width that is taken for a height.
    let usual = if run.is_rehearsal() { (inner - 6, inner - 70) } else { (inner, inner) };
    let (rows, columns) = (flags.rows.unwrap_or(usual.0), flags.columns.unwrap_or(usual.1));
    if rows.max(columns) > inner {
        return Err(Refusal::Usage(format!(
            "--rows and --columns are at most --size, which is {inner}"
        ))
        .into());
    }
    let (a, b) =
        (random(run, 0, inner, rows, flags.spread), random(run, 1, columns, inner, flags.spread));
    let (exact, multiprocessors, redone) =
        (Exact::product(&a, &b), run.multiprocessors()?, Cell::new(0));

    run.each_variant(|variant| {
        if variant == Variant::Tensor && flags.spread > 0 {
            return Err(Refusal::Usage("f16 has too small a range for --spread".into()).into());
        }
        let lesson = || match variant {
            Variant::Naive => multiply(naive, TILE, &a, &b),
            Variant::Shared => multiply(shared_tiles, TILE, &a, &b),
            Variant::Registers => multiply(register_tiles, LARGE_TILE, &a, &b),
            Variant::Pipelined => tuned::pipelined(&a, &b),
            Variant::Tensor => multiply_on_tensor_cores(&a, &b),
            Variant::Tuned => {
                tuned::split(&a, &b, multiprocessors as usize).map(|(product, tiles)| {
                    redone.set(tiles);
                    product
                })
            }
        };
        // Each addition may be off by 2^-24 of the sum, either way. Rounding to f16 costs each factor
        // 2^-11, and more under 2^-14.
        let of_sums = (12.0 + 2.0 * f64::from(inner).sqrt()) / f64::from(1 << 24);
        let tolerance = of_sums + if variant == Variant::Tensor { 1.0 / 512.0 } else { 0.0 };
        let timed =
            if variant == Variant::Tuned { Timed::ClearingAndKernels } else { Timed::Kernels };
        let measured = run.measure(timed, lesson, |product| exact.check(product, tolerance))?;
        let (error, operations) = (
            exact.error(&measured.output),
            2.0 * [rows, inner, columns].map(f64::from).iter().product::<f64>(),
        );
        let row = measured
            .row()
            .operations(operations)
            .data("error", error)
            .cell("error", format!("{error:.1e}"));
        Ok(if variant == Variant::Tuned { row.data("tiles_redone", redone.get()) } else { row })
    })
}
