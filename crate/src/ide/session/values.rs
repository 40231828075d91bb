//! What a lane holds at a moment, as notes for the lines of both panes.

use std::cmp::Reverse;

use super::recording::Moment;
use super::setup::Setup;
use super::spell::{brief, exact};
use super::tally::Point;
use super::{LaneState, Note, Standing};
use crate::ir::{
    Identity, InstructionId, Kind, Module, Operation, Source, Stage, Target, Terminator, Type,
    TypeId, ValueId,
};
use crate::print::Line;
use crate::run::Value;
use crate::spirv::Op;
use crate::stages::Shown;
use crate::text::{Lines, Span};

/// A variable with more parts is not read for every step.
const MOST_PARTS: usize = 128;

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
    let (Moment { machine, tally }, shown) = (now, correspondence.shown);
    let (mut assembly, mut printed) = (Vec::new(), Vec::new());
    // Of two values with the same text the later comes first: `u.count` is the load, not its address.
    for value in ir.values.keys().rev().filter(|&value| ir.constant(value).is_none()) {
        let Some(held) = now.held(ir, value, lane) else { continue };
        if let Some(Identity::Is(subject)) =
            ir.origins.values[value].filter(|_| ir.original(value) == value)
        {
            assembly.push((Claim::Defined, correspondence.definition_span(subject), held.clone()));
        }
        let span = shown.printed.values[value];
        let claim = match ir.source(value) {
            Source::Result(maker, _)
                if is_folded(ir, shown, maker, span) && !is_variable(ir, value) =>
            {
                if tally.latest == Some(maker) { Claim::Latest } else { Claim::Folded }
            }
            _ => Claim::Defined,
        };
        printed.push((claim, span, held));
    }
    for instruction in ir.instructions.keys() {
        let Some(held) = now.passed_on(ir, instruction, lane) else { continue };
        assembly.push((Claim::PassedOn, correspondence.origin_span(instruction), held.clone()));
        printed.push((Claim::PassedOn, shown.printed.instructions[instruction], held));
    }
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
        assembly: notes(assembly, &correspondence.checked.lines),
        ir: notes(printed, &shown.lines),
    }
}

/// Whether an operation, whose result has a span, is a part of another instruction's line.
fn is_folded(ir: &Module, shown: &Shown, maker: InstructionId, result: Span) -> bool {
    let line = shown.printed.lines.get(shown.lines.line(result.start) as usize - 1);
    matches!(ir.kind(maker), Kind::Operation(_)) && line != Some(&Line::Instruction(maker))
}

/// The values of a line come in the order of their spans, without those that are parts of others.
fn notes(values: Vec<(Claim, Span, Value)>, lines: &Lines) -> Vec<Note> {
    let values = values.into_iter().filter(|(_, span, _)| !span.is_empty());
    let mut values: Vec<_> =
        values.map(|(claim, span, value)| (lines.line(span.start), claim, span, value)).collect();
    values.sort_by_key(|&(line, claim, span, _)| (line, claim, span.start, Reverse(span.end)));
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

impl Moment {
    /// What a lane last computed for a value. For a variable, what it holds now.
    pub fn held(&self, ir: &Module, value: ValueId, lane: usize) -> Option<Value> {
        if !self.tally.has(ir, value, lane) {
            return None;
        }
        match ir[ir.type_of(value)] {
            Type::Pointer { pointee, .. } if is_variable(ir, value) => pointee
                .filter(|&ty| is_small(ir, ty))
                .and_then(|_| self.machine.pointee(value, lane)),
            Type::Pointer { .. } => {
                let address = self.machine.value(value, lane)?;
                // The machine spells it as `&name+offset`.
                match (&address, self.path(ir, value, lane)) {
                    (Value::Text(text), Some((_, path))) if text.starts_with('&') => {
                        Some(Value::Text(format!(
                            "{}{path}",
                            text.rsplit_once('+').map_or(&**text, |(name, _)| name)
                        )))
                    }
                    _ => Some(address),
                }
            }
            Type::Void | Type::Opaque { .. } => None,
            _ => self.machine.value(value, lane),
        }
    }

    /// The variable that a pointer leads into and the way there, such as `.lights[1].tint`, if it
    /// is made by plain accesses whose indices the lane still holds.
    pub fn path(&self, ir: &Module, pointer: ValueId, lane: usize) -> Option<(ValueId, String)> {
        let made = self.tally.last_given(ir, pointer);
        let (mut pointer, mut indices) = (ir.original(pointer), Vec::new());
        while !is_variable(ir, pointer) {
            let Source::Result(access, _) = ir.source(pointer) else { return None };
            let is_plain = matches!(ir.op(access), Some(Op::AccessChain | Op::InBoundsAccessChain));
            let (&base, steps) = ir
                .operands(access)
                .split_first()
                .filter(|_| is_plain && indices.len() < MOST_PARTS)?;
            for index in steps.iter().rev().map(|&step| ir.value(step)) {
                let held = self
                    .machine
                    .value(index, lane)
                    .filter(|_| self.tally.last_given(ir, index) < made);
                indices.push(Some(held?.whole()?));
            }
            pointer = ir.original(ir.value(base));
            // A chain of accesses that have no indices would be walked once for each of them.
            if steps.is_empty() && !is_variable(ir, pointer) {
                return None;
            }
        }
        let Type::Pointer { pointee, .. } = ir[ir.type_of(pointer)] else { return None };
        Some((pointer, ir.component_name(pointee?, indices.into_iter().rev())))
    }

    /// What a lane last stored or returned, if that is sure to be still there.
    fn passed_on(&self, ir: &Module, user: InstructionId, lane: usize) -> Option<Value> {
        let step_of = |at| Some(self.tally.visits(Point::Instruction(at), lane)?.latest_step);
        let step = step_of(user)?;
        let operand = match ir.kind(user) {
            Kind::Operation(Operation::Store) => ir.operand_value(user, 1)?,
            Kind::Terminator(Terminator::Return) => ir.operand_value(user, 0)?,
            _ => return None,
        };
        let is_fresh = match ir.source(operand) {
            _ if self.tally.latest == Some(user) && self.tally.active.contains(lane) => true,
            _ if self.tally.last_given(ir, operand) < Some(step) => true,
            Source::Result(maker, _) => {
                always_follows(ir, maker, user) && step_of(maker) < Some(step)
            }
            _ => false,
        };
        self.machine.value(operand, lane).filter(|_| is_fresh)
    }
}

/// Whether no lane can leave between two instructions that are near each other.
fn always_follows(ir: &Module, first: InstructionId, last: InstructionId) -> bool {
    let earlier = |&at: &InstructionId| ir.instructions[at].previous.expand();
    let between = std::iter::successors(earlier(&last), earlier).take(64);
    between.take_while(|&at| !matches!(ir.kind(at), Kind::Control(_))).any(|at| at == first)
}

pub(super) fn is_variable(ir: &Module, value: ValueId) -> bool {
    matches!(ir.source(value), Source::Result(maker, _) if ir.kind(maker) == Kind::Operation(Operation::Var))
}

fn is_small(ir: &Module, ty: TypeId) -> bool {
    let (mut parts, mut seen) = (vec![ty], 0);
    while let Some(&part) = parts.get(seen).filter(|_| parts.len() <= MOST_PARTS) {
        if let Type::Opaque { .. } = ir[part] {
            return false;
        }
        parts.extend((0..=MOST_PARTS as u64).map_while(|at| ir.element_type(part, Some(at))));
        seen += 1;
    }
    parts.len() <= MOST_PARTS
}
