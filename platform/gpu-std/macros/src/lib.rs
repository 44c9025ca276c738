//! The attributes of `gpu-std`. Each hands its item to an ordinary macro there, so this crate
//! needs no parser and rustc can build it without cargo.

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};
use std::path::Path;

/// Marks a function that the host can launch.
///
/// For the GPU it becomes a PTX entry point. For the host it becomes a `gpu_std::Kernel` of the
/// same name, which `launch!` checks arguments against.
#[proc_macro_attribute]
pub fn kernel(_: TokenStream, item: TokenStream) -> TokenStream {
    let path = Span::call_site().file();
    let stem = Path::new(&path).file_stem().unwrap_or_default();
    let file = stem.to_string_lossy();
    // Only a file that is a module has its PTX looked up. An editor may give no name at all.
    let is_module = file.starts_with(|c: char| c.is_ascii_alphabetic())
        && file.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let module = if is_module { &file } else { "unknown" };
    forward("__kernel", &format!("{file:?} {module}"), item)
}

/// Marks a struct of numbers that the host and kernels both use, and gives it one layout on both.
#[proc_macro_attribute]
pub fn plain(_: TokenStream, item: TokenStream) -> TokenStream {
    forward("__plain", "", item)
}

/// Builds `::gpu_std::<name>! { <first> <item> }`.
fn forward(name: &str, first: &str, item: TokenStream) -> TokenStream {
    let tokens = |text: &str| text.parse::<TokenStream>().expect("valid tokens");
    let mut input = tokens(first);
    input.extend(item);
    let mut call = tokens(&format!("::gpu_std::{name}!"));
    call.extend([TokenTree::from(Group::new(Delimiter::Brace, input))]);
    call
}
