//! `lab handout`: the students' copy of the checkout.

use super::workflow;
use crate::course::{Course, Lab, shown};
use anyhow::{Context, Result, ensure};
use ptx_builder::{RUST_VERSION, sources_in, workspace_root};
use std::path::{self, Path, PathBuf};
use std::{fs, io};

/// All that is handed out, besides the labs. Whatever else a teacher keeps in the checkout stays there.
pub(crate) const PARTS: [&str; 25] = [
    ".cargo",
    ".devcontainer",
    ".gitattributes",
    ".gitignore",
    ".vscode",
    "CHANGELOG.md",
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "bench",
    "common",
    "docs",
    "kernels-gpu",
    "labs/Cargo.toml",
    "labs/README.md",
    "labs/build.rs",
    "labs/src",
    "platform",
    "rustfmt.toml",
    "samples",
    "tests",
    "tools",
    "xtask",
];

const GRADESCOPE: [(&str, &str); 2] = [
    ("setup.sh", include_str!("../../templates/setup.sh")),
    ("run_autograder", include_str!("../../templates/run_autograder")),
];

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only these labs: names, numbers, 1-5 or week-2
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    labs: Vec<String>,
    /// Add the two scripts of a Gradescope autograder, in place of GitHub Classroom's workflow
    #[arg(long)]
    gradescope: bool,
}

pub(crate) fn run(course: Course, flags: &Flags) -> Result<()> {
    let (labs, folder) = (course.select(&flags.labs)?, path::absolute(&flags.folder)?);
    let is_free = !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut it| it.next().is_none());
    ensure!(is_free, "{} is not empty: name a new folder", shown(&folder));
    let is_inside = |part: &str| folder.starts_with(workspace_root().join(part));
    ensure!(!PARTS.into_iter().chain(["labs"]).any(is_inside), "name a folder outside the sources");
    write(course, &labs, &folder, flags.gradescope)
        .with_context(|| format!("cannot write {}", shown(&folder)))?;
    println!("{} has {} labs, with no solutions and no history.", shown(&folder), labs.len());
    Ok(())
}

fn write(course: Course, labs: &[&Lab], folder: &Path, is_for_gradescope: bool) -> Result<()> {
    // A lab's other files may be the teacher's notes, or its answer.
    let own = ["README.md", "hints.md", "starter.rs", "check.rs", "kernels.rs"];
    let files =
        labs.iter().flat_map(|lab| fs::read_dir(course.file(lab, "")).into_iter().flatten());
    let files = files.flatten().map(|it| it.path()).filter(|path| {
        let is_handed_out = own.iter().any(|it| path.ends_with(it));
        let is_answer =
            path.is_dir() || ["rs", "md"].iter().any(|it| path.extension() == Some(it.as_ref()));
        let is_used = || {
            let text = |name| fs::read_to_string(path.with_file_name(name)).unwrap_or_default();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            (text("check.rs") + &text("README.md")).contains(&*name)
        };
        let is_kept = is_handed_out || !is_answer && is_used();
        if !is_kept {
            println!("Left out {}", shown(path));
        }
        is_kept
    });
    let parts =
        PARTS.into_iter().chain(["labs/course/plan.toml"]).map(|it| workspace_root().join(it));
    for part in parts.filter(|it| it.exists()).chain(files) {
        for from in if part.is_dir() { sources_in(&part)? } else { vec![part] } {
            fs::copy(&from, with_room(folder.join(from.strip_prefix(workspace_root())?))?)?;
        }
    }

    if !is_for_gradescope {
        let path = with_room(folder.join(".github/workflows/classroom.yml"))?;
        return Ok(fs::write(path, workflow::of(labs))?);
    }
    for (name, text) in GRADESCOPE {
        fs::write(folder.join(name), text.replace("RUST_VERSION", RUST_VERSION))?;
        #[cfg(unix)]
        fs::set_permissions(
            folder.join(name),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )?;
    }
    Ok(())
}

/// Makes the folder that a file is to be in.
fn with_room(file: PathBuf) -> io::Result<PathBuf> {
    fs::create_dir_all(file.with_file_name("")).map(|()| file)
}
