//! Reads damaged copies of real modules, and fails on a panic, an internal error or a slow reading.
//!
//! ```text
//! check-damaged [--seeds A..B] [--keep DIR] FOLDER...
//! check-damaged --write-originals DIR FOLDER...
//! ```
//!
//! The modules are the `.spv` and `.spvasm` files under the folders, each as text and as a binary.
//! A seed gives the same input for the same modules. `--keep` saves the inputs that fail, and
//! `--write-originals` saves the undamaged ones for a fuzzer to start from. To cap memory, run it
//! under `ulimit -v`.

mod damage;
#[path = "../../tests/support/survival.rs"]
mod survival;

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, io, panic, thread};

use spirv_throughline::{assemble, disassemble};

const PATIENCE: Duration = Duration::from_secs(5);
/// Larger modules would take most of the time and try nothing new.
const LARGEST_FILE: u64 = 200_000;

/// A module in both forms. A text that does not assemble has an empty binary.
struct Original {
    text: String,
    binary: Vec<u8>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut seeds, mut keep, mut copies, mut originals) = (0..1000, None, None, Vec::new());
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        match argument.as_str() {
            "--seeds" => {
                let value = value()?;
                let (first, end) = value.split_once("..").ok_or("write the seeds as A..B")?;
                seeds = first.parse()?..end.parse()?;
            }
            "--keep" => keep = Some(PathBuf::from(value()?)),
            "--write-originals" => copies = Some(PathBuf::from(value()?)),
            folder => collect(Path::new(folder), &mut originals)?,
        }
    }
    if originals.is_empty() {
        return Err("name a folder that has modules".into());
    }
    if let Some(folder) = copies {
        for (number, original) in originals.iter().enumerate() {
            fs::write(folder.join(format!("{number}.spvasm")), &original.text)?;
            fs::write(folder.join(format!("{number}.spv")), &original.binary)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let (passed, failed) = check(&originals, seeds, keep.as_deref())?;
    println!("{passed} passed, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn collect(folder: &Path, originals: &mut Vec<Original>) -> io::Result<()> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        match path.extension().and_then(|extension| extension.to_str()) {
            _ if path.is_dir() => collect(&path, originals)?,
            _ if path.metadata()?.len() > LARGEST_FILE => {}
            Some("spv") => {
                let binary = fs::read(path)?;
                let text = disassemble(&binary, &Default::default()).assembly;
                originals.push(Original { text, binary });
            }
            Some("spvasm") => {
                let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
                let binary = assemble(&text, &Default::default()).binary;
                originals.push(Original { text, binary });
            }
            _ => {}
        }
    }
    Ok(())
}

/// Counts the seeds that pass and fail. A reading that hangs cannot be stopped, so it is the last.
fn check(
    originals: &[Original],
    seeds: Range<u64>,
    keep: Option<&Path>,
) -> Result<(u64, u64), Box<dyn Error>> {
    let ((ask, inputs), (answer, outcomes)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    thread::spawn(move || {
        let mut survivals =
            inputs.iter().map(|input| panic::catch_unwind(|| survival::read_every_way(&input)));
        survivals.try_for_each(|survival| answer.send(survival.is_ok()))
    });
    let (mut passed, mut failed) = (0, 0);
    for seed in seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = &originals[random.usize(..originals.len())];
        let input = match random.bool() && !original.binary.is_empty() {
            true => damage::binary(&original.binary, &mut random),
            false => damage::text(&original.text, &mut random),
        };
        ask.send(input.clone())?;
        let outcome = outcomes.recv_timeout(PATIENCE);
        if outcome == Ok(true) {
            passed += 1;
            continue;
        }
        failed += 1;
        if let Some(folder) = keep {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(seed.to_string()), input)?;
        }
        if outcome == Err(RecvTimeoutError::Timeout) {
            println!("seed {seed}: no answer in {} s", PATIENCE.as_secs());
            break;
        }
        println!("seed {seed}: panicked");
    }
    Ok((passed, failed))
}
