//! Reads the small damaged inputs in `tests/damaged`, where whatever a fuzzer finds is kept.

#[path = "support/survival.rs"]
mod survival;

#[test]
fn damaged_inputs_are_survived() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/damaged");
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        println!("{}", path.display());
        survival::read_every_way(&std::fs::read(path).unwrap());
    }
}
