//! Faults on single cards of an eight-GPU node. Each must name its card, and no other.

use crate::cards::HGX;
use crate::machine::{Machine, Said};
use reports::Exit;

/// Card 0 is healthy, and each of the next has one fault and the words for it.
#[track_caller]
fn each_is_named(line: &str, exit: Exit, faults: &[(&str, &str)]) -> Said {
    let on_card =
        |(gpu, (fault, _)): (usize, &(&str, &str))| fault.replace('=', &format!("@{}=", gpu + 1));
    let settings = Vec::from_iter(faults.iter().enumerate().map(on_card)).join(" ");
    let said = Machine::of(HGX, &settings).samples("burn").run(line, exit);
    let complaints = said
        .all
        .split("\nerror: ")
        .flat_map(|it| it.split("warning: "))
        .skip(usize::from(!said.all.starts_with("error")));
    let complaints = Vec::from_iter(complaints.map(|it| it.trim_start_matches("error: ")));
    for (gpu, (fault, words)) in (1..).zip(faults) {
        let is_it = |it: &&str| {
            it.starts_with(&format!("gpu:{gpu}"))
                && it.lines().take(2).any(|line| line.contains(words))
        };
        assert!(complaints.iter().any(is_it), "{fault} is not named:\n{}", said.all);
    }
    assert!(!complaints.iter().any(|it| it.starts_with("gpu:0")), "{}", said.all);
    said
}

#[test]
fn memory_with_a_bad_record() {
    let faults = [
        ("ecc=1", "1 since the driver was loaded"),
        ("ecc_ever=3", "3 in the card's life, and no repair"),
        ("rows=9 rows_failed=1", "the remapping of a row has failed"),
        ("rows=1 rows_pending=1", "waiting for a reset"),
        ("pages=58 pages_corrected=2", "retired 60 pages"),
        ("pages=1 pages_corrected=0 pages_pending=1", "waiting for a reset"),
        ("sram=5 ecc_ever=5 sram_worn=1", "its SRAM has passed"),
    ];
    each_is_named("cbe doctor", Exit::Machine, &faults);
}

#[test]
fn errors_under_load() {
    let faults = [
        ("ecc_later=1", "uncorrected ECC errors: 1"),
        ("rows_pending_later=1", "repairs of its memory: 1"),
        ("replays_later=200", "PCIe replays: 200"),
        ("xid=79", "Xid 79"),
        ("nvlinks_down_later=2", "NVLinks lost: 2"),
        ("nvlink_recoveries_later=1", "NVLink recoveries: 1"),
        ("nvlink_retries_later=100000", "NVLink retries: 100000"),
    ];
    each_is_named("cbe doctor", Exit::Failed, &faults);
}

#[test]
fn what_is_no_fault_gets_a_remark() {
    let faults = [
        ("ecc_ever=2 rows=2", "uncorrected errors ever: 2, remapped rows: 2"),
        ("ecc_ever=1 sram=1", "uncorrected errors ever: 1"),
        ("corrected_later=4", "corrected ECC errors: 4"),
        ("replays_later=2", "PCIe replays: 2"),
        ("xid=31", "Xid 31"),
        ("nvlink_retries_later=3", "NVLink retries: 3"),
    ];
    each_is_named("cbe doctor", Exit::Passed, &faults).has("18 of 18 up");
}

#[test]
fn cards_below_their_peers() {
    let faults = [
        ("lanes=8 host_gbs=27", "PCIe lanes: 8, where 16 is usual"),
        ("memory_gbs=2300", "memory: 23"),
        ("nvlinks_down=1", "NVLinks up: 17, where 18 is usual"),
        ("peer_gbs=180", "copies with other GPUs: 14 of them are slow"),
        ("generation=3 host_gbs=13", "upload with all: 13 GB/s, where 55 is usual"),
    ];
    each_is_named("cbe doctor", Exit::Passed, &faults).has("180 SLOW");
    each_is_named(
        "cbe doctor",
        Exit::Passed,
        &[("direct=0 peer_gbs=30", "copies with other GPUs")],
    )
    .has("30* SLOW");
}

