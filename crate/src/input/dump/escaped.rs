//! A dump as a string literal.

use super::found::Dump;
use crate::text::Span;

/// A string of bytes as Python, C or LLVM prints one: escapes, and printable bytes as themselves.
pub(super) fn read(text: &str, start: usize) -> Option<Dump> {
    // The digits of a bare escape, by how the magic number's 3 and 2 are written.
    let openings = [
        ("\\x03\\x02#", 8, 3),
        ("\\003\\002#", 8, 3),
        ("\\3\\2#", 8, 3),
        ("\\03\\02#", 16, 2),
        ("\\x07#\\x02", 8, 3),
    ];
    let (_, radix, most_digits) =
        openings.into_iter().find(|(opening, ..)| text[start..].starts_with(opening))?;
    let quote =
        text[..start].bytes().next_back().filter(|byte| b"\"'".contains(byte)).unwrap_or(b'\n');
    let (mut bytes, mut rest) = (Vec::new(), &text.as_bytes()[start..]);
    let number = |digits: &[u8], radix: u32, most: usize| {
        let digits = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1))
    };
    loop {
        let (byte, length) = match *rest {
            [b'\\', b'x', ..] => (number(&rest[2..], 16, 2).0, 2 + number(&rest[2..], 16, 2).1),
            [b'\\', ..] if let (value, length @ 1..) = number(&rest[1..], radix, most_digits) => {
                (value, 1 + length)
            }
            [b'\\', letter, ..] => match b"abtnvfr".iter().position(|&known| known == letter) {
                Some(position) => (7 + position as u32, 2),
                None => (letter.into(), 2),
            },
            [first, ..] if first != quote && first != b'\n' => (first.into(), 1),
            [_, ref after @ ..] if let Some(gap) = gap_to_next_literal(after) => {
                rest = &after[gap..];
                continue;
            }
            _ => break,
        };
        bytes.push(byte as u8);
        rest = &rest[length..];
    }
    Some(Dump { bytes, span: Span::new(start, text.len() - rest.len()), fault: None })
}

/// How far it is from the end of a literal into the next, if the two are joined.
fn gap_to_next_literal(after: &[u8]) -> Option<usize> {
    let gap =
        after.iter().position(|byte| !byte.is_ascii_whitespace() && !b"b+\\".contains(byte))?;
    b"\"'".contains(&after[gap]).then_some(gap + 1)
}
