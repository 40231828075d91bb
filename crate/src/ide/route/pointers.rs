//! The route of a pointer: all that touches its memory, and why a variable stays there.

use rustc_hash::FxHashSet;

use super::{Router, Side, count};
use crate::Role;
use crate::dataflow::{Flow, Root, Way};
use crate::ir::{OperandId, Source, ValueId};
use crate::passes::promote::{Obstacle, Reason};

impl Router<'_> {
    /// The rest of a pointer's route: all that is done with it, or with a pointer made from it.
    pub(super) fn pointer(&mut self, pointer: ValueId, onwards: &Way) -> Option<()> {
        let (ir, pointers) = (self.ir, &self.facts.dataflow.pointers);
        let place = pointers.place(ir, pointer)?;
        let is_root = place.root.pointer() == Some(pointer);
        let mut operands = pointers.uses(ir, pointer);
        let mut way = Way::onwards(ir, operands.iter().copied());
        way.add_copies(ir, onwards.hops.keys().copied());
        self.hops(Side::Onwards, &way, None);
        operands.retain(|&it| ir.edge_of(it).is_none() && self.operand_span(it).end > 0);
        let own: FxHashSet<_> = operands.iter().copied().collect();
        let others = pointers.accesses(place.region).iter().filter(|access| {
            is_root && !own.contains(&access.operand) && pointers.may_alias(place, access)
        });
        operands.extend(others.map(|access| access.operand));
        self.sort(&mut operands);
        let (mut writes, mut reads, mut is_sure) = (0, 0, true);
        for operand in operands {
            let Some(access) = pointers.access(ir, operand) else {
                self.pointer_use(operand);
                continue;
            };
            (writes, reads) =
                (writes + usize::from(access.writes), reads + usize::from(access.reads));
            let role = if access.writes { Role::Store } else { Role::Load };
            let perhaps =
                if own.contains(&operand) { self.perhaps(&access, place) } else { Some(pointer) };
            is_sure &= perhaps.is_none() && !access.is_guessed;
            self.access_step(Side::Onwards, role, &access, perhaps);
            self.arrow(self.value_span(access.pointer), self.operand_span(operand), role);
        }
        let (name, has) = (self.spoken(pointer), if is_sure { "has" } else { "has up to" });
        let touches = format!("{has} {} and {}", count(writes, "write"), count(reads, "read"));
        self.say(match place.root {
            Root::Variable(_) if is_root => format!("{name} {touches} in this module."),
            Root::Parameter(_) if is_root => {
                format!("{name} points into its caller's memory, and {touches} through it.")
            }
            Root::Unknown => format!("{name} {touches} through it. Where it points is not known."),
            _ => format!(
                "{name} points at {}, and {touches} through it.",
                self.place_name(place, pointer)
            ),
        });
        if self.why_it_stays(place.root) == Some(false) && is_root {
            self.say("Select a load for the stores that reach it.".into());
            self.say("Follow variables (promote-vars) to see it travel through the exits.".into());
        }
        Some(())
    }

    /// What each call passes for a parameter, as origins.
    pub(super) fn call_arguments(&mut self, parameter: ValueId) {
        let Source::FunctionParameter(function, position) = self.ir.source(parameter) else {
            return;
        };
        for &call in self.facts.dataflow.flow.calls(function) {
            let Some(&argument) = self.ir.operands(call).get(position as usize + 1) else {
                continue;
            };
            let text =
                format!("{} passes {}", self.describe(call), self.spoken(self.ir.value(argument)));
            self.step(Side::Origins, Role::Origin, text, self.correspondence.operand(argument));
            self.arrow(self.operand_span(argument), self.value_span(parameter), Role::Origin);
        }
    }

    /// The step of an operand that holds a pointer, and neither reads nor writes through it.
    fn pointer_use(&mut self, operand: OperandId) {
        let (ir, correspondence, call) = (self.ir, self.correspondence, self.ir.user(operand));
        let Some((callee, parameter)) = ir.callee(call).zip(Flow::parameter(ir, operand)) else {
            return self.use_step(operand);
        };
        let (callee, pointer) = (self.spoken(ir.function_value(callee)), ir.value(operand));
        let text = format!("{} passes {} to {callee}", self.describe(call), self.spoken(pointer));
        self.step(Side::Onwards, Role::Exit, text, correspondence.operand(operand));
        self.arrow(self.value_span(pointer), self.operand_span(operand), Role::Exit);
        self.arrow(self.operand_span(operand), self.value_span(parameter), Role::Arrival);
        if let Some(subject) = correspondence.built.subject(parameter) {
            let text = format!("{callee} has it as {}", self.name(subject));
            self.step(Side::Onwards, Role::Arrival, text, correspondence.definition(subject));
        }
    }

    /// Says why a function or private variable stays in memory, and gives whether it does. None for
    /// any other root.
    pub(super) fn why_it_stays(&mut self, root: Root) -> Option<bool> {
        let (Root::Variable(pointer), ir) = (root, self.ir) else { return None };
        let Source::Result(declaration, _) = ir.source(pointer) else { return None };
        ir.block_of(declaration)?;
        let is_costly =
            self.correspondence.built.report.promotion.too_costly.contains(&declaration);
        let Obstacle { reason, at } = match self.facts.survey(ir).variable(declaration) {
            Err(obstacle) => obstacle,
            Ok(_) if is_costly => Obstacle { reason: Reason::TooCostly, at: declaration },
            Ok(_) => return Some(false),
        };
        let (line, what) = (self.correspondence.instruction(at).assembly.line, self.describe(at));
        let why = match reason {
            Reason::OtherSpace => return None,
            Reason::Call => {
                format!("it is passed to {} on line {line}", self.spoken(ir.operand_value(at, 0)?))
            }
            Reason::RunTimeIndex => format!("it is indexed by a run-time value on line {line}"),
            Reason::Volatile => format!("it is volatile, by line {line}"),
            Reason::Escapes => format!("its address goes into {what} on line {line}"),
            Reason::HoldsAddress => {
                format!("it holds the address of another variable on line {line}")
            }
            Reason::Mistyped => format!("a type or an index on line {line} does not fit it"),
            Reason::Shared => format!(
                "it is private, and line {line} touches it outside one entry point's own function"
            ),
            Reason::NeverRead => {
                "it is private and nothing reads it, so there is nothing to follow".into()
            }
            Reason::Unseen => "it is private, and code that is not shown here may touch it".into(),
            Reason::TooCostly => "too many exits would have to carry it".into(),
        };
        self.say(format!("{} stays in memory: {why}.", self.spoken(pointer)));
        Some(true)
    }
}
