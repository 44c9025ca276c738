//! Draws the bins.

use common::count::grouped;
use kernels_gpu::histogram::BINS;
use pictures::{Picture, Rgba};

/// A bar for every four bins, in block characters.
pub fn text(counts: &[u64; BINS]) -> String {
    const LINES: u64 = 6;
    const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let bars: Vec<u64> = counts.chunks(4).map(|bins| bins.iter().sum()).collect();
    let heights = scaled(&bars, 8 * LINES);

    let mut chart = String::new();
    for line in (0..LINES).rev() {
        let glyph = |height: &u64| EIGHTHS[height.saturating_sub(8 * line).min(8) as usize];
        chart += heights.iter().map(glyph).collect::<String>().trim_end();
        chart += "\n";
    }
    let tallest = grouped(bars.into_iter().max().unwrap_or(0) as usize);
    format!("{chart}{:<16}{:<16}{:<16}{:<13}255  (tallest bar: {tallest})\n", 0, 64, 128, 192)
}

/// A bar for every bin.
pub fn picture(counts: &[u64; BINS]) -> Picture {
    const BAR: usize = 4;
    const HEIGHT: usize = 400;
    let heights = scaled(counts, HEIGHT as u64);
    Picture::from_fn(BINS * BAR, HEIGHT, |x, y| {
        let in_bar = x % BAR > 0 && (y as u64) < heights[x / BAR];
        if in_bar { Rgba::new(40, 110, 190) } else { Rgba::grey(255) }
    })
}

/// Scales the largest value to `full`. Only zero becomes zero.
fn scaled(values: &[u64], full: u64) -> Vec<u64> {
    let largest = values.iter().fold(1, |largest, &value| value.max(largest));
    values.iter().map(|value| (value * full).div_ceil(largest)).collect()
}
