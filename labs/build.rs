//! Lists the folders in `course/`, so that adding a lab takes nothing but its folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=course");
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let course = variable("CARGO_MANIFEST_DIR").join("course");
    // The list has absolute paths, so it is made again if the checkout moves.
    println!("cargo::rerun-if-changed={}", course.display());
    let entries = fs::read_dir(course)?;
    let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    folders.retain(|folder| folder.is_dir() && !name(folder).starts_with('.'));
    folders.sort();

    let (mut modules, mut labs) = (String::new(), String::new());
    for (index, folder) in folders.iter().enumerate() {
        let (name, check) = (name(folder), folder.join("check.rs"));
        if check.is_file() {
            modules += &format!("#[path = {check:?}] mod check_{index};\n");
            labs += &format!("classroom::Lab {{ name: {name:?}, check: check_{index}::CHECK }},\n");
        } else {
            println!("cargo::warning=labs/course/{name} is left out, since it has no check.rs");
        }
    }
    let list = format!("{modules} static LABS: &[classroom::Lab] = &[{labs}];");
    fs::write(variable("OUT_DIR").join("labs.rs"), list)
}

fn name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
