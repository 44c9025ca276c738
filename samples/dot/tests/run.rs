use testkit::{Exit, Sample, sample};

const DOT: Sample = sample!();

#[test]
fn the_books_value() {
    let results = testkit::results(&DOT.passes(""));
    assert_eq!(results[0] as f32, 25_723_561_574_400.0);
    assert!((results[1] / 25_723_564_731_392.0 - 1.0).abs() < 1e-6);
}

#[test]
fn any_size() {
    DOT.passes_at(&[1, 257, 1_000_003]);
}

#[test]
fn any_shape() {
    for shape in ["1 --threads 1", "5 --threads 100", "300 --threads 96", "2 --threads 1024"] {
        DOT.passes(&format!("--size 5003 --blocks {shape}"));
    }
    DOT.ends("--variant tuned --threads 100", Exit::Usage, "multiple of 32");
    DOT.ends("--variant book --size 1e6 --blocks 1 --threads 1", Exit::Usage, "f32 sum");
}
