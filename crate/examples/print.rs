//! Prints the IR of a module, natively: `print FILE [--names tint|source] [--passes a,b] [--module N]
//! [--trace|--slice|--affects ID] [--uniformity] [--view tint|compact] [--source-lines]
//! [--emit binary] [--extract ID]`.
//!
//! It exits with 1 for an invalid module, as the `throughline` command does, and starts faster.

#[path = "../tests/support/told.rs"]
mod told;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use spirv_throughline::{
    Direction, Input, ReadOptions, RouteOptions, WriteOptions, read, route, write,
};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("print: {error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let (mut options, mut path, mut traced) = (ReadOptions::default(), None, None);
    let (mut writes, mut extract) = (false, None);
    let mut slice = None;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or("an option lacks its value");
        match argument.as_str() {
            "--names" => options.names = value()?.parse()?,
            "--trace" => traced = Some(value()?),
            "--view" => options.view = value()?.parse()?,
            "--source-lines" => options.source_lines = true,
            "--emit" => writes = value()? == "binary",
            "--extract" => extract = Some(value()?),
            "--slice" => (traced, slice) = (Some(value()?), Some(Direction::Backward)),
            "--affects" => (traced, slice) = (Some(value()?), Some(Direction::Forward)),
            "--uniformity" => options.uniformity = true,
            "--module" => options.module = Some(value()?.parse()?),
            "--passes" => {
                options.passes =
                    value()?.split_terminator(',').map(str::parse).collect::<Result<_, _>>()?
            }
            _ => path = Some(argument),
        }
    }
    let path = path.ok_or("no file is given")?;
    let bytes = std::fs::read(&path)?;
    let text = String::from_utf8_lossy(&bytes);
    let input = if bytes.contains(&0) { Input::Binary(&bytes) } else { Input::Text(&text) };
    let (ok, diagnostics, shown) = match traced {
        Some(id) => {
            let mut asked = RouteOptions::default();
            (asked.read, asked.slice) = (options, slice);
            let route = route(input, &id, &asked);
            let shown = told::tell(&route);
            (route.ok, route.diagnostics, shown.into_bytes())
        }
        None if writes => {
            let mut asked = WriteOptions::default();
            (asked.passes, asked.module, asked.extract) = (options.passes, options.module, extract);
            let written = write(input, &asked);
            (written.ok, written.diagnostics, written.binary)
        }
        None => {
            let reading = read(input, &options);
            (reading.ok, reading.diagnostics, reading.ir.into_bytes())
        }
    };
    for found in &diagnostics {
        eprintln!(
            "{path}:{}:{}: {:?}: {} [{}]",
            found.line, found.column, found.severity, found.message, found.code
        );
    }
    std::io::stdout().write_all(&shown)?;
    Ok(ExitCode::from(u8::from(!ok)))
}
