//! Makes the PTX that Windows builds the same as any other system's.
//!
//! A panic names its file with a string in the PTX, which rustc spells with the host's separator.

use crate::stamp::with_slashes;

/// `ptx`, with forward slashes in each name of a source file.
pub(crate) fn forward(ptx: String) -> String {
    ptx.lines().map(|line| mended(line).unwrap_or(line.into()) + "\n").collect()
}

/// For a line such as `.global .align 1 .b8 anonymous$data[5] = {97, 46, 114, 115};`.
fn mended(line: &str) -> Option<String> {
    let (declaration, values) = line.strip_suffix("};")?.split_once(" = {")?;
    let size = declaration.strip_prefix(".global .align 1 .b8 anonymous$data")?.split_once('[')?.1;
    let bytes: Option<_> = values.split(", ").map(|value| value.parse().ok()).collect();
    let text = String::from_utf8(bytes?).ok()?;
    // Unlike a program's own strings, the name ends with a zero, which the list leaves out.
    let is_file = text.ends_with(".rs") && size == format!("{}]", text.len() + 1);
    let values = Vec::from_iter(with_slashes(&text).bytes().map(|byte| byte.to_string()));
    is_file.then(|| format!("{declaration} = {{{}}};", values.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::forward;

    #[test]
    fn only_the_name_of_a_source_file_changes() {
        let data = |text: &str, zeros: usize| {
            let values = format!("{:?}", text.as_bytes()).replace('[', "{").replace(']', "}");
            format!(".global .align 1 .b8 anonymous$data$2[{}] = {values};\n", text.len() + zeros)
        };
        assert_eq!(forward(data(r"größe\src\dot.rs", 1)), data("größe/src/dot.rs", 1));
        for own in [data(r"src\dot.rs", 0), data(r"a\b", 1)] {
            assert_eq!(forward(own.clone()), own);
        }
    }
}
