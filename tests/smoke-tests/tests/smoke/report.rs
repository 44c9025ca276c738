//! `report`, on what `run-all` really prints.

use crate::machine::Machine;
use reports::Exit;
use serde_json::Value;

fn run_on(machine: Machine, node: &str, exit: Exit) -> Value {
    machine.run(&format!("cbe run-all --json --node {node}"), exit).json()
}

fn good(node: &str) -> Value {
    run_on(Machine::with_gpus("").samples("good"), node, Exit::Passed)
}

#[test]
fn failed_missing_and_slow_nodes_are_named() {
    let slow = run_on(Machine::with_gpus("memory_gbs@1=212").samples("good"), "c", Exit::Passed);
    let runs = [
        good("a.example.org"),
        run_on(Machine::with_gpus("").samples("picky"), "b", Exit::Failed),
        slow,
        run_on(Machine::with_gpus("cuInit=803").samples("good"), "d", Exit::Machine),
        run_on(
            Machine::bare().samples("good").variable("CBE_DEVICE", "emulator"),
            "e",
            Exit::Passed,
        ),
    ];
    let add =
        |head: Machine, (i, run): (_, &Value)| head.file(&format!("{i}.json"), run.to_string());
    let head = runs.iter().enumerate().fold(Machine::bare(), add);

    let line = "cbe report 0.json 1.json 2.json 3.json 4.json --nodes A,b,c,d,e,f";
    let said = head.run(line, Exit::Failed);
    said.has("b: picky on gpu:1: element 3").has("c: gpu:1 memory: 212 GB/s, where 272 is usual");
    said.has("d: preflight: the driver library and").has("e: it ran on the emulator");
    said.ends_with("3 of 6 FAILED: b,d,e\n1 of 6 MISSING: f\n1 of 6 SLOW: c\n1 of 6 passed.");

    head.run("cbe report 0.json 2.json", Exit::Passed).has("SLOW: c");
    head.run("cbe report 0.json --nodes a,f", Exit::Failed).has("MISSING: f");
    head.run("cbe report --nodes a", Exit::Failed).has("MISSING: a");
    head.run("cbe report 4.json", Exit::Passed).ends_with("No GPU was tested.");
}

/// Slurm's commands are stood in for: node n2 has a broken driver, and n3 never runs.
#[test]
fn the_slurm_script_reports_on_every_node() {
    let slurm = r#"
        srun() {
            echo "srun $1"
            while [[ $1 == --* ]]; do shift; done
            SLURMD_NODENAME=n1 "$@"
            SLURMD_NODENAME=n2 FAULTS="cuInit=802 $FAULTS" "$@"
            return 1
        }
        scontrol() { printf 'n%s\n' 1 2 3; }
        squeue() { echo 1-00:09:58; }
        SLURM_JOB_ID=7 SLURM_JOB_NODELIST='n[1-3]'
    "#;
    let script = slurm.to_owned() + include_str!("../../../../tools/cbe/smoke-test.sbatch");
    let head = Machine::with_gpus("").samples("good wrong").file("job", script);
    let said = head.run("/bin/bash job --only good", Exit::Failed);
    said.has("n2: preflight: the fabric manager").has("FAILED: n2").has("MISSING: n3");
    said.has("srun --time=1447");
    assert!(head.path("cbe-7/n1.json").exists() && head.path("cbe-7/report.html").exists());
    head.run("/bin/bash job --burn 45000 --pulse", Exit::Usage).has("--time=1510").lacks("srun");
    let said = head.variable("CBE_MINUTES", "2000").run("/bin/bash job", Exit::Usage);
    said.has("pass --time=2005 to sbatch").lacks("srun");
}

#[test]
fn the_page_has_outliers_first_and_keeps_text_as_text() {
    let machine = Machine::with_gpus("memory_gbs@1=100").samples("burn wrong");
    let run =
        machine.run("cbe run-all --burn 0.3 --json --node z<script> --html own.html", Exit::Failed);
    let head = machine.file("z.json", run.stdout).file("a.json", good("a").to_string());
    head.run("cbe report a.json z.json --nodes m --html all.html", Exit::Failed);
    for (file, count) in [("own.html", 3), ("all.html", 6)] {
        let page = std::fs::read_to_string(head.path(file)).unwrap();
        assert!(page.contains("z&lt;script&gt;") && page.contains("is &lt;7&gt; &amp;"), "{page}");
        assert!(["<script", "http", "src="].iter().all(|it| !page.contains(it)), "{page}");
        assert_eq!(page.matches("<figure").count(), count);
        let places = ["gpu:1 memory: 100 GB/s", "Power, W", "Clock, MHz", "class=\"pairs\""]
            .map(|it| page.find(it).unwrap());
        assert!(
            places.is_sorted() && page.find("<h2>z&lt;") < page.find("<h2>a ").or(Some(usize::MAX))
        );
    }
    head.run("cbe report --html a.json z.json", Exit::Usage).has("would be lost");
}

/// `run-all --json` of version 0.1.0, on one of this folder's fake machines.
#[test]
fn a_report_of_the_first_release_opens() {
    let head = Machine::bare().file("old.json", include_str!("../../fakes/report-0.1.0.json"));
    let said = head.run("cbe report old.json --html old.html", Exit::Passed);
    said.has("2 x Tesla T4").ends_with("1 of 1 passed.");
}

#[test]
fn a_file_that_is_not_a_report_is_named() {
    let whole = good("a").to_string();
    let saved_on_windows = format!("\u{feff}{whole}\r\n");
    let head = Machine::bare().file("good.json", saved_on_windows);
    head.run("cbe report good.json", Exit::Passed).ends_with("1 of 1 passed.");
    head.run("cbe report absent.json", Exit::Usage).has("absent.json: No such file");

    let newer = whole.replacen("\"format\":1", "\"format\":2", 1);
    for (contents, reason) in [
        (&whole.as_bytes()[..whole.len() / 2], "it is cut short"),
        (b"", "it is cut short"),
        (b"passed", "it is not JSON"),
        (b"[1, 2]", "it is not from `run-all --json`"),
        (br#"{"format": 1, "sample": "dot", "status": "passed"}"#, "it is not from `run-all"),
        (newer.as_bytes(), "it is in format 2"),
        (b"\xff\xfe{\0}\0", "stream did not contain valid UTF-8"),
    ] {
        std::fs::write(head.path("bad.json"), contents).unwrap();
        let said = head.run("cbe report good.json bad.json", Exit::Usage);
        said.has(&format!("bad.json: {reason}")).lacks("good.json");
    }
}
