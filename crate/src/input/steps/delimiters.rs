//! The quotes of a host language's string, and of Markdown's code, on the lines of instructions.

use spirv_names::Op;

use crate::input::line::{self, anchor};
use crate::input::view::Edits;
use crate::spirv::text::lexer::{Lexer, TokenKind};

/// Takes away the backticks round a line that is one instruction.
pub(super) fn strip_code_spans(text: &str, edits: &mut Edits) {
    for (start, line) in line::split(text) {
        let inside = line.trim().strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        if inside.is_some_and(|it| it.contains('%') && !it.contains('`') && anchor(it) == Some(0)) {
            line.match_indices('`').for_each(|(at, _)| edits.remove(start + at, start + at + 1));
        }
    }
}

/// Moves the start and the end of a host language's string off the first and the last instruction.
pub(super) fn detach(text: &str, edits: &mut Edits) {
    let mut previous = "";
    for (start, line) in line::split(text).filter(|(_, line)| !line.trim_start().is_empty()) {
        let line_above = std::mem::replace(&mut previous, line);
        let Some(at) = anchor(line) else { continue };
        let (before, rest) = (line[..at].trim(), &line[at..]);
        let closing = closing_delimiter(rest);
        if !before.is_empty() {
            if line::is_attempt(line_above) || !opens_module(before, rest, closing) {
                continue;
            }
            edits.insert(start + at, "\n");
            previous = rest;
        }
        if let Some(closing) = closing {
            edits.insert(start + at + closing, "\n");
        }
    }
}

/// Whether `rest` is the first of many instructions, and not one that prose quotes.
fn opens_module(before: &str, rest: &str, closing: Option<usize>) -> bool {
    let inside = &rest[..closing.unwrap_or(rest.len())];
    let goes_on = closing.is_none() || inside.matches("Op").nth(1).is_some();
    let opens_string = before.ends_with(['"', '\'', '`', '(']);
    // If all line breaks were lost, the header's comment would hide the module.
    (!before.starts_with(';') || inside.contains("OpMemoryModel"))
        && goes_on
        && line::instruction(inside).is_some_and(|op| opens_string || op == Op::Capability)
}

/// Where a host language's string ends, outside the instruction's own strings and comment.
fn closing_delimiter(instruction: &str) -> Option<usize> {
    memchr::memchr3(b'"', b'\'', b'`', instruction.as_bytes())?;
    let mut ends_function = false;
    Lexer::new(instruction).find_map(|token| {
        let (start, text) = (token.span.start as usize, token.span.of(instruction));
        let rest = &instruction[start..];
        let follows_end = std::mem::replace(&mut ends_function, text == "OpFunctionEnd");
        match token.kind {
            TokenKind::String | TokenKind::BrokenString => {
                (follows_end || rest.starts_with("\"\"\"")).then_some(start)
            }
            TokenKind::Punctuation => {
                let after_tag = &rest[1 + line::leading_word(&rest[1..]).len()..];
                (text == ")" && after_tag.starts_with('"')).then_some(start)
            }
            _ => text.find(['"', '\'', '`']).map(|at| start + at),
        }
    })
}
