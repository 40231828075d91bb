//! What each thing that can be selected in one stage is in another, by the ids of their routes.
//!
//! Only what does not keep its id is listed, so the links of a whole pipeline are small.

use std::slice;

use rustc_hash::FxHashMap;

use super::answers::Counterpart;
use super::pair::{Matched, Pair};
use crate::compare::{AFTER, BEFORE, Edit, Holder, Part, Side};
use crate::ide::route::{Facts, Selected};
use crate::ir::{Kind, Subject};
use crate::spirv::Op;
use crate::trace::Correspondence;

pub(super) struct Links {
    /// For each side, by its own ids.
    exceptions: [FxHashMap<String, Counterpart>; 2],
}

/// What can be selected on one side.
struct Selectables<'a> {
    all: Vec<Selectable<'a>>,
    by_part: FxHashMap<Part, usize>,
    by_likeness: FxHashMap<Likeness<'a>, usize>,
}

struct Selectable<'a> {
    id: String,
    /// What makes its value. A promoted variable and a store to one have none.
    part: Option<Part>,
    /// Whether it is that part, and not only a load or a copy of its value.
    is_own: bool,
    likeness: Option<Likeness<'a>>,
}

/// How the same thing is written in both assemblies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Id(&'a str, Option<Op>),
    /// The text of a store, and how many with that text come before it.
    Store(&'a str, usize),
}

impl Links {
    pub fn new(pair: &Pair) -> Option<Self> {
        let matched = pair.matched.as_ref()?;
        let facts = [pair.sides[BEFORE].facts()?, pair.sides[AFTER].facts()?];
        let sides = [BEFORE, AFTER]
            .map(|side| Selectables::new(matched, side, facts[side], pair.keeps_ids));
        let mut edits = FxHashMap::default();
        for edit in &matched.edits {
            subjects(edit).into_iter().for_each(|subject| _ = edits.entry(subject).or_insert(edit));
        }
        let are_unrelated = matched.matching.are_unrelated();
        let exceptions = [BEFORE, AFTER].map(|side| {
            let link = |own: &Selectable| {
                if are_unrelated {
                    return Some((own.id.clone(), Counterpart { id: None, change: None }));
                }
                let partner = own.part.and_then(|part| matched.matching.partner(side, part));
                let id = sides[1 - side].counterpart(own, partner).map(|other| &other.id);
                let edit = own.part.and_then(|part| edits.get(&(side, part)));
                let change = edit.and_then(|&edit| matched.changes(slice::from_ref(edit)).pop());
                (id != Some(&own.id) || change.is_some()).then(|| {
                    let change = change.map(|change| change.message);
                    (own.id.clone(), Counterpart { id: id.cloned(), change })
                })
            };
            sides[side].all.iter().filter_map(link).collect()
        });
        Some(Self { exceptions })
    }

    pub fn follow(&self, from: Side, id: &str) -> Counterpart {
        let kept = || Counterpart { id: Some(id.into()), change: None };
        self.exceptions[from].get(id).cloned().unwrap_or_else(kept)
    }
}

impl<'a> Selectables<'a> {
    fn new(matched: &Matched<'a>, side: Side, facts: &Facts, keeps_ids: bool) -> Self {
        let correspondence = matched.sides[side];
        let (checked, ir) = (correspondence.checked, &correspondence.built.ir);
        let (module, matching) = (&checked.module, &matched.matching);
        let mut stores = FxHashMap::<&str, usize>::default();
        let describe = |selected: Selected| {
            let (part, is_own, likeness) = match selected {
                Selected::Subject(subject) => {
                    let part = matching.part_of(side, ir.origins.value(subject)?);
                    let (name, made) =
                        (correspondence.name(subject), part.and_then(|it| it.value(ir)));
                    let (op, is_own) = match subject {
                        Subject::Id(id) => (
                            module.defining_op(id),
                            made.and_then(|it| ir.origins.id(it)) == Some(id),
                        ),
                        Subject::Selector(_) | Subject::Instance(_) => (None, true),
                    };
                    let is_number = name[1..].bytes().all(|byte| byte.is_ascii_digit());
                    (part, is_own, (keeps_ids || !is_number).then_some(Likeness::Id(name, op)))
                }
                Selected::Held(value) => {
                    let part = matching.part_of(side, value);
                    (part, part.and_then(|it| it.value(ir)) == Some(value), None)
                }
                Selected::Write(instruction) => {
                    let text = correspondence.origin_span(instruction).of(&checked.text);
                    let turn = *stores.entry(text).and_modify(|it| *it += 1).or_default();
                    let part = ir.block_of(instruction).map(|_| Part::Instruction(instruction));
                    let is_own = ir.results(instruction).is_empty();
                    (part, is_own, keeps_ids.then_some(Likeness::Store(text, turn)))
                }
            };
            Some(Selectable { id: selected.id(correspondence, facts)?, part, is_own, likeness })
        };
        let all: Vec<_> = selectable(correspondence).filter_map(describe).collect();
        let (mut by_part, mut by_likeness) = (FxHashMap::default(), FxHashMap::default());
        for (at, selectable) in all.iter().enumerate() {
            by_part.extend(selectable.part.filter(|_| selectable.is_own).map(|part| (part, at)));
            by_likeness.extend(selectable.likeness.map(|likeness| (likeness, at)));
        }
        Self { all, by_part, by_likeness }
    }

    /// What is written alike comes first, unless the matching says that it is another value.
    fn counterpart(
        &self,
        other: &Selectable<'a>,
        partner: Option<Part>,
    ) -> Option<&Selectable<'a>> {
        let alike =
            other.likeness.and_then(|it| self.by_likeness.get(&it)).map(|&at| &self.all[at]);
        let matched = partner.and_then(|it| self.by_part.get(&it)).map(|&at| &self.all[at]);
        alike.filter(|alike| !other.is_own || alike.part == partner).or(matched).or(alike)
    }
}

fn selectable(
    Correspondence { checked, built, .. }: Correspondence,
) -> impl Iterator<Item = Selected> {
    let ir = &built.ir;
    let selectors = (0..ir.origins.selectors.len() as u32).map(Subject::Selector);
    let subjects = checked.module.ids.keys().map(Subject::Id).chain(selectors);
    let held = built.report.promotion.variables.iter().flat_map(|variable| &variable.values);
    let writes = ir.instructions.keys().filter(move |&instruction| {
        let origin = ir.origins.instructions[instruction];
        matches!(ir.kind(instruction), Kind::Operation(_))
            && origin.added.is_none()
            && origin.index.expand().is_some_and(|it| checked.module[it].result.is_none())
    });
    let held = held.map(|&value| Selected::Held(value));
    subjects.map(Selected::Subject).chain(held).chain(writes.map(Selected::Write))
}

/// The parts that an edit is about, each with its side.
fn subjects(edit: &Edit) -> Vec<(Side, Part)> {
    let both = |parts: [Part; 2]| parts.into_iter().enumerate();
    match *edit {
        Edit::Only { side, part, .. } => vec![(side, part)],
        Edit::Operands(ref uses) | Edit::Replaced(ref uses) => {
            uses.iter().flat_map(|used| both(used.user)).collect()
        }
        Edit::Altered(parts)
        | Edit::Swapped(parts)
        | Edit::Unread(parts)
        | Edit::Moved { parts, .. }
        | Edit::Retyped { of: parts, .. }
        | Edit::Stated { holder: Holder::Part(parts), .. } => both(parts).collect(),
        Edit::Stated { .. } => Vec::new(),
    }
}