#[test]
fn one_slow_pair() {
    let said = Machine::of(HGX, "slow_to@5=2").run("cbe doctor --json", Exit::Passed);
    said.has("gpu:5 to gpu:2: 55 GB/s, where 370 is usual");
    let report = said.json();
    assert_eq!([&report["pairs"], &report["slow"]].map(|it| it.as_array().unwrap().len()), [56, 1]);
}

#[test]
fn pairs_are_judged_by_the_best_of_their_kind() {
    let doctor = |faults| Machine::of(HGX, faults).run("cbe doctor", Exit::Passed);
    doctor("gpus=4 peer_gbs@1=50 peer_gbs@2=50").has("gpu:0 to gpu:1: 50 GB/s, where 370");
    doctor("gpus=4 direct@2=0 peer_gbs@2=20").has("gpu:2 copies with other GPUs");
    doctor("gpus=2 nvlinks_down=18").has("gpu:1: none of its 18 NVLinks is up");
    // A narrower slot, and a third card beside two with a bridge.
    doctor("gpus=4 lanes@3=8 best_lanes@3=8 host_gbs@3=27 peer_gbs@3=20").lacks("SLOW");
    doctor("gpus=3 nvlinks_down@2=18 peer_gbs@2=20").lacks("SLOW");
}

#[test]
fn nodes_are_judged_by_the_others() {
    let mut head = Machine::with_gpus("");
    for (name, faults) in [("a", ""), ("b", ""), ("c", "direct=0 peer_gbs=20"), ("d", "gpus=1")] {
        let node = Machine::of(HGX, &format!("{faults} gpus=2")).samples("good");
        let run = node.run(&format!("cbe run-all --json --node {name}"), Exit::Passed);
        head = head.file(&format!("{name}.json"), run.stdout);
    }
    let said = head.run("cbe report a.json b.json c.json d.json a.json", Exit::Passed);
    said.has("c: gpu:0 to gpu:1: 20 GB/s, where 370").has("d: GPUs: 1, where 2 is usual");
    said.has("a: 2 reports have this name");
}

#[test]
fn a_clock_that_is_held_down_fails() {
    let card = Machine::of(HGX, "gpus=1 throttle=2 megahertz=345 max_megahertz=1980");
    card.samples("burn").run("cbe-burn --seconds 2", Exit::Failed).has("stays at 345 of 1980 MHz");
}

#[test]
fn copies_that_go_wrong() {
    each_is_named(
        "cbe doctor",
        Exit::Failed,
        &[("flip_peer=77", "wrong data: gpu:1 to gpu:0, gpu:1 to gpu:2")],
    );
    let machine = Machine::of(HGX, "gpus=3 cuMemcpyPeer@2=skip");
    machine.run("cbe doctor", Exit::Failed).has("gpu:2: copies between GPUs gave wrong data");
    let said = Machine::with_gpus("cuMemcpyPeer@1=crash").run("cbe doctor", Exit::Failed);
    said.has("copying between GPUs crashed").has("from gpu:1 to gpu:0");
}

#[test]
fn burn_names_the_card_and_the_unit() {
    let faults = "flip_in@1=wmma.mma flip_in@2=fma.rn.f32 flip_in@3=fma.rn.f64 flip_memory@4=524287 \
        ecc_later@5=1 throttle_later@6=32 celsius_later@7=87";
    let said = Machine::of(HGX, faults)
        .samples("burn")
        .run("cbe-burn --seconds 1.5 --memory 50%", Exit::Failed);
    said.has("gpu:0 passed")
        .has("gpu:1: wrong arithmetic in tensor")
        .has("gpu:2: wrong arithmetic in f32");
    said.has("gpu:3: wrong arithmetic in f64");
    said.has(
        "gpu:4: wrong memory: 1 of 32768 groups of 16 bytes changed, the first at byte 0x7fff0",
    );
    said.has("gpu:5: it recorded errors under load (uncorrected ECC errors: 1)");
    said.has("gpu:6: throttled by heat").has("gpu:7: stopped at 87 °C: the limit is 87 °C");
}
