//! Healthy machines, from their makers' published figures. The rates are what such cards usually reach.

use crate::machine::Machine;
use reports::Exit;

/// In a cloud, on 8 of its 16 lanes.
pub const T4: &str = "gpus=1 name=Tesla_T4 mib=15360 memory_khz=5001000 memory_bits=256 memory_gbs=272 \
    lanes=8 best_lanes=16 generation=3 best_generation=3 host_gbs=6.3 peer_gbs=5.9 direct=0 \
    celsius=60 max_celsius=85 slowdown=93 milliwatts=69500 limit_milliwatts=70000 megahertz=1200 throttle=4 \
    corrected=0 ecc=0 ecc_ever=0 pages=0 pages_corrected=1 pages_pending=0 replays=0";

/// When idle it says that it throttles for heat. Its thresholds are field values.
const LAPTOP: &str = "gpus=1 name=NVIDIA_GeForce_RTX_4060_Laptop_GPU mib=8188 memory_khz=8001000 memory_bits=128 \
    memory_gbs=238 lanes=8 best_lanes=16 generation=4 best_generation=4 host_gbs=12.4 celsius=78 zero_at=87 \
    field196=0 milliwatts=79000 megahertz=2100 throttle=36 throttle_later=4 replays=0";

const SMALL: &str = "gpus=1 name=NVIDIA_T400 mib=2048 memory_khz=5001000 memory_bits=64 memory_gbs=71 lanes=16 \
    best_lanes=16 generation=3 best_generation=3 host_gbs=12.1 celsius=66 max_celsius=94 slowdown=97 \
    megahertz=1425 throttle=0 replays=0";

/// A seventh of the multiprocessors cannot keep a quarter of the memory busy.
pub const SLICE: &str = "gpus=1 name=NVIDIA_A100-SXM4-40GB_MIG_1g.10gb slices=1 mib=9984 memory_khz=1215000 \
    memory_bits=1280 memory_gbs=230 lanes=16 best_lanes=16 generation=4 best_generation=4 host_gbs=12 \
    celsius=41 max_celsius=85 slowdown=89 milliwatts=110000 limit_milliwatts=400000 megahertz=1410 throttle=0 \
    ecc_ever=0 replays=0 nvlinks=12 nvlinks_down=12";

/// Its PCIe link carries no data.
const GB10: &str = "gpus=1 name=NVIDIA_GB10 integrated=1 mib=122570 memory_khz=8533000 memory_bits=256 \
    memory_gbs=228 lanes=1 best_lanes=16 generation=1 best_generation=5 host_gbs=58 celsius=70 zero_at=96 \
    field196=0 milliwatts=92000 megahertz=2400 throttle=0";

pub const HGX: &str = "gpus=8 name=NVIDIA_H100_80GB_HBM3 mib=81559 memory_khz=2619000 memory_bits=5120 \
    memory_gbs=3115 lanes=16 best_lanes=16 generation=5 best_generation=5 host_gbs=55 peer_gbs=370 nvlinks=18 \
    celsius=68 max_celsius=87 slowdown=89 zero_at=87 field196=0 milliwatts=699000 limit_milliwatts=700000 \
    megahertz=1700 throttle=4 corrected=0 ecc=0 ecc_ever=0 rows=0 sram=0 replays=0";

macro_rules! pass_clean {
    ($($name:ident: $cards:ident, $shown:literal;)*) => {$(
        #[test]
        fn $name() {
            let said = Machine::of($cards, "").samples("burn good").run("cbe run-all --burn 0.6", Exit::Passed);
            said.has($shown).lacks("SLOW").lacks("warning").lacks("NOT TESTED").lacks("FAILED");
        }
    )*};
}

pass_clean! {
    a_t4_on_8_lanes: T4, "PCIe 3 x8 (of PCIe 3 x16)";
    a_laptop: LAPTOP, "238 GB/s, 93% of 256";
    a_card_of_2_gb: SMALL, "71 GB/s, 89% of 80";
    a_slice_of_an_a100: SLICE, "MIG 1g.10gb";
    a_gb10: GB10, "% of 273";
    an_hgx_node: HGX, "16 passed, 0 failed";
}

#[test]
fn slices_that_went_untested_are_named() {
    let machine = Machine::of(SLICE, "slices=3").samples("good");
    let [second, third] =
        ["a1", "a2"].map(|it| format!("MIG-{}", [4, 2, 2, 2, 6].map(|n| it.repeat(n)).join("-")));
    machine.run("cbe run-all", Exit::Passed).ends_with(&format!("NOT TESTED: {second}, {third}."));
    machine
        .run("cbe doctor", Exit::Passed)
        .has("MIG-a0a0")
        .has(&format!("CUDA_VISIBLE_DEVICES={second}"));
}

#[test]
fn a_narrow_link_is_slow_unless_the_slot_is_as_narrow() {
    let machine = Machine::of(T4, "lanes=4 host_gbs=3.2");
    machine.run("cbe doctor", Exit::Passed).ends_with("SLOW: gpu:0 upload, gpu:0 download.");
    let machine = machine
        .file("sys/bus/pci/devices/0000:00:00.0/vendor", "")
        .file("sys/bus/pci/devices/max_link_width", "4\n");
    machine.run("cbe doctor", Exit::Passed).lacks("SLOW");
}
