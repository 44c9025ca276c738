//! A folder in which cargo is run.

use ptx_builder::workspace_root;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use toml_edit::{DocumentMut, value};

pub struct Folder {
    pub path: PathBuf,
    variables: Vec<(&'static str, String)>,
}

impl Folder {
    /// A path with awkward characters, at which there is nothing yet.
    pub fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("Zoë's {name}"));
        let _ = fs::remove_dir_all(&path);
        Self {
            path,
            variables: vec![("CBE_DEVICE", "emulator".into()), ("RUST_BACKTRACE", "0".into())],
        }
    }

    /// Sets a variable of the environment for all later commands.
    pub fn set(&mut self, name: &'static str, value: &str) {
        self.variables.push((name, value.into()));
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path.join(file).with_file_name("")).unwrap();
        fs::write(self.path.join(file), text).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path.join(file)).unwrap();
        assert!(text.contains(old), "no {old:?} in {file}");
        self.write(file, text.replacen(old, new, 1));
    }

    /// Runs cargo with the words of `line`. Asserts that it succeeds, and gives all that it said.
    #[track_caller]
    pub fn passes(&self, line: &str) -> String {
        self.cargo(line, true)
    }

    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        self.cargo(line, false)
    }

    #[track_caller]
    fn cargo(&self, line: &str, succeeds: bool) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(line.split(' ')).current_dir(&self.path).envs(self.variables.clone());
        // Building takes far longer here than running does. So the crates from elsewhere are those that
        // the checkout has built already, and the rest are not optimised.
        cargo
            .env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        cargo.envs([("CARGO_PROFILE_DEV_OPT_LEVEL", "0"), ("CARGO_INCREMENTAL", "0")]);
        cargo.env("CBE_NO_WINDOW", "1").env_remove("CARGO_TARGET_DIR");
        let output = cargo.output().unwrap();
        let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert_eq!(output.status.success(), succeeds, "cargo {line}:\n{said}");
        said
    }
}

/// The checkout's manifest, with no optimisation for its slowest packages to build. The emulator's is
/// at `emulator_level`.
pub fn quick_manifest(emulator_level: i64) -> DocumentMut {
    let text = fs::read_to_string(workspace_root().join("Cargo.toml")).unwrap();
    let mut manifest: DocumentMut = text.parse().unwrap();
    let packages = &mut manifest["profile"]["dev"]["package"];
    for name in ["classroom", "driver", "reports", "trace"] {
        packages[name]["opt-level"] = value(0);
    }
    packages["emulator"]["opt-level"] = value(emulator_level);
    manifest
}

/// Runs `cargo xtask new` as if in the checkout at `root`.
#[track_caller]
pub fn xtask_new(root: &Path, arguments: &[&Path]) {
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    xtask.arg("new").args(arguments).env("CARGO_MANIFEST_DIR", root.join("xtask"));
    let output = xtask.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
pub fn has(said: &str, parts: &[&str]) {
    for part in parts {
        assert!(said.contains(part), "no {part:?} in:\n{said}");
    }
}

/// Asserts that the compiler gave one error, besides the lines that sum up.
#[track_caller]
pub fn has_one_error(said: &str, parts: &[&str]) {
    let is_summary = |line: &&str| line.contains("could not compile");
    let errors = said.lines().filter(|line| line.starts_with("error") && !is_summary(line));
    assert_eq!(errors.count(), 1, "{said}");
    has(said, parts);
}
