//! Compares modules, natively: `compare FILE...`. It prints each stage with its changes.

use std::error::Error;

use spirv_throughline::{Input, compare};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    let files = paths.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let inputs = paths.iter().zip(&files).map(|(path, bytes)| {
        let text = str::from_utf8(bytes).ok().filter(|_| !bytes.contains(&0));
        (path.as_str(), text.map_or(Input::Binary(bytes), Input::Text))
    });
    for stage in compare(&inputs.collect::<Vec<_>>()).stages {
        println!("{}: {:?}: {}", stage.name, stage.behaviour, stage.reason);
        stage.changes.iter().for_each(|change| println!("  {}", change.message));
    }
    Ok(())
}
