//! Copies are faster from host memory that the system cannot move (section 10.2). The GPU fetches
//! such memory by itself. Ordinary memory goes through a pinned buffer of the driver's first.
//!
//! Try `cargo run -p pinned`, then `-- --size 1Ki`, where the cost of a call is all there is.

use common::prelude::*;
use launch::{HostMemory, Pinned};

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Ordinary memory: a `Vec`
    Pageable,
    /// Page-locked memory from the driver
    Pinned,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(64 << 20, Needs { host: 8, device: 4 })
        .flags([Flag::Seed])
        .run(pinned)
}

fn pinned(run: &Run) -> Result<()> {
    let n = run.size();
    let [expected] = run.random::<u32, 1>(n);
    run.each_variant(|variant| match variant {
        Variant::Pageable => round_trip(run, &mut vec![0; n], &expected),
        Variant::Pinned => round_trip(run, &mut Pinned::zeroed(n, HostMemory::Cached)?, &expected),
    })
}

/// Copies `host` to the device and back. The calls are the same for both kinds of memory.
fn round_trip(run: &Run, host: &mut [u32], expected: &[u32]) -> Result<Row> {
    let mut device = poisoned(host.len())?;
    run.fill_random(0, host);
    let upload = run.time(|| device.copy_from(host))?;
    // Other values, so that only the download can bring the first ones back.
    run.fill_random(1, host);
    let download = run.time(|| device.copy_to(host))?;

    let gigabytes = size_of_val(host) as f64 / 1e9;
    Ok(Row::new(check::equal(host, expected))
        .time("upload", upload)
        .rate("upload_gb_per_s", "upload GB/s", gigabytes)
        .time("download", download)
        .rate("download_gb_per_s", "download GB/s", gigabytes)
        .data("kernel_ms", (upload + download).median.as_secs_f64() * 1e3))
}
