//! Finding the Rust files that PTX is built from.

use crate::{Result, at, stamp};
use std::fs;
use std::path::{Path, PathBuf};

/// The folders that every kernel's PTX depends on, relative to the workspace root.
pub(crate) const PLATFORM: [&str; 3] =
    ["platform/gpu-std/src", "platform/gpu-std/macros/src", "platform/ptx-builder/src"];

/// A Rust file with `#[kernel]` functions. It becomes one PTX module.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelFile(PathBuf);

impl KernelFile {
    pub fn new(path: &Path) -> Result<Self> {
        std::path::absolute(path).map(Self).map_err(at(path))
    }

    /// The kernel files in a package's `src`.
    pub fn all_in(package: &Path) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for path in rust_files(&package.join("src"))? {
            let text = read(&path)?;
            if text
                .lines()
                .any(|line| line.trim_start().starts_with('#') && line.contains("kernel]"))
            {
                found.push(Self::new(&path)?);
            }
        }
        Ok(found)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The file's name without `.rs`.
    pub fn name(&self) -> String {
        stem(&self.0)
    }

    /// Where its package keeps its PTX.
    pub fn committed_ptx(&self) -> PathBuf {
        let package = self.0.ancestors().nth(2).unwrap_or(Path::new(""));
        package.join("ptx").join(self.name() + ".ptx")
    }

    /// Its committed PTX, if that was built from the sources as they are now.
    pub fn current_ptx(&self) -> Result<Option<String>> {
        Ok(stamp::read_current(&self.committed_ptx(), stamp::platform()?))
    }

    /// This file, then the files beside it that it reaches through `crate::` or `super::` paths.
    pub(crate) fn modules(&self) -> Result<Vec<PathBuf>> {
        let mut modules = vec![self.0.clone()];
        let mut next = 0;
        while let Some(module) = modules.get(next) {
            let text = read(module)?;
            for name in path_words(&text) {
                let sibling = self.0.with_file_name(format!("{name}.rs"));
                if sibling.is_file() && !modules.contains(&sibling) {
                    modules.push(sibling);
                }
            }
            next += 1;
        }
        Ok(modules)
    }
}

/// The words of every `crate::...` and `super::...` path in `text`, grouped imports included.
fn path_words(text: &str) -> impl Iterator<Item = &str> {
    let paths = ["crate::", "super::"].into_iter().flat_map(|root| text.split(root).skip(1));
    paths.flat_map(|rest| {
        let end = if rest.starts_with('{') { ";" } else { ":; \n" };
        let path = rest.split(|c| end.contains(c)).next().unwrap_or_default();
        path.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
    })
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(at(path))
}

/// The `.rs` files directly in `folder`, in name order, without editors' hidden files.
pub(crate) fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(at(folder))?;
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.extension() == Some("rs".as_ref()) && !stem(path).starts_with('.'));
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_name_their_modules() {
        let text = "use crate::{a, b::C};\nuse crate::d;\nfn f() { super::e::g(h) }";
        assert_eq!(super::path_words(text).collect::<Vec<_>>(), ["a", "b", "C", "d", "e"]);
    }
}
