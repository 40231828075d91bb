//! How a route speaks of values, instructions, controls and memory.

use super::Router;
use crate::dataflow::{Place, Root};
use crate::ir::{
    Added, BlockRole, InstructionId, Kind, Subject, Target, Terminator, TypeId, ValueId,
};
use crate::print::{spell_type, spell_value};
use crate::spirv::{InstructionIndex, Op, grammar};
use crate::trace::{Correspondence, Naming};
use crate::{Names, ReadOptions, View};

/// A name may be megabytes long, and stand in every step.
const LONGEST_NAME: usize = 120;

pub(in crate::ide) fn clipped(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into(),
    }
}

impl Router<'_> {
    pub(super) fn name(&self, subject: Subject) -> String {
        clipped(self.correspondence.name(subject))
    }

    /// A value as the IR prints it.
    pub(super) fn printed(&self, value: ValueId) -> String {
        match self.correspondence.shown.printed.value_name(value) {
            Some(name) => clipped(name),
            None => spell_constant(self.correspondence, self.names, value),
        }
    }

    /// A value by the assembly's id, or else as the IR prints it.
    pub(super) fn spoken(&self, value: ValueId) -> String {
        let is_held = self.facts.promoted.holds(self.ir.original(value));
        let subject = self.correspondence.built.subject(value).filter(|_| !is_held);
        subject.map_or_else(|| self.printed(value), |subject| self.name(subject))
    }

    pub(super) fn set_type(&mut self, value: ValueId) {
        self.route.type_name = Some(self.type_name(self.ir.type_of(value)));
    }

    /// In full, whatever the view.
    pub(super) fn type_name(&self, ty: TypeId) -> String {
        let Correspondence { checked, built, .. } = self.correspondence;
        spell_type(self.ir, &Naming::new(checked, built, self.names), ty)
    }

    /// Such as `OpIAdd`, or `OpExtInst Sqrt`.
    pub(super) fn opcode(&self, index: Option<InstructionIndex>) -> String {
        let module = &self.correspondence.checked.module;
        let name = index.and_then(|index| grammar::opcode_name(module[index].opcode));
        match (name, index.and_then(|index| module.extended(index)?.name)) {
            (Some(name), Some(extended)) => format!("Op{name} {extended}"),
            (Some(name), None) => format!("Op{name}"),
            (None, _) => "an unknown instruction".into(),
        }
    }

    /// What the view calls the instruction that leaves a block for a target, or for none.
    pub(super) fn way_out(&self, from: InstructionId, target: Option<Target>) -> String {
        use Terminator::*;
        let (ir, printed) = (self.ir, &self.correspondence.shown.printed);
        let Kind::Terminator(terminator) = ir.kind(from) else { return "the switch".into() };
        let text = self.instruction_span(from).of(&printed.text);
        String::from(match (terminator, target) {
            (Exit, Some(Target::After(control))) if !printed.is_compact => {
                return format!("exit_{}", ir.control_kind(control).spelling());
            }
            _ if !printed.is_compact => terminator.spelling(ir),
            (Exit, _) if text.starts_with("yield") => "yield",
            (Exit | BreakIf, Some(Target::After(_))) => "exit",
            (NextIteration, _) if text.starts_with(" (") => "the loop's first line",
            (NextIteration | BreakIf, _) => "next",
            (Return, _) => "return",
            _ => terminator.spelling(ir),
        })
    }

    /// Such as `OpStore on line 37`.
    pub(super) fn title_of(&self, instruction: InstructionId) -> String {
        let line = self.correspondence.instruction(instruction).assembly.line;
        format!("{} on line {line}", self.opcode(self.correspondence.origin(instruction)))
    }

    /// Such as `%x = OpIAdd`, or `OpStore`.
    pub(super) fn describe(&self, instruction: InstructionId) -> String {
        let (module, index) =
            (&self.correspondence.checked.module, self.correspondence.origin(instruction));
        let added = self.ir.origins.instructions[instruction].added;
        match index.and_then(|index| module[index].result) {
            _ if added == Some(Added::Dispatch) => "the cycle's switch".into(),
            _ if added == Some(Added::Edit) => {
                format!("what a pass added for {}", self.opcode(index))
            }
            Some(id) => {
                let own = self
                    .ir
                    .results(instruction)
                    .first()
                    .and_then(|&it| self.correspondence.built.subject(it));
                let own = own.filter(|&it| self.ir.origins.id_of(it) == Some(id));
                format!("{} = {}", self.name(own.unwrap_or(Subject::Id(id))), self.opcode(index))
            }
            None => self.opcode(index),
        }
    }

    /// Such as `%v.x` or `%lights[…].color`. Memory with no known root goes by a pointer to it.
    pub(super) fn place_name(&self, place: &Place, pointer: ValueId) -> String {
        let (Root::Variable(root) | Root::Parameter(root)) = place.root else {
            return format!("what {} points at", self.spoken(pointer));
        };
        let path = place.path.iter().map(|index| index.constant());
        match self.ir.pointee(self.ir.type_of(root)) {
            _ if place.is_anywhere => format!("part of {}", self.spoken(root)),
            Some(ty) => clipped(&(self.spoken(root) + &self.ir.component_name(ty, path))),
            None => self.spoken(root),
        }
    }

    pub(super) fn is_phi(&self, subject: Subject) -> bool {
        let module = &self.correspondence.checked.module;
        self.ir.origins.id_of(subject).is_some_and(|id| module.defining_op(id) == Some(Op::Phi))
    }

    /// Such as "a result of loop_1".
    pub(super) fn receiver_name(&self, target: Target) -> String {
        let role = if let Target::After(_) = target { "result" } else { "parameter" };
        format!("a {role} of {}", block_name(self.correspondence, target))
    }
}

/// Such as "loop_1's continuing block".
pub(in crate::ide) fn block_name(correspondence: Correspondence, target: Target) -> String {
    let (control, printed) = (correspondence.control_name(target), &correspondence.shown.printed);
    let Target::Block(block) = target else { return control.into() };
    let ir = &correspondence.built.ir;
    match ir.role(block) {
        BlockRole::Body => format!("{control}'s body"),
        BlockRole::Case if printed.is_compact => match ir.selectors(block) {
            (&[first, ..], false) => {
                format!("{control}'s case {}", spell_constant(correspondence, Names::Tint, first))
            }
            _ => format!("{control}'s default case"),
        },
        BlockRole::Case => format!("{control}'s case {}", printed.block_name(block)),
        role => format!("{control}'s {} block", role.spelling()),
    }
}

/// As the view that is shown has it.
fn spell_constant(correspondence: Correspondence, names: Names, constant: ValueId) -> String {
    let Correspondence { checked, built, shown } = correspondence;
    let view = if shown.printed.is_compact { View::Compact } else { View::Tint };
    let options = ReadOptions { names, view, ..ReadOptions::default() };
    clipped(&spell_value(&built.ir, &Naming::for_printing(checked, built, &options), constant))
}

/// Such as "1 load" or "no loads".
pub(in crate::ide) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}
