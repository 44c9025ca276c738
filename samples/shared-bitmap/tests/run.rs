use testkit::{Exit, Sample, sample};

const BITMAP: Sample = sample!();

#[test]
fn the_books_shades() {
    let picture = BITMAP.picture("");
    let places = [(0, 0), (15, 15), (32, 32), (10, 40), (100, 200), (1023, 1023)];
    for (place, shade) in places.into_iter().zip([178, 63, 193, 153, 6, 5]) {
        let [red, green, blue] = picture[place].0;
        assert!(green.abs_diff(shade) <= 1 && (red, blue) == (0, 0), "{place:?}");
    }
}

#[test]
fn any_size_but_one_tile() {
    BITMAP.passes_at(&[1, 17, 257]);
    BITMAP.ends("--threads 64", Exit::Usage, "needs --threads 256");
}

#[test]
fn without_the_barrier_it_fails() {
    let flags = "--variant no-barrier --size 256 --device emulator --json";
    let report = BITMAP.ends(flags, Exit::Failed, "race");
    assert_eq!(report.matches("shared_bitmap.rs:").count(), 2, "both sides: {report}");
    BITMAP.ends(&format!("{flags} --check off"), Exit::Failed, "are wrong");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn the_window_shows_the_picture() {
    let (saved, window) = (BITMAP.picture("--size 512"), BITMAP.window("--size 512"));
    window.shows(|shown| *shown == saved);
    window.closes_on_escape();
}
