use testkit::{Sample, sample};

const MULTI_GPU: Sample = sample!();

#[test]
fn any_size() {
    MULTI_GPU.passes_at(&[1, 257, 1_000_003]);
}

#[test]
fn the_books_value_on_two_devices() {
    let report = MULTI_GPU.passes("--device emulator --size 33Mi --variant copies --check off");
    assert_eq!(testkit::results(&report)[0] as f32, 27_621_693_407_370_839_851_008.0);
}
