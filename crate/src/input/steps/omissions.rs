//! Dots for what is left out, on a line of their own or in place of an instruction's last operands.
//!
//! They become the comment that the assembler takes for a gap. An instruction that they cut short
//! is given ids that nothing defines. If it lacks a literal, which cannot be made up, it is left out.

use crate::input::classify::{Class, classify};
use crate::input::view::Edits;
use crate::spirv::grammar::{Entry, Expected, InstructionSet, Kind};
use crate::spirv::text::GAP;
use crate::spirv::text::lexer::{Lexer, Token, TokenKind};

const SIGNS: [&str; 9] = ["..", "…", "⋮", ". . .", "@@", "snip", "omitted", "elided", "truncated"];

pub(in crate::input) const LEFT_OUT: &str = "this stands for a part that is left out";

pub(super) fn dots(text: &str, edits: &mut Edits) {
    if !SIGNS.iter().any(|sign| text.contains(sign)) {
        return;
    }
    let mut made_up = 0;
    for line in classify(text) {
        let (start, end, content) =
            (line.span.start as usize, line.span.end as usize, line.span.of(text));
        if line.class != Class::Fence && is_omission(content) {
            if !content.starts_with(';') {
                edits.remark(line.span, LEFT_OUT);
            }
            edits.replace(start, end, GAP);
        } else if matches!(line.class, Class::Instruction(_) | Class::Attempt) {
            let tokens: Vec<_> = Lexer::new(content).collect();
            let is_dots = |token: &Token| {
                token.kind == TokenKind::Word && is_omission(token.span.of(content))
            };
            let Some(dots) = tokens.iter().position(is_dots) else { continue };
            let cut = start + tokens[dots].span.start as usize;
            let mut new_id = || {
                made_up += 1;
                format!("%omitted_{made_up}")
            };
            match complete(content, &tokens[..dots], &mut new_id) {
                Some((result, operands)) => {
                    edits.insert(start, &result);
                    let last = start + tokens[dots - 1].span.end as usize;
                    edits.insert(last, &operands);
                    edits.replace(cut, end, &format!("\n{GAP}"));
                }
                None => edits.replace(start, end, GAP),
            }
        }
    }
}

/// Dots, perhaps in brackets or a comment and with words after them; `<snip>`; or a hunk's heading.
fn is_omission(content: &str) -> bool {
    let inside =
        content.trim_start_matches(['[', '(', '<', '{', ';', '/', '*', '#', '-', ' ', '\t']);
    let is_wrapped = inside.len() < content.len();
    ["..", "…", "⋮", ". . .", "@@ "].iter().any(|dots| inside.starts_with(dots))
        && !inside.starts_with("../")
        || is_wrapped
            && inside.len() < 48
            && inside
                .split(|next: char| !next.is_alphabetic())
                .any(|word| matches!(word, "snip" | "snipped" | "omitted" | "elided" | "truncated"))
}

/// What must go before and after `tokens` to make an instruction of them. One that is wrong as far
/// as it goes is left for the assembler to report.
fn complete(
    text: &str,
    tokens: &[Token],
    new_id: &mut dyn FnMut() -> String,
) -> Option<(String, String)> {
    let opcode = tokens.iter().position(|token| token.kind == TokenKind::Opcode)?;
    let Some(entry) = Entry::opcode(tokens[opcode].span.of(text)) else {
        return Some(Default::default());
    };
    let lacks_result = opcode == 0 && entry.result_position().is_some();
    let result = if lacks_result { new_id() + " = " } else { String::new() };
    let (mut expected, mut operands) = (Expected::default(), String::new());
    let mut given = tokens[opcode + 1..].iter().map(|token| token.span.of(text));
    expected.start(entry.slots());
    loop {
        if expected.required() == Some(Kind::Result) {
            expected.advance();
        }
        let word = given.next();
        if word.is_none() && expected.required().is_none() {
            return Some((result, operands));
        }
        match (expected.advance(), word) {
            (Some(Kind::Enumerant(enumeration)), Some(word)) => {
                let bits = word.split('|').filter_map(|name| enumeration.table().by_name(name));
                expected.parameters(enumeration, bits.fold(0, |value, bit| value | bit.value()));
            }
            (Some(Kind::ExtendedOpcode), Some(word)) => {
                let table = InstructionSet::with_instruction(word).and_then(|set| set.table);
                expected
                    .start(table.and_then(|table| table.by_name(word)).map_or(&[], Entry::slots));
            }
            (_, Some(_)) => {}
            (Some(Kind::ResultType | Kind::Id), None) => operands += &format!(" {}", new_id()),
            (Some(Kind::Enumerant(enumeration)), None) if enumeration.is_mask() => {
                operands += " None"
            }
            (_, None) => return None,
        }
    }
}
