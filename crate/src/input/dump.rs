//! A dump: a binary spelt as text, found by its magic number.

use super::listing::more_modules;
use super::{base64, numbers};
use crate::diagnostic::{Finding, Findings};
use crate::spirv::binary::{self, HEADER_WORDS};
use crate::spirv::{Loaded, codes, shorten};
use crate::text::{Lines, Span};

/// How far into a text a dump may start.
const SEARCHED_BYTES: usize = 1 << 20;
/// How many mentions of the magic number are tried, and how many later dumps are counted.
const MOST_TRIED: usize = 32;

pub(super) struct Dump {
    pub bytes: Vec<u8>,
    /// From the magic number to the last of the bytes.
    pub span: Span,
    /// What stands in the middle of the dump and is no part of one.
    pub fault: Option<Span>,
}

/// The first dump that starts between `from` and `to`. A mere mention of the magic number is none.
pub(super) fn find(text: &str, from: usize, to: usize) -> Option<Dump> {
    let searched = text.as_bytes().get(from..to.min(from + SEARCHED_BYTES))?;
    let starts = (0..searched.len()).filter(|&at| {
        let starts_word = at == 0 || !searched[at - 1].is_ascii_alphanumeric();
        starts_word && matches!(searched[at], b'0'..=b'9' | b'x' | b'A' | b'B' | b'\\')
    });
    let dumps = starts.map(|at| from + at).filter_map(|at| {
        escaped_string(text, at)
            .or_else(|| numbers::read(text, at))
            .or_else(|| base64::read(text, at))
    });
    let mut cut_short = None;
    for dump in dumps.take(MOST_TRIED) {
        match dump.bytes.len() / 4 {
            HEADER_WORDS.. => return Some(dump),
            2.. if to == text.len() => cut_short = cut_short.or(Some(dump)),
            _ => {}
        }
    }
    cut_short
}

impl Dump {
    /// Gives nothing, and an error that points into `given`, if the dump is broken.
    pub fn load(self, given: &str, findings: &mut Findings) -> Option<Loaded> {
        if let Some(span) = self.fault {
            let message = format!(
                "`{}` is in the middle of a dump, and is none of its numbers",
                shorten(span.of(given))
            );
            findings.add(Finding::error(codes::BAD_DUMP, span, message));
            return None;
        }
        let following = |dump: &Dump| find(given, dump.span.end as usize, given.len());
        let others = std::iter::successors(following(&self), following).take(MOST_TRIED);
        let others: Vec<_> = others
            .filter(|dump| dump.bytes.len() > HEADER_WORDS * 4)
            .map(|dump| dump.span)
            .collect();
        if !others.is_empty() {
            let message = more_modules(given, &others) + " of the input";
            findings.add(Finding::warning(codes::MORE_MODULES, Span::default(), message));
        }
        let Span { start, end } = self.span;
        if [&given[..start as usize], &given[end as usize..]]
            .iter()
            .any(|text| text.bytes().any(|byte| byte.is_ascii_alphabetic()))
        {
            let lines = Lines::new(given);
            let (first, last) = (lines.line(start), lines.line(end));
            let message = format!(
                "this is the disassembly of the dump in lines {first} to {last} of the input: the \
                 text around it is passed over"
            );
            findings.add(Finding::note(codes::TEXT_PASSED_OVER, Span::default(), message));
        }
        Some(binary::load(&self.bytes, false, findings))
    }
}

/// A string of bytes as Python, C or LLVM prints one: escapes, and printable bytes as themselves.
fn escaped_string(text: &str, start: usize) -> Option<Dump> {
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
