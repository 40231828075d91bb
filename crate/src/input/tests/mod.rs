//! Tests of the stage as a whole. The files that they read are under `tests/` at the top.

mod binaries;
mod dumps;
mod files;
mod listings;
mod modules;
mod round_trip;

use std::path::PathBuf;

use super::{Loaded, choose};
use crate::diagnostic::Findings;
use crate::spirv::Module;
use crate::text::Lines;
use crate::{AssembleOptions, Diagnostic, Input, Severity, assemble};

fn test_path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tests").join(name)
}

fn clean_text() -> String {
    std::fs::read_to_string(test_path("pasted/clean.spvasm")).unwrap()
}

fn clean_binary() -> Vec<u8> {
    std::fs::read(test_path("pasted/module.spv")).unwrap()
}

fn binary_of(text: &str) -> Vec<u8> {
    let options = AssembleOptions { preserve_numeric_ids: true, ..AssembleOptions::default() };
    let assembled = assemble(text, &options);
    assert!(assembled.ok, "{:?} in\n{text}", assembled.diagnostics);
    assembled.binary
}

struct Outcome {
    loaded: Loaded,
    diagnostics: Vec<Diagnostic>,
}

impl Outcome {
    /// Checks what holds for any input: that spans are in order and in the text.
    fn of(input: Input) -> Self {
        Self::of_module(input, None)
    }

    fn of_module(input: Input, module: Option<u32>) -> Self {
        let mut findings = Findings::default();
        let (loaded, _) = choose(input, module, &mut findings);
        let mut end = 0;
        for (index, instruction) in loaded.module.instructions.iter() {
            assert!(end <= instruction.span.start, "{:?}", instruction.span.of(&loaded.text));
            end = instruction.span.end;
            for operand in loaded.module.operands(index) {
                assert!(instruction.span.start <= operand.span.start && operand.span.end <= end);
                assert!(!operand.span.of(&loaded.text).is_empty());
            }
        }
        findings.iter().for_each(|finding| _ = finding.span.of(&loaded.text));
        let diagnostics = findings.locate(&Lines::new(&loaded.text));
        Self { loaded, diagnostics }
    }

    fn with(&self, severity: Severity) -> Vec<&Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).collect()
    }

    fn report(&self) -> String {
        let line = |Diagnostic { line, column, severity, code, message, .. }: &Diagnostic| {
            format!("{line}:{column}: {severity:?} {code}: {message}\n")
        };
        self.diagnostics.iter().map(line).collect()
    }

    /// Why this is not a faultless reading of the clean module, if it is not.
    fn difference_from_clean(&self) -> Option<String> {
        let Loaded { text, module, .. } = &self.loaded;
        let clean = Outcome::of(Input::Text(&clean_text())).loaded.module;
        let mut ids =
            module.operands.iter().filter_map(|operand| Some((operand.id()?, operand.span)));
        if !self.with(Severity::Error).is_empty() {
            Some(self.report().lines().take(3).collect::<Vec<_>>().join("\n"))
        } else if outline(module) != outline(&clean) {
            Some(format!("another module, of {} instructions", module.instructions.len()))
        } else {
            let misplaced = ids.find(|&(id, span)| span.of(text) != module.name(id));
            misplaced
                .map(|(id, span)| format!("{} is placed at {}", module.name(id), span.of(text)))
        }
    }
}

/// The instructions, whatever their ids are called.
fn outline(module: &Module) -> Vec<String> {
    let mut seen = Vec::new();
    let mut line = |index| {
        let instruction = &module[index];
        let (opcode, damaged, has_result) =
            (instruction.opcode, instruction.damaged, instruction.result.is_some());
        let mut line = format!("{opcode} {damaged} {has_result}");
        for operand in module.operands(index) {
            line += &match operand.id() {
                Some(id) => {
                    seen.extend(Some(id).filter(|id| !seen.contains(id)));
                    format!(" %{}", seen.iter().position(|&other| other == id).unwrap())
                }
                None => format!(" {:?}", module.encoding(operand)),
            };
        }
        line
    };
    module.instructions.keys().map(&mut line).collect()
}

fn assert_all_clean(forms: Vec<(&str, String)>) {
    let failures = forms.iter().filter_map(|(name, text)| {
        Some(format!("{name}: {}\n", Outcome::of(Input::Text(text)).difference_from_clean()?))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "\n{failures}");
}
