//! What can be told about one line of a pasted text by looking at it alone.

use spirv_names::Op;

use crate::spirv::grammar::{self, Entry};
use crate::spirv::text::lexer::{Lexer, TokenKind};

/// Each line without its line break, and where it starts.
pub(super) fn split(text: &str) -> Split<'_> {
    Split { text, start: Some(0) }
}

#[derive(Clone)]
pub(super) struct Split<'a> {
    text: &'a str,
    start: Option<usize>,
}

impl<'a> Iterator for Split<'a> {
    type Item = (usize, &'a str);

    #[inline(never)] // It has many callers, and none is hot.
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.start?;
        let rest = &self.text[start..];
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes());
        self.start = end.map(|end| start + end + 1 + usize::from(rest[end..].starts_with("\r\n")));
        Some((start, &rest[..end.unwrap_or(rest.len())]))
    }
}

/// Where the line's first instruction starts: at a known opcode, or at the `%result =` before it.
pub(super) fn anchor(line: &str) -> Option<usize> {
    let opcode = memchr::memchr_iter(b'O', line.as_bytes()).find(|&at| {
        !line[..at].ends_with(|last: char| last.is_ascii_alphabetic() || last == '_' || last == '%')
            && Entry::opcode(leading_word(&line[at..])).is_some()
            && !is_file_name(&line[at..])
    })?;
    let result = line[..opcode]
        .trim_end()
        .strip_suffix('=')
        .and_then(|before| before.trim_end().trim_end_matches(is_word_character).strip_suffix('%'));
    Some(result.map_or(opcode, str::len))
}

/// A line with an instruction, split where that starts.
#[derive(Clone, Copy)]
pub(super) struct Listed<'a> {
    pub start: usize,
    pub before: &'a str,
    pub instruction: &'a str,
}

pub(super) fn listed_lines(text: &str) -> impl Iterator<Item = Listed<'_>> + Clone {
    split(text).filter_map(|(start, line)| {
        let (before, instruction) = line.split_at(anchor(line)?);
        Some(Listed { start, before, instruction })
    })
}

/// The opcode of the instruction that `text` starts with, if the rest could be its operands and
/// is not prose. One that [`Op`] lacks marks no part of a module, and so passes for an OpNop.
pub(super) fn instruction(text: &str) -> Option<Op> {
    let mut tokens = Lexer::new(text)
        .skip_while(|token| matches!(token.kind, TokenKind::Id | TokenKind::Equals));
    let (op, _) =
        grammar::instruction(Entry::opcode(tokens.next()?.span.of(text))?.value() as u16)?;
    let op = op.unwrap_or(Op::Nop);
    let is_prose = tokens.take(4).any(|token| {
        let is_lowercase = text.as_bytes()[token.span.start as usize].is_ascii_lowercase();
        token.kind == TokenKind::Word && is_lowercase && op != Op::ExtInst
    });
    (!is_prose).then_some(op)
}

/// Whether `text` starts as an instruction does, however it goes on.
pub(super) fn is_attempt(text: &str) -> bool {
    let mut tokens = Lexer::new(text);
    let first = tokens.token();
    match first.kind {
        TokenKind::Opcode => true,
        TokenKind::Id => matches!(tokens.token().kind, TokenKind::Opcode | TokenKind::Equals),
        TokenKind::Immediate => {
            first.span.of(text)[1..].starts_with(|next: char| next.is_ascii_digit())
        }
        _ => false,
    }
}

/// Tests are often named after an opcode, and their names stand in margins.
fn is_file_name(text: &str) -> bool {
    let rest = &text.as_bytes()[leading_word(text).len()..];
    matches!(rest, [b'.' | b'/', next, ..] if next.is_ascii_alphanumeric())
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// No opcode is longer than what this looks at.
pub(super) fn leading_word(text: &str) -> &str {
    let length = text.bytes().take(128).take_while(|&byte| is_word_character(byte.into())).count();
    &text[..length]
}

/// What the margins of a listing's lines have in common: their marks, with a number or a word
/// standing for any other. `12 | ` and `9 |` have one shape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Shape(Vec<Part>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Number,
    Word,
    Mark(char),
}

impl Shape {
    /// Of a very long margin, only the start counts.
    pub fn of(mut margin: &str) -> Self {
        let parts = std::iter::from_fn(|| {
            let (part, rest) = next_part(margin)?;
            margin = rest;
            Some(part)
        });
        Self(parts.take(64).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rest of a line that starts with this shape. A blank line may have only part of it.
    pub fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.0.iter().try_fold(line, |rest, &wanted| match next_part(rest) {
            Some((part, rest)) => (part == wanted).then_some(rest),
            None => rest.trim_start().is_empty().then_some(""),
        })
    }

    /// The rest of a line whose margin is unlike the others, as with a longer name in it: from the
    /// mark that margins end with, or from the instruction if only marks come before that.
    pub fn strip_unlike<'a>(&self, line: &'a str) -> Option<&'a str> {
        let anchor = anchor(line);
        let before = line[..anchor.unwrap_or(line.len())].split(';').next()?;
        let is_marks = Some(before.len()) == anchor && !before.contains(is_word_character);
        let end = match *self.0.last()? {
            Part::Mark(mark) if let Some(at) = before.rfind(mark) => at + mark.len_utf8(),
            _ => return is_marks.then(|| &line[before.len()..]),
        };
        // With no instruction to vouch for it, a margin needs the numbers that the others have.
        let numbers = |shape: &Self| shape.0.iter().filter(|&&part| part == Part::Number).count();
        let is_margin =
            anchor.is_some() || numbers(&Self::of(&line[..end])) >= numbers(self).max(1);
        is_margin.then(|| &line[end..])
    }
}

/// An opcode is never part of a margin, even with nothing between them.
fn next_part(text: &str) -> Option<(Part, &str)> {
    let text = text.trim_start();
    let bytes = text.as_bytes();
    let is_in_word = |at: usize| match bytes[at..] {
        [b'O', b'p', b'A'..=b'Z', ..] => is_file_name(&text[at..]),
        [b'-', next, ..] => {
            at > 0 && bytes[at - 1].is_ascii_alphabetic() && next.is_ascii_alphabetic()
        }
        [byte, ..] => is_word_character(byte.into()),
        [] => false,
    };
    let (word, rest) = text.split_at((0..).take_while(|&at| is_in_word(at)).count());
    if word.is_empty() {
        let mark = text.chars().next().filter(|&mark| !is_word_character(mark))?;
        return Some((Part::Mark(if mark == '\'' { '"' } else { mark }), &text[mark.len_utf8()..]));
    }
    let is_hex = word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'x');
    Some(match word.bytes().take_while(u8::is_ascii_digit).count() {
        _ if is_hex => (Part::Number, rest),
        0 => (Part::Word, rest),
        digits => (Part::Number, &text[digits..]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_starts_at_its_result() {
        assert_eq!(anchor("12: %sum = OpIAdd %int %a %b"), Some(4));
        assert_eq!(anchor("OpenCL says 7OpReturn"), Some(13));
        assert_eq!(anchor("%OpLabel MyOpLabel OpNothing"), None);
    }

    #[test]
    fn a_shape_matches_other_numbers_and_words() {
        let shape = Shape::of("12:00:01.5 [INFO] // CHECK: ");
        assert_eq!(shape.strip("9:59:59.75 [WARN] // CHECK-NEXT: OpNop"), Some(" OpNop"));
        assert_eq!(shape.strip("9:59:59.75 [WARN] //"), Some(""));
        assert_eq!(shape.strip("OpNop"), None);
    }
}
