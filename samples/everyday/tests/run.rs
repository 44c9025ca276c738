use testkit::{Sample, Status, sample};

const EVERYDAY: Sample = sample!();

#[test]
fn any_size() {
    EVERYDAY.passes_at(&[1, 2, 255, 256, 257, 4097, 64_001]);
}

/// The benchmark pairs a variant with the peer's row of the same name.
#[test]
fn each_of_the_ten_passes_by_default_and_has_a_twin() {
    let peer = include_str!("../../../bench/peers/everyday.cu");
    let variants = EVERYDAY.passes("").variants;
    assert_eq!(variants.len(), 10);
    for row in variants {
        assert_eq!(row.status, Status::Passed, "{}", row.name);
        assert!(peer.contains(&format!("measure(\"{}\"", row.name)), "{} has no twin", row.name);
    }
}

#[test]
fn knows_its_memory() {
    EVERYDAY.knows_its_memory("--size 500000 --variant saxpy", "--size 1500000 --variant saxpy");
}
