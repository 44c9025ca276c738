//! `run-all` with faulty samples and faulty GPUs.

use crate::machine::Machine;
use reports::Exit;
use std::process::{Command, Stdio};
use std::{fs, thread::sleep, time::Duration};

#[test]
fn a_good_machine_passes_on_every_gpu() {
    let machine = Machine::with_gpus("").samples("good headless multi-gpu");
    let said = machine.run("cbe run-all", Exit::Passed);
    said.has("5 passed, 0 failed, 2 skipped").has("there is no display").has("GB/s");
    said.has("good on gpu:1: passed").has("multi-gpu on gpu: passed").lacks("No GPU").lacks("SLOW");

    let run = machine.run("cbe run-all --json --only GOOD --device gpu:1", Exit::Passed).json();
    assert_eq!(run["samples"].as_array().unwrap().len(), 1);
    assert_eq!([&run["status"], &run["samples"][0]["device"]], ["passed", "gpu:1"]);
}

#[test]
fn the_emulator_is_not_taken_for_a_gpu() {
    let said = Machine::bare().samples("good").run("cbe run-all --or-emulator", Exit::Passed);
    said.ends_with("No GPU was tested.").lacks("GB/s");
}

#[test]
fn each_fault_fails_the_run_and_is_named() {
    for (sample, exit, reason) in [
        ("wrong", Exit::Failed, "element 3 is"),
        ("hang", Exit::Failed, "hung, and was killed after 2 s"),
        ("crash", Exit::Failed, "crashed (signal: 11"),
        ("crash_at_exit", Exit::Failed, "crashed (signal: 11"),
        ("silent", Exit::Failed, "ended without a report"),
        ("bad_exit", Exit::Failed, "reported \"passed\", but exited with 1"),
        ("bad_variant", Exit::Failed, "reported a pass that its variants do not bear out"),
        ("unchecked", Exit::Failed, "reported a pass that its variants do not bear out"),
        ("elsewhere", Exit::Failed, "reported a pass, but not on gpu:1"),
        ("starved", Exit::Machine, "memory ran out"),
    ] {
        let machine = Machine::with_gpus("").samples("good").samples(sample);
        let limit = if sample == "hang" { 2 } else { 60 };
        let said =
            machine.run(&format!("cbe run-all --json --device gpu:1 --time-limit {limit}"), exit);
        said.has(&format!("{sample} on gpu:1 FAILED: {reason}")).has("1 passed, 1 failed");

        let run = said.json();
        let log = run["samples"].as_array().unwrap().iter().find_map(|it| it["log"].as_str());
        assert!(fs::read_to_string(log.unwrap()).unwrap().contains(&format!("{sample} starts")));
        assert_eq!(run["status"], "failed");
    }
}

#[test]
fn one_bad_gpu_of_two_is_named_and_the_other_is_tested() {
    let said = Machine::with_gpus("").samples("good picky").run("cbe run-all", Exit::Failed);
    said.has("3 passed, 1 failed").ends_with("FAILED: picky on gpu:1.");

    for faults in ["cuDevicePrimaryCtxRetain@0=46", "major@0=6"] {
        let said = Machine::with_gpus(faults).samples("good").run("cbe run-all", Exit::Machine);
        said.has("good on gpu:1: passed").ends_with("FAILED: preflight on gpu:0.");
    }
}

#[test]
fn a_bit_flip_or_a_crash_during_burn_fails_the_run() {
    for (fault, reason) in
        [("flip_memory@1=500000", "wrong memory"), ("cuLaunchKernel@1=crash", "crashed")]
    {
        let machine = Machine::with_gpus(&format!("{fault} program=cbe-burn")).samples("burn");
        let said = machine.run("cbe run-all --burn 0.1", Exit::Failed);
        said.has(reason).has("burn on gpu:0: passed").ends_with("FAILED: burn on gpu:1.");
    }
}

#[test]
fn slow_memory_and_a_slow_link_are_flagged() {
    let faults = "memory_gbs@1=150 generation@1=1 host_gbs@1=1.6";
    let said = Machine::with_gpus(faults).samples("good").run("cbe run-all", Exit::Passed);
    said.has("% of 320 SLOW").ends_with("SLOW: gpu:1 memory, gpu:1 upload, gpu:1 download.");
}

