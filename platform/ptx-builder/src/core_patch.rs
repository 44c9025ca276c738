//! Changes how `core` panics, so that ordinary kernels never reach `core::fmt`.
//!
//! Formatting calls through function pointers. A kernel that can reach it takes some 50 registers a
//! thread and a stack, which halves occupancy. With these edits a failed bounds check or a fixed
//! message goes straight to a small function in `gpu_std::panic`.

use crate::{Error, Result, at, sources};
use std::fs;
use std::path::Path;

/// In `panicking.rs`, the first of each left side becomes the right.
const EDITS: [(&str, &str); 3] = [
    // Inlining `panic_fmt` settles at compile time whether a message is fixed.
    ("inline(never), cold)]", "inline(always))]"),
    (
        "    // NOTE This function never crosses",
        "    if let Some(text) = fmt.as_str() { gpu_std_panic_text(text, Location::caller()) } //",
    ),
    (
        r#"panic!("index out of bounds: the len is {len} but the index is {index}")"#,
        "gpu_std_panic_index(index, len, Location::caller())",
    ),
];

const DECLARATIONS: &str = r#"
unsafe extern "Rust" {
    safe fn gpu_std_panic_text(text: &str, place: &Location<'_>) -> !;
    safe fn gpu_std_panic_index(index: usize, len: usize, place: &Location<'_>) -> !;
}
"#;

/// Writes the edited module into `scratch`, and returns a `lib.rs` for `core_src` that uses it.
/// The installed sources stay as they are.
pub(crate) fn patched_root(core_src: &Path, scratch: &Path) -> Result<String> {
    let mut module = sources::read(&core_src.join("panicking.rs"))?;
    for (old, new) in EDITS {
        module = replace(&module, old, new)?;
    }
    let path = scratch.join("panicking.rs");
    fs::write(&path, module + DECLARATIONS).map_err(at(&path))?;

    let root = sources::read(&core_src.join("lib.rs"))?;
    // Source on standard input cannot include files. These two hold only documentation.
    let root = replace(&root, "#![doc = include_str!", "//")?;
    let root = replace(&root, r#"include!("primitive_docs.rs");"#, "")?;
    replace(&root, "pub mod panicking;", &format!("#[path = {path:?}] pub mod panicking;"))
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    if !text.contains(old) {
        return Err(Error::NoToolchain);
    }
    Ok(text.replacen(old, new, 1))
}
