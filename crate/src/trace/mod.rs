//! Ties the IR's text to the assembly, by joining the side tables of the stages before.
//!
//! Nothing here looks at what an opcode means, and nothing changes the IR.

mod links;
mod naming;
mod traces;

pub(crate) use naming::Naming;

use crate::ir::{self, EdgeId, InstructionId, OperandId, Target, ValueId};
use crate::passes::Report;
use crate::pipeline::{Built, Checked, Shown};
use crate::reader::{Added, Identity, Mention, Origin, Provenance, Subject};
use crate::spirv::{Id, InstructionIndex};
use crate::text::Span;
use crate::{Edge, Place};

/// Both texts, and everything that is known of how one came from the other.
#[derive(Clone, Copy)]
pub(crate) struct Correspondence<'a> {
    pub checked: &'a Checked,
    pub built: &'a Built,
    pub shown: &'a Shown,
}

/// Enters what the passes added into the reader's tables.
pub(crate) fn follow_passes(provenance: &mut Provenance, ir: &ir::Module, report: &Report) {
    for variable in &report.promotion.variables {
        let beside = id_of(provenance, variable.pointer).map(|id| Identity::Holds(Subject::Id(id)));
        variable.values.iter().for_each(|&value| provenance.values[value] = beside);
        // An extract or an insert has the variable's value where the assembly has its pointer.
        let loads = variable.loads.iter().map(|load| (load.instruction, 0));
        for (instruction, position) in
            loads.chain(variable.stores.iter().map(|store| (store.instruction, 1)))
        {
            if let Some(&operand) = ir.operands(instruction).get(position) {
                provenance.operands[operand] =
                    Mention { index: provenance.instructions[instruction].index, position: 0 };
            }
        }
        for load in &variable.loads {
            if let Some((id, replacement)) = id_of(provenance, load.value).zip(load.replacement) {
                provenance.ids[id] = replacement.into();
            }
        }
    }
    for &instruction in &report.promotion.initializers {
        let edge = ir.edges(instruction)[0];
        let Some(looped) = ir.control_of(ir.target(edge)) else { continue };
        let header = provenance.instructions[ir.control_instruction(looped)].index;
        let entry = provenance.loop_entries.get(&looped).copied();
        provenance.edges[edge] = entry.map(|(_, labels)| labels);
        provenance.instructions[instruction] = match entry {
            Some((branch, _)) => Origin { index: branch.into(), added: None },
            None => Origin { index: header, added: Some(Added::FirstIteration) },
        };
    }
}

/// The id that a value was made for.
pub(crate) fn id_of(provenance: &Provenance, value: ValueId) -> Option<Id> {
    if let Identity::Is(Subject::Id(id)) = provenance.values[value]? { Some(id) } else { None }
}

impl Built {
    /// The value that a propagated copy carries, or else the value itself.
    pub fn original(&self, value: ValueId) -> ValueId {
        self.carried[value].expand().unwrap_or(value)
    }

    /// Whose value this is. A constant is nobody's.
    pub fn subject(&self, value: ValueId) -> Option<Subject> {
        match self.provenance.values[self.original(value)]
            .filter(|_| self.ir.constant(value).is_none())?
        {
            Identity::Is(subject) | Identity::Holds(subject) => Some(subject),
            Identity::Negates(_) => None,
        }
    }

    /// The phi, promoted variable or selector that a receiver stands for. None for a propagated copy.
    pub fn merged_subject(&self, receiver: ValueId) -> Option<Subject> {
        self.subject(receiver).filter(|_| self.carried[receiver].is_none())
    }
}

impl<'a> Correspondence<'a> {
    pub fn name(&self, subject: Subject) -> &'a str {
        self.built.provenance.name(&self.checked.module, subject)
    }

    pub fn place(&self, ir: Span, assembly: Span) -> Place {
        Place {
            ir: (ir.end > 0).then(|| self.shown.lines.range(ir)),
            assembly: self.checked.lines.range(assembly),
        }
    }

    /// The SPIR-V instruction that an IR instruction stands for, or was added at.
    pub fn origin(&self, instruction: InstructionId) -> Option<InstructionIndex> {
        self.built.provenance.instructions[instruction].index.expand()
    }

    pub fn origin_span(&self, instruction: InstructionId) -> Span {
        self.origin(instruction).map_or(Span::default(), |index| self.checked.module[index].span)
    }

    /// Where the assembly defines a subject.
    pub fn definition_span(&self, subject: Subject) -> Span {
        let module = &self.checked.module;
        self.built
            .provenance
            .definition(module, subject)
            .map_or(Span::default(), |index| module.result_span(index))
    }

    /// Where both texts define a subject. The IR does not if it is only another name for a value.
    pub fn definition(&self, subject: Subject) -> Place {
        let provenance = &self.built.provenance;
        let value = provenance
            .value(subject)
            .filter(|&value| provenance.values[value] == Some(Identity::Is(subject)));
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
        let mention = self.built.provenance.operands[operand].operand(&self.checked.module);
        let assembly = mention
            .map_or_else(|| self.origin_span(self.built.ir.user(operand)), |mention| mention.span);
        self.place(self.shown.printed.operands[operand], assembly)
    }

    /// The id that the assembly has where the IR has this operand.
    pub fn mentioned(&self, operand: OperandId) -> Option<Id> {
        self.built.provenance.operands[operand].operand(&self.checked.module)?.id()
    }

    /// Such as `loop_1`.
    pub fn control_name(&self, target: Target) -> &'a str {
        let printed = &self.shown.printed;
        self.built
            .ir
            .control_of(target)
            .map_or("", |control| printed.controls[control].of(&printed.text))
    }

    /// The SPIR-V edge that an edge stands for.
    pub fn edge(&self, edge: EdgeId) -> Option<Edge> {
        let module = &self.checked.module;
        let (from, to) = self.built.provenance.edges[edge]?;
        Some(Edge {
            from: module.name(module[from].result?).into(),
            to: module.name(module[to].result?).into(),
        })
    }
}
