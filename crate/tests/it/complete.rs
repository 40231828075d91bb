//! Checks a reading's traces and links against its two texts alone. It needs source names.

use std::collections::{HashMap, HashSet};

use spirv_throughline::{Place, Range, Reading, Trace};

struct Texts<'a> {
    ir: Vec<&'a str>,
    assembly: Vec<&'a str>,
}

fn slice(lines: &[&str], range: Range) -> String {
    let line: Vec<u16> = lines[range.line as usize - 1].encode_utf16().collect();
    let end = if range.end_line == range.line { range.end_column as usize - 1 } else { line.len() };
    String::from_utf16_lossy(&line[range.column as usize - 1..end])
}

/// Whether `name` is `id`, or a copy that is called after it.
fn is_after(name: &str, id: &str) -> bool {
    let is_suffix = |rest: &str| rest.strip_prefix('_').is_some_and(|n| n.parse::<u32>().is_ok());
    name.strip_prefix(id).is_some_and(|rest| rest.is_empty() || is_suffix(rest))
}

/// The offset of each argument on a line of the IR, edge by edge.
pub fn argument_lists(line: &str) -> Vec<Vec<usize>> {
    let code = line.split("  # ").next().unwrap_or_default();
    let word = code.split_whitespace().next().unwrap_or_default();
    let is_jump =
        word.starts_with("exit_") || ["continue", "next_iteration", "fallthrough"].contains(&word);
    let starts: Vec<usize> = match is_jump {
        true => code
            .trim_start()
            .contains(' ')
            .then(|| code.find(word).unwrap() + word.len() + 1)
            .into_iter()
            .collect(),
        false if word == "break_if" || code.contains(" [c: (") => {
            code.match_indices("[ ").map(|(at, _)| at + 2).collect()
        }
        false => Vec::new(),
    };
    let mut lists = Vec::new();
    for start in starts {
        let (mut depth, mut next, mut list) = (0, Some(start), Vec::new());
        for (at, character) in
            code[start..].char_indices().take_while(|&(_, character)| character != ']')
        {
            depth += i32::from("(<".contains(character)) - i32::from(")>".contains(character));
            list.extend(next.take());
            next = (character == ',' && depth == 0).then_some(start + at + 2);
        }
        lists.push(list);
    }
    lists
}

pub fn column(line: &str, offset: usize) -> u32 {
    line[..offset].encode_utf16().count() as u32 + 1
}

/// Every argument belongs to a trace, each phi has one, and each place holds what it claims.
pub fn check(reading: &Reading) -> Result<(), String> {
    let texts =
        Texts { ir: reading.ir.lines().collect(), assembly: reading.assembly.lines().collect() };
    let traces: HashMap<_, _> =
        reading.traces.iter().map(|trace| (trace.id.as_str(), trace)).collect();
    if traces.len() != reading.traces.len() || reading.links.len() != texts.ir.len() {
        return Err("an id has two traces, or a line no link".into());
    }
    for trace in &reading.traces {
        check_trace(&texts, trace, &traces).map_err(|fault| format!("{}: {fault}", trace.id))?;
    }
    let phis =
        texts.assembly.iter().filter_map(|line| line.split(';').next()?.split_once(" = OpPhi"));
    match phis.map(|(id, _)| id.trim()).find(|id| !traces.contains_key(id)) {
        Some(id) => Err(format!("the phi {id} has no trace")),
        None => check_arguments(reading),
    }
}

/// The arguments of the IR are exactly the exits of the traces, and every line has its link.
pub fn check_arguments(reading: &Reading) -> Result<(), String> {
    let exits = reading.traces.iter().flat_map(|trace| &trace.hops).flat_map(|hop| &hop.exits);
    let traced: HashSet<_> =
        exits.filter_map(|exit| exit.ir).map(|range| (range.line, range.column)).collect();
    let mut arguments = HashSet::new();
    for ((number, line), &link) in (1..).zip(reading.ir.lines()).zip(&reading.links) {
        arguments
            .extend(argument_lists(line).concat().iter().map(|&at| (number, column(line, at))));
        if (link == 0) != line.is_empty() && !line.contains("# root") && line != "}" {
            return Err(format!("line {number} of the IR links to line {link}"));
        }
    }
    if let Some((line, column)) = arguments.symmetric_difference(&traced).next() {
        return Err(format!(
            "{line}:{column} of the IR is an argument or an exit of a trace, and not both"
        ));
    }
    Ok(())
}

fn check_trace(texts: &Texts, trace: &Trace, traces: &HashMap<&str, &Trace>) -> Result<(), String> {
    let both = |place: &Place| {
        (place.ir.map(|range| slice(&texts.ir, range)), slice(&texts.assembly, place.assembly))
    };
    let expect = |holds: bool, what: &str, place: &Place| {
        holds.then_some(()).ok_or(format!("{what} holds {:?}", both(place)))
    };
    let (id, is_variable) = (trace.id.as_str(), trace.stores.is_some());
    let (ir, assembly) = both(&trace.definition);
    // A selector is defined at the label of its cycle, and a phi with one edge in the assembly alone.
    let is_selector =
        texts.assembly[trace.definition.assembly.line as usize - 1].contains("OpLabel");
    let is_alias = ir.is_none();
    expect(
        ir.is_none_or(|name| name == id) && (assembly == id || is_selector),
        "the definition",
        &trace.definition,
    )?;
    for hop in &trace.hops {
        let receiver = hop.into.as_deref().unwrap_or(id);
        let (ir, assembly) = both(&hop.arrives);
        let is_right =
            ir.is_some_and(|name| is_after(&name, receiver)) && traces.contains_key(receiver);
        expect(is_right && (assembly == receiver || is_selector), "an arrival", &hop.arrives)?;
        for exit in &hop.exits {
            let (ir, assembly) = both(exit);
            let is_branch = ["OpBranch", "OpSwitch", "OpLabel", "OpLoopMerge"]
                .iter()
                .any(|op| assembly.contains(op));
            let is_long_constant = |name: &str| {
                texts
                    .ir
                    .iter()
                    .any(|line| line.starts_with(&format!("  {name}:")) && line.len() > 1000)
            };
            let holds = |name: String| {
                is_after(&name, id)
                    || is_variable
                    || (receiver == id && (!name.starts_with('%') || is_long_constant(&name)))
            };
            expect(is_branch && ir.is_some_and(holds), "an exit", exit)?;
        }
    }
    for used in &trace.uses {
        let (ir, assembly) = both(used);
        let is_right = ir.is_some_and(|name| is_alias || is_after(&name, id));
        expect(is_right && (assembly == id || is_selector || is_variable), "a use", used)?;
    }
    for (touches, op) in [(&trace.stores, "OpStore"), (&trace.loads, "OpLoad")] {
        touches
            .iter()
            .flatten()
            .try_for_each(|touch| expect(both(touch).1.contains(op), op, touch))?;
    }
    Ok(())
}
