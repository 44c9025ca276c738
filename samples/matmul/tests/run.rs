use testkit::{Exit, sample};

#[test]
fn any_size_works() {
    sample!().passes_at(&[1, 17, 129]);
    sample!().passes("--size 70 --rows 1 --columns 33");
    // The emulator has four multiprocessors, so this takes the large blocks.
    sample!().passes("--size 385 --columns 20 --variant tuned");
    sample!().ends("--size 8 --rows 9", Exit::Usage, "at most --size");
}

/// Each variant's error, and how many tiles `tuned` had redone.
fn errors(flags: &str) -> (impl Fn(&str) -> f64 + use<>, u64) {
    let rows = sample!().passes(flags).variants;
    let redone = rows.last().unwrap().figures["tiles_redone"].as_u64().unwrap();
    (
        move |name: &str| {
            rows.iter().find(|it| it.name == name).unwrap().figures["error"].as_f64().unwrap()
        },
        redone,
    )
}

#[test]
fn tuned_is_as_accurate_as_f32_and_plain_tensor_cores_are_not() {
    let (error, redone) = errors("--size 256 --rows 32 --columns 48");
    assert!(error("tuned") < 2.0 * error("naive") && error("tensor") > 100.0 * error("naive"));
    assert_eq!(redone, 0);
}

#[test]
fn magnitudes_too_far_apart_for_f16_go_to_the_f32_units() {
    for (spread, is_redone) in [(6, false), (40, true)] {
        let (error, redone) = errors(&format!("--size 128 --rows 100 --spread {spread}"));
        assert!(error("tuned") < 2.0 * error("naive"), "{spread}");
        assert_eq!(redone > 0, is_redone);
    }
}
