//! Stale PTX never runs, even where cargo itself sees no reason to rebuild the builder.

use ptx_builder::workspace_root;
use std::process::{Command, Output};
use std::{fs, path::Path};

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().flatten() {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

/// Runs this program again as the build script of `package`, with no compiler to be found.
fn build(package: &Path, out_dir: &Path) -> Output {
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["--exact", "an_edit_in_a_copied_checkout_needs_the_toolchain", "--nocapture"]);
    script.env("AS_BUILD_SCRIPT", "1").env("PATH", "");
    script.env("CARGO_MANIFEST_DIR", package).env("OUT_DIR", out_dir).output().unwrap()
}

#[test]
fn an_edit_in_a_copied_checkout_needs_the_toolchain() {
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        return ptx_builder::build_script();
    }
    let root = tempfile::tempdir().unwrap();
    for name in ["bandwidth", "checkout", "gpu-std", "ptx-builder"] {
        let folder = Path::new("platform").join(name);
        copy(&workspace_root().join(&folder), &root.path().join(&folder));
    }
    let package = root.path().join("platform/bandwidth");
    let clean = build(&package, root.path());
    assert!(clean.status.success(), "{}", String::from_utf8_lossy(&clean.stderr));

    let kernels = package.join("src/kernels.rs");
    fs::write(&kernels, fs::read_to_string(&kernels).unwrap().replace("|=", "&=")).unwrap();
    let edited = build(&package, root.path());
    assert!(!edited.status.success());
    assert!(String::from_utf8_lossy(&edited.stderr).contains("cargo xtask setup"));
}
