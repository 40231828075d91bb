//! From an input to the SPIR-V that its IR is written as, after the passes.

use crate::diagnostic::{Finding, Findings};
use crate::spirv::numbering::{self, Numbers};
use crate::stages::Checked;
use crate::text::Span;
use crate::writer::{self, WriteError, codes};
use crate::{Assembled, Input, WriteOptions, input, pipeline, spirv};

/// A module that has been written, or the reasons why not.
pub(crate) struct Written {
    pub checked: Checked,
    numbers: Numbers,
    pub result: Assembled,
}

impl Written {
    /// `original` is the binary whose disassembly the input was, and its ids keep their numbers.
    pub fn new(input: Input, options: &WriteOptions, original: Option<&[u8]>) -> Self {
        let mut findings = Findings::default();
        let (loaded, _) = input::choose(input, options.module, &mut findings);
        let checked = pipeline::check_loaded(loaded, &mut findings, &mut |_| {});
        let numbers = numbering::kept(&checked.module, original);
        let binary = write(&checked, options, &numbers, &mut findings);
        let (ok, diagnostics) = (binary.is_some(), findings.locate(&checked.lines));
        let result = Assembled { ok, binary: binary.unwrap_or_default(), diagnostics };
        Self { checked, numbers, result }
    }

    /// The disassembly, in which each id is spelt as the input spells it.
    pub fn assembly(&self) -> Option<String> {
        let module = &self.checked.module;
        let names = module.ids.keys().map(|id| (self.numbers[id], module.name(id))).collect();
        spirv::binary::print_with_names(&self.result.binary, &names)
    }
}

fn write(
    checked: &Checked,
    options: &WriteOptions,
    numbers: &Numbers,
    findings: &mut Findings,
) -> Option<Vec<u8>> {
    if checked.module.is_piece && findings.error_count() == 0 {
        let message = "the input is only a piece of a module, so there is none to write";
        findings.add(Finding::error(codes::CANNOT_WRITE, Span::default(), message.into()));
    }
    if findings.error_count() > 0 {
        return None;
    }
    let mut ir = pipeline::transform(checked, &options.passes, findings, &mut |_| {})?.ir;
    ir.header.version = ir.header.version.or(options.version);
    let origins = ir.origins.instructions.clone();
    let written = writer::write(ir, numbers).map_err(|WriteError { message, instruction }| {
        let index = instruction.and_then(|instruction| origins[instruction].index.expand());
        let span = index.map_or(Span::default(), |index| checked.module[index].span);
        findings.add(Finding::error(codes::CANNOT_WRITE, span, message));
    });
    written.ok().filter(|_| findings.error_count() == 0)
}