#[test]
fn a_run_in_which_nothing_passed_fails() {
    let said = Machine::with_gpus("").samples("headless").run("cbe run-all", Exit::Machine);
    said.ends_with("FAILED: nothing passed.");
    Machine::bare().run("cbe run-all", Exit::Usage).has("there are no samples");
}

#[test]
fn the_list_of_samples_outranks_the_folder() {
    let machine =
        Machine::bare().samples("good wrong").file("samples.txt", "\u{feff}good\r\nlost\r\n");
    let said = machine.run("cbe run-all --device emulator", Exit::Failed);
    said.has("lost on emulator FAILED: cannot run").has("1 passed, 1 failed").lacks("wrong");
}

#[test]
fn a_plain_program_is_judged_by_its_exit_code_on_each_gpu() {
    let machine = Machine::with_gpus("").samples("plain").file("samples.txt", "plain:plain");
    let said = machine.run("cbe run-all", Exit::Failed);
    said.has("plain on gpu:0: passed").has("not on gpu:1").ends_with("FAILED: plain on gpu:1.");
}

#[test]
fn mistakes_in_flags_are_refused() {
    let machine = Machine::bare().samples("good");
    machine.run("cbe run-all --only god", Exit::Usage).has("no sample named `god`: there are good");
    machine.run("cbe run-all --junit no/such.xml", Exit::Usage).has("cannot write no/such.xml");
    machine.run("cbe run-all --time-limit nan", Exit::Usage).has("number of seconds");
    machine.run("cbe run-all --device cpu", Exit::Usage).has("expected auto");
}

#[test]
fn junit_has_every_outcome_and_keeps_text_as_text() {
    let machine = Machine::with_gpus("major@0=6").samples("good headless wrong");
    machine.run("cbe run-all --junit run.xml --node a<b", Exit::Failed);
    let text = fs::read_to_string(machine.path("run.xml")).unwrap();
    let xml = roxmltree::Document::parse(&text).unwrap();
    let all = |tag: &'static str, attribute| -> Vec<&str> {
        let nodes = xml.descendants().filter(|node| node.has_tag_name(tag));
        nodes.filter_map(|node| node.attribute(attribute)).collect()
    };
    assert_eq!(all("testsuites", "name"), ["a<b"]);
    assert_eq!(all("testcase", "name"), ["gpu:0", "good", "headless", "wrong"]);
    assert_eq!(all("skipped", "message"), ["there is no display"]);
    assert_eq!(all("testcase", "classname")[..2], ["a<b.preflight", "a<b.gpu:1"]);
    let failures = all("failure", "message");
    let texts =
        xml.descendants().filter(|node| node.has_tag_name("failure")).filter_map(|it| it.text());
    assert!(
        texts
            .zip(["older than sm_70", "element 3 is"])
            .filter(|(text, reason)| text.contains(reason))
            .count()
            == 2
    );
    assert!(failures[0].contains("older than sm_70") && failures[1].contains("is <7> &"), "{text}");
}

/// The signal goes to `cbe` alone, which is harder on it than a terminal's Ctrl-C.
#[test]
fn no_child_outlives_it() {
    for signal in ["TERM", "KILL"] {
        let machine = Machine::bare().samples("hang");
        let mut cbe =
            machine.command("cbe run-all --device emulator").stdout(Stdio::null()).spawn().unwrap();
        let child: u32 =
            wait_for(|| fs::read_to_string(machine.path("pid")).ok()?.trim().parse().ok());
        let kill = format!("kill -s {signal} {}", cbe.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(!cbe.wait().unwrap().success());
        let is_alive = || {
            fs::read_to_string(format!("/proc/{child}/stat")).is_ok_and(|it| !it.contains(") Z"))
        };
        wait_for(|| (!is_alive()).then_some(()));
    }
}

#[track_caller]
fn wait_for<T>(condition: impl Fn() -> Option<T>) -> T {
    let attempt = |_| {
        sleep(Duration::from_millis(10));
        condition()
    };
    (0..3000).find_map(attempt).expect("it happens within half a minute")
}
