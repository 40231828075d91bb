//! A listing: unwrapped once, and then read one module at a time.

use super::classify::{Class, Line, classify};
use super::extent::{self, Extent};
use super::view::View;
use super::{line, names, steps};
use crate::diagnostic::{Finding, Findings};
use crate::sort::SharedSort;
use crate::spirv::text::GAP;
use crate::spirv::{self, Module, Op, codes, shorten};
use crate::text::Span;

pub(super) struct Listing<'a> {
    /// Which side of a diff it is.
    pub side: Option<&'static str>,
    view: View<'a>,
    lines: Vec<Line>,
    /// One for each module. They are all whole, or all pieces.
    pub extents: Vec<Extent>,
}

impl<'a> Listing<'a> {
    /// None if the text has no instruction, two if it is a diff, and else one.
    pub fn find(text: &'a str) -> Vec<Self> {
        let listings = steps::unwrap(text).into_iter().map(|(side, mut view)| {
            view.remarks.shared_sort_by_key(|(span, _)| span.start);
            let lines = classify(&view.text);
            Self { side, extents: extent::find(&view.text, &lines), view, lines }
        });
        listings.filter(|listing| !listing.extents.is_empty()).collect()
    }

    pub fn is_whole(&self) -> bool {
        self.extents[0].is_whole
    }

    pub fn has_instruction(&self) -> bool {
        self.lines.iter().any(Line::is_instruction)
    }

    pub fn names(&self) -> Vec<Option<String>> {
        match (self.side, self.extents.len()) {
            (Some(side), 1) => vec![Some(side.into())],
            (Some(side), count) => {
                (1..=count).map(|number| Some(format!("{side}, {number}"))).collect()
            }
            (None, 1) => vec![None],
            (None, _) => names::of(&self.view.text, &self.lines, &self.extents),
        }
    }

    /// The module that is read if none is chosen: the first whole one, or the longest piece.
    pub fn usual(&self) -> usize {
        let size =
            |&at: &usize| self.inside(at).iter().filter(|line| line.is_instruction()).count();
        if self.is_whole() {
            0
        } else {
            (0..self.extents.len()).rev().max_by_key(size).unwrap_or(0)
        }
    }

    /// Where a module is in the text as given.
    pub fn place(&self, module: usize) -> Span {
        self.view.origin(self.span(module))
    }

    fn inside(&self, module: usize) -> &[Line] {
        &self.lines[self.extents[module].lines.clone()]
    }

    fn span(&self, module: usize) -> Span {
        let inside = self.inside(module);
        inside[0].span.to(inside[inside.len() - 1].span)
    }

    /// Takes time for that module alone. Every span points into the text as given.
    pub fn read(&self, module: usize, findings: &mut Findings) -> Module {
        self.name_what_is_passed_over(module, findings);
        let whole = self.span(module);
        let mut part = View::new(whole.of(&self.view.text));
        part.edit(&mut |_, edits| {
            for (span, replacement, _) in self.interruptions(module) {
                let [start, end] = [span.start, span.end].map(|at| (at - whole.start) as usize);
                edits.replace(start, end, replacement);
            }
        });

        let mut unplaced = Findings::default();
        let mut module = spirv::text::parse(&part.text, &mut unplaced);
        place(&mut module, unplaced, findings, &|span| {
            let Span { start, end } = part.origin(span);
            self.view.origin(Span { start: whole.start + start, end: whole.start + end })
        });
        module
    }

    /// The lines inside a module that are not read, each with what stands for it and its note: the
    /// joints between strings and, among quoted blocks, words in the place of code.
    fn interruptions(&self, module: usize) -> impl Iterator<Item = (Span, &str, &str)> {
        let inside = self.inside(module);
        let has_header = self.is_whole()
            || inside.iter().any(|line| line.class == Class::Instruction(Op::Capability));
        let is_placeholder = move |content: &str| {
            !has_header
                && !content.contains('%')
                && !content.chars().all(line::is_word_character)
                && line::anchor(content).is_none()
        };
        inside.iter().filter_map(move |line| match line.class {
            Class::Delimiter => {
                Some((line.span, "", "this joint between two strings is passed over"))
            }
            Class::Foreign if is_placeholder(line.span.of(&self.view.text)) => {
                Some((line.span, GAP, steps::LEFT_OUT))
            }
            _ => None,
        })
    }

    fn name_what_is_passed_over(&self, module: usize, findings: &mut Findings) {
        let mut note =
            |span, message| findings.add(Finding::note(codes::TEXT_PASSED_OVER, span, message));
        let inside = &self.extents[module].lines;
        let floor = self.extents[..module].last().map_or(0, |previous| previous.lines.end);
        let ceiling =
            self.extents.get(module + 1).map_or(self.lines.len(), |next| next.lines.start);
        for (lines, side) in [(floor..inside.start, "before"), (inside.end..ceiling, "after")] {
            let mut lines = self.lines[lines]
                .iter()
                .filter(|line| !matches!(line.class, Class::Comment | Class::Header));
            if let Some(first) = lines.next() {
                let span = self.view.origin(first.span.to(lines.next_back().unwrap_or(first).span));
                let opening = shorten(first.span.of(&self.view.text).lines().next().unwrap_or(""));
                note(span, format!("the text {side} the module is passed over, from `{opening}`"));
            }
        }
        for (span, _, message) in self.interruptions(module) {
            note(self.view.origin(span), message.into());
        }
        self.view.notes.iter().for_each(|(span, message)| note(*span, message.clone()));
        let (Span { start, end }, remarks) = (self.place(module), &self.view.remarks);
        // A remark on the first or the last line lies just outside the module.
        let first = remarks.partition_point(|(span, _)| span.end < start);
        let next =
            self.lines.get(inside.end).map_or(u32::MAX, |next| self.view.origin(next.span).start);
        for &(span, message) in
            remarks[first..].iter().take_while(|(span, _)| span.start < next.max(end))
        {
            note(span, message.into());
        }
    }
}

/// Carries a module and the findings about it back to the text that `origin` leads to.
fn place(
    module: &mut Module,
    unplaced: Findings,
    findings: &mut Findings,
    origin: &dyn Fn(Span) -> Span,
) {
    let place = |span: &mut Span| *span = origin(*span);
    module.instructions.values_mut().for_each(|instruction| place(&mut instruction.span));
    module.operands.iter_mut().for_each(|operand| place(&mut operand.span));
    findings.absorb(unplaced, &mut |mut finding| {
        place(&mut finding.span);
        finding.related.iter_mut().for_each(|(span, _)| place(span));
        Some(finding)
    });
}
