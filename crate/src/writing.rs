//! From an input to the SPIR-V that its IR is written as, after the passes.

use crate::diagnostic::{Finding, Findings};
use crate::ide::Analysis;
use crate::ir::Module;
use crate::spirv::numbering::{self, Numbers};
use crate::stages::Checked;
use crate::text::Span;
use crate::writer::{self, WriteError, codes};
use crate::{Assembled, Input, Names, ReadOptions, WriteOptions, input, pipeline};

/// A module that has been written, or the reasons why not.
pub(crate) struct Written {
    pub result: Assembled,
    #[cfg_attr(
        not(feature = "wasm"),
        expect(dead_code, reason = "only the bindings give assembly")
    )]
    pub source: (Checked, Numbers),
}

impl Written {
    /// `original` is the binary whose disassembly the input was, and its ids keep their numbers.
    pub fn new(input: Input, options: &WriteOptions, original: Option<&[u8]>) -> Self {
        let (checked, mut findings, ir) = transform(input, options);
        let numbers = numbering::kept(&checked.module, original);
        let binary = ir.filter(|_| findings.error_count() == 0).and_then(|mut ir| {
            ir.header.version = ir.header.version.or(options.version);
            write(ir, &checked, &numbers).map_err(|fault| findings.add(fault)).ok()
        });
        let (ok, diagnostics) = (binary.is_some(), findings.locate(&checked.lines));
        let result = Assembled { ok, binary: binary.unwrap_or_default(), diagnostics };
        Self { result, source: (checked, numbers) }
    }
}

/// The IR after the passes and any extraction, before propagation.
fn transform(input: Input, options: &WriteOptions) -> (Checked, Findings, Option<Module>) {
    if let Some(name) = &options.extract {
        let (passes, module) = (options.passes.clone(), options.module);
        let read = ReadOptions { names: Names::Source, passes, module, ..ReadOptions::default() };
        return Analysis::new(input, &read).into_extract(name);
    }
    let mut findings = Findings::default();
    let (loaded, _) = input::choose(input, options.module, &mut findings);
    let checked = pipeline::check_loaded(loaded, &mut findings, &mut |_| {});
    let is_valid = findings.error_count() == 0;
    let built = is_valid
        .then(|| pipeline::transform(&checked, &options.passes, &mut findings, &mut |_| {}));
    (checked, findings, built.flatten().map(|built| built.ir))
}

fn write(ir: Module, checked: &Checked, numbers: &Numbers) -> Result<Vec<u8>, Finding> {
    let origins = ir.origins.instructions.clone();
    writer::write(ir, numbers).map_err(|WriteError { message, instruction }| {
        let index = instruction.and_then(|instruction| origins[instruction].index.expand());
        let span = index.map_or(Span::default(), |index| checked.module[index].span);
        Finding::error(codes::CANNOT_WRITE, span, message)
    })
}
