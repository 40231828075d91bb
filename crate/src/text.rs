//! Places in a text: byte spans inside the crate, lines and UTF-16 columns at its boundary.

use std::fmt::{self, Write};

/// A run of bytes in the assembly or in the printed IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The limits on input and on printed text keep every offset within 32 bits.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether a cursor at `offset` is inside the span or at one of its ends.
    pub fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    #[inline]
    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    /// Appends this part of `text`. See [`push_short`] for why it copies more and cuts that off.
    #[inline(always)]
    pub fn push_from(self, text: &str, out: &mut String) {
        const COPIED: usize = 32;
        let (start, length) = (self.start as usize, (self.end - self.start) as usize);
        match text.get(start..start + COPIED) {
            Some(copied) if length <= COPIED => {
                let end = out.len() + length;
                out.push_str(copied);
                out.truncate(end);
            }
            _ => push_short(out, self.of(text)),
        }
    }
}

/// `push_str` for a word or a number. In wasm a copy of unknown length is a call into the host,
/// which takes longer than the copy. Two that overlap and have a fixed length are plain stores.
pub(crate) fn push_short(out: &mut String, text: &str) {
    #[inline(always)]
    fn push_ends<const N: usize>(out: &mut String, text: &str) {
        let (Some(head), Some(tail)) = (text.get(..N), text.get(text.len() - N..)) else {
            return out.push_str(text);
        };
        let tail_start = out.len() + text.len() - N;
        out.push_str(head);
        out.truncate(tail_start);
        out.push_str(tail);
    }
    match text.len() {
        0 => {}
        1 => push_ends::<1>(out, text),
        2..4 => push_ends::<2>(out, text),
        4..8 => push_ends::<4>(out, text),
        8..16 => push_ends::<8>(out, text),
        16..=32 => push_ends::<16>(out, text),
        _ => out.push_str(text),
    }
}

/// A stretch of text. Lines and columns count from 1, columns in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Range {
    /// The line of the first character.
    pub line: u32,
    /// The column of the first character.
    pub column: u32,
    /// The line that the range ends on.
    pub end_line: u32,
    /// The column just past the last character.
    pub end_column: u32,
}

/// Turns byte offsets into lines and columns in logarithmic time, and back.
///
/// A line ends with `\n`, `\r\n` or `\r`.
#[derive(Debug)]
pub(crate) struct Lines {
    starts: Vec<u32>,
    /// For each character outside ASCII: the offset just past it, in bytes and in UTF-16 units.
    wide: Vec<(u32, u32)>,
    length: u32,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let mut starts = Vec::with_capacity(memchr::memchr_iter(b'\n', bytes).count() + 1);
        starts.push(0);
        breaks.for_each(|at| starts.push(at as u32 + 1));
        Self::with_starts(text, starts)
    }

    /// For a text whose writer knows where its lines start. The first starts at 0.
    pub fn with_starts(text: &str, starts: Vec<u32>) -> Self {
        let mut wide = Vec::new();
        // Unlike `is_ascii`, this compiles to SIMD in wasm.
        if !text.bytes().fold(0, |all, byte| all | byte).is_ascii() {
            let mut surplus = 0;
            for (at, character) in
                text.char_indices().filter(|(_, character)| !character.is_ascii())
            {
                let end = at + character.len_utf8();
                surplus += character.len_utf8() - character.len_utf16();
                wide.push((end as u32, (end - surplus) as u32));
            }
        }
        Self { starts, wide, length: text.len() as u32 }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line of each offset, in one pass.
    pub fn of_ascending(&self, offsets: impl Iterator<Item = u32>) -> Vec<u32> {
        let mut line = 0;
        let next = |offset| {
            while self.starts.get(line).is_some_and(|&start| start <= offset) {
                line += 1;
            }
            line as u32
        };
        offsets.map(next).collect()
    }

    /// The bytes of a line, with its line break. A line that the text lacks is the nearest one.
    pub fn span(&self, line: u32) -> Span {
        let index = (line as usize).clamp(1, self.starts.len()) - 1;
        Span {
            start: self.starts[index],
            end: self.starts.get(index + 1).copied().unwrap_or(self.length),
        }
    }

    pub fn range(&self, span: Span) -> Range {
        let line = self.line(span.start);
        let end_line = if span.end < self.span(line).end { line } else { self.line(span.end) };
        let column = |line, offset| self.units(offset) - self.units(self.span(line).start) + 1;
        Range {
            line,
            column: column(line, span.start),
            end_line,
            end_column: column(end_line, span.end),
        }
    }

    /// The offset of the character of `text` at a line and a column, kept within that line.
    pub fn offset(&self, text: &str, line: u32, column: u32) -> u32 {
        let span = self.span(line);
        let mut units = 0;
        let before = span.of(text).trim_end_matches(['\n', '\r']).chars().take_while(|character| {
            units += character.len_utf16() as u32;
            units < column
        });
        span.start + before.map(|character| character.len_utf8() as u32).sum::<u32>()
    }

    fn units(&self, offset: u32) -> u32 {
        let passed = self.wide.partition_point(|&(end, _)| end <= offset);
        passed
            .checked_sub(1)
            .map_or(offset, |last| self.wide[last].1 + (offset - self.wide[last].0))
    }
}

/// Shows a user's text with everything escaped that could steer a terminal or reorder a line.
pub(crate) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return f.write_str(self.0);
        }
        self.0.chars().try_for_each(|character| match character {
            '\n' => f.write_str("\\n"),
            '\r' => f.write_str("\\r"),
            '\t' => f.write_str("\\t"),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{61c}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => {
                write!(f, "\\u{{{:x}}}", character as u32)
            }
            _ => f.write_char(character),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_after_any_line_break() {
        let text = "a\r\né😀x\ry";
        let lines = Lines::new(text);
        let x = text.find('x').unwrap();
        assert_eq!(
            lines.range(Span::new(x, x + 1)),
            Range { line: 2, column: 4, end_line: 2, end_column: 5 }
        );
        assert_eq!(lines.offset(text, 2, 4) as usize, x);
        assert_eq!(lines.line(text.len() as u32), 3);
    }

    #[test]
    fn any_position_gives_the_start_of_a_character() {
        let text = "€€😀😀é\n😀";
        let lines = Lines::new(text);
        for (line, column) in (0..4).flat_map(|line| (0..12).map(move |column| (line, column))) {
            assert!(
                text.is_char_boundary(lines.offset(text, line, column) as usize),
                "{line}:{column}"
            );
        }
    }

    #[test]
    fn any_part_of_a_text_is_pushed_as_it_is() {
        let text = "%a é😀 OpInBoundsPtrAccessChain €€ 0123456789 0123456789 0123456789";
        let bounds = || (0..=text.len()).filter(|&at| text.is_char_boundary(at));
        for start in bounds() {
            for end in bounds().filter(|&end| end >= start) {
                let (mut out, part) = (String::from("é"), &text[start..end]);
                push_short(&mut out, part);
                Span::new(start, end).push_from(text, &mut out);
                assert_eq!(out, format!("é{part}{part}"));
            }
        }
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(Escaped("a\x1b[31m\n\u{202e}é").to_string(), "a\\u{1b}[31m\\n\\u{202e}é");
    }
}
