//! The checkout, which has the sources of `gpu-std`.

use std::path::{Path, PathBuf};
use std::{env, sync::LazyLock};

/// Flags for `cargo build --bin NAME` that give the libraries the features that `cargo test` gives
/// them, whichever program is named. So they are built only once.
pub const ONE_BUILD: [&str; 2] = ["--workspace", "--examples"];

/// The folder that holds `platform`. PTX names source files relative to it.
pub fn workspace_root() -> &'static Path {
    static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
        let built = Path::new(env!("CARGO_MANIFEST_DIR"));
        running_root().or_else(|| root_above(built)).unwrap_or(built.into())
    });
    &ROOT
}

/// The checkout that this program is run in, if any. Cargo rebuilds nothing when one is moved or copied,
/// so it need not be the one that the program was built in.
pub fn running_root() -> Option<PathBuf> {
    let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let places = [package, env::current_dir().ok(), env::current_exe().ok()];
    places.iter().flatten().find_map(|place| root_above(place))
}

fn root_above(place: &Path) -> Option<PathBuf> {
    let is_root = |it: &&Path| it.is_absolute() && it.join("platform/ptx-builder").is_dir();
    place.ancestors().find(is_root).map(Into::into)
}
