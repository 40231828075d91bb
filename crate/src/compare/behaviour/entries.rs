//! Which entry points to run: those that both modules have, and that an edit can affect.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::compare::{AFTER, BEFORE, Edit, Holder, Matching, Part, Side, Slot, Use};
use crate::ir::{BlockId, FunctionId, InstructionId, Module};
use crate::run::Entry;

/// Each function's callees, or its callers.
type Calls = SecondaryMap<FunctionId, Vec<FunctionId>>;

fn calls(ir: &Module, reversed: bool) -> Calls {
    let mut calls = Calls::new();
    for (caller, body) in ir.functions().filter_map(|it| Some((it, ir.body(it)?))) {
        for callee in ir.nested_instructions(body).filter_map(|it| ir.callee(it)) {
            let (from, to) = if reversed { (callee, caller) } else { (caller, callee) };
            calls[from].push(to);
        }
    }
    calls
}

fn closure(calls: &Calls, mut work: Vec<FunctionId>) -> EntitySet<FunctionId> {
    let mut found = EntitySet::new();
    while let Some(function) = work.pop() {
        if found.insert(function) {
            work.extend(&calls[function]);
        }
    }
    found
}

/// These functions, and all that they may call.
pub(super) fn called_from(
    ir: &Module,
    entries: Vec<FunctionId>,
) -> impl Iterator<Item = FunctionId> {
    let called = closure(&calls(ir, false), entries);
    ir.functions().filter(move |&function| called.contains(function))
}

/// Entry points go by their names and stages, or else by their functions. Modules that have no
/// entry point are libraries, of which every function is run.
pub(super) fn pairs(matching: &Matching) -> Vec<[Entry; 2]> {
    let is_library = matching.module(BEFORE).entry_points().is_empty();
    let [before, after] = [BEFORE, AFTER].map(|side| {
        let all = Entry::all(matching.module(side));
        all.filter(|entry| is_library || entry.stage.is_some()).collect::<Vec<_>>()
    });
    let named = after.iter().filter(|entry| !entry.name.starts_with('%'));
    let by_name: FxHashMap<_, _> = named.map(|it| ((it.name.as_str(), it.stage), it)).collect();
    let by_function: FxHashMap<_, _> =
        after.iter().map(|it| ((Part::Function(it.function), it.stage), it)).collect();
    let pair = |entry: &Entry| {
        let partner = matching.partner(BEFORE, Part::Function(entry.function));
        let other = (by_name.get(&(entry.name.as_str(), entry.stage)))
            .or_else(|| by_function.get(&(partner?, entry.stage)))?;
        Some([entry, other].map(Entry::clone))
    };
    before.iter().filter_map(pair).collect()
}

/// Leaves out the pairs in whose functions nothing changed.
pub(super) fn retain_affected(matching: &Matching, edits: &[Edit], pairs: &mut Vec<[Entry; 2]>) {
    let mut edited = [Vec::new(), Vec::new()];
    for (side, part) in edits.iter().flat_map(parts) {
        match part.and_then(|part| matching.function_of(side, part)) {
            Some(function) => edited[side].push(function),
            None => return,
        }
    }
    let affected = [BEFORE, AFTER].map(|side| {
        closure(&calls(matching.module(side), true), std::mem::take(&mut edited[side]))
    });
    pairs.retain(|pair| {
        let [before, after] = pair.each_ref().map(|entry| Part::Function(entry.function));
        matching.partner(BEFORE, before) != Some(after)
            || [BEFORE, AFTER].into_iter().any(|side| affected[side].contains(pair[side].function))
    });
}

/// The instructions of which a run must reach one to try an edit.
pub(super) type Target = Vec<(Side, InstructionId)>;

/// For each edit that is in code which the later module has.
pub(super) fn targets(matching: &Matching, edits: &[Edit]) -> Vec<Target> {
    let target = |edit: &Edit| {
        let in_code = |(side, part): (Side, Option<Part>)| match part? {
            Part::Instruction(it) if matching.module(side).block_of(it) != Some(BlockId::ROOT) => {
                Some((side, it))
            }
            _ => None,
        };
        let target: Target = parts(edit).into_iter().filter_map(in_code).collect();
        target.iter().any(|&(side, _)| side == AFTER).then_some(target)
    };
    edits.iter().filter_map(target).collect()
}

/// Where an edit is. None if it may matter anywhere.
fn parts(edit: &Edit) -> Vec<(Side, Option<Part>)> {
    let both = |parts: [Part; 2]| [BEFORE, AFTER].map(|side| (side, Some(parts[side])));
    match *edit {
        Edit::Only { side, part, .. } => vec![(side, Some(part))],
        Edit::Altered(parts)
        | Edit::Swapped(parts)
        | Edit::Unread(parts)
        | Edit::Moved { parts, .. }
        | Edit::Stated { holder: Holder::Part(parts), .. } => both(parts).into(),
        Edit::Operands(ref uses) | Edit::Replaced(ref uses) => {
            let place =
                |found: &Use| if let Slot::Input(exit) = found.slot { exit } else { found.user };
            uses.iter().map(place).flat_map(both).collect()
        }
        Edit::Retyped { .. } | Edit::Stated { .. } => vec![(AFTER, None)],
    }
}
