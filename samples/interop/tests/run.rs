use testkit::{Sample, Status, sample};

const INTEROP: Sample = sample!();

#[test]
fn the_books_pattern() {
    let picture = INTEROP.picture("--size 512 --variant pattern-copy");
    for (place, shade) in [((0, 0), 128), ((264, 256), 254), ((256, 264), 1), ((100, 200), 208)] {
        let [red, green, blue] = picture[place].0;
        assert!(green.abs_diff(shade) <= 1 && (red, blue) == (0, 0), "{place:?}");
    }
}

#[test]
fn copies_pass_at_any_size_and_sharing_passes_or_says_why_not() {
    for size in [1, 17, 101] {
        for row in INTEROP.passes(&format!("--size {size}")).variants {
            let excused = row.name.ends_with("shared")
                && row.reason.is_some_and(|why| why.contains("OpenGL"));
            assert!(row.status == Status::Passed || excused, "{}", row.name);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs EGL, such as Mesa's"]
fn with_no_display_the_picture_is_read_back_from_opengl() {
    let report = INTEROP.passes("--size 64 --variant heat-copy");
    assert!(report.variants[0].figures["opengl"].is_string());
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_opengl_the_copies_still_run() {
    let mut command = INTEROP.command("--size 32");
    let report = testkit::passed(command.env("__EGL_VENDOR_LIBRARY_FILENAMES", "/no/such/file"));
    let statuses: Vec<_> = report.variants.iter().map(|row| row.status).collect();
    assert_eq!(statuses, [Status::Passed, Status::Skipped].repeat(3));
    assert!(report.variants[0].figures["opengl"].is_null());
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn the_window_shows_the_picture() {
    let flags = "--size 512 --variant pattern-copy";
    let (saved, window) = (INTEROP.picture(flags), INTEROP.window(flags));
    window.shows(|shown| *shown == saved);
    assert!(window.closes_on_escape().contains("OpenGL draws in the window"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn the_window_animates_the_right_way_up() {
    let window = INTEROP.window("--size 128 --variant heat-copy --check off");
    window.animates();
    // The cold source lies above the hot one, and is not mirrored below it.
    window.shows(|shown| shown[(224, 424)][0] < 50 && shown[(224, 511 - 424)][0] > 50);
    assert!(window.closes_on_escape().contains("OpenGL draws in the window"));
}
