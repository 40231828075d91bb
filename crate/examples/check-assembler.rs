//! Holds `assemble` and `disassemble` to SPIRV-Tools 2026.4, which must be on PATH.
//!
//! Usage: `cargo run --example check-assembler -- MANIFEST.tsv`. The manifest has a header row,
//! and the columns `path` (from the manifest's folder), `valid` and `target_env`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use spirv_throughline::{AssembleOptions, DisassembleOptions, Version, assemble, disassemble};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const GENERATOR: usize = 2;
const BOUND: usize = 3;

fn main() -> Outcome<ExitCode> {
    let manifest = std::env::args().nth(1).ok_or("usage: check-assembler MANIFEST.tsv")?;
    let table = std::fs::read_to_string(&manifest)?;
    let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let column = |name| {
        header.iter().position(|&title| title == name).ok_or(format!("there is no column {name}"))
    };
    let (path, valid, target) = (column("path")?, column("valid")?, column("target_env")?);

    let (mut passed, mut failed) = (0, 0);
    for row in rows.filter(|row| row[valid] == "yes") {
        match check(&Path::new(&manifest).with_file_name(row[path]), row[target]) {
            Ok(()) => passed += 1,
            Err(error) => {
                failed += 1;
                println!("{}: {error}", row[path]);
            }
        }
    }
    println!("{passed} passed, {failed} failed");
    Ok(if failed == 0 && passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check(path: &Path, target: &str) -> Outcome {
    let file = std::fs::read(path)?;
    let is_text = path.extension().is_some_and(|extension| extension == "spvasm");
    let spirv_as = |text: &[u8], flags: &[&str]| {
        run("spirv-as", &[&["--target-env", target, "-o", "-"], flags].concat(), text)
    };
    let binary = if is_text { spirv_as(&file, &[])? } else { file.clone() };

    let friendly = our_text(&binary, false)?;
    let theirs = String::from_utf8(run("spirv-dis", &[], &binary)?)?;
    if let Some((ours, theirs)) = friendly.lines().zip(theirs.lines()).find(|(a, b)| a != b) {
        return Err(format!("disassembly: `{ours}`, where spirv-dis has `{theirs}`").into());
    }

    let mut options = AssembleOptions::default();
    let text = if is_text { std::str::from_utf8(&file)? } else { &friendly };
    let expected = if is_text { binary.clone() } else { spirv_as(text.as_bytes(), &[])? };
    options.version = Some(Version { major: expected[6], minor: expected[5] });
    same("assembly", &our_binary(text, &options)?, &expected, &[GENERATOR])?;
    let read_back = our_binary(&friendly, &options)?;
    same("friendly names", &read_back, &spirv_as(theirs.as_bytes(), &[])?, &[GENERATOR])?;

    let raw = our_text(&binary, true)?;
    let version = format!("spv{}.{}", binary[6], binary[5]);
    let flags = ["--target-env", &version, "--preserve-numeric-ids", "-o", "-"];
    let rebuilt = run("spirv-as", &flags, raw.as_bytes())?;
    same("raw ids through spirv-as", &rebuilt, &binary, &[GENERATOR, BOUND])?;
    (options.version, options.preserve_numeric_ids) = (None, true);
    same("raw ids", &our_binary(&raw, &options)?, &rebuilt, &[GENERATOR])
}

fn our_text(binary: &[u8], raw_ids: bool) -> Outcome<String> {
    let mut options = DisassembleOptions::default();
    options.raw_ids = raw_ids;
    let result = disassemble(binary, &options);
    if result.ok { Ok(result.assembly) } else { Err(result.diagnostics[0].message.clone().into()) }
}

fn our_binary(text: &str, options: &AssembleOptions) -> Outcome<Vec<u8>> {
    let result = assemble(text, options);
    if result.ok { Ok(result.binary) } else { Err(result.diagnostics[0].message.clone().into()) }
}

fn same(what: &str, actual: &[u8], expected: &[u8], ignored_words: &[usize]) -> Outcome {
    let mut pairs = actual.chunks(4).zip(expected.chunks(4)).enumerate();
    match pairs.find(|(at, (a, b))| a != b && !ignored_words.contains(at)) {
        Some((at, (a, b))) => Err(format!("{what}: word {at} is {a:?} and not {b:?}").into()),
        None if actual.len() != expected.len() => Err(format!("{what}: the lengths differ").into()),
        None => Ok(()),
    }
}

/// The tools read all their input before they write, so the pipes cannot block each other.
fn run(tool: &str, flags: &[&str], input: &[u8]) -> Outcome<Vec<u8>> {
    let mut command = Command::new(tool);
    command.args(flags).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("{tool}: {error}"))?;
    child.stdin.take().ok_or("no standard input")?.write_all(input)?;
    let output = child.wait_with_output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(format!("{tool} failed").into()) }
}
