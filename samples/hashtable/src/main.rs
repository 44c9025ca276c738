//! Fills a hash table (section A.2). The kernels are in `kernels-gpu/src/hashtable.rs`.
//!
//! Try `cargo run -p hashtable`, and see what the locks cost.

mod table;

use common::count::grouped;
use common::prelude::*;
use kernels_gpu::hashtable::*;
use table::Table;

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// One CPU core
    Cpu,
    /// A lock for each bucket
    Locks,
    /// An atomic exchange in place of the lock
    Exchange,
    /// Each block builds its own chains in shared memory first
    Tuned,
}

fn main() -> ExitCode {
    sample!(Variant)
        .elements(26_214_400, Needs { host: 20, device: 20 })
        .on_emulator(1 << 20)
        .flags([Flag::Blocks, Flag::Threads, Flag::Seed])
        .run(hashtable)
}

fn hashtable(run: &Run) -> Result<()> {
    let n = run.size();
    if n > END as usize {
        let most = grouped(END as usize);
        return Err(
            Refusal::Usage(format!("links are 32 bits, so --size is at most {most}")).into()
        );
    }
    let [keys, values] = run.random::<u32, 2>(n);
    let on_device = (DeviceBuffer::from_slice(&keys)?, DeviceBuffer::from_slice(&values)?);
    let mut table = Table::new(n);

    run.each_variant(|variant| {
        let time = match variant {
            Variant::Cpu => on_cpu(|| table.insert(&keys, &values)).1.into(),
            // With only a few keys to a bucket, there is no queue to cut.
            Variant::Tuned if n <= 8 * BUCKETS => {
                on_the_gpu(run, Variant::Exchange, &on_device, &mut table)?
            }
            _ => on_the_gpu(run, variant, &on_device, &mut table)?,
        };
        let row = Row::new(table.check(&keys, &values)).kernel(time);
        Ok(row.rate("million_keys_per_s", "million keys/s", n as f64 / 1e6))
    })
}

/// Builds a table on the device, and copies it to `table`.
fn on_the_gpu(
    run: &Run,
    variant: Variant,
    (keys, values): &(DeviceBuffer<u32>, DeviceBuffer<u32>),
    table: &mut Table,
) -> Result<Timing> {
    let (mut nodes, mut heads) = (poisoned(keys.len())?, poisoned(BUCKETS)?);
    let mut locks = DeviceBuffer::zeroed(BUCKETS)?;
    let threads = run.threads(if let Variant::Tuned = variant { 1024 } else { 256 });
    let enough = keys.len().div_ceil(threads as usize) as u32;
    let blocks = run.blocks(match variant {
        Variant::Locks => 60,
        Variant::Exchange => enough.min(launch::blocks_to_fill(insert_by_exchange, threads)?),
        _ => enough.min(launch::blocks_to_fill(insert_tuned, threads)?),
    });

    let time = run.time(|| {
        heads.set_32(END)?;
        let (nodes, heads) = (&mut nodes, &mut heads);
        // SAFETY: thread `i` alone writes node `i` until a barrier has passed, and a head changes
        // only under its lock or by an atomic.
        unsafe {
            match variant {
                Variant::Locks => {
                    launch!(insert_with_locks<<<blocks, threads>>>(keys, values, nodes, heads, &mut locks))
                }
                Variant::Exchange => {
                    launch!(insert_by_exchange<<<blocks, threads>>>(keys, values, nodes, heads))
                }
                _ => launch!(insert_tuned<<<blocks, threads>>>(keys, values, nodes, heads)),
            }
        }
    })?;
    nodes.copy_to(&mut table.nodes)?;
    heads.copy_to(&mut table.heads)?;
    Ok(time)
}
