//! A load for testing hardware: arithmetic in which no error fades, and patterns over memory.

use gpu_std::prelude::*;
use gpu_std::tensor::{Left, Right, SIDE, Sums};

/// Each thread keeps `ROWS * COLUMNS` running sums, as it would in a matrix product.
pub const ROWS: usize = 4;
pub const COLUMNS: usize = 8;
/// Products added to each sum in one round.
pub const TERMS: usize = 4;
/// After more, a sum could leave the range in which floats are evenly spaced.
pub const MOST_ROUNDS: u64 = 1 << 19;

/// The factors that all threads share. Each row's terms nearly cancel, so sums stay between 1 and 2.
/// As a parameter they need no registers, whose banks could not feed three operands every cycle.
pub type Terms<T> = [[T; ROWS]; TERMS];
/// The factors of one thread.
pub type Factors<T> = [T; COLUMNS];
pub type Tile = [f16; SIDE * SIDE];
/// The factors of one warp: two left ones, the same two negated, and two right ones.
pub type Tiles = [[Tile; 2]; 3];

/// How long a warp works, and how long it leaves the other units alone after each lap.
#[plain]
pub struct Pace {
    pub nanoseconds: u64,
    pub rest: u64,
}

/// What one warp did.
#[plain]
pub struct Tally {
    pub rounds: u64,
    /// The sum of the bits of all its sums.
    pub checksum: u64,
}

pub trait Float: GpuFloat + Plain {
    fn bits(self) -> u64;
}

impl Float for f32 {
    fn bits(self) -> u64 {
        self.to_bits().into()
    }
}

impl Float for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

/// Each thread adds the same products to its sums, round after round.
///
/// Floats from 1 to 2 are evenly spaced, so a product moves a sum by the same number of steps
/// wherever the sum is. A flipped bit is therefore never rounded away, and the CPU can tell the
/// result of any number of rounds from one.
#[kernel(<f32>, <f64>)]
// With iterators the sums would be kept in memory, not in registers.
#[allow(clippy::needless_range_loop)]
pub fn multiply_add<T: Float>(
    a: Terms<T>,
    factors: &[Factors<T>],
    start: T,
    pace: Pace,
    tallies: Global<Tally>,
) {
    let b = factors[thread::thread_idx_x()];
    let mut sums = [[start; COLUMNS]; ROWS];
    let rounds = repeat(pace, || {
        for term in 0..TERMS {
            for row in 0..ROWS {
                for column in 0..COLUMNS {
                    sums[row][column] = a[term][row].mul_add(b[column], sums[row][column]);
                }
            }
        }
    });
    report(rounds, sums.as_flattened(), tallies);
}

/// Each warp adds four products of tiles to its sums, and then, round after round, takes them away and
/// adds them again.
///
/// All values are whole numbers, and the sums stay from 2^23 to 2^24, where floats are one apart. So
/// every GPU's tensor cores are exact, and a flipped bit stays.
#[kernel]
pub fn multiply_tiles(tiles: &[Tiles], start: f32, pace: Pace, tallies: Global<Tally>) {
    let [plus, minus, right] = &tiles[thread::thread_idx_x() / warp::SIZE];
    let [plus, minus] = [plus, minus].map(|[a, b]| [Left::load(a, SIDE), Left::load(b, SIDE)]);
    let right = [Right::load(&right[0], SIDE), Right::load(&right[1], SIDE)];
    let mut sums = [Sums([start; 8]); 4];
    let mut add = |left: &[Left; 2]| {
        for (i, sum) in sums.iter_mut().enumerate() {
            sum.add_product(&left[i / 2], &right[i % 2]);
        }
    };
    add(&plus);
    let rounds = repeat(pace, || {
        add(&minus);
        add(&plus);
    });
    report(rounds, sums.map(|it| it.0).as_flattened(), tallies);
}

/// Does rounds until the time is up, and counts them. So the units of any GPU all end together.
#[inline(always)]
fn repeat(pace: Pace, mut round: impl FnMut()) -> u64 {
    /// The clock is slow to read.
    const LAP: u64 = 16;
    let (start, mut rounds) = (thread::nanoseconds(), 0);
    loop {
        (0..LAP).for_each(|_| round());
        rounds += LAP;
        if rounds == MOST_ROUNDS || warp::any(thread::nanoseconds() - start >= pace.nanoseconds) {
            return rounds;
        }
        if pace.rest > 0 {
            thread::nanosleep(pace.rest as u32);
        }
    }
}

#[inline(always)]
fn report<T: Float>(rounds: u64, sums: &[T], mut tallies: Global<Tally>) {
    let mut checksum = sums.iter().map(|sum| sum.bits()).fold(0, u64::wrapping_add);
    for distance in [16, 8, 4, 2, 1] {
        checksum = checksum.wrapping_add(warp::shuffle_down(checksum, distance));
    }
    if warp::lane_id() == 0 {
        tallies[thread::index_1d() / warp::SIZE] = Tally { rounds, checksum };
    }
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
