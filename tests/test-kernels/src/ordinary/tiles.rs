//! Kernels with `f16` and tensor cores.

use gpu_std::prelude::*;
use gpu_std::tensor::{Left, Right, SIDE, Sums};

#[kernel]
pub fn narrow(values: &[f32], mut halves: Global<f16>, mut again: Global<f32>) {
    for i in thread::grid_stride(values.len()) {
        halves[i] = f16::from_f32(values[i]);
        again[i] = halves[i].to_f32();
    }
}

#[plain]
pub enum Mistake {
    None,
    HalfTheWarp,
    TileOfItsOwn,
    OffByOne,
    OddStride,
    PastTheEnd,
    UnsetRow,
    NoBarrier,
    LocalTile,
}

/// Each warp does `c += a * a`, with the left factor in shared memory.
#[kernel]
pub fn add_square(a: &[f16], mut c: Global<f32>, mistake: Mistake) {
    let (mut shared, lane) = (shared_array![Wide<f16, 8>; 2 * SIDE], warp::lane_id());
    if !matches!(mistake, Mistake::UnsetRow) || lane != 9 {
        shared[lane] = Wide(std::array::from_fn(|i| a[8 * lane + i]));
    }
    if !matches!(mistake, Mistake::NoBarrier) {
        thread::sync_threads();
    }
    if let Mistake::LocalTile = mistake {
        let mut own = [Wide([0.0; 4]); 4 * SIDE];
        own[lane] = Wide([1.0; 4]);
        return Sums::load(Wide::flatten(&own), SIDE).store(&mut c, SIDE);
    }
    let (start, stride) = match mistake {
        Mistake::HalfTheWarp if lane >= SIDE => return,
        Mistake::TileOfItsOwn => (lane / SIDE * SIDE, SIDE),
        Mistake::OffByOne => (1, SIDE),
        Mistake::OddStride => (0, SIDE + 1),
        Mistake::PastTheEnd => (0, 4 * SIDE),
        _ => (0, SIDE),
    };
    let mut sums = Sums::load(&c, SIDE);
    sums.add_product(&Left::load(Wide::flatten(&shared), SIDE), &Right::load(&a[start..], stride));
    sums.store(&mut c, SIDE);
}
