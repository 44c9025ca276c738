use testkit::{Exit, Sample, sample};

const HELLO: Sample = sample!();

#[test]
fn two_and_seven_make_nine() {
    assert_eq!(testkit::results(&HELLO.passes("")), [9.0]);
}

#[test]
fn every_thread_prints_once() {
    let output = HELLO.command("--variant print --blocks 3 --threads 50").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.matches("Hello from").count(), 150);
    assert!(text.contains("Hello from block 2, thread 49!\n"));
}

#[test]
fn more_lines_than_the_driver_keeps_are_refused() {
    HELLO.ends("--variant print --blocks 1000 --threads 1000", Exit::Usage, "printed lines");
}
