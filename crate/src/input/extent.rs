//! Finds where each module starts and ends among the lines of a text that has no margins left.
//!
//! A module is found by its OpMemoryModel, and reaches from its capabilities to its last
//! OpFunctionEnd. Everything between belongs to it, so a broken line there is never passed over.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spirv_names::Op;

use super::classify::{Class, Line};
use super::line;
use crate::spirv::text::GAP;

pub(super) struct Extent {
    pub lines: Range<usize>,
    /// Whether it has an OpMemoryModel, unlike a quoted function.
    pub is_whole: bool,
}

/// The whole modules in order, or if there are none, the pieces.
pub(super) fn find(text: &str, lines: &[Line]) -> Vec<Extent> {
    let starts = module_starts(lines);
    if starts.is_empty() {
        return pieces(text, lines);
    }
    let first_fence = lines.iter().position(|line| line.class == Class::Fence);
    let limits = starts.iter().skip(1).map(|&(start, _)| start).chain([lines.len()]);
    let extents = starts.iter().zip(limits).map(|(&(start, model), limit)| {
        let is_fenced = first_fence.is_some_and(|fence| fence < model);
        Extent { lines: start..end_of(&lines[..limit], model, is_fenced), is_whole: true }
    });
    extents.collect()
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
fn end_of(lines: &[Line], from: usize, is_fenced: bool) -> usize {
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

/// Each block of code that has several instructions, or else the first that has any.
fn pieces(text: &str, lines: &[Line]) -> Vec<Extent> {
    let count = |block: &Range<usize>| {
        lines[block.clone()].iter().filter(|line| line.is_instruction()).count()
    };
    let mut blocks: Vec<_> =
        blocks(text, lines).into_iter().map(|block| (block.clone(), count(&block))).collect();
    match blocks.iter().map(|&(_, count)| count).max() {
        Some(2..) => blocks.retain(|&(_, count)| count > 1),
        Some(1) => blocks = blocks.into_iter().filter(|&(_, count)| count == 1).take(1).collect(),
        _ => blocks = vec![(0..lines.len(), 0)],
    }
    blocks.into_iter().filter_map(|(block, _)| piece(lines, block)).collect()
}

/// A block of code ends at a fence, or where prose starts. It also ends at a word or a comment such
/// as `after`, if what follows that defines one of its ids anew.
fn blocks(text: &str, lines: &[Line]) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut heading) = (Vec::new(), 0, 0);
    let mut definitions = FxHashMap::default();
    for (at, line) in lines.iter().enumerate() {
        let content = line.span.of(text);
        let is_prose = || {
            line::anchor(content).is_none_or(|at| line::instruction(&content[at..]).is_none())
                && (content.ends_with(':') || (line.after_blank && content.contains(' ')))
        };
        let end = match line.class {
            Class::Fence => at,
            Class::Foreign if is_prose() => at,
            Class::Foreign | Class::Comment => {
                let is_heading = line.class == Class::Foreign || line.after_blank && content != GAP;
                heading = if is_heading { at } else { heading };
                continue;
            }
            Class::Instruction(_)
                if let Some(result) = content.strip_prefix('%').map(line::leading_word)
                    && let Some(earlier) = definitions.insert(result, at)
                    && (start..heading).contains(&earlier) =>
            {
                heading
            }
            _ => continue,
        };
        blocks.push(start..end);
        start = end + 1;
    }
    blocks.push(start..lines.len());
    blocks
}

fn piece(lines: &[Line], block: Range<usize>) -> Option<Extent> {
    let first = (block.clone().find(|&at| lines[at].is_instruction() && !is_quotation(lines, at)))
        .or_else(|| block.clone().find(|&at| lines[at].is_instruction()))
        .or_else(|| block.clone().find(|&at| lines[at].class == Class::Attempt))?;
    let belongs = |&at: &usize| match lines[at].class {
        Class::Attempt => !lines[at + 1].after_blank,
        class => matches!(class, Class::Comment | Class::Header),
    };
    let start = (block.start..first).rev().take_while(belongs).last().unwrap_or(first);
    Some(Extent { lines: start..end_of(&lines[..block.end], first, true), is_whole: false })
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
