//! Holds slices and uniformity to what runs do, on random shaders and on real ones.

mod shaders;
mod slices;
mod uniformity;

use std::path::Path;
use std::{env, fs};

use crate::ir::Module;
use crate::{Input, Pass, RunOptions, Severity, read_ir};

const PASSES: [&[Pass]; 2] = [&[], &[Pass::PromoteVars]];

/// A check of one module. It gives how many claims the run put to the test, or the one that failed.
type Check = fn(&Module, &RunOptions) -> Result<usize, String>;

fn options(seed: u32) -> RunOptions {
    RunOptions { seed, subgroup_size: 8, max_steps: Some(10_000), ..RunOptions::default() }
}

/// `SEEDS=5000` tries more.
fn check_random_shaders(check: Check) -> usize {
    let (seeds, mut claims) = (env::var("SEEDS").map_or(40, |it| it.parse().unwrap()), 0);
    for seed in 0..seeds {
        let text = shaders::shader(seed.into(), seed % 4 != 3);
        for passes in PASSES {
            let (ir, diagnostics) = read_ir(Input::Text(&text), passes);
            assert!(
                diagnostics.iter().all(|it| it.severity == Severity::Note),
                "{text}{diagnostics:?}"
            );
            let ir = ir.unwrap();
            claims += check(&ir, &options(seed))
                .unwrap_or_else(|fault| panic!("{ir}\nseed {seed}, {passes:?}: {fault}"));
        }
    }
    claims
}

/// Passes over the files that are not valid modules.
fn check_files(paths: impl Iterator<Item = impl AsRef<Path>>, check: Check) -> usize {
    let (mut claims, mut faults) = (0, Vec::new());
    for path in paths {
        let bytes = fs::read(&path).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let input = if bytes.contains(&0) { Input::Binary(&bytes) } else { Input::Text(&text) };
        for passes in PASSES {
            let (Some(ir), diagnostics) = read_ir(input, passes) else { continue };
            if diagnostics.iter().all(|it| it.severity != Severity::Error) {
                match check(&ir, &options(1)) {
                    Ok(tested) => claims += tested,
                    Err(fault) => {
                        faults.push(format!("{}, {passes:?}: {fault}", path.as_ref().display()))
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    claims
}

fn check_own_modules(check: Check) -> usize {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    let folders = ["dataflow", "routes", "runs/recorded"];
    let paths = folders
        .iter()
        .flat_map(|it| fs::read_dir(tests.join(it)).unwrap())
        .map(|it| it.unwrap().path());
    check_files(
        paths.filter(|path| path.extension().is_some_and(|it| it == "spv" || it == "spvasm")),
        check,
    )
}

#[test]
fn changing_an_input_outside_a_slice_never_changes_the_value() {
    assert!(check_random_shaders(slices::check) > 300);
    assert!(check_own_modules(slices::check) > 100);
}

#[test]
fn what_is_called_uniform_is_equal_in_all_lanes() {
    assert!(check_random_shaders(uniformity::check) > 10_000);
    assert!(check_own_modules(uniformity::check) > 1000);
}

/// `MANIFEST=corpus/MANIFEST.tsv cargo test --lib dataflow -- --ignored`.
#[test]
#[ignore = "it needs a corpus"]
fn the_corpus_runs_as_its_slices_and_its_uniformity_say() {
    let manifest = env::var("MANIFEST").unwrap();
    let rows = fs::read_to_string(&manifest).unwrap();
    let check: Check =
        |ir, options| Ok(slices::check(ir, options)? + uniformity::check(ir, options)?);
    let names = rows.lines().skip(1).filter_map(|row| row.split('\t').next());
    let claims = check_files(names.map(|name| Path::new(&manifest).with_file_name(name)), check);
    println!("{claims} claims hold");
    assert!(claims > 0);
}
