//! A load for testing hardware: arithmetic in which no error fades, and patterns over memory.

use gpu_std::prelude::*;

/// Each thread keeps `ROWS * COLUMNS` running sums, as it would in a matrix product.
pub const ROWS: usize = 4;
pub const COLUMNS: usize = 8;
/// Products added to each sum in one round.
pub const TERMS: usize = 4;

/// The factors that all threads share. Each row's terms nearly cancel, so sums stay between 1 and 2.
/// As a parameter they need no registers, whose banks could not feed three operands every cycle.
pub type Terms = [[f32; ROWS]; TERMS];
/// The factors of one thread.
pub type Factors = [f32; COLUMNS];

/// Each thread adds the same products to its sums, round after round, and writes their checksum.
///
/// Floats from 1 to 2 are evenly spaced, so a product moves a sum by the same number of steps
/// wherever the sum is. A flipped bit is therefore never rounded away, and the CPU can tell the
/// result of any number of rounds from one.
#[kernel]
// With iterators the sums would be kept in memory, not in registers.
#[allow(clippy::needless_range_loop)]
pub fn multiply_add(
    a: Terms,
    factors: &[Factors],
    start: f32,
    rounds: u32,
    mut checksums: Global<u32>,
) {
    let me = thread::index_1d();
    let b = factors[me];
    let mut sums = [[start; COLUMNS]; ROWS];
    for _ in 0..rounds {
        for term in 0..TERMS {
            for row in 0..ROWS {
                for column in 0..COLUMNS {
                    sums[row][column] = a[term][row].mul_add(b[column], sums[row][column]);
                }
            }
        }
    }
    let bits = sums.as_flattened().iter().map(|sum| sum.to_bits());
    checksums[me] = bits.fold(0, u32::wrapping_add);
}

/// What element `i` should hold. No two elements are alike, so a write to the wrong address shows.
/// `!key` gives the opposite of every bit that `key` gives.
fn pattern(i: usize, key: u64) -> Wide<u64, 2> {
    let scrambled = (i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    Wide([scrambled ^ key, !scrambled.rotate_left(32) ^ key])
}

/// Each thread fills its share of `memory`.
#[kernel]
pub fn write_pattern(mut memory: Global<Wide<u64, 2>>, key: u64) {
    for i in thread::grid_stride(memory.len()) {
        memory[i] = pattern(i, key);
    }
}

/// Each thread counts the elements of its share that are right, so a thread that never ran cannot
/// pass. `first_wrong[0]` is lowered to the index of any that is not.
#[kernel]
pub fn check_pattern(
    memory: &[Wide<u64, 2>],
    key: u64,
    right: &[Atomic<u64>],
    first_wrong: &[Atomic<u64>],
) {
    let (mut count, mut wrong) = (0, u64::MAX);
    for i in thread::grid_stride(memory.len()) {
        let (Wide(found), Wide(expected)) = (memory[i], pattern(i, key));
        if (found[0] ^ expected[0]) | (found[1] ^ expected[1]) == 0 {
            count += 1;
        } else {
            wrong = wrong.min(i as u64);
        }
    }
    right[0].fetch_add(count);
    if wrong != u64::MAX {
        first_wrong[0].fetch_min(wrong);
    }
}
