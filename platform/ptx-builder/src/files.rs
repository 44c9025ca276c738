//! Files and folders, with errors that name them.

use crate::{Result, error::at};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub(crate) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(at(path))
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let written =
        fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, contents));
    written.map_err(at(path))
}

/// Every file in and below `folder`, in name order, without hidden files, editors' files, and what
/// cargo and npm make.
pub fn all_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(at(folder))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_built = ["target", "node_modules"].contains(&&*name);
        if is_built || name.starts_with(['.', '#']) || name.ends_with('~') {
            continue;
        }
        files.extend(if entry.path().is_dir() {
            all_in(&entry.path())?
        } else {
            vec![entry.path()]
        });
    }
    files.sort();
    Ok(files)
}

/// Waits until no other process works in `folder`, and keeps it so until the result is dropped.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(at(folder))
}
