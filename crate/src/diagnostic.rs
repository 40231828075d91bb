//! What the stages have to say about the input.
//!
//! A stage adds [`Finding`]s, which point at bytes, to the one [`Findings`] list and carries on.
//! At the crate's boundary they become [`Diagnostic`]s, with lines, columns and escaped text.

pub(crate) use crate::code::{Code, codes};
use crate::limits;
use crate::sort::SharedSort;
use crate::text::{Escaped, Lines, Range, Span};

/// How much a diagnostic matters. Only an error makes a reading not `ok`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub enum Severity {
    /// The input breaks a rule or passes a limit.
    Error,
    /// The input was read, but part of it was not understood or may not do what was meant.
    Warning,
    /// Something was passed over or left out.
    Note,
}

/// A fault or a remark, at a range of the assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The rule's stable name, such as `undefined-id`.
    pub code: &'static str,
    /// One line, in the user's own ids, with control characters escaped.
    pub message: String,
    /// The line of the first character, from 1.
    pub line: u32,
    /// The column of the first character, from 1, in UTF-16 units.
    pub column: u32,
    /// The line that the range ends on.
    pub end_line: u32,
    /// The column just past the last character.
    pub end_column: u32,
    /// Other places that explain it.
    pub related: Vec<Related>,
    /// The edge at fault, for a bad branch.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub edge: Option<Edge>,
    /// The id of a route that shows the cause, for a warning about uniformity.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub route: Option<String>,
}

/// Another place that explains a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Related {
    /// What is there, such as "the loop starts here".
    pub message: String,
    /// The line of the first character, from 1.
    pub line: u32,
    /// The column of the first character, from 1, in UTF-16 units.
    pub column: u32,
    /// The line that the range ends on.
    pub end_line: u32,
    /// The column just past the last character.
    pub end_column: u32,
}

/// An edge of a control-flow graph, by the ids of its labels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct Edge {
    /// The block that branches, such as `%inner`.
    pub from: String,
    /// The block that it branches to.
    pub to: String,
}

/// A diagnostic that still points at bytes.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub severity: Severity,
    pub code: Code,
    pub span: Span,
    pub message: String,
    pub related: Vec<(Span, String)>,
    pub edge: Option<Box<Edge>>,
    pub route: Option<String>,
}

impl Finding {
    pub fn error(code: Code, span: Span, message: String) -> Self {
        Self {
            severity: Severity::Error,
            code,
            span,
            message,
            related: Vec::new(),
            edge: None,
            route: None,
        }
    }

    pub fn warning(code: Code, span: Span, message: String) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn note(code: Code, span: Span, message: String) -> Self {
        Self { severity: Severity::Note, ..Self::error(code, span, message) }
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push((span, message.into()));
        self
    }

    pub fn edge(self, from: &str, to: &str) -> Self {
        Self { edge: Some(Box::new(Edge { from: from.into(), to: to.into() })), ..self }
    }

    fn locate(&self, lines: &Lines) -> Diagnostic {
        let related = self.related.iter().map(|(span, message)| {
            let Range { line, column, end_line, end_column } = lines.range(*span);
            Related { message: Escaped(message).to_string(), line, column, end_line, end_column }
        });
        let Range { line, column, end_line, end_column } = lines.range(self.span);
        Diagnostic {
            severity: self.severity,
            code: self.code.0,
            message: Escaped(&self.message).to_string(),
            line,
            column,
            end_line,
            end_column,
            related: related.collect(),
            edge: self.edge.as_deref().cloned(),
            route: self.route.clone(),
        }
    }
}

/// Everything found so far. It keeps [`limits::DIAGNOSTICS`] of each severity and counts the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    kept: Vec<Finding>,
    counts: [usize; 3],
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        let count = &mut self.counts[finding.severity as usize];
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            self.kept.push(finding);
        }
    }

    /// Adds all of `other`, each as `map` makes it. What `other` only counted is still counted.
    pub fn absorb(&mut self, other: Self, map: &mut dyn FnMut(Finding) -> Option<Finding>) {
        other.kept.into_iter().filter_map(map).for_each(|finding| self.add(finding));
        for (count, more) in self.counts.iter_mut().zip(other.counts) {
            *count += more.saturating_sub(limits::DIAGNOSTICS);
        }
    }

    pub fn error_count(&self) -> usize {
        self.counts[Severity::Error as usize]
    }

    /// Whether further errors are only counted, so that no work should go into their messages.
    pub fn is_full(&self) -> bool {
        self.error_count() >= limits::DIAGNOSTICS
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.kept.iter()
    }

    /// Errors, then warnings, then notes, each in the order of the text.
    pub fn locate(&self, lines: &Lines) -> Vec<Diagnostic> {
        let mut ordered: Vec<_> = self.kept.iter().collect();
        ordered.shared_sort_by_key(|finding| (finding.severity as u8, finding.span.start));
        let mut located: Vec<_> = ordered.iter().map(|finding| finding.locate(lines)).collect();
        let dropped = self.counts.iter().sum::<usize>() - self.kept.len();
        if let Some(last) = self.kept.last().filter(|_| dropped > 0) {
            let message = format!(
                "{dropped} more are not listed: the limit is {} of each severity",
                limits::DIAGNOSTICS
            );
            located.push(
                Finding::note(limits::TOO_MANY_DIAGNOSTICS, last.span, message).locate(lines),
            );
        }
        located
    }
}
