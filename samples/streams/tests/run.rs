use testkit::{Exit, Sample, sample};

const STREAMS: Sample = sample!();

#[test]
fn any_size() {
    STREAMS.passes_at(&[1, 257, 1_000_003]);
}

#[test]
fn the_result_does_not_depend_on_the_chunks() {
    for chunk in [1, 7, 1000] {
        STREAMS.passes(&format!("--size 100 --chunk {chunk} --blocks 2 --threads 3"));
    }
    STREAMS.ends("--size 1e5 --chunk 1", Exit::Usage, "raise --chunk");
}
