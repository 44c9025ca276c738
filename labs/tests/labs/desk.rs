//! A folder in which to use the labs' program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const GUARD: &str = "02-bounds-guard.rs";
pub const RIGHT: &str = "if i < values.len() { scaled[i] = values[i] * factor }";

/// A file for the second lab, with `body` on line 5.
pub fn scale(body: &str) -> String {
    "use gpu_std::prelude::*;\n#[kernel]\n\
     pub fn scale(values: &[f32], factor: f32, mut scaled: Global<f32>) {\n\
     let i = thread::index_1d();\nBODY\n}\n"
        .replace("BODY", body)
}

/// A folder to run the program in. The student's labs are in its `work`.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("my labs é").unwrap())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cbe-labs"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env("CBE_LAB_WORK", "work").env_remove("CBE_DEVICE");
        command
    }

    /// Asserts the exit code, and that the output has each of `parts`. Gives the output.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32, parts: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{text}");
        let slashed = text.replace(std::path::MAIN_SEPARATOR, "/");
        parts.iter().for_each(|part| assert!(slashed.contains(part), "no `{part}` in:\n{text}"));
        text
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn check(&self, file: String, code: i32, parts: &[&str]) -> String {
        self.write(&format!("work/{GUARD}"), file);
        self.run("check 2", code, parts)
    }
}

pub fn labs() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file such as `solution` or `starter`, of a lab such as `02-bounds-guard`.
pub fn answer(lab: &str, name: &str) -> String {
    let folder = if name == "starter" { "course" } else { "solutions" };
    fs::read_to_string(labs().join(format!("{folder}/{lab}/{name}.rs"))).unwrap()
}
