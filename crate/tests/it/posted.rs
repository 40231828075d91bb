//! SPIR-V as bug reports and tests have it: each file under `tests/posted`, and cuts of valid modules.

use std::fmt::Write;
use std::path::PathBuf;

use expect_test::expect_file;
use spirv_throughline::{Input, Names, ReadOptions, Reading, Severity, read};

use crate::folders::{modules, top};

fn inputs(folder: &str) -> Vec<PathBuf> {
    let folder = top().join("tests").join(folder);
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension != "expected"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn reading(text: &str, module: Option<u32>) -> Reading {
    let mut options = crate::options(Names::Source, &[]);
    options.module = module;
    read(Input::Text(text), &options)
}

#[test]
fn every_post_gives_its_diagnostics_and_its_ir() {
    for path in inputs("posted") {
        let (text, mut report) = (std::fs::read_to_string(&path).unwrap(), String::new());
        let modules = reading(&text, None).modules.unwrap_or_default();
        for number in 1..=modules.len().max(1) {
            if let Some(module) = modules.get(number - 1) {
                writeln!(
                    report,
                    "== {}, lines {} to {}",
                    module.name, module.line, module.end_line
                )
                .unwrap();
            }
            let reading = reading(&text, Some(number as u32));
            for found in &reading.diagnostics {
                let (line, column, code) = (found.line, found.column, found.code);
                writeln!(report, "{line}:{column}: {:?} {code}: {}", found.severity, found.message)
                    .unwrap();
            }
            report += &reading.ir;
        }
        expect_file![path.with_extension("expected")].assert_eq(&report);
    }
}

#[test]
fn no_post_depends_on_its_line_breaks() {
    for path in inputs("posted") {
        let text = std::fs::read_to_string(&path).unwrap();
        let [plain, others @ ..] = ["\n", "\r\n", "\r"].map(|line_break| {
            let reading = reading(&text.replace('\n', line_break), None);
            let places = reading.diagnostics.iter().map(|it| (it.code, it.line, it.column));
            (places.collect::<Vec<_>>(), reading.ir)
        });
        others.iter().for_each(|other| assert_eq!(other, &plain, "{path:?}"));
    }
}

#[test]
fn a_value_is_traced_out_of_a_loop_that_has_no_function() {
    let text = include_str!("../../../tests/posted/loop-without-function.txt");
    let reading = reading(text, None);
    let trace = reading.traces.iter().find(|trace| trace.id == "%total").unwrap();
    let exits = trace.hops.iter().flat_map(|hop| &hop.exits).map(|exit| exit.assembly.line);
    assert!(exits.collect::<Vec<_>>().contains(&6));
    assert_eq!(reading.assembly, text);
}

#[test]
fn glslangs_listing_gives_the_ir_of_its_binary() {
    let binary = include_bytes!("../../../tests/glslang/operands.spv");
    let text = include_str!("../../../tests/glslang/operands.txt");
    let ir = |input| {
        Some(read(input, &ReadOptions::default()))
            .filter(|reading| reading.ok)
            .map(|reading| reading.ir)
    };
    let expected = ir(Input::Binary(binary)).unwrap();
    assert_eq!(ir(Input::Text(text)).as_ref(), Some(&expected));
    let numbered: String =
        (1..).zip(text.lines()).map(|(number, line)| format!("> {number} {line}\n")).collect();
    assert_eq!(ir(Input::Text(&numbered)), Some(expected));
}

/// What was cut out would mend any fault, so none may be reported.
#[test]
fn no_cut_of_a_valid_module_has_a_fault() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut pieces, mut with_ir) = (0, 0);
    for (_, text) in ["examples", "structure", "valid"].into_iter().flat_map(modules) {
        let code = text.lines().skip_while(|line| !line.contains("= OpFunction "));
        let lines: Vec<_> =
            code.filter(|line| line.contains("Op") && !line.contains(';')).collect();
        if lines.len() < 8
            || text.contains("Kernel")
            || text.contains("OpUnknown")
            || text.contains('!')
        {
            continue;
        }
        for _ in 0..20 {
            let start = random.usize(..lines.len() - 2);
            let mut piece = lines[start..random.usize(start + 2..=lines.len())].to_vec();
            for _ in 0..random.usize(..3) {
                let from = random.usize(1..=piece.len());
                piece.splice(from..piece.len().min(from + random.usize(..6)), ["..."]);
            }
            let piece = piece.join("\n");
            let reading = reading(&piece, None);
            let errors =
                reading.diagnostics.iter().filter(|found| found.severity == Severity::Error);
            let faults: Vec<_> =
                errors.filter(|error| error.code != "missing-declarations").collect();
            assert!(faults.is_empty(), "{faults:?} in\n{piece}");
            pieces += 1;
            with_ir += usize::from(reading.ir.contains("func("));
        }
    }
    assert!(pieces > 500 && with_ir * 100 >= pieces * 95, "{with_ir} of {pieces} have an IR");
}
