//! Runs a module natively, and prints the result as JSON: `run FILE [OPTIONS.json] [--passes a,b]`.
//!
//! It exits with 1 if the run has an error, as `throughline --run --json` does, and starts faster.

#[path = "../tests/support/json.rs"]
mod json;

use std::error::Error;
use std::process::ExitCode;

use spirv_throughline::{Diagnostic, Input, RunOptions, Value, run};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut paths, mut passes) = (Vec::new(), Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--passes" => {
                let names = arguments.next().ok_or("--passes lacks its value")?;
                passes = names.split(',').map(str::parse).collect::<Result<_, _>>()?;
            }
            _ => paths.push(argument),
        }
    }
    let mut options = match paths.get(1) {
        Some(path) => RunOptions::try_from(&json::parse(&std::fs::read_to_string(path)?)?)?,
        None => RunOptions::default(),
    };
    options.read.passes = passes;
    let bytes = std::fs::read(paths.first().ok_or("no file is given")?)?;
    let text = String::from_utf8_lossy(&bytes);
    let ran =
        run(if bytes.contains(&0) { Input::Binary(&bytes) } else { Input::Text(&text) }, &options);
    let result = object([
        ("ok", Value::Bool(ran.ok)),
        ("inputs", Value::Object(ran.inputs.into_iter().collect())),
        ("outputs", Value::Object(ran.outputs.into_iter().collect())),
        ("discarded", Value::Bool(ran.discarded)),
        ("steps", Value::Number(ran.steps as f64)),
        ("diagnostics", ran.diagnostics.into_iter().map(diagnostic).collect()),
    ]);
    println!("{result}");
    Ok(ExitCode::from(u8::from(!ran.ok)))
}

fn diagnostic(found: Diagnostic) -> Value {
    object([
        ("severity", Value::Text(format!("{:?}", found.severity).to_lowercase())),
        ("code", Value::Text(found.code.into())),
        ("message", Value::Text(found.message)),
        ("line", Value::Number(found.line.into())),
    ])
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Object(fields.map(|(name, value)| (name.into(), value)).into())
}
