//! A module after every stage, kept so that the page and the command can ask about it.
//!
//! This is internal: it serves the npm package's own page and command, and may change in any
//! release. Each answer is worked out when it is asked for. Any position may be asked about.
#![allow(missing_docs)]

mod answers;
pub(crate) mod comparison;
mod download;
mod editor;
mod extract;
mod graph;
mod inspect;
mod ir_hover;
mod lookup;
mod outline;
mod route;
mod run;
pub mod session;
mod slice;
mod uniformity;

use std::cell::OnceCell;

pub use answers::*;
pub use comparison::series;
pub use run::{ListedValue, RunListing};

use self::editor::{Editor, Origin};
use self::route::{Facts, Router};
use crate::dataflow::Uniformity;
use crate::diagnostic::Findings;
use crate::input::Loaded;
use crate::pipeline::{self, Observer};
use crate::source::Sources;
use crate::stages::{Built, Checked, Shown};
use crate::trace::Correspondence;
use crate::{Diagnostic, Input, ModuleSummary, ReadOptions, Reading};

pub struct Analysis {
    options: ReadOptions,
    findings: Findings,
    checked: Checked,
    modules: Option<Vec<ModuleSummary>>,
    /// None if the module gives no IR.
    structured: Option<(Built, Shown)>,
    sources: OnceCell<Sources>,
    facts: OnceCell<Facts>,
    uniformity: OnceCell<Uniformity>,
}

impl Analysis {
    pub fn new(input: Input, options: &ReadOptions) -> Self {
        Self::observed(input, options, &mut |_| {})
    }

    pub(crate) fn observed(input: Input, options: &ReadOptions, done: Observer) -> Self {
        let mut findings = Findings::default();
        let (loaded, modules) = crate::input::choose(input, options.module, &mut findings);
        Self { modules, ..Self::of_loaded(loaded, findings, options, done) }
    }

    /// `findings` are those of loading it.
    fn of_loaded(
        loaded: Loaded,
        mut findings: Findings,
        options: &ReadOptions,
        done: Observer,
    ) -> Self {
        let checked = pipeline::check_loaded(loaded, &mut findings, done);
        let structured =
            pipeline::build(&checked, options, &mut findings, done).and_then(|built| {
                let shown = pipeline::show(&checked, &built, options, &mut findings, done)?;
                Some((built, shown))
            });
        let mut analysis = Self {
            options: options.clone(),
            findings,
            checked,
            modules: None,
            structured,
            sources: OnceCell::new(),
            facts: OnceCell::new(),
            uniformity: OnceCell::new(),
        };
        if options.uniformity {
            analysis.warnings_of_divergence().into_iter().for_each(|it| analysis.findings.add(it));
            done("uniformity");
        }
        analysis
    }

    pub fn reading(&self) -> Reading {
        Reading {
            assembly: self.assembly().into(),
            ir: self.ir().into(),
            ..self.reading_without_texts(true)
        }
    }

    /// For a caller that copies the two texts itself, since they are most of a reading.
    pub(crate) fn reading_without_texts(&self, with_traces: bool) -> Reading {
        let correspondence = self.correspondence();
        let mut late = Findings::default();
        let traces = correspondence.filter(|_| with_traces).and_then(|correspondence| {
            correspondence.traces().map_err(|too_large| late.add(too_large)).ok()
        });
        Reading {
            ok: self.findings.error_count() == 0,
            diagnostics: self.diagnostics(&late),
            traces: traces.unwrap_or_default(),
            links: correspondence.map_or(Vec::new(), |correspondence| correspondence.links()),
            modules: self.modules.clone(),
            divergent: self.options.uniformity.then(|| self.divergent()),
            ..Reading::default()
        }
    }

    /// The module's diagnostics, and then those that one question has added.
    fn diagnostics(&self, late: &Findings) -> Vec<Diagnostic> {
        [&self.findings, late].iter().flat_map(|it| it.locate(&self.checked.lines)).collect()
    }

    pub(crate) fn assembly(&self) -> &str {
        &self.checked.text
    }

    /// Whether the assembly is the text that was read: neither its disassembly nor refused.
    #[cfg(feature = "wasm")]
    pub(crate) fn keeps(&self, text: &str) -> bool {
        !self.checked.disassembled && self.checked.text.len() == text.len()
    }

    pub(crate) fn ir(&self) -> &str {
        self.correspondence().map_or("", |correspondence| &correspondence.shown.printed.text)
    }

    /// The control-flow graph of a function, by its place in [`Outline::functions`].
    pub fn graph(&self, function: usize) -> Option<Graph> {
        let Checked { module, program, lines, .. } = &self.checked;
        Some(graph::graph(
            module,
            program.functions.get(function)?,
            program.structured,
            &self.findings,
            lines,
        ))
    }

    /// Where an id, an instruction's index or a byte offset is, as other tools' errors cite them.
    /// `original` is the binary whose disassembly the text was before it was edited.
    pub fn find(&self, query: &str, original: Option<&[u8]>) -> Vec<Found> {
        let Checked { lines, disassembled, .. } = &self.checked;
        let origin = if *disassembled {
            Origin::Binary
        } else {
            original.map_or(Origin::Text, Origin::Edited)
        };
        let found = self.editor().find(query, origin).into_iter();
        found.map(|(span, label)| Found { range: lines.range(span), label }).collect()
    }

    pub fn hover(&self, line: u32, column: u32) -> Option<Hover> {
        self.editor().hover(self.offset(line, column))
    }

    pub fn completions(&self, line: u32, column: u32) -> Completions {
        self.editor().completions(self.offset(line, column))
    }

    /// The id that a position is about. In the IR, that of the value there.
    pub fn id_at(&self, position: Position) -> Option<String> {
        match position.pane {
            Pane::Assembly => {
                self.editor().id_at(self.offset(position.line, position.column)).map(String::from)
            }
            Pane::Ir => self.selects(position),
        }
    }

    pub fn references(&self, id: &str) -> Option<References> {
        self.editor().references(id)
    }

    fn editor(&self) -> Editor<'_> {
        let Checked { text, lines, module, .. } = &self.checked;
        Editor { text, lines, module }
    }

    fn offset(&self, line: u32, column: u32) -> u32 {
        self.checked.lines.offset(&self.checked.text, line, column)
    }

    fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| Sources::new(&self.checked.module))
    }

    /// How many variables `promote-vars` has taken or would take, and how many calls keep from it.
    fn promotable(&self) -> (usize, usize) {
        let Some(((built, _), facts)) = self.structured.as_ref().zip(self.facts()) else {
            return (0, 0);
        };
        let (mut promotable, mut behind_calls) = (0, 0);
        for surveyed in facts.survey(&built.ir).all() {
            match surveyed {
                Ok(_) => promotable += 1,
                Err(obstacle) => {
                    behind_calls +=
                        usize::from(obstacle.yields_to_inlining(&built.ir, &facts.dataflow.flow))
                }
            }
        }
        let promotion = &built.report.promotion;
        (if promotion.has_run { promotion.variables.len() } else { promotable }, behind_calls)
    }

    fn facts(&self) -> Option<&Facts> {
        let (built, _) = self.structured.as_ref()?;
        Some(self.facts.get_or_init(|| Facts::new(built, &self.options, &self.findings)))
    }

    fn router(&self) -> Option<Router<'_>> {
        Some(Router::new(self.correspondence()?, self.facts()?, self.options.names))
    }

    fn correspondence(&self) -> Option<Correspondence<'_>> {
        self.structured.as_ref().map(|(built, shown)| Correspondence {
            checked: &self.checked,
            built,
            shown,
        })
    }
}
