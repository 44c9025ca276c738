//! A linker may ask for every symbol that cust names, even in code that is never called.

use std::path::{Path, PathBuf};
use std::{fs, process::Command};

/// Where cargo keeps cust's sources.
fn cust_sources() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    // Other platforms' packages may not have been downloaded.
    cargo.args(["metadata", "--format-version=1", "--filter-platform=host-tuple"]);
    let metadata: serde_json::Value =
        serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let cust = metadata["packages"].as_array().unwrap().iter().find(|it| it["name"] == "cust");
    Path::new(cust.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("src")
}

/// The code of every file under `path`, without comments.
fn code_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_in(&entry.unwrap().path())).collect(),
        Err(_) => {
            let text = fs::read_to_string(path).unwrap();
            text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
        }
    }
}

#[test]
fn every_function_that_cust_names_is_defined() {
    let code = code_in(&cust_sources());
    let is_entry_point = |word: &&str| {
        word.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    let names: Vec<&str> =
        code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_entry_point).collect();
    assert!(names.contains(&"cuLaunchKernel"));

    let defined = include_str!("../src/entry_points.rs");
    let missing: Vec<_> =
        names.iter().filter(|name| !defined.contains(&format!(" {name}("))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
