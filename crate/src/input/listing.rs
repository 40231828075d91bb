//! A listing: unwrapped, cut down to its first module, and read.

use super::extent::{self, Class, Extent, Line};
use super::margin::{self, Removed};
use super::unescape::unescape;
use super::view::View;
use crate::diagnostic::{Finding, Findings};
use crate::spirv::{self, Module, codes, shorten};
use crate::text::{Lines, Span};

pub(super) struct Listing<'a> {
    view: View<'a>,
    removed: Removed,
    lines: Vec<Line>,
    extent: Extent,
}

impl<'a> Listing<'a> {
    pub fn find(text: &'a str) -> Option<Self> {
        if !text.contains("Op") && !text.contains('%') {
            return None;
        }
        let mut view = View::new(text);
        unescape(&mut view);
        let removed = margin::strip(&mut view);
        let lines = extent::classify(&view.text);
        let extent = extent::find(&lines)?;
        Some(Self { view, removed, lines, extent })
    }

    pub fn is_whole(&self) -> bool {
        self.extent.is_whole
    }

    /// Where the module starts in the text as given.
    pub fn start(&self) -> usize {
        self.view.origin(self.lines[self.extent.lines.start].span).start as usize
    }

    /// Every span of the module and of the findings points into `given`.
    pub fn read(mut self, given: &str, findings: &mut Findings) -> Module {
        self.name_what_is_passed_over(given, findings);
        let inside = &self.lines[self.extent.lines.clone()];
        self.view.edit(&mut |text, edits| {
            edits.remove(0, inside[0].span.start as usize);
            for line in inside.iter().filter(|line| line.class == Class::Delimiter) {
                edits.remove(line.span.start as usize, line.span.end as usize);
            }
            edits.remove(inside[inside.len() - 1].span.end as usize, text.len());
        });

        let mut unplaced = Findings::default();
        let mut module = spirv::text::parse(&self.view.text, &mut unplaced);
        let place = |span: &mut Span| *span = self.view.origin(*span);
        module.instructions.values_mut().for_each(|instruction| place(&mut instruction.span));
        module.operands.iter_mut().for_each(|operand| place(&mut operand.span));
        for mut finding in unplaced.iter().cloned() {
            place(&mut finding.span);
            finding.related.iter_mut().for_each(|(span, _)| place(span));
            findings.add(finding);
        }
        // Errors past the limit are only counted.
        for _ in crate::limits::DIAGNOSTICS..unplaced.error_count() {
            findings.add(Finding::error(
                codes::EXPECTED_INSTRUCTION,
                Span::default(),
                String::new(),
            ));
        }
        module
    }

    fn name_what_is_passed_over(&self, given: &str, findings: &mut Findings) {
        let mut note =
            |span, message| findings.add(Finding::note(codes::TEXT_PASSED_OVER, span, message));
        let Extent { lines: inside, others, .. } = &self.extent;
        let next_module = others.first().copied().unwrap_or(self.lines.len());
        for (lines, side) in [(0..inside.start, "before"), (inside.end..next_module, "after")] {
            let mut lines = self.lines[lines]
                .iter()
                .filter(|line| !matches!(line.class, Class::Comment | Class::Header));
            if let Some(first) = lines.next() {
                let span = self.view.origin(first.span.to(lines.next_back().unwrap_or(first).span));
                let opening = shorten(first.span.of(&self.view.text).lines().next().unwrap_or(""));
                note(span, format!("the text {side} the module is passed over, from `{opening}`"));
            }
        }
        for line in self.lines[inside.clone()].iter().filter(|line| line.class == Class::Delimiter)
        {
            note(
                self.view.origin(line.span),
                "this joint between two strings is passed over".into(),
            );
        }
        if let Some(span) = self.removed.margin {
            let margin = shorten(span.of(given));
            note(span, format!("the margin of each line is passed over, such as `{margin}`"));
        }
        if let Some(span) = self.removed.old_line {
            note(
                span,
                "this is a diff: its new side is read, and removed lines are passed over".into(),
            );
        }
        if !others.is_empty() {
            let starts = others.iter().map(|&at| self.view.origin(self.lines[at].span));
            let starts: Vec<_> = starts.collect();
            let finding =
                Finding::warning(codes::MORE_MODULES, starts[0], more_modules(given, &starts));
            let related = starts.iter().take(LISTED_MODULES);
            findings.add(
                related
                    .fold(finding, |finding, &span| finding.related(span, "a module starts here")),
            );
        }
    }
}

const LISTED_MODULES: usize = 8;

/// Says how many modules follow the first in `given`, and where.
pub(super) fn more_modules(given: &str, starts: &[Span]) -> String {
    let lines = Lines::new(given);
    let numbers = starts.iter().take(LISTED_MODULES).map(|span| lines.line(span.start).to_string());
    let numbers = numbers.collect::<Vec<_>>().join(", ");
    match starts.len() {
        1 => format!("only the first module is read: 1 more follows, at line {numbers}"),
        count => {
            let rest = if count > LISTED_MODULES { " and beyond" } else { "" };
            format!("only the first module is read: {count} more follow, at lines {numbers}{rest}")
        }
    }
}
