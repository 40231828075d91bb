//! What a text calls each of its modules.

use spirv_names::Op;

use super::classify::{Class, Line};
use super::extent::Extent;
use crate::spirv::{Lexer, TokenKind, shorten};

/// A name for each extent, where the text gives one.
pub(super) fn of(text: &str, lines: &[Line], extents: &[Extent]) -> Vec<Option<String>> {
    let mut pass = None;
    let names = extents.iter().map(|extent| {
        let inside = &lines[extent.lines.clone()];
        let first = extent.lines.start + inside.iter().position(Line::is_instruction).unwrap_or(0);
        let above = lines[..first].iter().rev().take_while(|line| !line.is_instruction());
        // `spirv-opt --print-all` heads each module with the pass that it is about to run.
        let stage = above.clone().find_map(|line| line.span.of(text).strip_prefix("; IR "));
        let next_pass = stage.and_then(|stage| stage.strip_prefix("before pass "));
        let made_by = std::mem::replace(&mut pass, next_pass);
        match stage {
            Some(_) => made_by.map(shorten),
            None => (above.filter(|line| line.class != Class::Fence))
                .filter(|line| !is_of_header(line, text))
                .take(1)
                .find_map(|line| heading(line, text))
                .or_else(|| entry_point(inside, text)),
        }
    });
    names.collect()
}

fn is_of_header(line: &Line, text: &str) -> bool {
    let fields = ["; SPIR-V", "; Version:", "; Generator:", "; Bound:", "; Schema:", "; ..."];
    fields.iter().any(|field| line.span.of(text).starts_with(field))
}

/// A comment, a Markdown heading, or prose that announces what follows.
fn heading(line: &Line, text: &str) -> Option<String> {
    let content = line.span.of(text);
    let is_heading = content.ends_with(':') || content.starts_with([';', '#', '*', '=']);
    let words = content.trim_matches([';', '#', '*', '=', '-', ':', '/', ' ']);
    (is_heading && !words.is_empty()).then(|| shorten(words))
}

/// Such as `Vertex "main"`.
fn entry_point(lines: &[Line], text: &str) -> Option<String> {
    let line = lines.iter().find(|line| line.class == Class::Instruction(Op::EntryPoint))?;
    let content = line.span.of(text);
    let word = |kind| Some(Lexer::new(content).find(|token| token.kind == kind)?.span.of(content));
    Some(shorten(&format!("{} {}", word(TokenKind::Word)?, word(TokenKind::String)?)))
}
