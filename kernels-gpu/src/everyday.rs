//! Ten kernels of the kinds that come after the book, with no tricks for speed. Each has a twin in
//! CUDA C++, in `bench/peers/everyday.cu`. Matrices and images are stored row by row.

use gpu_std::prelude::*;

/// Each thread scales one element of `x`, and adds it to `y`.
#[kernel]
pub fn saxpy(a: f32, x: &[f32], mut y: Global<f32>) {
    let i = thread::index_1d();
    if i < y.len() {
        y[i] += a * x[i];
    }
}

/// Each thread turns one pixel's red, green and blue bytes into a level of grey.
#[kernel]
pub fn to_grey(rgb: &[u8], mut grey: Global<u8>) {
    let i = thread::index_1d();
    if i < grey.len() {
        let (red, green, blue) = (rgb[3 * i] as f32, rgb[3 * i + 1] as f32, rgb[3 * i + 2] as f32);
        grey[i] = (0.299 * red + 0.587 * green + 0.114 * blue) as u8;
    }
}

/// The filter reaches this many pixels each way, so it is a square of side `FILTER`.
pub const RADIUS: usize = 2;
pub const FILTER: usize = 2 * RADIUS + 1;

/// Each thread weighs the pixels around its own. The edge stands in for those beyond it.
#[kernel]
pub fn convolve(image: &[f32], weights: &[f32], mut filtered: Global<f32>, side: usize) {
    let (x, y) = thread::index_2d();
    if x >= side || y >= side {
        return;
    }
    let mut sum = 0.0;
    for j in 0..FILTER {
        for i in 0..FILTER {
            let row = (y + j).saturating_sub(RADIUS).min(side - 1);
            let column = (x + i).saturating_sub(RADIUS).min(side - 1);
            sum += weights[j * FILTER + i] * image[row * side + column];
        }
    }
    filtered[y * side + x] = sum;
}

/// Each thread multiplies one row of the matrix by `x`.
#[kernel]
pub fn matrix_times_vector(matrix: &[f32], x: &[f32], mut y: Global<f32>) {
    let row = thread::index_1d();
    if row < y.len() {
        let values = &matrix[row * x.len()..(row + 1) * x.len()];
        y[row] = values.iter().zip(x).map(|(a, b)| a * b).sum();
    }
}

/// The same for a sparse matrix, in CSR form: a row's entries run from its start to the next row's.
#[kernel]
pub fn sparse_times_vector(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    mut y: Global<f32>,
) {
    let row = thread::index_1d();
    if row < y.len() {
        let mut sum = 0.0;
        for entry in starts[row] as usize..starts[row + 1] as usize {
            sum += values[entry] * x[columns[entry] as usize];
        }
        y[row] = sum;
    }
}

/// Threads in a block. `scan_blocks` needs exactly this many.
pub const THREADS: usize = 256;

/// Each thread finds the sum of its block's values up to and including its own. Every round doubles
/// how far back the sums reach.
#[kernel]
pub fn scan_blocks(values: &[u32], mut sums: Global<u32>) {
    let mut cache = shared_array![u32; THREADS];
    let (i, me) = (thread::index_1d(), thread::thread_idx_x());
    cache[me] = if i < values.len() { values[i] } else { 0 };

    let mut reach = 1;
    while reach < THREADS {
        // The last round's writes come before this round's reads...
        thread::sync_threads();
        let earlier = if me >= reach { cache[me - reach] } else { 0 };
        // ...and those before this round's writes.
        thread::sync_threads();
        cache[me] += earlier;
        reach *= 2;
    }
    if i < sums.len() {
        sums[i] = cache[me];
    }
}

/// Combines one value from each lane of a warp, and gives the result to all of them.
fn across_warp(mut value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for distance in [16, 8, 4, 2, 1] {
        value = combine(value, warp::shuffle_xor(value, distance));
    }
    value
}

/// Each warp turns one row of scores into shares that add up to 1. Each lane takes every 32nd column.
#[kernel]
pub fn softmax(scores: &[f32], mut shares: Global<f32>, rows: usize, columns: usize) {
    let (row, lane) = (thread::index_1d() / warp::SIZE, thread::index_1d() % warp::SIZE);
    if row >= rows {
        return;
    }
    let scores = &scores[row * columns..(row + 1) * columns];
    let mine = || (lane..columns).step_by(warp::SIZE);

    // Taking the highest score off all of them changes no share, and keeps `exp` from overflowing.
    let highest = mine().map(|i| scores[i]).fold(f32::NEG_INFINITY, f32::max);
    let highest = across_warp(highest, f32::max);
    let total = mine().map(|i| (scores[i] - highest).exp()).sum();
    let total = across_warp(total, |a, b| a + b);
    for i in mine() {
        shares[row * columns + i] = (scores[i] - highest).exp() / total;
    }
}

#[plain]
pub struct Body {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub mass: f32,
}

/// Added to every squared distance, so that a body's pull on itself is 0 and not NaN.
pub const SOFTENING: f32 = 0.01;

/// Each thread adds up the pull of all the bodies on one of them.
#[kernel]
pub fn gravity(bodies: &[Body], mut accelerations: Global<[f32; 3]>) {
    let i = thread::index_1d();
    if i >= bodies.len() {
        return;
    }
    let me = bodies[i];
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for other in bodies {
        let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
        let squared = dx * dx + dy * dy + dz * dz + SOFTENING;
        let pull = other.mass / (squared * squared.sqrt());
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
    }
    accelerations[i] = [ax, ay, az];
}

/// Each thread labels one point with its nearest centroid, or with the first of several as near.
#[kernel]
pub fn nearest_centroid(
    points: &[f32],
    centroids: &[f32],
    mut labels: Global<u32>,
    dimensions: usize,
) {
    let i = thread::index_1d();
    if i >= labels.len() {
        return;
    }
    let point = &points[i * dimensions..(i + 1) * dimensions];
    let (mut nearest, mut least) = (0, f32::INFINITY);
    for (label, centroid) in centroids.chunks(dimensions).enumerate() {
        let squared: f32 = point.iter().zip(centroid).map(|(p, c)| (p - c) * (p - c)).sum();
        if squared < least {
            (nearest, least) = (label, squared);
        }
    }
    labels[i] = nearest as u32;
}

/// Each thread finds how many of the `sorted` numbers are below its key.
#[kernel]
pub fn binary_search(sorted: &[u32], keys: &[u32], mut places: Global<u32>) {
    let i = thread::index_1d();
    if i >= keys.len() {
        return;
    }
    let key = keys[i];
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = (low + high) / 2;
        if sorted[middle] < key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    places[i] = low as u32;
}
