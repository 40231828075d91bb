//! Tells a value's way through a module, in places to mark and in words.
//!
//! [`dataflow`](crate::dataflow) finds the way. A route is whole in both directions: each exit and
//! each phi between an origin and a use is a step, and the arrows between them join up.

mod aliases;
mod facts;
mod hops;
mod memory;
mod pointers;
mod selected;
mod values;
mod variables;
mod words;

use rustc_hash::FxHashSet;

pub(super) use self::aliases::Aliases;
pub(super) use self::facts::Facts;
pub(super) use self::selected::Selected;
pub(super) use self::words::{block_name, clipped, count};
use crate::ir::{InstructionId, Module, OperandId, ValueId};
use crate::text::Span;
use crate::trace::{Correspondence, Naming};
use crate::{Arrow, Names, Place, Role, Route, Step, limits};

/// None for an id that the IR has no value for.
pub(super) fn route(
    correspondence: Correspondence,
    facts: &Facts,
    names: Names,
    selected: Selected,
) -> Option<Route> {
    let mut router = Router {
        correspondence,
        ir: &correspondence.built.ir,
        facts,
        naming: Naming::new(correspondence.checked, correspondence.built, names),
        route: Route::new(selected.id(correspondence, facts)?),
        told: FxHashSet::default(),
        drawn: FxHashSet::default(),
        bytes: 0,
    };
    match selected {
        Selected::Subject(subject) => router.subject(subject)?,
        Selected::Held(value) => router.held(value)?,
        Selected::Write(instruction) => router.write(instruction)?,
    }
    if !router.route.is_whole {
        let listed = router.route.origins.len() + router.route.steps.len();
        router.say(format!("Only {listed} of its steps are listed: a route's text has a limit."));
    }
    Some(router.route)
}

struct Router<'a> {
    correspondence: Correspondence<'a>,
    ir: &'a Module,
    facts: &'a Facts,
    naming: Naming<'a>,
    route: Route,
    /// The arguments that are steps already. In a loop, one may both bring a value and take it on.
    told: FxHashSet<OperandId>,
    /// The lines that each arrow joins.
    drawn: FxHashSet<(u32, u32)>,
    bytes: usize,
}

/// Which list of a route a step goes into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Origins,
    Onwards,
}

impl Router<'_> {
    fn add(&mut self, side: Side, step: Step) {
        let labels = step.edge.as_ref().map_or(0, |edge| edge.from.len() + edge.to.len());
        self.bytes += size_of::<Place>() + step.text.len() + labels;
        self.route.is_whole &= self.bytes <= limits::ROUTE_BYTES;
        if self.route.is_whole || step.role == Role::Definition {
            match side {
                Side::Origins => self.route.origins.push(step),
                Side::Onwards => self.route.steps.push(step),
            }
        }
    }

    fn step(&mut self, side: Side, role: Role, text: String, place: Place) {
        self.add(side, Step { role, text, place, edge: None, route: None });
    }

    /// Adds a sentence to the summary.
    fn say(&mut self, sentence: String) {
        let summary = &mut self.route.summary;
        summary.extend((!summary.is_empty()).then_some(' '));
        summary.push_str(&sentence);
    }

    /// An arrow between the lines of two spans of the IR, if both were printed.
    fn arrow(&mut self, from: Span, to: Span, role: Role) {
        let lines = &self.correspondence.shown.lines;
        let is_shown = from.end > 0 && to.end > 0 && self.route.is_whole;
        let (from, to) = (lines.line(from.start), lines.line(to.start));
        if is_shown && from != to && self.drawn.insert((from, to)) {
            self.route.arrows.push(Arrow { from, to, role });
        }
    }

    fn value_span(&self, value: ValueId) -> Span {
        self.correspondence.shown.printed.values[value]
    }

    fn operand_span(&self, operand: OperandId) -> Span {
        self.correspondence.shown.printed.operands[operand]
    }

    fn instruction_span(&self, instruction: InstructionId) -> Span {
        self.correspondence.shown.printed.instructions[instruction]
    }

    fn sort(&self, operands: &mut [OperandId]) {
        operands.sort_by_key(|&operand| self.operand_span(operand).start);
    }
}
