//! Splits PTX text into words, strings and punctuation.

use super::{Literal, PtxError};

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// A string keeps its quotes.
    pub text: &'a str,
    pub line: u32,
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

pub fn is_name(text: &str) -> bool {
    matches!(text.as_bytes(), [first, ..] if in_name(*first) && !first.is_ascii_digit())
}

pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, PtxError> {
    let mut tokens = Vec::new();
    let mut line = 1;
    let mut rest = text;
    loop {
        let unclosed = |what| PtxError::new(line, format!("this {what} never ends"));
        let (length, keep) = match rest.as_bytes() {
            [] => return Ok(tokens),
            [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), false),
            [b'/', b'*', ..] => {
                (rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4, false)
            }
            [b'"', ..] => match rest[1..].find(['"', '\n']) {
                Some(end) if rest[1 + end..].starts_with('"') => (end + 2, true),
                _ => return Err(unclosed("string")),
            },
            // A directive ends at the next dot, so `.reg.b32` is two tokens.
            [b'.', tail @ ..] => (1 + tail.iter().take_while(|&&b| in_name(b)).count(), true),
            [first, ..] if in_name(*first) => (word_length(rest.as_bytes()), true),
            [first, ..] if first.is_ascii() => (1, !first.is_ascii_whitespace()),
            _ => return Err(PtxError::new(line, "PTX must be ASCII")),
        };
        let (text, tail) = rest.split_at(length);
        if keep {
            tokens.push(Token { text, line });
        } else {
            line += text.bytes().filter(|&b| b == b'\n').count() as u32;
        }
        rest = tail;
    }
}

/// A word takes in its dots and double colons: `%tid.x`, `ld.global.L1::no_allocate.f32`.
fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match text[length..] {
            [b':', b':', ..] => 2,
            [byte, ..] if in_name(byte) || byte == b'.' => 1,
            _ => return length,
        };
    }
}

pub fn literal(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        let value = u64::from_str_radix(digits.trim_end_matches('U'), radix);
        value.ok().map(Literal::Integer)
    };
    match text.as_bytes() {
        [b'0', b'f' | b'F', ..] => u32::from_str_radix(&text[2..], 16).ok().map(Literal::Single),
        [b'0', b'd' | b'D', ..] => u64::from_str_radix(&text[2..], 16).ok().map(Literal::Double),
        [b'0', b'x' | b'X', ..] => integer(&text[2..], 16),
        [b'0', b'b' | b'B', ..] => integer(&text[2..], 2),
        [b'0'..=b'9', ..] if text.contains('.') => {
            Some(Literal::Double(text.parse::<f64>().ok()?.to_bits()))
        }
        [b'0', ..] => integer(text, 8),
        [b'1'..=b'9', ..] => integer(text, 10),
        _ => None,
    }
}
