//! Lets NVIDIA's JIT see which variable in constant memory a kernel reads.
//!
//! Rust has only generic pointers, so `constant!` converts a variable's address to one, and LLVM
//! converts it back. The JIT loses the alignment on the way, and splits every wide load.

/// Replaces each such round trip with the variable's own address.
pub(crate) fn skip_round_trips(lines: &mut [String]) {
    for function in lines.split_mut(|line| line == "}") {
        let converted = function.iter().filter_map(|line| operands("cvta.const.u64", line));
        for (generic, variable) in converted.collect::<Vec<_>>() {
            let writes = |line: &&String| {
                let end = if line.contains('{') { '}' } else { ',' };
                let targets = line.split(end).next().unwrap_or_default();
                targets.split([' ', '\t', '{', ',']).any(|word| word == generic)
            };
            // A register that is written again, such as a loop's pointer, may hold another address.
            if function.iter().filter(writes).count() > 1 {
                continue;
            }
            for line in function.iter_mut() {
                match operands("cvta.to.const.u64", line) {
                    Some((target, source)) if source == generic => {
                        *line = format!("\tmov.u64 {target}, {variable};");
                    }
                    _ => {}
                }
            }
        }
    }
}

fn operands(instruction: &str, line: &str) -> Option<(String, String)> {
    let (target, source) =
        line.trim().strip_prefix(instruction)?.strip_suffix(';')?.split_once(',')?;
    Some((target.trim().to_owned(), source.trim().to_owned()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_register_that_is_written_once_is_seen_through() {
        let last_line = |between: &str| {
            let mut lines = ["cvta.const.u64 %rd2, A;", between, "cvta.to.const.u64 \t%rd4, %rd2;"]
                .map(str::to_owned);
            super::skip_round_trips(&mut lines);
            lines[2].clone()
        };
        assert_eq!(last_line("add.s64 %rd20, %rd2, 4;"), "\tmov.u64 %rd4, A;");
        assert!(last_line("add.s64 %rd2, %rd2, 4;").starts_with("cvta.to"));
        assert!(last_line("ld.v2.b64 {%rd1, %rd2}, [%rd3];").starts_with("cvta.to"));
        assert!(last_line("}").starts_with("cvta.to"));
    }
}
