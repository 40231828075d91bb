//! A dump as a run of numbers: an array in source code, or the output of a tool such as `xxd`.
//!
//! How the magic number is spelt tells the radix and the size of all the numbers. The rest of its
//! line tells whether lines have an offset before them and a column of characters after.

use super::found::Dump;
use crate::input::line::{self, Shape, is_word_character};
use crate::limits;
use crate::spirv::binary::MAGIC;
use crate::spirv::literal::parse_word;
use crate::text::Span;

/// What programming languages put after a number.
const SUFFIXES: [&str; 9] = ["", "u", "l", "ul", "u8", "u32", "i8", "i32", "h"];
/// The types that casts, compilers and debuggers put beside every number.
const TYPES: [&str; 11] =
    ["byte", "char", "int", "uint", "unsigned", "uint8_t", "uint32_t", "i8", "i32", "u8", "u32"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// Numbers of `size` bytes. One that starts with `0x` is hex whatever the radix.
    Numbers { radix: u32, size: usize },
    /// Bytes in order, as hex digits in groups of any length.
    Digits,
}

/// Why the numbers of a line ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    LineEnd,
    Bracket,
    /// At something that is no number, which starts here.
    Other(usize),
}

/// The dump whose first number starts at `start`, if that is where a magic number starts.
pub(super) fn read(text: &str, start: usize) -> Option<Dump> {
    let format = Format::of_magic(&text[start..text.floor_char_boundary(start + 64)])?;
    let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let mut lines = line::split(&text[start..]).map(|(at, line)| (start + at, line));
    let (_, first) = lines.next()?;
    let mut run = Run { format, bytes: Vec::new(), in_comment: false, end: start };
    let first_stop = run.add(start, first, usize::MAX);

    let mut layout =
        Layout::new(&text[line_start..start], lines.clone().next().map_or("", |(_, line)| line));
    let mut stop = (first_stop, start + first.len());
    // A column of characters has one for each byte, and perhaps a border.
    let after_numbers = text[run.end..stop.1].trim().chars().count();
    if matches!(first_stop, Stop::Other(_)) && (4..=run.bytes.len() + 2).contains(&after_numbers) {
        layout.width = run.end - line_start;
        stop.0 = Stop::LineEnd;
    }
    let row = run.bytes.len();
    let (mut after_blank, mut repeats) = (false, false);
    while stop.0 == Stop::LineEnd
        && let Some((at, whole)) = lines.next()
    {
        let (offset, content) = layout.content(whole);
        if content.trim() == "*" {
            repeats = true;
            continue;
        }
        if std::mem::take(&mut repeats) {
            run.repeat_last_row(row, &whole[..offset], layout.second_offset);
        }
        let before = (run.bytes.len(), run.end);
        stop = (run.add(at + offset, content, usize::MAX), at + offset + content.len());
        let starts_another = after_blank && Format::of_magic(content.trim_start()).is_some();
        // Prose may start with what looks like a number, as "2 errors" and "A fault" do.
        let is_prose =
            matches!(stop.0, Stop::Other(_)) && (after_blank || run.end <= at + offset + 5);
        if starts_another || is_prose {
            run.bytes.truncate(before.0);
            run.end = before.1;
        }
        if starts_another {
            stop.0 = Stop::Bracket;
        }
        after_blank = run.bytes.len() == before.0;
    }

    // Something that is no number ends the dump, unless more numbers follow it.
    let fault = match stop {
        (Stop::Other(at), line_end) => {
            let word = text[at..line_end].split([' ', '\t', ',']).next().unwrap_or("");
            let next_line = lines.next().map_or("", |(_, line)| layout.content(line).1);
            let goes_on =
                [&text[at + word.len()..line_end], next_line].iter().any(|rest| format.fills(rest));
            goes_on.then(|| Span::new(at, at + word.len()))
        }
        _ => None,
    };
    Some(Dump { bytes: run.bytes, span: Span::new(start, run.end), fault })
}

/// What each line has besides its numbers.
struct Layout<'a> {
    /// How many colons a margin has, if it ends in one.
    colons: usize,
    margin: Shape,
    /// Where a column of characters starts.
    width: usize,
    second_offset: &'a str,
}

impl<'a> Layout<'a> {
    fn new(margin: &str, second_line: &'a str) -> Self {
        let has_colons = margin.trim_end().ends_with(':') && second_line.contains(':');
        let colons = if has_colons { margin.matches(':').count() } else { 0 };
        let margin = Some(Shape::of(margin)).filter(|shape| shape.strip(second_line).is_some());
        Self {
            colons,
            margin: margin.unwrap_or_default(),
            width: usize::MAX,
            second_offset: second_line,
        }
    }

    /// The part of a line that holds numbers, and where that starts.
    fn content<'l>(&self, line: &'l str) -> (usize, &'l str) {
        let line = &line[..line.floor_char_boundary(self.width)];
        let after_colons =
            || line.splitn(self.colons + 1, ':').nth(self.colons).filter(|_| self.colons > 0);
        let content = after_colons().or_else(|| self.margin.strip(line)).unwrap_or(line);
        (line.len() - content.len(), content)
    }
}

struct Run {
    format: Format,
    bytes: Vec<u8>,
    in_comment: bool,
    /// Where the last number ends.
    end: usize,
}

