//! Loads the module that the caller chose, and tells of the others.

use super::modules::{Entry, Loaded, Modules};
use crate::diagnostic::{Finding, Findings};
use crate::spirv::{Module, codes};
use crate::text::{Escaped, Span};
use crate::{Input, ModuleSummary};

/// How many modules a message lists.
const LISTED: usize = 8;

/// The module that is read if none is chosen.
pub(crate) fn load(input: Input, findings: &mut Findings) -> Loaded {
    choose(input, None, findings).0
}

/// The module with a number, counted from 1, and the list of them all if there are several.
pub(crate) fn choose(
    input: Input,
    number: Option<u32>,
    findings: &mut Findings,
) -> (Loaded, Option<Vec<ModuleSummary>>) {
    let mut modules = Modules::split(input);
    let count = modules.entries.len();
    let index = number.map_or(modules.usual, |number| (number as usize).wrapping_sub(1));
    let summary = |(at, entry): (usize, &Entry)| ModuleSummary {
        name: match &entry.name {
            Some(name) => Escaped(name).to_string(),
            None => format!("module {}", at + 1),
        },
        line: modules.lines.line(entry.place.start),
        end_line: modules.lines.line(entry.place.end),
        chosen: at == index,
    };
    let summaries = (count > 1).then(|| modules.entries.iter().enumerate().map(summary).collect());

    if let Some(number) = number.filter(|_| index >= count) {
        let held = if count == 1 { "only one".into() } else { format!("{count}, counted from 1") };
        let message = format!("there is no module {number}: the input holds {held}");
        findings.add(Finding::error(codes::NO_SUCH_MODULE, Span::default(), message));
        return (modules.as_given(Module::default()), summaries);
    }
    let loaded = modules.load(index, findings);
    // A diff is read for its new side, and has a note that says so.
    if number.is_none() && count > 1 && !modules.is_diff() {
        findings.add(more_modules(&modules, &loaded));
    }
    (loaded, summaries)
}

/// A disassembly has no place for the others, so the message gives their lines.
fn more_modules(modules: &Modules, loaded: &Loaded) -> Finding {
    let others = (1..).zip(&modules.entries).filter(|&(number, _)| number != modules.usual + 1);
    let listed: Vec<_> = others.take(LISTED).collect();
    let items = listed.iter().map(|&(number, entry)| {
        let name = entry.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        format!("{number}{name} at line {}", modules.lines.line(entry.place.start))
    });
    let (count, items) = (modules.entries.len(), items.collect::<Vec<_>>().join(", "));
    let message = format!(
        "module {} of {count} is read; the option `module` chooses another: {items}{}{}",
        modules.usual + 1,
        if loaded.disassembled { " of the input" } else { "" },
        if count > LISTED + 1 { ", and more" } else { "" },
    );
    if loaded.disassembled {
        return Finding::warning(codes::MORE_MODULES, Span::default(), message);
    }
    let first_line = |entry: &Entry| {
        let (start, place) = (entry.place.start as usize, entry.place.of(&loaded.text));
        Span::new(start, start + place.find(['\n', '\r']).unwrap_or(place.len()))
    };
    let finding = Finding::warning(codes::MORE_MODULES, first_line(listed[0].1), message);
    listed.iter().fold(finding, |finding, &(number, entry)| {
        finding.related(first_line(entry), format!("module {number} starts here"))
    })
}
