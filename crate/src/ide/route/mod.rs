//! Tells a value's way through a function, in places to mark and in words.
//!
//! A route runs through any number of phis, so all routes together would be quadratic. Each is
//! worked out when it is asked for, from the use lists and the side tables.

mod memory;
mod reach;
mod values;
mod variables;

use rustc_hash::FxHashSet;

use super::{Arrow, Role, Route, Step};
use crate::ir::{Added, Subject};
use crate::ir::{BlockRole, InstructionId, Kind, Module, OperandId, Target, Terminator, ValueId};
use crate::passes::promote::{Survey, Variable};
use crate::print::{spell_type, spell_value};
use crate::spirv::{InstructionIndex, Op, grammar};
use crate::text::Span;
use crate::trace::{Correspondence, Naming};
use crate::{Edge, Names, Place};

/// A store has no id, so its route goes by this and its line.
pub(super) const STORE_AT: &str = "OpStore on line ";

/// What a route can start from.
#[derive(Clone, Copy)]
pub(super) enum Selected {
    Subject(Subject),
    Store(InstructionIndex),
}

/// None for an id that the IR has no value for.
pub(super) fn route(
    correspondence: Correspondence,
    names: Names,
    survey: Survey,
    variables: &[Variable],
    selected: Selected,
) -> Option<Route> {
    let route = |id: String| Route {
        id,
        type_name: None,
        variable: None,
        source: None,
        summary: String::new(),
        steps: Vec::new(),
        origins: Vec::new(),
        arrows: Vec::new(),
    };
    let id = match selected {
        Selected::Subject(subject) => correspondence.name(subject).into(),
        Selected::Store(index) => format!(
            "{STORE_AT}{}",
            correspondence.checked.lines.line(correspondence.checked.module[index].span.start)
        ),
    };
    let naming = Naming::new(correspondence.checked, correspondence.built, names);
    let mut router = Router {
        correspondence,
        ir: &correspondence.built.ir,
        naming,
        survey,
        variables,
        route: route(id),
        drawn: FxHashSet::default(),
    };
    match selected {
        Selected::Subject(subject) => router.subject(subject)?,
        Selected::Store(index) => router.store(router.instruction_for(index)?)?,
    }
    Some(router.route)
}

struct Router<'a> {
    correspondence: Correspondence<'a>,
    ir: &'a Module,
    naming: Naming<'a>,
    survey: Survey<'a>,
    /// Those whose address does not escape.
    variables: &'a [Variable],
    route: Route,
    /// The lines that each arrow joins.
    drawn: FxHashSet<(u32, u32)>,
}

