//! Ties the IR's text to the assembly, by joining the side tables of the stages before.
//!
//! Nothing here looks at what an opcode means, and nothing changes the IR.

mod links;
mod naming;
mod quotes;
mod traces;

pub(crate) use naming::Naming;

use crate::ir::{EdgeId, Identity, InstructionId, OperandId, Subject, Target, ValueId};
use crate::spirv::{Id, InstructionIndex};
use crate::stages::{Built, Checked, Shown};
use crate::text::Span;
use crate::{Edge, Place};

/// Both texts, and everything that is known of how one came from the other.
#[derive(Clone, Copy)]
pub(crate) struct Correspondence<'a> {
    pub checked: &'a Checked,
    pub built: &'a Built,
    pub shown: &'a Shown,
}

impl Built {
    /// Whose value this is. A constant is nobody's.
    pub fn subject(&self, value: ValueId) -> Option<Subject> {
        match self.ir.origins.values[self.ir.original(value)]
            .filter(|_| self.ir.constant(value).is_none())?
        {
            Identity::Is(subject) | Identity::Holds(subject) => Some(subject),
            Identity::Negates(_) => None,
        }
    }

    /// The phi, promoted variable or selector that a receiver stands for. None for a propagated copy.
    pub fn merged_subject(&self, receiver: ValueId) -> Option<Subject> {
        self.subject(receiver).filter(|_| self.ir.carried[receiver].is_none())
    }
}

impl<'a> Correspondence<'a> {
    pub fn name(&self, subject: Subject) -> &'a str {
        self.built.ir.origins.name(&self.checked.module, subject)
    }

    pub fn place(&self, ir: Span, assembly: Span) -> Place {
        Place {
            ir: (ir.end > 0).then(|| self.shown.lines.range(ir)),
            assembly: self.checked.lines.range(assembly),
        }
    }

    /// The SPIR-V instruction that an IR instruction stands for, or was added at.
    pub fn origin(&self, instruction: InstructionId) -> Option<InstructionIndex> {
        self.built.ir.origins.instructions[instruction].index.expand()
    }

    pub fn origin_span(&self, instruction: InstructionId) -> Span {
        self.origin(instruction).map_or(Span::default(), |index| self.checked.module[index].span)
    }

    /// Where the assembly defines a subject.
    pub fn definition_span(&self, subject: Subject) -> Span {
        let module = &self.checked.module;
        self.built
            .ir
            .origins
            .definition(module, subject)
            .map_or(Span::default(), |index| module.result_span(index))
    }

    /// Where both texts define a subject. The IR does not if it is only another name for a value.
    pub fn definition(&self, subject: Subject) -> Place {
        let origins = &self.built.ir.origins;
        let value = origins
            .value(subject)
            .filter(|&value| origins.values[value] == Some(Identity::Is(subject)));
        self.place(
            value.map_or(Span::default(), |value| self.shown.printed.values[value]),
            self.definition_span(subject),
        )
    }

    pub fn instruction(&self, instruction: InstructionId) -> Place {
        self.place(self.shown.printed.instructions[instruction], self.origin_span(instruction))
    }

    /// An argument, with the branch that its terminator came from.
    pub fn exit(&self, argument: OperandId) -> Place {
        self.place(
            self.shown.printed.operands[argument],
            self.origin_span(self.built.ir.user(argument)),
        )
    }

    /// An operand in both texts. Where the assembly has none for it, that is its instruction.
    pub fn operand(&self, operand: OperandId) -> Place {
        let mention = self.built.ir.origins.operands[operand].operand(&self.checked.module);
        let assembly = mention
            .map_or_else(|| self.origin_span(self.built.ir.user(operand)), |mention| mention.span);
        self.place(self.shown.printed.operands[operand], assembly)
    }

    /// The id that the assembly has where the IR has this operand.
    pub fn mentioned(&self, operand: OperandId) -> Option<Id> {
        self.built.ir.origins.operands[operand].operand(&self.checked.module)?.id()
    }

    /// Such as `loop_1`.
    pub fn control_name(&self, target: Target) -> &'a str {
        let printed = &self.shown.printed;
        self.built.ir.control_of(target).map_or("", |control| printed.control_name(control))
    }

    /// The SPIR-V edge that an edge stands for.
    pub fn edge(&self, edge: EdgeId) -> Option<Edge> {
        let module = &self.checked.module;
        let (from, to) = self.built.ir.origins.edges[edge]?;
        Some(Edge {
            from: module.name(module[from].result?).into(),
            to: module.name(module[to].result?).into(),
        })
    }
}
