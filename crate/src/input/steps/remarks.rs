//! What people write into a listing to point at an instruction: an arrow, or a comment of another
//! language, after the instruction or on a line of its own.

use crate::input::classify::{Class, classify};
use crate::input::line;
use crate::input::view::Edits;
use crate::spirv::text::lexer::{Lexer, TokenKind};
use crate::text::Span;

const OPENINGS: [&str; 16] =
    ["//", "/*", "#", "<-", "<=", "<<", "←", "⇐", "⬅", "--", "->", "=>", "^", "**", "!!", "??"];
const POINTERS: [&str; 5] = ["->", "=>", ">>", "→", "**"];
const NOTE: &str = "this remark is passed over";

pub(super) fn strip(text: &str, edits: &mut Edits) {
    let mut follows_code = false;
    for line in classify(text) {
        let is_attached = std::mem::take(&mut follows_code) && !line.after_blank;
        let (start, end, content) =
            (line.span.start as usize, line.span.end as usize, line.span.of(text));
        let mut remove = |start, end| {
            edits.remark(Span::new(start, end), NOTE);
            edits.remove(start, end);
        };
        let pointer = line::anchor(content)
            .filter(|&at| line.class == Class::Foreign && is_pointer(&content[..at]));
        if let Some(length) = pointer {
            remove(start, start + length);
        }
        if pointer.is_some() || matches!(line.class, Class::Instruction(_) | Class::Attempt) {
            follows_code = true;
            let from = pointer.unwrap_or(0);
            if let Some(remark) = remark_after(&content[from..]) {
                remove(start + from + remark, end);
            }
        } else if line.class == Class::Foreign && opens_remark(content) {
            // It stays a line of its own, since it may be the heading of the next module.
            if is_attached || content.starts_with("//") || content.starts_with("/*") {
                follows_code = is_attached;
                edits.remark(line.span, NOTE);
                edits.insert(start, ";");
            }
        }
    }
}

fn opens_remark(text: &str) -> bool {
    OPENINGS.iter().any(|opening| text.starts_with(opening))
}

fn is_pointer(before: &str) -> bool {
    !before.contains(line::is_word_character)
        && POINTERS.iter().any(|end| before.trim_end().ends_with(end))
}

/// Where a remark starts, outside the instruction's strings and its comment.
fn remark_after(instruction: &str) -> Option<usize> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" %_=\"|.".contains(&byte);
    if instruction.bytes().all(is_plain) {
        return None;
    }
    Lexer::new(instruction).find_map(|token| {
        let (start, word) = (token.span.start as usize, token.span.of(instruction));
        let rest = &instruction[start..];
        let is_aside = rest.starts_with('(')
            && instruction[..start].ends_with([' ', '\t'])
            && rest[1..].starts_with(char::is_alphabetic);
        match token.kind {
            TokenKind::String | TokenKind::BrokenString => None,
            _ if opens_remark(rest) || is_aside => Some(start),
            _ => word.find("//").or(word.find("<-")).or(word.find("**")).map(|at| start + at),
        }
    })
}
