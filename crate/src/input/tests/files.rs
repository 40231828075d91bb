//! Each file under `tests/pasted` and `tests/assembly-faults`.

use std::path::{Path, PathBuf};

use expect_test::expect_file;

use super::{Outcome, test_path};
use crate::Input;

fn inputs(directory: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(test_path(directory)).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|path| path.is_file() && path.extension().unwrap() != "expected").collect();
    assert!(!paths.is_empty());
    paths
}

fn outcome(path: &Path) -> Outcome {
    let bytes = std::fs::read(path).unwrap();
    match str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') => Outcome::of(Input::Text(text)),
        _ => Outcome::of(Input::Binary(&bytes)),
    }
}

#[test]
fn every_pasted_file_holds_the_clean_module() {
    // The package turns UTF-16 into text before the crate sees it.
    for path in inputs("pasted").iter().filter(|path| !path.ends_with("utf16le-bom.spvasm")) {
        assert_eq!(outcome(path).difference_from_clean(), None, "{}", path.display());
    }
}

#[test]
fn every_fault_is_explained() {
    for path in inputs("pasted/explain").iter().chain(&inputs("assembly-faults")) {
        expect_file![path.with_extension("expected")].assert_eq(&outcome(path).report());
    }
}

#[test]
fn a_function_without_its_module_is_left_to_validation() {
    let text =
        "%a = OpExtInst %float %std Sqrt %x\n%b = OpConstant %t -1.5\nOpSwitch %s %d 5000000000 %c";
    let outcome = Outcome::of(Input::Text(text));
    assert_eq!(outcome.report(), "");
    let module = &outcome.loaded.module;
    assert_eq!(
        module.extended(module.instructions.keys().next().unwrap()).unwrap().name,
        Some("Sqrt")
    );
    assert!(!crate::assemble(text, &Default::default()).ok);
}

#[test]
fn the_newest_names_have_the_words_and_the_disassembly_of_spirv_tools() {
    let text = |name| std::fs::read_to_string(test_path(name)).unwrap();
    let binary = std::fs::read(test_path("grammar/newest.spv")).unwrap();
    let assembled = crate::assemble(&text("grammar/newest.spvasm"), &Default::default());
    assert_eq!(assembled.binary.get(12..), Some(&binary[12..]), "{:?}", assembled.diagnostics);

    let outcome = Outcome::of(Input::Binary(&binary));
    assert_eq!(outcome.report(), "");
    assert_eq!(*outcome.loaded.text, text("grammar/newest.txt"));
}
