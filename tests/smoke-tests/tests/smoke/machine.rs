//! A fake machine: a folder with `cbe`, some samples, a driver and a few system files.

use reports::Exit;
use serde_json::Value;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};
use tempfile::TempDir;

const FAKES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fakes");
static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| compile("driver", &["-lsmoke_tests"]));
static SYSTEM: LazyLock<PathBuf> = LazyLock::new(|| compile("system", &[]));

/// Builds a fake library. Cargo cannot, as the driver's must link to this package's own.
fn compile(name: &str, flags: &[&str]) -> PathBuf {
    let built = env::current_exe().unwrap().with_file_name("");
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("libfake_{name}.so"));
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--edition=2024",
        "--crate-type=cdylib",
        "-Dwarnings",
        &format!("{FAKES}/{name}.rs"),
    ]);
    rustc
        .args(flags)
        .arg("-L")
        .arg(&built)
        .arg(format!("-Clink-arg=-Wl,-rpath,{}", built.display()));
    assert!(rustc.arg("-o").arg(&library).status().unwrap().success());
    library
}

pub struct Machine {
    root: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl Machine {
    /// No GPU, no driver and no samples.
    pub fn bare() -> Self {
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_tested-cbe"), root.path().join("cbe")).unwrap();
        Self { root, variables: Vec::new() }
    }

    /// Two T4s, with the `FAULTS` that `fakes/driver.rs` describes.
    pub fn with_gpus(faults: &str) -> Self {
        Self::of(crate::cards::T4, &format!("{faults} gpus=2"))
    }

    pub fn of(cards: &str, faults: &str) -> Self {
        let machine = Self::bare().variable("FAULTS", &format!("{faults} {cards}"));
        for name in ["libcuda.so.1", "libnvidia-ml.so.1"] {
            symlink(&*DRIVER, machine.path(name)).unwrap();
        }
        machine
    }

    /// Adds the real `burn`, or fake samples that behave as `fakes/sample.sh` describes.
    pub fn samples(self, names: &str) -> Self {
        for name in names.split(' ') {
            let path = self.path(&format!("cbe-{name}"));
            match name {
                "burn" => fs::hard_link(env!("CARGO_BIN_EXE_tested-burn"), path).unwrap(),
                _ => symlink(format!("{FAKES}/sample.sh"), path).unwrap(),
            }
        }
        self
    }

    /// Adds a card to the PCI bus.
    pub fn card(self) -> Self {
        let field = |name| format!("sys/bus/pci/devices/0000:3b:00.0/{name}");
        self.file(&field("vendor"), "0x10de\n")
            .file(&field("class"), "0x030200\n")
            .file(&field("uevent"), "DRIVER=nouveau\n")
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).with_file_name("")).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn variable(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// `line` is a program of this machine and its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(self.path(words.next().unwrap()));
        command.args(words).current_dir(&self.root).env_clear().env("PATH", "/usr/bin:/bin");
        command.env("LD_PRELOAD", &*SYSTEM).env("FAKE_ROOT", self.root.path());
        command.env("TMPDIR", self.root.path()).envs(self.variables.clone());
        command
    }

    /// Runs `line`, and asserts that it ends with `exit`.
    #[track_caller]
    pub fn run(&self, line: &str, exit: Exit) -> Said {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let said = Said { all: format!("{stderr}{stdout}"), stdout };
        assert_eq!(output.status.code(), Some(exit as i32), "{line}:\n{}", said.all);
        said
    }
}

pub struct Said {
    pub stdout: String,
    pub all: String,
}

impl Said {
    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.all.contains(text), "no {text:?} in:\n{}", self.all);
        self
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.all.contains(text), "{text:?} in:\n{}", self.all);
        self
    }

    #[track_caller]
    pub fn ends_with(&self, text: &str) -> &Self {
        assert!(self.stdout.trim_end().ends_with(text), "no {text:?} at the end of:\n{}", self.all);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