impl Run {
    /// Adds the numbers of a line that starts at `start`, until there are `enough` bytes.
    fn add(&mut self, start: usize, line: &str, enough: usize) -> Stop {
        let mut rest = line;
        while self.bytes.len() < enough {
            if self.in_comment {
                let Some((_, after)) = rest.split_once("*/") else { break };
                (rest, self.in_comment) = (after, false);
            }
            let word_end = rest.find(|next| !is_word_character(next)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(word_end);
            let at = line.len() - rest.len();
            match rest.as_bytes() {
                [] | [b'/', b'/', ..] | [b'#', ..] => break,
                [b'/', b'*', ..] => (rest, self.in_comment) = (&rest[2..], true),
                [b'}' | b']', ..] => return Stop::Bracket,
                // A string's line break.
                [b'\\', b'n' | b'r', ..] => rest = &rest[2..],
                _ if self.is_label(word, after) => rest = after,
                [_, ..] if !word.is_empty() => {
                    if self.format.push(word, line[..at].ends_with('-'), &mut self.bytes).is_none()
                    {
                        return Stop::Other(start + at);
                    }
                    (rest, self.end) = (after, start + at + word.len());
                }
                _ => match rest.strip_prefix(|next: char| {
                    next.is_whitespace() || ",;:'\"\\+-()[{$%".contains(next)
                }) {
                    Some(after) => rest = after,
                    None => return Stop::Other(start + at),
                },
            }
        }
        Stop::LineEnd
    }

    /// Whether `word` only says what the next number is: its type, its index, or Python's `b`.
    fn is_label(&self, word: &str, after: &str) -> bool {
        match (self.format, word.as_bytes(), after.as_bytes()) {
            (_, b"b", [b'"' | b'\'', ..]) => true,
            (Format::Numbers { size, .. }, _, [b'"', b':', ..] | [b':', b' ', ..]) => {
                !self.bytes.is_empty() && parse_word(word) == Some((self.bytes.len() / size) as u32)
            }
            _ => TYPES.contains(&word),
        }
    }

    /// `hexdump` and `od` print a `*` for rows that repeat the one above, up to the next offset.
    fn repeat_last_row(&mut self, row: usize, offset: &str, second_line: &str) {
        let value = |text: &str, radix| {
            usize::from_str_radix(line::leading_word(text.trim_start()), radix).ok()
        };
        let radix = [16, 8, 10].into_iter().find(|&radix| value(second_line, radix) == Some(row));
        let Some(end) = radix.and_then(|radix| value(offset, radix)) else { return };
        // No instruction is longer than this, and an offset is only a claim.
        let end = end.min(self.bytes.len() + (0xffff << 2)).min(limits::INPUT_BYTES);
        while self.bytes.len() + row <= end {
            self.bytes.extend_from_within(self.bytes.len() - row..);
        }
    }
}

impl Format {
    /// The format in which `text` starts with the magic number, in either byte order.
    fn of_magic(text: &str) -> Option<Self> {
        // How the first number starts, in each radix and size. This spares most text the trials.
        let openings = ["3", "7", "203", "515", "504", "119", "10"];
        let digits = text.trim_start_matches(['0', 'x', 'X']);
        if !openings.iter().any(|opening| digits.starts_with(opening)) {
            return None;
        }
        let numbers = [4, 1, 2, 8]
            .into_iter()
            .flat_map(|size| [10, 16, 8].map(|radix| Self::Numbers { radix, size }));
        let mut bytes = Vec::new();
        numbers.chain([Self::Digits]).find(|&format| {
            bytes.clear();
            let mut run =
                Run { format, bytes: std::mem::take(&mut bytes), in_comment: false, end: 0 };
            run.add(0, text, 4);
            bytes = run.bytes;
            bytes.starts_with(&MAGIC.to_le_bytes()) || bytes.starts_with(&MAGIC.to_be_bytes())
        })
    }

    /// Whether `text` is a word's worth of numbers or more, and nothing else.
    fn fills(self, text: &str) -> bool {
        let mut run = Run { format: self, bytes: Vec::new(), in_comment: false, end: 0 };
        !matches!(run.add(0, text, 64), Stop::Other(_)) && run.bytes.len() >= 4
    }

    /// Pushes nothing if `word` is no number of this format.
    fn push(self, word: &str, after_minus: bool, bytes: &mut Vec<u8>) -> Option<()> {
        let hex = word.strip_prefix('0').unwrap_or(word).strip_prefix(['x', 'X']);
        let digits = hex.unwrap_or(word);
        let Self::Numbers { radix, size } = self else {
            let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
            let pairs =
                digits.as_bytes().chunks_exact(2).map(|pair| digit(pair[0]) << 4 | digit(pair[1]));
            return digits
                .bytes()
                .all(|byte| byte.is_ascii_hexdigit())
                .then(|| bytes.extend(pairs));
        };
        let radix = if hex.is_some() { 16 } else { radix };
        let digits_end =
            digits.find(|next: char| !next.is_digit(radix) && next != '_').unwrap_or(digits.len());
        let (digits, suffix) = digits.split_at(digits_end);
        let is_suffix = SUFFIXES.iter().any(|known| known.eq_ignore_ascii_case(suffix));
        let mut values = digits.chars().filter_map(|digit| digit.to_digit(radix));
        let first = u64::from(values.next().filter(|_| is_suffix)?);
        let value = values.try_fold(first, |value, digit| {
            value.checked_mul(radix.into())?.checked_add(digit.into())
        })?;
        if value.checked_shr(size as u32 * 8).is_some_and(|high| high != 0) {
            return None;
        }
        let value = if after_minus && radix == 10 { value.wrapping_neg() } else { value };
        bytes.extend(&value.to_le_bytes()[..size]);
        Some(())
    }
}
