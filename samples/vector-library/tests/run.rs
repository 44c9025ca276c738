use cbe_vector::{Gpu, Input};
use cust::{context::Context, device::Device, sys};
use testkit::sample;

#[test]
fn any_size() {
    sample!().passes_at(&[1, 257, 131_073, 1_000_003]);
}

#[test]
fn the_callers_context_stays_current() {
    let choice = std::env::var("CBE_DEVICE").unwrap_or("emulator".into()).parse().unwrap();
    let ordinals = driver::select(choice).unwrap();
    let [ours, callers] = [0, ordinals.len() - 1].map(|i| Device::get_device(ordinals[i]).unwrap());
    let current = || {
        let mut context = std::ptr::null_mut();
        // SAFETY: the pointer is to a local.
        launch::checked(unsafe { sys::cuCtxGetCurrent(&mut context) }).unwrap();
        context
    };
    let add = |gpu: &Gpu| {
        let mut c = [2.0];
        gpu.add(Input::Values(&[7.0]), Input::Output, &mut c).unwrap();
        assert_eq!(c, [9.0]);
    };

    let gpu = Gpu::new(ours).unwrap();
    add(&gpu);
    assert!(current().is_null());
    let context = Context::new(callers).unwrap();
    add(&gpu);
    assert_eq!(current(), context.as_raw());
}

#[cfg(target_os = "linux")]
mod from_cpp {
    use std::{path::Path, process::Command};

    /// Compiles `source` against the library, and runs it with each of `devices`.
    fn run<const N: usize>(source: &str, devices: [Option<&str>; N]) -> [(bool, String); N] {
        let folder = testkit::tempdir().unwrap();
        let program = folder.path().join("program");
        // Cargo puts the library beside the test.
        let test = std::env::current_exe().unwrap();
        let libraries = test.parent().unwrap();
        let mut compile = Command::new("c++");
        compile.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")));
        compile.args(["-std=c++17", "-Wall", "-Werror", "-rdynamic", "-Iinclude", source, "-o"]);
        compile.arg(&program).arg("-L").arg(libraries).args(["-lcbe_vector", "-pthread", "-ldl"]);
        assert!(compile.status().unwrap().success());

        devices.map(|device| {
            let mut command =
                testkit::Sample(program.to_str().unwrap().to_owned().leak()).command("");
            command.env("LD_LIBRARY_PATH", libraries).envs(device.map(|name| ("CBE_DEVICE", name)));
            let output = command.output().unwrap();
            (
                output.status.success(),
                String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
            )
        })
    }

    #[test]
    #[ignore = "needs a C++ compiler"]
    fn the_caller_times_both_and_shows_errors() {
        let [good, misspelt, absent] =
            run("caller/main.cpp", [None, Some("gpus"), Some("gpu:999")]);
        assert!(
            good.0 && good.1.contains("cbe_add_gpu") && good.1.ends_with("passed\n"),
            "{good:?}"
        );
        assert!(!misspelt.0 && misspelt.1.contains("expected auto, gpu"), "{misspelt:?}");
        assert!(!absent.0 && absent.1.starts_with("error: there is "), "{absent:?}");
    }

    #[test]
    #[ignore = "needs a C++ compiler"]
    fn the_header_keeps_its_promises() {
        assert_eq!(run("tests/contract.cpp", [None]), [(true, String::new())]);
    }
}
