//! A project of its own. One test takes it through every step, so that it is built only once.

use crate::folder::{Folder, has, has_one_error, quick_manifest, xtask_new};
use ptx_builder::workspace_root;
use std::fs;

const MAIN: &str = "src/main.rs";
const KERNELS: &str = "kernels/src/lib.rs";

#[test]
#[ignore = "needs the kernel toolchain: cargo xtask setup"]
fn a_project_of_its_own() {
    let mut project = Folder::new("project");
    xtask_new(workspace_root(), &["my-blur".as_ref(), "--outside".as_ref(), &project.path]);
    // With the checkout's profile, it can use what the checkout has built.
    let mut config = quick_manifest(3);
    config.retain(|key, _| key == "profile");
    project.write(".cargo/config.toml", config.to_string());
    has(&project.passes("run"), &["All 100000 values are right."]);
    let again = project.passes("run");
    assert!(!again.contains("Compiling"), "{again}");

    a_mistake_on_the_host_is_named(&project);
    a_fault_is_reported_whatever_the_program_does(&project);
    a_mistake_that_only_the_gpu_minds_gets_one_error(&project);
    the_examples_pass(&project);
    other_crates_compute_as_on_the_host(&project);
    the_host_can_load_the_ptx_itself(&project);

    project.set("CBE_PROFILE", "1");
    has(&project.passes("run"), &["sectors per"]);
    project.set("CBE_DEVICE", "gpu:x");
    has(&project.fails("run"), &["CBE_DEVICE is `gpu:x`", "CUDA_ERROR_NO_DEVICE"]);
}

fn a_mistake_on_the_host_is_named(project: &Folder) {
    let original = fs::read_to_string(project.path.join(MAIN)).unwrap();
    for (right, wrong, words) in [
        ("(&input, 3.0,", "(&values, 3.0,", "`DeviceBuffer::from_slice` makes a buffer"),
        (", &mut output)", ")", "too few arguments"),
        (", &mut output)", ", &mut output, 4)", "too many arguments"),
        ("launch!(scale<", "launch!(f32::sqrt<", "mark it `#[kernel]`"),
        (
            "let _context = cust::quick_init()?;",
            "let _no_context = ();",
            "start with `let _context",
        ),
        ("let _context =", "let _ =", "the context has been dropped"),
    ] {
        project.write(MAIN, original.replacen(right, wrong, 1));
        let said = project.fails("run --quiet");
        has_one_error(&said, &[words]);
        assert!(said.lines().count() < 32 && !said.contains("panicked"), "{said}");
    }
    project.write(MAIN, original);
}

fn a_fault_is_reported_whatever_the_program_does(project: &Folder) {
    project.edit(KERNELS, "output[i] =", "thread::sync_threads(); output[i] =");
    has(
        &project.fails("run"),
        &["barrier that not all threads reach", "10 | thread::sync_threads()"],
    );
    project.edit(KERNELS, "thread::sync_threads(); output[i] =", "output[i / 2] =");
    let report = ["race in global memory in kernel `scale`", "lib.rs:10", "output[i / 2] = factor"];
    has(&project.fails("run"), &report);
    project.edit(MAIN, "    let results =", "    return Ok(());\n    let results =");
    has(&project.fails("run"), &report);
}

fn a_mistake_that_only_the_gpu_minds_gets_one_error(project: &Folder) {
    project.edit(KERNELS, "factor * input[i]", "std::process::id() as f32 * factor * input[i]");
    has_one_error(
        &project.fails("build"),
        &["do not compile for the GPU", "lib.rs:10", "cfg(not("],
    );
}

fn the_examples_pass(project: &Folder) {
    project.passes("add pictures glam@0.34");
    project.passes("add -p kernels glam@0.34 --features bytemuck");
    project.passes("add -p kernels rand_xoshiro@0.8");
    project.write("photo.png", fs::read(workspace_root().join("docs/gallery/ray.png")).unwrap());
    for (example, arguments) in [("blur", " photo.png blurred.jpg"), ("pi", ""), ("n-body", "")] {
        let read = |file| fs::read(workspace_root().join("docs/examples").join(example).join(file));
        project.write(MAIN, read("main.rs").unwrap());
        project.write(KERNELS, read("kernels.rs").unwrap());
        project.passes("clippy --workspace -- -Dwarnings");
        has(&project.passes(&format!("run{arguments}")), &["the CPU agrees."]);
    }
    assert!(project.path.join("blurred.jpg").is_file());
}

fn other_crates_compute_as_on_the_host(project: &Folder) {
    project.passes("add -p kernels libm@0.2 sha2@0.11");
    project.write(MAIN, include_str!("programs/crates_main.rs"));
    project.write(KERNELS, include_str!("programs/crates_kernels.rs"));
    has(&project.passes("run"), &["the CPU agrees."]);
}

fn the_host_can_load_the_ptx_itself(project: &Folder) {
    fs::remove_file(project.path.join("kernels/build.rs")).unwrap();
    project.passes("add --build ptx-builder");
    project.passes("remove kernels");
    project.write("build.rs", include_str!("programs/rust_cuda_build.rs"));
    project.write(MAIN, include_str!("programs/rust_cuda_main.rs"));
    project.write(KERNELS, include_str!("programs/rust_cuda_kernels.rs"));
    has(&project.passes("run"), &["[2, 4, 6]"]);
    project.edit(KERNELS, "2 *", "3 *");
    has(&project.passes("run"), &["[3, 6, 9]"]);
}
