//! Turns LLVM's verbose output into the PTX that ships.

use crate::{Error, Result};
use std::collections::BTreeSet;

const KERNEL_MACRO: &str = "platform/gpu-std/src/kernel.rs";

/// Points each `.loc` at the kernel author's line, moves the directives that `gpu-std` writes in
/// `asm!` to where PTX wants them, and drops comments and unused labels.
pub(crate) fn tidy(verbose: &str, authors_files: &[String]) -> Result<String> {
    let mut files: Vec<String> = Vec::new();
    let mut shared = BTreeSet::new();
    let mut lines = Vec::new();
    let (mut last_loc, mut prologue) = (String::new(), None);
    for line in verbose.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let code = code.trim_end();
        match code.split_whitespace().collect::<Vec<_>>()[..] {
            [] | [".file", ..] => {}
            [".section", ..] => break,
            // After a call of a `.noreturn` function NVIDIA's JIT drops the `exit`, and then keeps
            // the registers of whatever code comes next alive through the call.
            [".noreturn"] => {}
            [".noreturn;"] => lines.push(";".to_owned()),
            [".maxnreg", count] => {
                let body = lines.iter().rposition(|line| line == "{").unwrap_or(0);
                lines.insert(body, format!(".maxnreg {count}"));
                prologue = prologue.map(|index: usize| index + 1);
            }
            [label] if label.starts_with("$L__tmp") || label.starts_with("$L__func_") => {}
            [".shared", ..] | [".extern", ".shared", ..] => _ = shared.insert(code.trim()),
            [".extern", ".func", .., name] if name != "vprintf" => {
                return Err(Error::Undefined(name.to_owned()));
            }
            [".loc", ..] => {
                let Some(place) = authors_place(comment, authors_files) else { continue };
                // What `#[kernel]` adds is not the author's. It joins the lines next to it.
                if place.file == KERNEL_MACRO {
                    if last_loc.is_empty() {
                        prologue.get_or_insert(lines.len());
                    }
                    continue;
                }
                let loc = format!("\t.loc {} {} 0", number(&mut files, place.file), place.line);
                if loc != last_loc {
                    last_loc.clone_from(&loc);
                    lines.pop_if(|line: &mut String| line.starts_with("\t.loc "));
                    lines.insert(prologue.take().unwrap_or(lines.len()), loc);
                }
            }
            _ => {
                // Each function states its own first line.
                if code == "}" {
                    (last_loc, prologue) = (String::new(), None);
                }
                // Lines from `asm!` are indented as their Rust source was.
                let indent = if code.starts_with([' ', '\t']) { "\t" } else { "" };
                lines.push(format!("{indent}{}", code.trim_start()));
            }
        }
    }

    crate::constants::skip_round_trips(&mut lines);
    let files = files.iter().zip(1..).map(|(path, number)| format!(".file {number} {path:?}"));
    let top = lines.iter().position(|line| line.starts_with(".address_size")).map_or(0, |i| i + 1);
    lines.splice(top..top, files.chain(shared.into_iter().map(str::to_owned)));
    Ok(lines.join("\n") + "\n")
}

#[derive(Debug, PartialEq)]
struct Place {
    file: String,
    line: u32,
}

/// The innermost place in the author's own code, from a comment that lists where an instruction
/// was inlined: `atomic.rs:39:24 @[ dot.rs:12:8 @[ dot.rs:30:5 ] ]`. In a library function that was
/// not inlined, the outermost place.
fn authors_place(comment: &str, authors_files: &[String]) -> Option<Place> {
    let frames = comment.trim_end_matches([' ', ']']).split(" @[ ").filter_map(place);
    let mut frames: Vec<Place> = frames.filter(|place| place.line != 0).collect();
    if let Some(index) = frames.iter().position(|place| authors_files.contains(&place.file)) {
        return Some(frames.swap_remove(index));
    }
    // `core` is compiled from inside its folder, which its paths therefore lack.
    let mut place = frames.pop()?;
    if !place.file.starts_with("platform/") && !place.file.starts_with("library/") {
        place.file.insert_str(0, "library/core/src/");
    }
    Some(place)
}

/// Reads `file:line` or `file:line:column`.
fn place(frame: &str) -> Option<Place> {
    fn last_number(text: &str) -> Option<(&str, u32)> {
        let (rest, digits) = text.rsplit_once(':')?;
        Some((rest, digits.parse().ok()?))
    }
    let last = last_number(frame.trim())?;
    let (file, line) = last_number(last.0).unwrap_or(last);
    Some(Place { file: file.replace('\\', "/"), line })
}

/// The number of `file` in `.file` directives, which count from 1.
fn number(files: &mut Vec<String>, file: String) -> usize {
    1 + files.iter().position(|known| *known == file).unwrap_or_else(|| {
        files.push(file);
        files.len() - 1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlined_library_code_takes_the_innermost_line_of_its_author() {
        let chain = " library/core/src/a.rs:39:24 @[ my lab/k.rs:12 @[ my lab/k.rs:30:5 ] ]";
        let place = authors_place(chain, &["my lab/k.rs".into()]);
        assert_eq!(place, Some(Place { file: "my lab/k.rs".into(), line: 12 }));
    }
}
