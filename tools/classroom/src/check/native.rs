//! Builds a host lab into a program: the student's file, the lab's kernels and check, and this crate.

use super::{Unable, confine};
use crate::course::{Course, Lab};
use anyhow::{Context, Result, ensure};
use ptx_builder::{Error, ONE_BUILD, workspace_root};
use serde::Deserialize;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// What the program is made of, and so what a student can use.
const CRATES: [&str; 5] = ["anyhow", "classroom", "cust", "gpu_std", "launch"];

/// The flags with which rustc finds those crates.
pub struct Libraries(Vec<OsString>);

/// What is needed of cargo's messages.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    target: Target,
    filenames: Vec<PathBuf>,
    linked_paths: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Target {
    name: String,
}

fn tool(name: &str) -> Command {
    let mut command = Command::new(env::var_os(name.to_uppercase()).unwrap_or(name.into()));
    command.current_dir(workspace_root());
    command
}

impl Libraries {
    /// Cargo has built them already, for this program.
    pub fn find() -> Result<Self> {
        let mut cargo = tool("cargo");
        cargo
            .args(["build", "--quiet", "--bin=empty-lab", "--message-format=json"])
            .args(ONE_BUILD);
        let output =
            cargo.stderr(Stdio::inherit()).output().context(Unable("cannot start cargo".into()))?;
        ensure!(output.status.success(), Unable("cargo cannot build the labs".into()));

        let flag =
            |start: &str, path: &Path| OsString::from_iter([start.as_ref(), path.as_os_str()]);
        let mut flags = Vec::new();
        for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
            let Message { target: Target { name }, filenames, linked_paths } = message?;
            flags.extend(linked_paths.iter().map(|it| format!("-L{it}").into()));
            for file in filenames {
                let is = |extension: &str| file.extension() == Some(extension.as_ref());
                if is("rlib") || is(env::consts::DLL_EXTENSION) {
                    flags.extend(file.parent().map(|it| flag("-Ldependency=", it)));
                }
                if CRATES.contains(&&*name) && is("rlib") {
                    flags.push(flag(&format!("--extern={name}="), &file));
                }
            }
        }
        flags.sort();
        flags.dedup();
        Ok(Self(flags))
    }

    /// `answer` is the student's file, and `call` a closure that calls it, or nothing.
    pub fn link(
        &self,
        (course, lab): (Course, &Lab),
        (answer, ptx): (&Path, &Path),
        call: &str,
        program: &Path,
    ) -> Result<(), Error> {
        let [check, kernels] = ["check.rs", "kernels.rs"].map(|name| course.file(lab, name));
        let call = if call.is_empty() { "|_| todo!()" } else { call };
        let name = lab.name;
        // The kernels are in a module of the same name as when they were compiled.
        let main = format!(
            "#[path = {check:?}] mod check;
            #[path = {kernels:?}] mod file;
            #[path = {answer:?}] mod answer;
            use {{classroom::host, file as kernels, gpu_std::pixel::Rgba}};
            fn main() -> std::process::ExitCode {{
                host::main(&classroom::Lab {{ name: {name:?}, check: check::CHECK }},\n{call})
            }}"
        );
        let [root, text] = ["main.rs", "ptx.rs"].map(|name| answer.with_file_name(name));
        let failed = |error| Error::Io(root.clone(), error);
        fs::write(&root, main).map_err(failed)?;
        fs::write(&text, format!("::gpu_std::Ptx(include_str!({ptx:?}))")).map_err(failed)?;

        let mut rustc = tool("rustc");
        rustc.arg(&root).arg("-o").arg(program).args(&self.0).env("KERNELS_PTX", text);
        rustc.args(["--edition=2024", "-Awarnings", "-Cstrip=debuginfo"]);
        rustc.arg(format!("--remap-path-prefix={}=", workspace_root().display()));
        let output = confine::output(&mut rustc, confine::LONGEST).map_err(failed)?;
        match output.status.success() {
            true => Ok(()),
            false => Err(Error::Compile(String::from_utf8_lossy(&output.stderr).into())),
        }
    }
}
