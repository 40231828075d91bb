//! Compares modules natively: `compare FILE... [--json]`. It starts faster than the command.
//!
//! It prints each stage with its changes, or as JSON only their messages and its behaviour.

#[path = "../tests/support/compared.rs"]
mod compared;

use std::error::Error;

use spirv_throughline::{CompareOptions, Input, Stage, Value, compare};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--json");
    let files = paths.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let inputs = paths.iter().zip(&files).map(|(path, bytes)| {
        let text = str::from_utf8(bytes).ok().filter(|_| !bytes.contains(&0));
        (path.as_str(), text.map_or(Input::Binary(bytes), Input::Text))
    });
    let stages = compare(&inputs.collect::<Vec<_>>(), &CompareOptions::default()).stages;
    if flags.is_empty() {
        stages.iter().for_each(|stage| print!("{}", compared::tell(stage)));
    } else {
        println!(
            "{}",
            Value::Object(vec![("stages".into(), stages.into_iter().map(json).collect())])
        );
    }
    Ok(())
}

fn json(stage: Stage) -> Value {
    Value::Object(vec![
        ("behaviour".into(), Value::Text(format!("{:?}", stage.behaviour).to_lowercase())),
        ("changes".into(), stage.changes.into_iter().map(|it| Value::Text(it.message)).collect()),
    ])
}
