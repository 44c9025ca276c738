use child::{Limits, Usage};
use std::{process::Command, time::Duration};

const LONG: Duration = Duration::from_secs(60);

fn actor(role: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_child-actor"));
    command.arg(role);
    command
}

#[test]
fn a_program_is_stopped_at_any_limit() {
    let brief = Duration::from_millis(50);
    let spin = |time, processor, memory_bytes| {
        let limits = Limits { time, usage: Some(Usage { processor, memory_bytes }) };
        limits.run(&mut actor("spin")).unwrap().status.unwrap_err().to_string()
    };
    assert_eq!(spin(brief, LONG, u64::MAX), "more than 50ms");
    assert_eq!(spin(LONG, brief, u64::MAX), "more than 50ms");
    assert_eq!(spin(LONG, LONG, 0), "more than 0 MiB of memory");
}

#[test]
fn both_ends_of_a_long_output_are_kept() {
    let text = child::run(actor("talk"), LONG).unwrap().stdout;
    assert!(text.starts_with("first\n") && text.ends_with("last\n"));
    assert_eq!(text.len(), 16 << 20);
}

/// The child holds a lock for as long as it lives.
#[test]
#[cfg(any(target_os = "linux", windows))]
fn a_child_ends_when_its_parent_is_killed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let comes_to_be = |held: bool| {
        (0..6000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            file.as_file().try_lock().map(|()| file.as_file().unlock()).is_err() == held
        })
    };
    let mut parent = actor("run").arg("lock").arg(file.path()).spawn().unwrap();
    assert!(comes_to_be(true));
    parent.kill().and_then(|()| parent.wait()).unwrap();
    assert!(comes_to_be(false));
}
