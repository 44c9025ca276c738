//! The host code of the tuned variant. Its kernel is the book's.

use crate::{Arrays, Chunk, Lane};
use anyhow::Result;

/// The next chunk's length, when so many elements are `left`. Nothing overlaps the last download, so the last
/// chunks are short.
pub fn chunk(left: usize) -> usize {
    (left / 3).clamp(1 << 18, 1 << 20)
}

/// With a third, the uploads need not wait for a slow download.
const LANES: usize = 3;

/// Like `depth_first`, with as many `blocks` for each chunk as its length needs.
pub fn pipeline(
    host: &mut Arrays,
    chunks: &[Chunk],
    blocks: impl Fn(usize) -> u32,
    threads: u32,
) -> Result<()> {
    let lanes = chunks.iter().take(LANES).map(|first| Lane::new(first.len()));
    let mut lanes = lanes.collect::<Result<Vec<_>>>()?;
    for (index, chunk) in chunks.iter().enumerate() {
        let lane = &mut lanes[index % LANES];
        // SAFETY: the host leaves its arrays alone until it has waited for the streams.
        unsafe {
            lane.upload_a(host, chunk)?;
            lane.upload_b(host, chunk)?;
            lane.compute(chunk, blocks(chunk.len()), threads)?;
            lane.download(host, chunk)?;
        }
    }
    Ok(lanes.iter().try_for_each(|lane| lane.stream.synchronize())?)
}
