//! `cargo xtask new`: a working sample to start from.

use anyhow::{Context, Result, ensure};
use ptx_builder::{Toolchain, workspace_root};
use std::{fs, path::Path, process::ExitCode};

/// Each file's path and text. `{{name}}` and `{{module}}` are filled in.
const TEMPLATE: [(&str, &str); 3] = [
    ("kernels-gpu/src/{{module}}.rs", include_str!("../template/kernel.rs.in")),
    ("samples/{{name}}/src/main.rs", include_str!("../template/main.rs.in")),
    ("samples/{{name}}/Cargo.toml", include_str!("../template/manifest.toml")),
];

/// Rust's keywords, and the names that already mean something in the kernels' crate.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield core ptx";

pub fn run(name: &str) -> Result<ExitCode> {
    check_name(workspace_root(), name)?;
    // Without it the new kernel would stop every sample from building.
    Toolchain::find()?;
    for path in create(workspace_root(), name)? {
        println!("Wrote {path}");
    }
    println!("Run it with `cargo run -p {name}`. Before you commit, run `cargo xtask ptx`.");
    Ok(ExitCode::SUCCESS)
}

fn fill(text: &str, name: &str) -> String {
    text.replace("{{name}}", name).replace("{{module}}", &name.replace('-', "_"))
}

fn check_name(root: &Path, name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    ensure!(
        name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(is_allowed),
        "`{name}` will not do: use lower-case letters, digits and hyphens, as in `my-sample`"
    );
    ensure!(!RESERVED.split(' ').any(|word| word == name), "`{name}` cannot name a Rust module");
    for path in TEMPLATE.map(|(path, _)| fill(path, name)) {
        ensure!(!root.join(&path).exists(), "{path} exists already");
    }
    let packages = fs::read_to_string(root.join("Cargo.lock")).unwrap_or_default();
    ensure!(!packages.contains(&format!("name = \"{name}\"")), "another package is named {name}");
    Ok(())
}

fn create(root: &Path, name: &str) -> Result<Vec<String>> {
    let lib = "kernels-gpu/src/lib.rs";
    let old = fs::read_to_string(root.join(lib)).context(lib)?;
    let module = fill("pub mod {{module}};", name);
    let mut lines: Vec<&str> = old.lines().collect();
    let next = lines.iter().position(|line| line.starts_with("pub mod ") && **line > *module);
    lines.insert(next.unwrap_or(lines.len()), &module);

    let files = TEMPLATE.map(|(path, text)| (fill(path, name), fill(text, name)));
    let write = |(path, text): (String, String)| {
        let file = root.join(&path);
        let written =
            fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(file, text));
        written.with_context(|| format!("cannot write {path}")).map(|()| path)
    };
    files.into_iter().chain([(lib.to_owned(), lines.join("\n") + "\n")]).map(write).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_would_break_the_workspace_or_lose_work_are_refused() {
        for name in ["", "My Sample", "../x", "9lives", "loop", "lib", "dot", "sums", "image"] {
            assert!(check_name(workspace_root(), name).is_err(), "{name}");
        }
        check_name(workspace_root(), "a-name-that-is-free-2").unwrap();
    }
}
