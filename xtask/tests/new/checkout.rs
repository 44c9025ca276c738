//! A new sample in a copy of the checkout. One test takes it through every step.

use crate::folder::{Folder, has, has_one_error, quick_manifest, xtask_new};
use ptx_builder::{Toolchain, sources_in, workspace_root};
use std::{fs, path::Path};

const KERNELS: &str = "kernels-gpu/src/mine.rs";
const RUN: &str = "run -p mine";

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn a_sample_of_ones_own() {
    let mut checkout = Folder::new("checkout");
    copy_checkout(&checkout.path);
    checkout.write("Cargo.toml", quick_manifest(0).to_string());
    // With the same versions, cargo would take its packages for the checkout's, and replace those.
    for manifest in ["Cargo.toml", "platform/no-toolkit/Cargo.toml"] {
        checkout.edit(manifest, "\"\nedition", "+copy\"\nedition");
    }
    xtask_new(&checkout.path, &["mine".as_ref()]);
    has(&checkout.passes(RUN), &["All 100000 values are right."]);
    checkout.passes("fmt --check -p mine -p kernels-gpu");

    a_broken_file_stops_only_its_own_sample(&checkout);
    a_readers_edits_work(&checkout);
    a_lab_is_sound_only_once_something_has_passed_it(&checkout);
    checkout.edit("samples/mine/src/main.rs", "100_000", "10");
    a_file_is_not_taken_for_another_of_its_name(&checkout);
    a_variable_of_the_environment_is_watched(&mut checkout);
    a_save_during_compilation_is_not_missed(&checkout);
}

/// The sources, and `core` for the GPU, which takes long to build.
fn copy_checkout(to: &Path) {
    let copy = |from: &Path, to: &Path| {
        for file in sources_in(from).unwrap() {
            let copy = to.join(file.strip_prefix(from).unwrap());
            fs::create_dir_all(copy.with_file_name("")).unwrap();
            // `fs::copy` may keep the time, and cargo would take the last run's build for current.
            fs::write(copy, fs::read(file).unwrap()).unwrap();
        }
    };
    copy(workspace_root(), to);
    let sysroot = Toolchain::find().unwrap().sysroot().to_owned();
    copy(&sysroot, &to.join("target/gpu").join(sysroot.file_name().unwrap()));
}

fn a_broken_file_stops_only_its_own_sample(checkout: &Folder) {
    checkout.edit(KERNELS, "thread::index_1d()", "threadIdx.x");
    has_one_error(&checkout.fails(RUN), &["`threadIdx.x` is `thread::thread_idx_x()`"]);
    checkout.edit(KERNELS, "threadIdx.x", "({");
    has(&checkout.passes("run -p hello"), &["hello: passed"]);
    checkout.edit(KERNELS, "({", "thread::index_1d()");
}

fn a_readers_edits_work(checkout: &Folder) {
    let (kernels, run) = ("kernels-gpu/src/julia.rs", "run -p julia -- --size 40");
    let picture = || fs::read(checkout.path.join("julia.png")).unwrap();
    checkout.edit(kernels, "STEPS: u32 = 200", "STEPS: u32 = 50");
    checkout.passes(run);
    let red = picture();
    checkout.edit(kernels, "Rgba::RED", "Rgba::new(0, 200, 90)");
    has(&checkout.fails(run), &["only the colours differ", "samples/julia/src/harness.rs"]);
    assert!(picture() != red);

    // The book's size is a multiple of the block's.
    checkout.edit(
        "kernels-gpu/src/vector_sum.rs",
        "block_dim_x();\n    if i < c.len()",
        "block_dim_x();\n    if true",
    );
    has(&checkout.fails("run -p vector-sum"), &["index out of bounds", "a ragged size"]);
}

fn a_lab_is_sound_only_once_something_has_passed_it(checkout: &Folder) {
    checkout.passes("run -p labs -- new my-squares");
    has(&checkout.passes("run -p labs -- verify my-squares"), &["1 of 1 labs are sound"]);
    fs::remove_dir_all(checkout.path.join("labs/solutions")).unwrap();
    has(&checkout.fails("run -p labs -- verify my-squares"), &["nothing has passed"]);
}

fn a_file_is_not_taken_for_another_of_its_name(checkout: &Folder) {
    let inner = "kernels-gpu/src/mine/dot.rs";
    checkout.write(inner, "pub const EXTRA: f32 = 0.0;");
    checkout.edit(KERNELS, "use gpu_std", "mod dot;\nuse gpu_std");
    checkout.edit(KERNELS, "input[i];", "input[i] + dot::EXTRA;");
    checkout.passes(RUN);
    checkout.edit(inner, "0.0", "1.0");
    has(&checkout.fails(RUN), &["3 * 0 came out as 1"]);
}

fn a_variable_of_the_environment_is_watched(checkout: &mut Folder) {
    let extra = r#"if option_env!("MINE").is_some() { 2.0 } else { 0.0 }"#;
    checkout.edit("kernels-gpu/src/mine/dot.rs", "1.0", extra);
    checkout.passes(RUN);
    checkout.set("MINE", "set");
    has(&checkout.fails(RUN), &["3 * 0 came out as 2"]);
}

/// A macro does the saving, after the compiler has read the file.
fn a_save_during_compilation_is_not_missed(checkout: &Folder) {
    let manifest = "[package]\nname = 'saver'\nedition = '2024'\n[lib]\nproc-macro = true";
    checkout.write("platform/saver/Cargo.toml", manifest);
    checkout.write("platform/saver/src/lib.rs", include_str!("programs/saver.rs"));
    checkout.passes("add -p kernels-gpu saver");
    checkout.write("kernels-gpu/src/mine/dot.rs", "pub const EXTRA: f32 = 0.0; saver::save!();");
    has(&checkout.fails(RUN), &["3 * 0 came out as 4"]);
}
