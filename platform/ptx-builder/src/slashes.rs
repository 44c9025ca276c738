//! Makes the PTX that Windows builds the same as any other system's.
//!
//! A panic, `dbg!` and `file!` name a file with a string, which rustc spells with the host's separator.

/// `ptx`, with forward slashes wherever its data names a source file.
pub(crate) fn forward(ptx: String) -> String {
    let files = ptx.lines().filter_map(|line| line.strip_prefix(".file ")?.split('"').nth(1));
    let files = Vec::from_iter(files.map(str::as_bytes));
    ptx.lines().map(|line| mended(line, &files).unwrap_or(line.into()) + "\n").collect()
}

/// For a line such as `.global .align 1 .b8 anonymous$data[5] = {97, 46, 114, 115};`.
fn mended(line: &str, files: &[&[u8]]) -> Option<String> {
    let (declaration, values) = line.strip_suffix("};")?.split_once(" = {")?;
    let size = declaration.strip_prefix(".global .align 1 .b8 anonymous$data")?.split_once('[')?.1;
    let mut bytes: Vec<u8> = values.split(", ").map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let slashed = Vec::from_iter(bytes.iter().map(|&it| if it == b'\\' { b'/' } else { it }));
    // A panic's file may be a library's. It ends with a zero, which the list leaves out.
    let is_of_panic = bytes.ends_with(b".rs") && size == format!("{}]", bytes.len() + 1);
    for file in files.iter().copied().chain(is_of_panic.then_some(&*slashed)) {
        for start in (0..slashed.len()).filter(|&start| slashed[start..].starts_with(file)) {
            bytes[start..][..file.len()].copy_from_slice(file);
        }
    }
    let values = Vec::from_iter(bytes.iter().map(u8::to_string));
    Some(format!("{declaration} = {{{}}};", values.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::forward;

    #[test]
    fn only_the_name_of_a_source_file_changes() {
        let ptx = |text: &str, zeros: usize| {
            let values = format!("{:?}", text.as_bytes()).replace('[', "{").replace(']', "}");
            let data = format!(".b8 anonymous$data$2[{}] = {values}", text.len() + zeros);
            format!(".file 1 \"src/dot.rs\"\n.global .align 1 {data};\n")
        };
        assert_eq!(forward(ptx(r"größe\src\lib.rs", 1)), ptx("größe/src/lib.rs", 1));
        assert_eq!(forward(ptx(r"[src\dot.rs:3] '\n'", 0)), ptx(r"[src/dot.rs:3] '\n'", 0));
        for own in [ptx(r"my\own.rs", 0), ptx(r"a\b", 1)] {
            assert_eq!(forward(own.clone()), own);
        }
    }
}
