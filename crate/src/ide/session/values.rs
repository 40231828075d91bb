//! What a lane holds at a moment, as notes for the lines of both panes.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::held::is_variable;
use super::recording::Moment;
use super::setup::Setup;
use super::spell::{brief, exact};
use super::tally::{Point, Tally};
use super::{LaneState, Note, Standing};
use crate::ir::{Identity, InstructionId, Kind, Module, Source, Stage, Target, ValueId};
use crate::print::Line;
use crate::run::Value;
use crate::sort::SharedSort;
use crate::stages::Shown;
use crate::text::{Lines, Span};

/// A line shows the values that have the first claim to it. Only the compact view folds any.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It is folded, and the latest step made it.
    Latest,
    Defined,
    /// It is stored or returned.
    PassedOn,
    Folded,
}

pub(super) fn standing(setup: &Setup, now: &Moment, lane: usize) -> Standing {
    let (correspondence, ir) = (setup.correspondence(), setup.ir());
    let Moment { machine, tally } = now;
    let values = ir.values.keys().filter(|&value| ir.constant(value).is_none());
    let held: Vec<_> = values.filter_map(|it| Some((it, now.held(ir, it, lane)?))).collect();
    let users = ir.instructions.keys();
    let passed: Vec<_> = users.filter_map(|it| Some((it, now.passed_on(ir, it, lane)?))).collect();
    let triple = |[x, y, z]: [u32; 3]| format!("({x}, {y}, {z})");
    let has_workgroups = matches!(setup.program.stage, Some(Stage::Compute | Stage::Kernel));
    let state = |lane| LaneState {
        is_active: tally.latest.is_none() || tally.active.contains(lane),
        is_helper: machine.helpers().contains(lane),
    };
    Standing {
        step: now.step(),
        lane: lane as u32,
        place: tally.latest.map(|latest| correspondence.instruction(latest)),
        iteration: tally.iteration(ir).map(|(control, number)| {
            format!("iteration {number} of {}", correspondence.control_name(Target::After(control)))
        }),
        invocation: has_workgroups.then(|| {
            let local = triple(machine.local_id(lane));
            match setup.options.workgroups {
                [1, 1, 1] => format!("local id {local}"),
                _ => format!("{local} of workgroup {}", triple(tally.workgroup)),
            }
        }),
        lanes: (0..machine.lanes()).map(state).collect(),
        assembly: in_assembly(setup, tally, &held, &passed),
        ir: in_ir(setup, tally, held, passed),
    }
}

/// Of the copies that inlining has made of an instruction, a line shows the one that ran last.
fn in_assembly(
    setup: &Setup,
    tally: &Tally,
    held: &[(ValueId, Value)],
    passed: &[(InstructionId, Value)],
) -> Vec<Note> {
    let (correspondence, ir) = (setup.correspondence(), setup.ir());
    let defined = held.iter().filter_map(|(value, held)| match ir.origins.values[*value]? {
        Identity::Is(subject) if ir.original(*value) == *value => {
            Some((correspondence.definition_span(subject), tally.last_given(ir, *value), held))
        }
        _ => None,
    });
    let passed = passed.iter().map(|(user, held)| {
        (correspondence.origin_span(*user), tally.last_at(Point::Instruction(*user)), held)
    });
    let mut all: Vec<_> = defined.chain(passed).collect();
    all.shared_sort_by_key(|&(span, step, _)| (span.start, Reverse(step)));
    all.dedup_by_key(|(span, ..)| span.start);
    let claims = all.into_iter().map(|(span, _, held)| (Claim::Defined, span, held.clone()));
    notes(claims, &correspondence.checked.lines)
}

fn in_ir(
    setup: &Setup,
    tally: &Tally,
    held: Vec<(ValueId, Value)>,
    passed: Vec<(InstructionId, Value)>,
) -> Vec<Note> {
    let (ir, shown) = (setup.ir(), setup.correspondence().shown);
    let negated: FxHashSet<_> = shown.printed.negated.iter().map(|&it| ir.value(it)).collect();
    // Of two values with the same text the later comes first: `u.count` is the load, not its address.
    let held = held.into_iter().rev().map(|(value, held)| {
        let span = shown.printed.values[value];
        let folded = match ir.source(value) {
            Source::Result(maker, _) if !is_variable(ir, value) => Some(maker),
            _ => None,
        };
        match (folded.filter(|&maker| is_folded(ir, shown, maker, span)), held) {
            (None, held) => (Claim::Defined, span, held),
            (maker, held) if maker == tally.latest => (Claim::Latest, span, held),
            (_, Value::Bool(truth)) => {
                (Claim::Folded, span, Value::Bool(truth != negated.contains(&value)))
            }
            (_, held) => (Claim::Folded, span, held),
        }
    });
    // A constant is there to be read.
    let is_constant =
        |user, at| ir.operand_value(user, at).is_some_and(|it| ir.constant(it).is_some());
    let passed =
        passed.into_iter().filter(|&(user, _)| !is_constant(user, 0) && !is_constant(user, 1));
    let passed =
        passed.map(|(user, held)| (Claim::PassedOn, shown.printed.instructions[user], held));
    notes(held.chain(passed), &shown.lines)
}

/// Whether an operation, whose result has a span, is a part of another instruction's line.
fn is_folded(ir: &Module, shown: &Shown, maker: InstructionId, result: Span) -> bool {
    let line = shown.printed.lines.get(shown.lines.line(result.start) as usize - 1);
    matches!(ir.kind(maker), Kind::Operation(_)) && line != Some(&Line::Instruction(maker))
}

/// The values of a line come in the order of their spans, without those that are parts of others.
fn notes(values: impl Iterator<Item = (Claim, Span, Value)>, lines: &Lines) -> Vec<Note> {
    let values = values.filter(|(_, span, _)| !span.is_empty());
    let mut values: Vec<_> =
        values.map(|(claim, span, value)| (lines.line(span.start), claim, span, value)).collect();
    values
        .shared_sort_by_key(|&(line, claim, span, _)| (line, claim, span.start, Reverse(span.end)));
    values.dedup_by(|(line, claim, span, _), (kept_line, kept_claim, kept, _)| {
        line == kept_line
            && (claim != kept_claim || (*claim == Claim::Folded && span.start < kept.end))
    });
    let note = |values: &[(u32, Claim, Span, Value)]| {
        let all = |spell: fn(&Value) -> String| {
            values.iter().map(|(.., value)| spell(value)).collect::<Vec<_>>().join(", ")
        };
        let (text, title) = (all(brief), all(exact));
        Note { line: values[0].0, title: (title != text).then_some(title), text }
    };
    values.chunk_by(|a, b| a.0 == b.0).map(note).collect()
}
