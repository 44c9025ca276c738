//! The answers that the kernels must give, worked out on the CPU.

use crate::Sparse;
use common::memory::from_fn;
use kernels_gpu::everyday::{Body, FILTER, RADIUS, SOFTENING, THREADS};
use rayon::prelude::*;

pub fn saxpy(a: f32, x: &[f32], y: &[f32]) -> Vec<f32> {
    from_fn(x.len(), |i| a * x[i] + y[i])
}

pub fn to_grey(rgb: &[u8]) -> Vec<u8> {
    from_fn(rgb.len() / 3, |i| {
        let [red, green, blue] = [0, 1, 2].map(|channel| u32::from(rgb[3 * i + channel]));
        ((299 * red + 587 * green + 114 * blue) / 1000) as u8
    })
}

pub fn convolve(image: &[f32], weights: &[f32], side: usize) -> Vec<f32> {
    let inside = |at: usize| at.clamp(RADIUS, side - 1 + RADIUS) - RADIUS;
    from_fn(image.len(), |i| {
        let (x, y) = (i % side, i / side);
        let pixel = |tap| image[inside(y + tap / FILTER) * side + inside(x + tap % FILTER)];
        (0..FILTER * FILTER).map(|tap| weights[tap] * pixel(tap)).sum()
    })
}

pub fn matrix_times_vector(matrix: &[f32], x: &[f32]) -> Vec<f32> {
    matrix.par_chunks(x.len()).map(|row| (0..x.len()).map(|i| row[i] * x[i]).sum()).collect()
}

pub fn sparse_times_vector(Sparse { starts, columns, values }: &Sparse, x: &[f32]) -> Vec<f32> {
    let product = |entry: u32| values[entry as usize] * x[columns[entry as usize] as usize];
    starts.par_windows(2).map(|row| (row[0]..row[1]).map(product).sum()).collect()
}

pub fn scan_blocks(values: &[u32]) -> Vec<u32> {
    let mut sums = values.to_vec();
    sums.par_chunks_mut(THREADS).for_each(|block| {
        for i in 1..block.len() {
            block[i] += block[i - 1];
        }
    });
    sums
}

pub fn softmax(scores: &[f32], columns: usize) -> Vec<f32> {
    let exp = |score: &f32| f64::from(*score).exp();
    let totals: Vec<f64> =
        scores.par_chunks(columns).map(|row| row.iter().map(exp).sum()).collect();
    from_fn(scores.len(), |i| (exp(&scores[i]) / totals[i / columns]) as f32)
}

pub fn gravity(bodies: &[Body]) -> Vec<[f32; 3]> {
    let acceleration = |me: &Body| {
        let mut sum = [0.0; 3];
        for other in bodies {
            let way = [other.x - me.x, other.y - me.y, other.z - me.z].map(f64::from);
            let squared = way.iter().map(|it| it * it).sum::<f64>() + f64::from(SOFTENING);
            let pull = f64::from(other.mass) / squared.sqrt().powi(3);
            sum = [0, 1, 2].map(|axis| sum[axis] + pull * way[axis]);
        }
        sum.map(|it| it as f32)
    };
    bodies.par_iter().map(acceleration).collect()
}

pub fn nearest_centroid(points: &[f32], centroids: &[f32], dimensions: usize) -> Vec<u32> {
    let nearest = |point: &[f32]| {
        let squared = |to: &[f32]| (0..dimensions).map(|i| (point[i] - to[i]).powi(2)).sum::<f32>();
        let labelled = centroids.chunks(dimensions).map(squared).zip(0..);
        labelled.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, label)| label)
    };
    points.par_chunks(dimensions).map(nearest).collect()
}

pub fn binary_search(sorted: &[u32], keys: &[u32]) -> Vec<u32> {
    from_fn(keys.len(), |i| sorted.partition_point(|&number| number < keys[i]) as u32)
}