impl Router<'_> {
    fn subject(&mut self, subject: Subject) -> Option<()> {
        let value = self.correspondence.built.ir.origins.value(subject)?;
        self.route.type_name = Some(spell_type(self.ir, &self.naming, self.ir.type_of(value)));
        if self.variable_or_load(subject, value).is_none() && self.pointer(subject, value).is_none()
        {
            self.value(subject, value);
            self.load_from_memory(subject, value);
        }
        Some(())
    }

    fn store(&mut self, store: InstructionId) -> Option<()> {
        self.store_to_variable(store).or_else(|| self.store_to_memory(store))
    }

    /// The IR instruction that a SPIR-V instruction became, even if a pass has removed it.
    fn instruction_for(&self, index: InstructionIndex) -> Option<InstructionId> {
        let origins = self.ir.origins.instructions.iter();
        origins
            .filter(|&(found, _)| !self.ir.is_hidden(found))
            .find(|(_, origin)| origin.added.is_none() && origin.index.expand() == Some(index))
            .map(|(found, _)| found)
    }

    fn step(&mut self, role: Role, text: String, place: Place, edge: Option<Edge>) {
        self.route.steps.push(Step { role, text, place, edge });
    }

    fn origin(&mut self, role: Role, text: String, place: Place, edge: Option<Edge>) {
        self.route.origins.push(Step { role, text, place, edge });
    }

    /// An arrow between the lines of two spans of the IR, if both were printed.
    fn arrow(&mut self, from: Span, to: Span, role: Role) {
        let lines = &self.correspondence.shown.lines;
        let (is_shown, from, to) =
            (from.end > 0 && to.end > 0, lines.line(from.start), lines.line(to.start));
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

    /// A value as the IR prints it.
    fn printed(&self, value: ValueId) -> String {
        let span = self.value_span(value);
        if span.end > 0 {
            span.of(&self.correspondence.shown.printed.text).into()
        } else {
            spell_value(self.ir, &self.naming, value)
        }
    }

    /// A value by the assembly's id, or else as the IR prints it.
    fn spoken(&self, value: ValueId) -> String {
        self.correspondence
            .built
            .subject(value)
            .map_or_else(|| self.printed(value), |subject| self.correspondence.name(subject).into())
    }

    /// Such as `OpIAdd`.
    fn opcode(&self, index: Option<InstructionIndex>) -> String {
        let name = index.and_then(|index| {
            grammar::opcode_name(self.correspondence.checked.module[index].opcode)
        });
        name.map_or("an unknown instruction".into(), |name| format!("Op{name}"))
    }

    /// Such as `%x = OpIAdd`, or `OpStore`.
    fn describe(&self, instruction: InstructionId) -> String {
        let (module, origin) = (
            &self.correspondence.checked.module,
            self.correspondence.built.ir.origins.instructions[instruction],
        );
        let index = origin.index.expand();
        match index.and_then(|index| module[index].result) {
            _ if origin.added == Some(Added::Dispatch) => "the cycle's switch".into(),
            Some(id) => format!("{} = {}", module.name(id), self.opcode(index)),
            None => self.opcode(index),
        }
    }

    /// The steps that take `arguments` to the receiver that they are all passed to, and its arrival.
    fn hop(&mut self, arguments: &[OperandId], receiver: ValueId) {
        let Some((target, _)) = self.ir.as_receiver(receiver) else { return };
        let (correspondence, mut label) = (self.correspondence, None);
        for &argument in arguments {
            let Some(edge) = self.ir.edge_of(argument) else { continue };
            let (passed, taken) = (self.ir.value(argument), correspondence.edge(edge));
            let by = taken
                .as_ref()
                .map_or(String::new(), |Edge { from, to }| format!(", by {from} → {to}"));
            let text = format!(
                "{} carries {} {}{by}",
                self.carrier(argument, target),
                self.printed(passed),
                self.towards(target)
            );
            self.step(Role::Exit, text, correspondence.exit(argument), taken);
            self.arrow(self.value_span(passed), self.operand_span(argument), Role::Exit);
            self.arrow(self.operand_span(argument), self.value_span(receiver), Role::Arrival);
            label = label.or(correspondence.built.ir.origins.edges[edge]
                .map(|(_, to)| correspondence.checked.module.result_span(to)));
        }
        let merged = correspondence.built.merged_subject(receiver);
        let phi = merged.filter(|&subject| self.is_phi(subject));
        let role = match target {
            Target::After(_) => format!("a result of {}", correspondence.control_name(target)),
            Target::Block(_) => format!("a parameter of {}", self.block_name(target)),
        };
        let text = match phi.map(|phi| correspondence.name(phi)) {
            Some(phi) if phi == self.printed(receiver) => {
                format!("It arrives as the phi {phi}, {role}")
            }
            Some(phi) => {
                format!("It arrives as {}, {role}, for the phi {phi}", self.printed(receiver))
            }
            None => format!("It arrives as {}, {role}", self.printed(receiver)),
        };
        let own = || {
            correspondence
                .built
                .subject(receiver)
                .map(|subject| correspondence.definition_span(subject))
        };
        let assembly = phi
            .map(|phi| correspondence.definition_span(phi))
            .or(label)
            .or_else(own)
            .unwrap_or_default();
        self.step(
            Role::Arrival,
            text,
            correspondence.place(self.value_span(receiver), assembly),
            None,
        );
    }

    fn is_phi(&self, subject: Subject) -> bool {
        matches!(subject, Subject::Id(id) if self.correspondence.checked.module.defining_op(id) == Some(Op::Phi))
    }

    /// What passes an argument, such as `exit_loop`.
    fn carrier(&self, argument: OperandId, target: Target) -> String {
        match (self.ir.kind(self.ir.user(argument)), target) {
            (Kind::Terminator(Terminator::Exit), Target::After(control)) => {
                format!("exit_{}", self.ir.control_kind(control).spelling())
            }
            (Kind::Terminator(terminator), _) => terminator.spelling(self.ir).into(),
            _ => "the switch".into(),
        }
    }

    fn towards(&self, target: Target) -> String {
        match target {
            Target::After(_) => format!("out of {}", self.correspondence.control_name(target)),
            Target::Block(_) => format!("to {}", self.block_name(target)),
        }
    }

    fn block_name(&self, target: Target) -> String {
        block_name(self.correspondence, target)
    }
}

/// Such as "loop_1's continuing block".
pub(super) fn block_name(correspondence: Correspondence, target: Target) -> String {
    let (control, printed) = (correspondence.control_name(target), &correspondence.shown.printed);
    let Target::Block(block) = target else { return control.into() };
    match correspondence.built.ir.role(block) {
        BlockRole::Body => format!("{control}'s body"),
        BlockRole::Case => format!("{control}'s case {}", printed.blocks[block].of(&printed.text)),
        role => format!("{control}'s {} block", role.spelling()),
    }
}

/// Such as "1 load" or "no loads".
fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}
