//! Where each part of the IR came from.
//!
//! The reader fills these tables, and edits keep them: a new instruction inherits the origin of its
//! neighbour, and a value that is replaced leads on to its replacement.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::{
    BlockId, ControlId, EdgeId, FunctionId, InstructionId, Module, OperandId, Room, StructId,
    TypeId, ValueId,
};
use crate::spirv::{self, Id, InstructionIndex, Operand};
use crate::text::Lines;

use crate::table::{growing_table, table};

#[derive(Clone, Default)]
pub(crate) struct Origins {
    /// None for a module that was built.
    pub assembly: Option<Assembly>,
    /// The instruction at which each OpLine starts or ends, in order.
    pub locations: Vec<(InstructionIndex, Option<Location>)>,
    /// The first declaration of each type.
    pub types: SecondaryMap<TypeId, PackedOption<InstructionIndex>>,
    /// What an edit put in the place of a value that it removed.
    pub replacements: SecondaryMap<ValueId, PackedOption<ValueId>>,
    pub instructions: SecondaryMap<InstructionId, Origin>,
    /// The label that a block starts at, if it starts at one.
    pub blocks: SecondaryMap<BlockId, PackedOption<InstructionIndex>>,
    /// The labels at the two ends of the SPIR-V edge that an edge stands for.
    pub edges: SecondaryMap<EdgeId, Option<(InstructionIndex, InstructionIndex)>>,
    /// The branch into a loop that has one forward edge, and the labels at that edge's ends.
    pub loop_entries:
        FxHashMap<ControlId, (InstructionIndex, (InstructionIndex, InstructionIndex))>,
    /// Where the assembly names an operand. For an argument, that is in a phi.
    pub operands: SecondaryMap<OperandId, Mention>,
    pub values: SecondaryMap<ValueId, Option<Identity>>,
    /// The value of each id. A phi with one edge has its input's.
    pub ids: SecondaryMap<Id, PackedOption<ValueId>>,
    /// The place of each function among the program's.
    pub functions: SecondaryMap<FunctionId, u32>,
    pub structs: SecondaryMap<StructId, PackedOption<InstructionIndex>>,
    pub selectors: Vec<Selector>,
    pub instances: Vec<Instance>,
    /// Which copy of its function an instruction is in, from 2. Else 0.
    pub copies: SecondaryMap<InstructionId, u32>,
}

/// The module that was read, and the lines of its text.
#[derive(Clone)]
pub(crate) struct Assembly {
    pub module: Arc<spirv::Module>,
    pub lines: Arc<Lines>,
}

/// The operands of an OpLine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub file: ValueId,
    pub line: u32,
    pub column: u32,
}

/// The SPIR-V instruction that an IR instruction stands for, or was added at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub index: PackedOption<InstructionIndex>,
    pub added: Option<Added>,
}

/// Why the IR has an instruction that the module has not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Added {
    /// The `not` before a `break_if`.
    Negation,
    /// A `scope`, so that edges can reach the join at this label.
    Scope(InstructionIndex),
    /// The `unreachable` after a control that has no join.
    NoJoin,
    /// The `next_iteration` of an initializer.
    FirstIteration,
    /// The `next_iteration` of a continuing block that has no code of its own.
    NextIteration,
    /// The `loop` of a cycle that declares none.
    NaturalLoop,
    /// The `loop` and the `switch` of an irreducible cycle.
    Dispatch,
    /// A pass or the builder made it, at the instruction beside it.
    Edit,
}

/// An argument of a SPIR-V instruction, by its position.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mention {
    pub index: PackedOption<InstructionIndex>,
    pub position: u32,
}

impl Mention {
    pub fn new(index: InstructionIndex, position: usize) -> Self {
        Self { index: index.into(), position: position as u32 }
    }

    pub fn operand(self, module: &spirv::Module) -> Option<&Operand> {
        module.arguments(self.index.expand()?).get(self.position as usize)
    }
}

/// Something that has a name in the user's terms, and may have a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Id(Id),
    /// By its place in [`Origins::selectors`].
    Selector(u32),
    /// By its place in [`Origins::instances`].
    Instance(u32),
}

/// What a value is to its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Identity {
    /// It is the subject, and has its name.
    Is(Subject),
    /// It holds the subject too: a phi's other receiver, or a state of a promoted variable.
    Holds(Subject),
    /// It is the negation of this condition.
    Negates(Id),
}

/// The value that says which entry of an irreducible cycle comes next.
#[derive(Clone)]
pub(crate) struct Selector {
    /// With its `%`. No id of the module is spelt so.
    pub name: String,
    /// The label of the cycle's first entry.
    pub label: InstructionIndex,
    pub value: PackedOption<ValueId>,
}

/// A value of a function, in the second or a later copy that `inline` has made of it.
#[derive(Clone)]
pub(crate) struct Instance {
    /// With its `%`, such as `%sum_2nd`. No id of the module is spelt so.
    pub name: String,
    pub id: Id,
    pub value: ValueId,
}

