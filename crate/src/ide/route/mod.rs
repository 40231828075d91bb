//! Tells a value's way through a module, in places to mark and in words.
//!
//! [`dataflow`](crate::dataflow) finds the way. A route is whole in both directions: each exit and
//! each phi between an origin and a use is a step, and the arrows between them join up.

mod aliases;
mod causes;
mod facts;
mod hops;
mod memory;
mod pointers;
mod selected;
mod slices;
mod values;
mod variables;
mod words;

use rustc_hash::FxHashSet;

pub(super) use self::aliases::Aliases;
pub(super) use self::causes::CAUSE;
pub(super) use self::facts::Facts;
pub(super) use self::selected::Selected;
pub(super) use self::words::{block_name, clipped, count};
use super::SliceOutline;
use crate::dataflow::Hazard;
use crate::diagnostic::Finding;
use crate::ir::{InstructionId, Module, OperandId, Type, ValueId};
use crate::sort::SharedSort;
use crate::text::Span;
use crate::trace::Correspondence;
use crate::{Arrow, Direction, Names, Place, Role, Route, Step, limits};

/// None for an id that the IR has no value for.
pub(super) fn route(mut router: Router, selected: Selected) -> Option<Route> {
    router.route = Route::new(selected.id(router.correspondence, router.facts)?);
    match selected {
        Selected::Subject(subject) => router.subject(subject)?,
        Selected::Held(value) => router.held(value)?,
        Selected::Write(instruction) => router.write(instruction)?,
    }
    Some(router.finish())
}

/// The slice of a component of what has the route `whole`. The error says why there is none.
pub(super) fn slice(
    mut router: Router,
    selected: Selected,
    mut whole: Route,
    component: &str,
    direction: Direction,
) -> Result<Route, String> {
    whole.steps.truncate(1);
    let Route { title, variable, source, steps, .. } = whole;
    router.route = Route { title, variable, source, steps, ..Route::new(whole.id) };
    let sliced = router.slice(selected, component, direction)?;
    router.list_slice(sliced);
    Ok(router.finish())
}

/// The same slice as the page shows it.
pub(super) fn outline_slice(
    mut router: Router,
    selected: Selected,
    component: &str,
    direction: Direction,
) -> Option<SliceOutline> {
    router.route.title = match selected {
        Selected::Subject(subject) => router.name(subject),
        Selected::Held(value) => router.printed(value),
        Selected::Write(write) => router.title_of(write),
    };
    let sliced = router.slice(selected, component, direction).ok()?;
    Some(router.outline_slice(&sliced))
}

pub(super) fn warnings(router: &Router, hazards: &[Hazard]) -> Vec<Finding> {
    hazards.iter().map(|hazard| router.warning(hazard)).collect()
}

/// The route of the warning that has this id, and the instruction that it is about.
pub(super) fn cause(
    mut router: Router,
    hazards: &[Hazard],
    id: &str,
) -> Option<(Route, InstructionId)> {
    let hazard = hazards.iter().find(|hazard| router.cause_id(hazard).as_deref() == Some(id))?;
    router.route = Route::new(id.into());
    router.cause(hazard)?;
    Some((router.route, hazard.instruction))
}

/// Whether a variable is a block whose members are used alone. Its OpName is then empty.
pub(super) fn is_nameless_block(ir: &Module, variable: ValueId) -> bool {
    ir.pointee(ir.type_of(variable)).is_some_and(|ty| matches!(ir[ty], Type::Struct(_)))
        && ir.stated_names(variable).first().is_some_and(|&name| ir[name].is_empty())
}

pub(super) struct Router<'a> {
    correspondence: Correspondence<'a>,
    ir: &'a Module,
    facts: &'a Facts,
    names: Names,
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

impl<'a> Router<'a> {
    pub(super) fn new(correspondence: Correspondence<'a>, facts: &'a Facts, names: Names) -> Self {
        Self {
            correspondence,
            ir: &correspondence.built.ir,
            facts,
            names,
            route: Route::new(String::new()),
            told: FxHashSet::default(),
            drawn: FxHashSet::default(),
            bytes: 0,
        }
    }

    fn finish(mut self) -> Route {
        if !self.route.is_whole {
            let listed = self.route.origins.len() + self.route.steps.len();
            self.say(format!("Only {listed} of its steps are listed: a route's text has a limit."));
        }
        self.route
    }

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
        // The compact view may have one text for several.
        let origin = |operand| self.correspondence.origin(self.ir.user(operand));
        operands.shared_sort_by_key(|&it| (self.operand_span(it).start, origin(it)));
    }
}
