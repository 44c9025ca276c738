use testkit::{Exit, sample};

#[test]
fn values_survive_the_round_trip_at_any_size() {
    sample!().passes_at(&[1, 257, 1_000_003]);
}

#[test]
fn both_directions_are_timed() {
    for row in sample!().passes("--size 1Mi").variants {
        assert!(["upload_ms", "download_ms"].iter().all(|&key| row.figures[key].is_f64()));
    }
}

#[test]
fn refuses_more_than_the_machine_holds() {
    sample!().ends("--size 1e14", Exit::Usage, "host memory");
}
