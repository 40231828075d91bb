//! From an input to the SPIR-V that its IR is written as, after the passes.

use crate::diagnostic::{Finding, Findings};
use crate::ir::{Module, Source, Subject};
use crate::routes::NO_SUCH_VALUE;
use crate::spirv::numbering::{self, Numbers};
use crate::stages::Checked;
use crate::text::{Escaped, Span};
use crate::writer::{self, WriteError, codes};
use crate::{Assembled, Input, WriteOptions, input, passes, pipeline, spirv};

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
    if let Some(name) = &options.extract {
        extract(checked, &mut ir, name).map_err(|missing| findings.add(missing)).ok()?;
    }
    ir.header.version = ir.header.version.or(options.version);
    let origins = ir.origins.instructions.clone();
    let written = writer::write(ir, numbers).map_err(|WriteError { message, instruction }| {
        let index = instruction.and_then(|instruction| origins[instruction].index.expand());
        let span = index.map_or(Span::default(), |index| checked.module[index].span);
        findings.add(Finding::error(codes::CANNOT_WRITE, span, message));
    });
    written.ok().filter(|_| findings.error_count() == 0)
}

/// `name` is a function's id, its OpName or the name of its entry point.
fn extract(checked: &Checked, ir: &mut Module, name: &str) -> Result<(), Finding> {
    let (bare, module) = (name.trim().trim_start_matches('%'), &checked.module);
    let id = module.ids.keys().find(|&id| &module.name(id)[1..] == bare);
    let by_id = id.and_then(|id| ir.origins.value(Subject::Id(id))).filter(|&it| ir.is_present(it));
    let by_name = || ir.functions().find(|&it| ir.name(ir.function_value(it)) == Some(bare));
    let by_entry_point =
        || ir.entry_points().iter().find(|it| &ir[it.name] == bare).map(|it| it.function);
    match by_id
        .or_else(|| by_name().or_else(by_entry_point).map(|it| ir.function_value(it)))
        .map(|it| ir.source(it))
    {
        Some(Source::Function(function)) => passes::extract::function(ir, function),
        _ => {
            let message = format!("there is no function or value {} to extract", Escaped(name));
            return Err(Finding::error(NO_SUCH_VALUE, Span::default(), message));
        }
    }
    Ok(())
}
