//! Finds the modules under `tests/`. The crate's unit tests include this file too.

use std::fs;
use std::path::{Path, PathBuf};

/// The top of the repository.
pub fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Each `.spvasm` in a folder of `tests/`, with its text, in the order of their names.
pub fn modules(folder: &str) -> Vec<(PathBuf, String)> {
    files(folder, "spvasm")
}

pub fn files(folder: &str, wanted: &str) -> Vec<(PathBuf, String)> {
    let paths =
        fs::read_dir(top().join("tests").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == wanted));
    let mut modules: Vec<_> =
        paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!modules.is_empty(), "{folder} has no modules");
    modules.sort();
    modules
}
