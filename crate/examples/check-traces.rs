//! Checks each valid module of a corpus: `check-traces MANIFEST.tsv`.
//!
//! With and without `promote-vars`, its IR verifies, its traces are complete and its routes are
//! whole. Running the pass a second time changes nothing.

#[path = "../tests/it/complete.rs"]
mod complete;
#[path = "../tests/it/whole.rs"]
mod whole;

use std::path::PathBuf;
use std::process::ExitCode;

use spirv_throughline::ide::Analysis;
use spirv_throughline::{Input, Names, Pass, ReadOptions, read_ir};

/// Gives how many arguments were checked.
fn check(bytes: &[u8]) -> Result<usize, String> {
    let text = String::from_utf8_lossy(bytes);
    let input = if bytes.contains(&0) { Input::Binary(bytes) } else { Input::Text(&text) };
    let (mut printed, mut arguments) = (Vec::new(), 0);
    for runs in 0..3 {
        let mut options = ReadOptions::default();
        (options.names, options.passes) = (Names::Source, vec![Pass::PromoteVars; runs]);
        let analysis = Analysis::new(input, &options);
        let reading = analysis.reading();
        let module =
            read_ir(input, &options.passes).0.filter(|_| reading.ok).ok_or("it is refused")?;
        module.verify().first().map_or(Ok(()), |error| Err(error.to_string()))?;
        let after = |fault| format!("after {runs} passes, {fault}");
        complete::check(&reading).map_err(after)?;
        if runs < 2 {
            arguments += whole::check(&analysis, &reading.ir, |_| {}).map_err(after)?;
        }
        printed.push(reading.ir);
    }
    (printed[1] == printed[2])
        .then_some(arguments)
        .ok_or("a second run of promote-vars changes it".into())
}

fn main() -> std::io::Result<ExitCode> {
    let manifest = PathBuf::from(std::env::args().nth(1).unwrap_or_default());
    let table = std::fs::read_to_string(&manifest)?;
    let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let valid = rows.next().and_then(|header| header.iter().position(|&name| name == "valid"));
    let (mut passed, mut failed, mut arguments) = (0, 0, 0);
    for row in rows.filter(|row| valid.is_some_and(|column| row[column] == "yes")) {
        match check(&std::fs::read(manifest.with_file_name(row[0]))?) {
            Ok(checked) => (passed, arguments) = (passed + 1, arguments + checked),
            Err(fault) => {
                println!("{}: {fault}", row[0]);
                failed += 1;
            }
        }
    }
    println!("{arguments} arguments are on both their routes");
    println!("{passed} passed, {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0 || passed == 0)))
}
