use testkit::{Sample, sample};

const RIPPLE: Sample = sample!();

#[test]
fn the_books_shades() {
    let folder = testkit::tempdir().unwrap();
    let places = [(512, 512), (522, 512), (543, 512), (600, 400), (0, 0)];
    for (tick, shades) in [(1, [253, 169, 97, 128, 126]), (10, [146, 185, 124, 136, 127])] {
        let mut command = RIPPLE.command(&format!("--frames {tick} --output ripple.png"));
        testkit::passed(command.current_dir(&folder));
        let image = image::open(folder.path().join("ripple.png")).unwrap().into_rgba8();
        for ((x, y), shade) in places.into_iter().zip(shades) {
            assert!(image[(x, 1023 - y)][0].abs_diff(shade) <= 1, "tick {tick} at {x}, {y}");
        }
    }
}

#[test]
fn any_size_and_tile() {
    RIPPLE.passes_at(&[1, 17, 1001]);
    RIPPLE.passes("--size 33 --threads 1000");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn the_window_animates() {
    let window = RIPPLE.window("--size 128");
    window.animates();
    window.closes_on_escape();
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn a_display_of_few_colours_gets_a_file() {
    let (screen, folder) = (testkit::Screen::start(16), testkit::tempdir().unwrap());
    let mut command = RIPPLE.command("--size 8");
    let output = command.env("DISPLAY", &screen.display).current_dir(&folder).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("16-bit colour"));
    assert!(output.status.success() && folder.path().join("ripple.png").exists());
}
