//! The module that is shown, as plain assembly and as a binary, whatever form its text has.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Analysis;
use crate::diagnostic::{Finding, Findings};
use crate::spirv::{self, Lexer, Module, TokenKind, codes, numbering};
use crate::stages::Checked;
use crate::{AssembleOptions, Assembled, Severity, Version};

impl Analysis {
    /// The text itself, unless it wraps the module in something else, as a log does. A text that
    /// does not assemble is given as it is too, since printing it would lose what is wrong.
    pub fn plain_assembly(&self) -> Cow<'_, str> {
        let Checked { text, module, disassembled, .. } = &self.checked;
        let is_plain = || spirv::text::parse_if_plain(text, &mut Findings::default()).is_some();
        if *disassembled || self.fault_of_text().is_some() || is_plain() {
            return text.as_str().into();
        }
        spirv::binary::reprint(module).map_or(text.as_str().into(), Cow::from)
    }

    /// `original` is the binary whose disassembly the text was, and its ids keep their numbers.
    /// `version` is for a text that states none.
    pub fn binary(&self, original: Option<&[u8]>, version: Option<Version>) -> Assembled {
        let Checked { module, disassembled, .. } = &self.checked;
        if *disassembled && !module.decoded_words().is_empty() {
            let binary = module.decoded_words().iter().flat_map(|word| word.to_le_bytes());
            return Assembled { ok: true, binary: binary.collect(), diagnostics: Vec::new() };
        }
        if let Some(fault) = self.fault_of_text() {
            let mut findings = Findings::default();
            findings.add(fault.clone());
            let diagnostics = findings.locate(&self.checked.lines);
            return Assembled { ok: false, binary: Vec::new(), diagnostics };
        }
        let options =
            AssembleOptions { version: module.version.or(version), preserve_numeric_ids: true };
        let text = self.plain_assembly();
        let assembled = crate::assemble(&text, &options);
        match original {
            Some(_) if assembled.ok => {
                crate::assemble(&with_numbers(&text, module, original), &options)
            }
            _ => assembled,
        }
    }

    /// The first error that keeps the module from holding all that the text means to say.
    fn fault_of_text(&self) -> Option<&Finding> {
        let module = &self.checked.module;
        self.findings.iter().filter(|finding| finding.severity == Severity::Error).find(|error| {
            module.instructions.is_empty()
                || [codes::EXPECTED_INSTRUCTION, codes::BAD_ID].contains(&error.code)
                || module.instruction_at(error.span.start).is_some_and(|at| module[at].damaged)
        })
    }
}

/// Spells each id as the number that it is to have.
fn with_numbers(text: &str, module: &Module, original: Option<&[u8]>) -> String {
    let numbers = numbering::preserving(module, original);
    let by_name: FxHashMap<&str, u32> =
        module.ids.keys().map(|id| (module.name(id), numbers[id])).collect();
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for token in Lexer::new(text).filter(|token| token.kind == TokenKind::Id) {
        if let Some(number) = by_name.get(token.span.of(text)) {
            let _ = write!(out, "{}%{number}", &text[copied..token.span.start as usize]);
            copied = token.span.end as usize;
        }
    }
    out + &text[copied..]
}
