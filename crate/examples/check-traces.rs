//! Checks each valid module of a corpus: `check-traces MANIFEST.tsv`.
//!
//! With and without `promote-vars`, its IR verifies and its traces are complete, and running the
//! pass a second time changes nothing.

#[path = "../tests/it/complete.rs"]
mod complete;

use std::path::PathBuf;
use std::process::ExitCode;

use spirv_throughline::{Input, Names, Pass, ReadOptions, read, read_ir};

fn check(bytes: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(bytes);
    let input = if bytes.contains(&0) { Input::Binary(bytes) } else { Input::Text(&text) };
    let mut printed = Vec::new();
    for runs in 0..3 {
        let mut options = ReadOptions::default();
        (options.names, options.passes) = (Names::Source, vec![Pass::PromoteVars; runs]);
        let reading = read(input, &options);
        let module =
            read_ir(input, &options.passes).0.filter(|_| reading.ok).ok_or("it is refused")?;
        module.verify().first().map_or(Ok(()), |error| Err(error.to_string()))?;
        complete::check(&reading).map_err(|fault| format!("after {runs} passes, {fault}"))?;
        printed.push(reading.ir);
    }
    (printed[1] == printed[2]).then_some(()).ok_or("a second run of promote-vars changes it".into())
}

fn main() -> std::io::Result<ExitCode> {
    let manifest = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    let table = std::fs::read_to_string(&manifest)?;
    let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let valid = rows.next().and_then(|header| header.iter().position(|&name| name == "valid"));
    let (mut passed, mut failed) = (0, 0);
    for row in rows.filter(|row| valid.is_some_and(|column| row[column] == "yes")) {
        match check(&std::fs::read(manifest.with_file_name(row[0]))?) {
            Ok(()) => passed += 1,
            Err(fault) => {
                println!("{}: {fault}", row[0]);
                failed += 1;
            }
        }
    }
    println!("{passed} passed, {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0 || passed == 0)))
}
