use testkit::{Exit, Sample, sample};

const REDUCE: Sample = sample!();

#[test]
fn any_size() {
    REDUCE.passes_at(&[1, 2, 3, 511, 512, 513, 8193, 300_007]);
}

#[test]
fn every_shape_gives_the_same_sum_or_says_why_not() {
    let sums = |flags: &str| testkit::results(&REDUCE.passes(&format!("--size 5001 {flags}")));
    let sum = sums("")[0];
    // An odd number of odd values.
    assert_eq!(sum.abs() % 2.0, 1.0);
    assert_eq!(sums("--threads 96 --blocks 50"), [sum; 4]);
    assert_eq!(sums("--threads 1024"), [sum; 4]);
    assert_eq!(sums("--threads 1"), [sum; 2]);
    assert_eq!(sums("--threads 45"), [sum; 2]);
    assert_eq!(sums("--threads 32 --blocks 1"), [sum]);
    assert_ne!(sums("--seed 2")[0], sum);

    REDUCE.ends("--size 99 --variant shuffle --threads 45", Exit::Usage, "multiple of 32");
    REDUCE.ends("--size 5001 --variant shared --blocks 1", Exit::Usage, "needs 10 blocks");
}
