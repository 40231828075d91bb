//! A program written against release 0.1.0, with the answers that it got. It never changes.

mod answers;
mod building;
mod calls;
mod traits;

use std::fs;
use std::path::{Path, PathBuf};

use spirv_throughline::{Input, Pass, read_ir};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/release")
}

fn module_text(name: &str) -> String {
    fs::read_to_string(folder().join("modules").join(name).with_extension("spvasm")).unwrap()
}

/// None if `actual` is what the release answered. Otherwise it is left in a file, to compare.
fn difference(recorded: &Path, actual: &str) -> Option<String> {
    if fs::read_to_string(recorded).is_ok_and(|recorded| recorded == actual) {
        return None;
    }
    let today = Path::new(env!("CARGO_TARGET_TMPDIR")).join(recorded.file_name().unwrap());
    fs::write(&today, actual).unwrap();
    Some(format!("diff {} {}", recorded.display(), today.display()))
}

#[test]
fn modules_that_are_read_give_the_answers_of_the_release() {
    let mut paths: Vec<_> = fs::read_dir(folder().join("modules"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "spvasm"));
    assert_eq!(paths.len(), 15);
    let differences = paths.iter().filter_map(|path| {
        let passes: &[Pass] = if path.ends_with("loop-with-several-exits.spvasm") {
            &[Pass::PromoteVars]
        } else {
            &[]
        };
        let (module, diagnostics) =
            read_ir(Input::Text(&fs::read_to_string(path).unwrap()), passes);
        assert_eq!(diagnostics, [], "{path:?}");
        difference(&path.with_extension("answers"), &answers::of(&module.unwrap()))
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "the answers changed:\n{}", differences.join("\n"));
}
