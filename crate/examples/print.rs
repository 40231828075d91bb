//! Prints the IR of a module, natively: `print FILE [--names tint|source] [--passes a,b] [--module N]`.
//!
//! It exits with 1 for an invalid module, as the `throughline` command does, and starts faster.

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use spirv_throughline::{Input, ReadOptions, read};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("print: {error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let (mut options, mut path) = (ReadOptions::default(), None);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or("an option lacks its value");
        match argument.as_str() {
            "--names" => options.names = value()?.parse()?,
            "--module" => options.module = Some(value()?.parse()?),
            "--passes" => {
                options.passes = value()?.split(',').map(str::parse).collect::<Result<_, _>>()?
            }
            _ => path = Some(argument),
        }
    }
    let path = path.ok_or("no file is given")?;
    let bytes = std::fs::read(&path)?;
    let text = String::from_utf8_lossy(&bytes);
    let reading =
        read(if bytes.contains(&0) { Input::Binary(&bytes) } else { Input::Text(&text) }, &options);
    for found in &reading.diagnostics {
        eprintln!(
            "{path}:{}:{}: {:?}: {} [{}]",
            found.line, found.column, found.severity, found.message, found.code
        );
    }
    std::io::stdout().write_all(reading.ir.as_bytes())?;
    Ok(ExitCode::from(u8::from(!reading.ok)))
}
