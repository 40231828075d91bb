//! Splits an input into its modules, and loads them one at a time.
//!
//! Splitting takes time in proportion to the input, and loading in proportion to the one module:
//! all modules of a text share that text and its lines.

use std::sync::Arc;

use super::dump::{self, Dump};
use super::explain;
use super::listing::Listing;
use crate::Input;
use crate::diagnostic::{Finding, Findings};
use crate::spirv::{self, Module, codes, fits};
use crate::text::{Lines, Span};

/// A module, and the text that its spans point into.
pub(crate) struct Loaded {
    /// The whole text as given, or the disassembly of a binary or a dump. It is empty if the input
    /// is past the limit.
    pub text: Arc<String>,
    pub lines: Arc<Lines>,
    pub module: Module,
    pub disassembled: bool,
}

/// The modules of an input, in order. There is at least one: where there is nothing to read,
/// loading it says why.
pub(crate) struct Modules<'a> {
    pub entries: Vec<Entry>,
    /// The index of the one that is read if none is chosen.
    pub usual: usize,
    input: Input<'a>,
    text: Arc<String>,
    pub(super) lines: Arc<Lines>,
    listings: Vec<Listing<'a>>,
}

pub(crate) struct Entry {
    /// The pass that made it, its side of a diff, its heading or its entry point. The only module
    /// of an input has none, and nor has an optimizer's input.
    pub name: Option<String>,
    /// Where it is in the text as given. Empty for a binary.
    pub place: Span,
    source: Source,
}

enum Source {
    /// The input as a whole: a binary, or a text that is past the limit.
    Whole,
    /// Plain assembly. Telling that it is plain has parsed it, and the first load takes that.
    Plain(Option<Box<(Module, Findings)>>),
    Listed {
        listing: usize,
        module: usize,
    },
    Dump(Dump),
    Nothing(Finding),
}

impl<'a> Modules<'a> {
    pub fn split(input: Input<'a>) -> Self {
        let text = match input {
            Input::Text(text) if fits(text.as_bytes(), &mut Findings::default()) => Some(text),
            _ => None,
        };
        let mut modules = Self {
            entries: Vec::new(),
            usual: 0,
            input,
            text: Arc::new(text.unwrap_or("").into()),
            lines: Arc::new(Lines::new(text.unwrap_or(""))),
            listings: Vec::new(),
        };
        let mut findings = Findings::default();
        match text.map(|text| (text, spirv::text::parse_if_plain(text, &mut findings))) {
            None => modules.add_only(Source::Whole),
            Some((_, Some(module))) => {
                modules.add_only(Source::Plain(Some(Box::new((module, findings)))))
            }
            Some((text, None)) => modules.search(text),
        }
        modules
    }

    fn add_only(&mut self, source: Source) {
        self.entries.push(Entry { name: None, place: Span::new(0, self.text.len()), source });
    }

    fn search(&mut self, text: &'a str) {
        self.listings = Listing::find(text);
        // An instruction quoted beside a dump does not outweigh it, but a whole module before it does.
        let whole = self.listings.iter().find(|listing| listing.is_whole());
        let dumps =
            dump::find_all(text, whole.map_or(text.len(), |whole| whole.place(0).start as usize));
        if whole.is_none() {
            let lookalike = match &self.listings[..] {
                _ if let Some(finding) = explain::translator_text(text) => Some(finding),
                _ if !dumps.is_empty() => None,
                listings if listings.iter().any(Listing::has_instruction) => {
                    explain::validator_message(text)
                }
                _ => explain::other_form(text),
            };
            if let Some(finding) = lookalike {
                return self.add_only(Source::Nothing(finding));
            }
            self.listings.retain(|_| dumps.is_empty());
        }
        let has_dumps = !dumps.is_empty();
        let entry = |dump: Dump| Entry { name: None, place: dump.span, source: Source::Dump(dump) };
        self.entries.extend(dumps.into_iter().map(entry));
        for (at, listing) in self.listings.iter().enumerate() {
            // Of a diff's two sides, the new one comes last.
            self.usual = if has_dumps { 0 } else { self.entries.len() + listing.usual() };
            self.entries.extend(listing.names().into_iter().enumerate().map(|(module, name)| {
                Entry {
                    name,
                    place: listing.place(module),
                    source: Source::Listed { listing: at, module },
                }
            }));
        }
        if self.entries.is_empty() {
            self.add_only(Source::Nothing(explain::no_module(text)));
        }
    }

    /// Whether the modules are just the two sides of a diff.
    pub(super) fn is_diff(&self) -> bool {
        self.listings.len() == 2 && self.entries.len() == 2
    }

    /// Makes as much of the module at `index` as the input allows. The findings point into the
    /// text that it gives.
    pub fn load(&mut self, index: usize, findings: &mut Findings) -> Loaded {
        let errors = findings.error_count();
        let loaded = self.read(index, findings);
        if loaded.module.instructions.is_empty() && findings.error_count() == errors {
            let message = "the module has a header and no instruction".into();
            findings.add(Finding::error(codes::EMPTY_INPUT, Span::default(), message));
        }
        loaded
    }

    fn read(&mut self, index: usize, findings: &mut Findings) -> Loaded {
        let module = match &mut self.entries[index].source {
            Source::Whole => match self.input {
                Input::Binary(bytes) if fits(bytes, findings) => {
                    return disassembled(spirv::binary::load(bytes, false, findings));
                }
                Input::Binary(_) => Module::default(),
                Input::Text(text) => {
                    fits(text.as_bytes(), findings);
                    Module::default()
                }
            },
            Source::Plain(parsed) => match parsed.take().map(|parsed| *parsed) {
                Some((module, found)) => {
                    findings.absorb(found, &mut Some);
                    module
                }
                None => spirv::text::parse(&self.text, findings),
            },
            Source::Listed { listing, module } => self.listings[*listing].read(*module, findings),
            Source::Dump(dump) => match dump::load(dump, &self.text, &self.lines, findings) {
                Some(loaded) => return disassembled(loaded),
                None => Module::default(),
            },
            Source::Nothing(finding) => {
                findings.add(finding.clone());
                Module::default()
            }
        };
        self.as_given(module)
    }

    pub(super) fn as_given(&self, module: Module) -> Loaded {
        Loaded { text: self.text.clone(), lines: self.lines.clone(), module, disassembled: false }
    }
}

fn disassembled(spirv::Loaded { text, module }: spirv::Loaded) -> Loaded {
    Loaded { lines: Arc::new(Lines::new(&text)), text: Arc::new(text), module, disassembled: true }
}
