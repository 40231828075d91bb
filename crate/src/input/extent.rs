//! Finds where a module starts and ends among the lines of a text that has no margins left.
//!
//! A module is found by its OpMemoryModel, and reaches from its capabilities to its last
//! OpFunctionEnd. Everything between belongs to it, so a broken line there is never passed over.

use std::ops::Range;

use spirv_names::Op;

use super::line;
use crate::spirv::text::lexer::{Lexer, TokenKind};
use crate::text::Span;

/// A line that is not blank, with the further lines of any string that starts on it.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub span: Span,
    pub class: Class,
    after_blank: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// The comment that a disassembly starts with.
    Header,
    Comment,
    Instruction(Op),
    /// It starts as an instruction does, and is none.
    Attempt,
    /// The start or end of a block of code in Markdown.
    Fence,
    /// The start or end of a raw string in C++.
    Delimiter,
    Foreign,
}

pub(super) struct Extent {
    pub lines: Range<usize>,
    /// Whether it has an OpMemoryModel, unlike a quoted function.
    pub is_whole: bool,
    /// The first line of each later module.
    pub others: Vec<usize>,
}

pub(super) fn classify(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut after_blank = true;
    for (start, whole) in line::split(text) {
        let content = whole.trim();
        if lines.last().is_some_and(|last| start < last.span.end as usize) {
            continue;
        }
        if !content.is_empty() {
            let start = start + whole.len() - whole.trim_start().len();
            let class = class_of(content);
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

/// How far the line that `text` starts with goes, if a string's line breaks do not count.
fn length_with_strings(text: &str) -> usize {
    let tokens = Lexer::new(text).take_while(|token| !token.starts_line);
    let strings = tokens.filter(|token| token.kind == TokenKind::String);
    let end = strings.last().map_or(0, |string| string.span.end as usize);
    end + text[end..].find(['\n', '\r']).unwrap_or(text.len() - end)
}

pub(super) fn find(lines: &[Line]) -> Option<Extent> {
    let mut starts = module_starts(lines).into_iter();
    let Some((start, model)) = starts.next() else { return fragment(lines) };
    let others: Vec<_> = starts.map(|(start, _)| start).collect();
    let limit = others.first().copied().unwrap_or(lines.len());
    Some(Extent { lines: start..end_of(&lines[..limit], model), is_whole: true, others })
}

/// The first line and the OpMemoryModel of each module.
fn module_starts(lines: &[Line]) -> Vec<(usize, usize)> {
    let mut starts: Vec<(usize, usize)> = Vec::new();
    let mut floor = 0;
    for at in (0..lines.len()).filter(|&at| lines[at].class == Class::Instruction(Op::MemoryModel))
    {
        if is_quotation(lines, at) {
            continue;
        }
        let start = start_of(lines, floor, at);
        let opens_module =
            |line: &Line| matches!(line.class, Class::Header | Class::Instruction(Op::Capability));
        // Otherwise it is a second OpMemoryModel in one module.
        if starts.is_empty() || lines[start..at].iter().any(opens_module) {
            starts.push((start, at));
        }
        floor = at + 1;
    }
    starts
}

/// Walks back from an OpMemoryModel, and over a few foreign lines if more of the module is there.
fn start_of(lines: &[Line], floor: usize, model: usize) -> usize {
    let (mut start, mut has_capability) = (model, false);
    for at in (floor..model).rev() {
        let adjoins = at + 1 == start;
        let is_attached = !lines[at + 1].after_blank;
        match lines[at].class {
            Class::Header => return at,
            Class::Fence | Class::Instruction(Op::FunctionEnd) => break,
            Class::Comment if adjoins => start = at,
            Class::Comment => {}
            Class::Instruction(_) if is_quotation(lines, at) && !adjoins => break,
            Class::Instruction(Op::Capability) => (start, has_capability) = (at, true),
            Class::Instruction(_) if !has_capability => start = at,
            Class::Instruction(_) if adjoins && is_attached && !follows_foreign(lines, at) => {
                start = at
            }
            Class::Attempt if (adjoins && is_attached) || !has_capability => start = at,
            Class::Foreign | Class::Delimiter
                if start - at <= 3 && (is_attached || !has_capability) => {}
            _ => break,
        }
    }
    start
}

/// The line after the last of the module that `from` is in.
fn end_of(lines: &[Line], from: usize) -> usize {
    let is_fenced = lines[..from].iter().any(|line| line.class == Class::Fence);
    let (mut in_function, mut last_function_end, mut last_instruction) = (false, None, from);
    for (at, line) in lines.iter().enumerate().skip(from) {
        match line.class {
            Class::Fence if is_fenced => break,
            Class::Delimiter if last_function_end.is_some() && !in_function => break,
            Class::Instruction(Op::Function | Op::Label) => in_function = true,
            Class::Instruction(Op::FunctionEnd) if in_function => {
                (in_function, last_function_end) = (false, Some(at));
            }
            _ => {}
        }
        if matches!(line.class, Class::Instruction(_)) && !is_quotation(lines, at) {
            last_instruction = at;
        }
    }
    let mut end = last_function_end.unwrap_or(last_instruction) + 1;
    while let Some(line) = lines.get(end) {
        end = match line.class {
            // A last function that lacks its end.
            Class::Instruction(Op::Function) => end.max(last_instruction) + 1,
            Class::Instruction(_) | Class::Comment => end + 1,
            Class::Attempt if !line.after_blank => end + 1,
            _ => break,
        };
    }
    end
}

/// Of a text with no whole module: the block of code with the most instructions.
fn fragment(lines: &[Line]) -> Option<Extent> {
    let is_instruction = |line: &Line| matches!(line.class, Class::Instruction(_));
    let (mut best, mut most, mut at) = (0..lines.len(), 0, 0);
    for block in lines.split(|line| line.class == Class::Fence) {
        let count = block.iter().filter(|line| is_instruction(line)).count();
        if count > most {
            (best, most) = (at..at + block.len(), count);
        }
        at += block.len() + 1;
    }
    let first = (best.clone().find(|&at| is_instruction(&lines[at]) && !is_quotation(lines, at)))
        .or_else(|| best.clone().find(|&at| is_instruction(&lines[at])))
        .or_else(|| best.clone().find(|&at| lines[at].class == Class::Attempt))?;
    let belongs = |&at: &usize| match lines[at].class {
        Class::Attempt => !lines[at + 1].after_blank,
        class => matches!(class, Class::Comment | Class::Header),
    };
    let start = (best.start..first).rev().take_while(belongs).last().unwrap_or(first);
    Some(Extent {
        lines: start..end_of(&lines[..best.end], first),
        is_whole: false,
        others: Vec::new(),
    })
}

/// Whether an instruction stands alone under other text, as in a validator's message.
fn is_quotation(lines: &[Line], at: usize) -> bool {
    let ends_paragraph = |next: &Line| {
        next.after_blank || matches!(next.class, Class::Foreign | Class::Fence | Class::Header)
    };
    follows_foreign(lines, at) && lines.get(at + 1).is_none_or(ends_paragraph)
}

fn follows_foreign(lines: &[Line], at: usize) -> bool {
    at > 0 && lines[at - 1].class == Class::Foreign
}