impl Origins {
    pub fn with_room(room: Room, ids: usize) -> Self {
        Self {
            instructions: growing_table(room.instructions),
            operands: growing_table(room.operands),
            values: growing_table(room.values),
            blocks: SecondaryMap::with_capacity(room.edges + room.edges / 2),
            edges: SecondaryMap::with_capacity(room.edges + room.edges / 2),
            ids: table(ids),
            ..Self::default()
        }
    }

    /// Frees the large tables that no name depends on.
    #[cfg(any(feature = "wasm", test))]
    pub fn keep_only_names(&mut self) {
        (self.instructions, self.operands, self.blocks, self.edges, self.ids) = Default::default();
    }

    pub fn name<'a>(&'a self, module: &'a spirv::Module, subject: Subject) -> &'a str {
        match subject {
            Subject::Id(id) => module.name(id),
            Subject::Selector(selector) => &self.selectors[selector as usize].name,
            Subject::Instance(instance) => &self.instances[instance as usize].name,
        }
    }

    /// The value that is the subject itself.
    pub fn value(&self, subject: Subject) -> Option<ValueId> {
        let first = match subject {
            Subject::Id(id) => self.ids[id].expand(),
            Subject::Selector(selector) => self.selectors[selector as usize].value.expand(),
            Subject::Instance(instance) => Some(self.instances[instance as usize].value),
        };
        first.map(|value| self.heir(value))
    }

    /// What stands for a value now: itself, unless an edit has replaced it.
    pub fn heir(&self, value: ValueId) -> ValueId {
        std::iter::successors(Some(value), |&it| self.replacements[it].expand())
            .last()
            .unwrap_or(value)
    }

    /// The id that a value was made for.
    pub fn id(&self, value: ValueId) -> Option<Id> {
        if let Identity::Is(Subject::Id(id)) = self.values[value]? { Some(id) } else { None }
    }

    /// The id that a subject is, or is an instance of.
    pub fn id_of(&self, subject: Subject) -> Option<Id> {
        match subject {
            Subject::Id(id) => Some(id),
            Subject::Instance(instance) => Some(self.instances[instance as usize].id),
            Subject::Selector(_) => None,
        }
    }

    /// The subjects that are not ids.
    pub fn added_subjects(&self) -> impl Iterator<Item = Subject> + Clone + use<> {
        let selectors = (0..self.selectors.len() as u32).map(Subject::Selector);
        selectors.chain((0..self.instances.len() as u32).map(Subject::Instance))
    }

    /// Records that `value` is another state or another copy of whatever `other` stands for.
    pub fn inherit(&mut self, value: ValueId, other: ValueId) {
        self.values[value] = self.values[other].map(|identity| match identity {
            Identity::Is(subject) => Identity::Holds(subject),
            _ => identity,
        });
    }

    /// The OpLine that is in force at an instruction of the assembly.
    pub fn location(&self, index: InstructionIndex) -> Option<Location> {
        self.locations[..self.locations.partition_point(|&(start, _)| start <= index)].last()?.1
    }

    /// The instruction that defines a subject, or the label that a selector was added at.
    pub fn definition(&self, module: &spirv::Module, subject: Subject) -> Option<InstructionIndex> {
        match subject {
            Subject::Selector(selector) => Some(self.selectors[selector as usize].label),
            _ => module.definition(self.id_of(subject)?),
        }
    }
}

impl Module {
    /// Records where the assembly names an instruction's stated operands.
    #[inline]
    pub(crate) fn set_mentions(&mut self, instruction: InstructionId, mentions: &[Mention]) {
        let data = &self.instructions[instruction];
        let stated = data.stated.as_ref().unwrap_or(&data.operands).as_slice(&self.operand_lists);
        for (&operand, &mention) in stated.iter().zip(mentions) {
            self.origins.operands[operand] = mention;
        }
    }

    /// The id that a value stands for, as the assembly spells it, such as `%sum`. A value that was
    /// carried out of a control, or holds a promoted variable, has the id of its source.
    pub fn source_id(&self, value: ValueId) -> Option<&str> {
        let module = &self.origins.assembly.as_ref()?.module;
        match self.origins.values[self.original(value)]? {
            Identity::Is(subject) | Identity::Holds(subject) => {
                Some(module.name(self.origins.id_of(subject)?))
            }
            Identity::Negates(_) => None,
        }
    }

    /// The line of the assembly that an instruction came from, or was added at, counting from 1.
    /// For a binary, that is the line of its disassembly.
    pub fn source_line(&self, instruction: InstructionId) -> Option<u32> {
        let Assembly { module, lines } = self.origins.assembly.as_ref()?;
        Some(lines.line(module[self.origins.instructions[instruction].index.expand()?].span.start))
    }
}
