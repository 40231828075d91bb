//! A stage of a comparison as text.

use std::fmt::Write;

use spirv_throughline::{Range, Stage};

pub fn tell(stage: &Stage) -> String {
    let mut told = format!("{}: {:?}: {}\n", stage.name, stage.behaviour, stage.reason);
    let mut add = |line: String| writeln!(told, "  {line}").unwrap();
    if let Some(difference) = &stage.difference {
        difference.inputs.iter().for_each(|it| add(format!("with {} = {}", it.name, it.value)));
        if let Some(cause) = &difference.cause {
            add(cause.message.clone());
            for witness in [&cause.before, &cause.after] {
                add(format!("  {}: {}", witness.text, witness.message));
            }
        }
    }
    let line = |range: Option<Range>| range.map_or("-".into(), |range| range.line.to_string());
    for change in &stage.changes {
        add(format!("{} {}: {}", line(change.before), line(change.after), change.message));
    }
    told
}
