//! Sorts the lines of a text that has no margins left into instructions, comments and the rest.

use spirv_names::Op;

use super::line;
use crate::spirv::text::lexer::{Lexer, TokenKind};
use crate::text::Span;

/// A line that is not blank, with the further lines of any string that starts on it.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub span: Span,
    pub class: Class,
    pub after_blank: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// The comment that a disassembly starts with.
    Header,
    Comment,
    Instruction(Op),
    /// It starts as an instruction does and is none, or it goes on with one.
    Attempt,
    /// The start or end of a block of code in Markdown.
    Fence,
    /// The start or end of a raw string in C++.
    Delimiter,
    Foreign,
}

impl Line {
    pub fn is_instruction(&self) -> bool {
        matches!(self.class, Class::Instruction(_))
    }
}

pub(super) fn classify(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> =
        Vec::with_capacity(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    let mut after_blank = true;
    for (start, whole) in line::split(text) {
        let content = whole.trim();
        if lines.last().is_some_and(|last| start < last.span.end as usize) {
            continue;
        }
        if !content.is_empty() {
            let start = start + whole.len() - whole.trim_start().len();
            let follows_instruction = lines
                .last()
                .is_some_and(|last| matches!(last.class, Class::Instruction(_) | Class::Attempt));
            let class = match class_of(content) {
                Class::Foreign if follows_instruction && !after_blank && is_operands(content) => {
                    Class::Attempt
                }
                class => class,
            };
            let has_string =
                matches!(class, Class::Instruction(_) | Class::Attempt) && content.contains('"');
            let length = if has_string { length_with_strings(&text[start..]) } else { 0 };
            let span = Span::new(start, start + length.max(content.len()));
            lines.push(Line { span, class, after_blank });
        }
        after_blank = content.is_empty();
    }
    lines
}

fn class_of(content: &str) -> Class {
    match content {
        "; SPIR-V" => Class::Header,
        _ if content.starts_with(';') => Class::Comment,
        _ if content.starts_with("```") || content.starts_with("~~~") => Class::Fence,
        _ if line::is_attempt(content) => {
            line::instruction(content).map_or(Class::Attempt, Class::Instruction)
        }
        _ if content.starts_with(")\"") || content.ends_with("R\"(") => Class::Delimiter,
        _ => Class::Foreign,
    }
}

/// Whether a line has only ids and numbers, as where a switch or a phi goes on from the line above.
fn is_operands(content: &str) -> bool {
    let is_operand =
        |word: &str| word.starts_with(|first: char| first == '%' || first.is_ascii_digit());
    content.contains('%') && content.split_whitespace().all(is_operand)
}

/// How far the line that `text` starts with goes, if a string's line breaks do not count.
fn length_with_strings(text: &str) -> usize {
    let tokens = Lexer::new(text).take_while(|token| !token.starts_line);
    let strings = tokens.filter(|token| token.kind == TokenKind::String);
    let end = strings.last().map_or(0, |string| string.span.end as usize);
    end + text[end..].find(['\n', '\r']).unwrap_or(text.len() - end)
}
