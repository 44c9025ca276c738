//! Turns LLVM's output into the PTX that ships, and mends or refuses what LLVM gets wrong.

mod arrays;
mod constants;
mod gaps;
mod module;
mod names;
mod narrow;
mod place;
mod remainder;
mod tiles;

use crate::{Result, files, toolchain::Outputs};
use module::Module;
use std::path::Path;

/// The PTX of the kernels whose path is `wanted`, given how the compiler ended. Its sources are
/// named from `root`.
pub(crate) fn finish(
    outputs: &Outputs,
    root: &Path,
    compiled: Result<()>,
    wanted: impl Fn(&str) -> bool,
) -> Result<String> {
    let llvm_ir = outputs.llvm_ir()?;
    // LLVM stops at some of these with no word of where they are.
    gaps::refuse(&llvm_ir)?;
    compiled?;

    let mut module =
        Module::parse(&files::read(&outputs.assembly())?, &place::Libraries::of(&llvm_ir), root);
    module.kernels.retain(|kernel| wanted(&kernel.path));
    for item in &mut module.items {
        remainder::mend(&mut item.lines)?;
        item.lines.iter_mut().for_each(narrow::mend);
        constants::skip_round_trips(&mut item.lines);
        tiles::name_shared(&mut item.lines);
    }
    module.keep_what_kernels_reach()?;
    constants::check_total(&module)?;
    names::simplify(&mut module);
    Ok(module.to_string())
}
