//! A module as the graph that is matched: all that it means, and nothing of how it is laid out.
//!
//! Left out are debug information, the values that propagation carried, and the instructions that
//! the reader added. The code after a flat guard stands in the arm that goes on, so the tree does
//! not depend on which arm is the larger.

mod aliases;
mod build;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::declarations::Declarations;
use crate::ir::{
    Added, BlockId, Effect, FunctionId, InstructionId, Kind, Module, Source, TypeId, ValueId,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(u32);
entity_impl!(NodeId, "node");

pub(super) const ROOT: NodeId = NodeId(0);

/// Something of a module that can have a partner in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Constant(ValueId),
    Function(FunctionId),
    /// Of a function.
    Parameter(ValueId),
    Block(BlockId),
    /// An operation, a control or a terminator.
    Instruction(InstructionId),
    /// A phi, or a state of a promoted variable.
    Receiver(ValueId),
}

impl Part {
    /// The value that it is or makes.
    pub fn value(self, ir: &Module) -> Option<ValueId> {
        match self {
            Self::Constant(value) | Self::Parameter(value) | Self::Receiver(value) => Some(value),
            Self::Function(function) => Some(ir.function_value(function)),
            Self::Instruction(instruction) => match ir.kind(instruction) {
                Kind::Operation(_) => (ir.results(instruction).first().copied())
                    .filter(|&it| ir.type_of(it) != TypeId::VOID || ir.origins.id(it).is_some()),
                Kind::Control(_) | Kind::Terminator(_) => None,
            },
            Self::Block(_) => None,
        }
    }
}

/// Only nodes of one class are matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Constant,
    Function,
    Parameter,
    Block,
    /// An instruction of the root block.
    Global,
    Variable,
    Operation,
    If,
    Loop,
    Switch,
    Scope,
    Terminator,
    Receiver,
}

impl Class {
    pub fn is_control(self) -> bool {
        matches!(self, Self::If | Self::Loop | Self::Switch | Self::Scope)
    }
}

pub(super) struct Node {
    pub part: Part,
    pub class: Class,
    /// It comes before its children and its receivers. The root and the constants have none.
    pub parent: PackedOption<NodeId>,
    /// Among its parent's children or receivers.
    pub position: u32,
    pub children: Vec<NodeId>,
    /// Its results if it is a control, or else its parameters.
    pub receivers: Vec<NodeId>,
    /// For a receiver, what each edge brings.
    pub operands: SmallVec<[NodeId; 4]>,
    /// For a receiver, where each of those edges starts, ascending.
    pub sources: SmallVec<[NodeId; 4]>,
    /// The controls and blocks whose receivers its edges lead to.
    pub targets: SmallVec<[NodeId; 4]>,
    /// What it is only another name for: a copy is, and so is a phi whose inputs are all one value.
    pub alias: PackedOption<NodeId>,
}

pub(super) struct Graph<'a> {
    pub ir: &'a Module,
    pub nodes: PrimaryMap<NodeId, Node>,
    pub declarations: Declarations,
    values: SecondaryMap<ValueId, PackedOption<NodeId>>,
    instructions: SecondaryMap<InstructionId, PackedOption<NodeId>>,
    blocks: SecondaryMap<BlockId, PackedOption<NodeId>>,
    /// By fingerprint, so that equal constants are one node.
    pub constants: FxHashMap<u64, NodeId>,
    /// The instructions that a path from the start of their function reaches.
    live: EntitySet<InstructionId>,
}

impl std::ops::Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }
}

impl Graph<'_> {
    pub fn of_value(&self, value: ValueId) -> Option<NodeId> {
        self.values[self.ir.original(self.ir.referent(value))].expand()
    }

    pub fn of_part(&self, part: Part) -> Option<NodeId> {
        match part {
            Part::Instruction(instruction) => self.instructions[instruction].expand(),
            Part::Block(block) => self.blocks[block].expand(),
            _ => self.of_value(part.value(self.ir)?),
        }
    }

    /// What a node is another name for, or else the node itself.
    pub fn resolve(&self, node: NodeId) -> NodeId {
        self[node].alias.expand().unwrap_or(node)
    }

    /// The node itself, or else the nearest around it, that is of a wanted class.
    pub fn enclosing(&self, node: NodeId, is_wanted: impl Fn(Class) -> bool) -> Option<NodeId> {
        let mut outwards = std::iter::successors(Some(node), |&it| self[it].parent.expand());
        outwards.find(|&it| is_wanted(self[it].class))
    }

    pub fn instruction(&self, node: NodeId) -> Option<InstructionId> {
        if let Part::Instruction(instruction) = self[node].part { Some(instruction) } else { None }
    }

    /// What the edge from `source` brings a receiver.
    pub fn input(&self, receiver: NodeId, source: NodeId) -> Option<NodeId> {
        let Node { sources, operands, .. } = &self[receiver];
        sources.binary_search(&source).ok().map(|at| operands[at])
    }

    /// The most that running a node can do.
    pub fn effect(&self, node: NodeId) -> Effect {
        match (self[node].class, self[node].part) {
            (Class::Operation, Part::Instruction(it)) if self.ir.is_hidden(it) => Effect::Pure,
            // It depends on which other lanes are still there.
            (Class::Operation, Part::Instruction(it)) if self.ir.convergence(it).is_some() => {
                self.ir.effect(it).max(Effect::Reads)
            }
            (Class::Operation, Part::Instruction(it)) => self.ir.effect(it),
            (class, _) if class.is_control() || class == Class::Terminator => Effect::Other,
            _ => Effect::Pure,
        }
    }

    /// Whether it is a `break_if` whose branch repeats the loop when its condition holds.
    pub fn repeats_if_true(&self, node: NodeId) -> bool {
        let condition = self.instruction(node).and_then(|it| self.ir.operand_value(it, 0));
        condition.is_some_and(|condition| self.negated(condition).is_some())
    }

    /// What a value negates, if it is the `not` that the reader puts before a `break_if`.
    fn negated(&self, value: ValueId) -> Option<ValueId> {
        let Source::Result(made, _) = self.ir.source(value) else { return None };
        let is_added = self.ir.origins.instructions[made].added == Some(Added::Negation);
        self.ir.operand_value(made, 0).filter(|_| is_added)
    }
}
