//! The tiles that tensor cores are tried on.

use crate::operands::{EDGES, float, scramble};

/// Each warp has two tiles of f16 and one of f32, with room for a stride of 24.
pub const BYTES_PER_WARP: usize = 3072;
const ELEMENTS: usize = 16 * 24;

/// Each warp's values are of another kind.
pub fn of_warps(count: usize) -> Vec<u8> {
    let tile = |warp: usize, which: usize, bits: u32| {
        let element =
            move |i| element(warp, bits, scramble(((3 * warp + which) * ELEMENTS + i) as u64));
        (0..ELEMENTS)
            .flat_map(move |i| element(i).to_le_bytes().into_iter().take(bits as usize / 8))
    };
    (0..count)
        .flat_map(|warp| tile(warp, 0, 16).chain(tile(warp, 1, 16)).chain(tile(warp, 2, 32)))
        .collect()
}

fn element(warp: usize, bits: u32, random: u64) -> u64 {
    let (fraction, one) = if bits == 16 { (10, 15) } else { (23, 127) };
    let with_exponent =
        |exponent: u64| random & (1 << (bits - 1) | ((1 << fraction) - 1)) | exponent << fraction;
    let dice = random >> 40;
    match warp % 6 {
        0 => with_exponent(one),
        1 => with_exponent(one - 3 + dice % 7),
        2 => with_exponent(one - 15 + dice % 31),
        // Subnormal numbers, and then mostly zeros.
        3 => with_exponent(dice % 2),
        4 if !dice.is_multiple_of(5) => random & 1 << (bits - 1),
        5 if dice.is_multiple_of(16) => float(bits, (dice >> 4) as usize % EDGES),
        _ => with_exponent(one + dice % 2),
    }
}
