//! A module's instructions, sorted into functions and blocks.

use cranelift_entity::{PrimaryMap, iter_entity_range};
use rustc_hash::FxHashSet;

use super::digraph::{BlockId, Digraph};
use crate::spirv::{Id, InstructionIndex, Module, Op, Operand};

#[derive(Debug, Default)]
pub(crate) struct Program {
    /// Whether the Shader capability, declared or implied, gives merge instructions their meaning.
    pub structured: bool,
    /// The instructions that stand outside every function, in order.
    pub globals: Vec<InstructionIndex>,
    pub functions: Vec<Function>,
    /// The operands that an error is about: each an instruction and a position among its arguments.
    ///
    /// Any other value that a block uses is defined by a block that dominates it, a parameter or a
    /// global. Only a block that no branch reaches may use any earlier value, even another function's.
    pub faulty: FxHashSet<(InstructionIndex, u32)>,
}

/// An OpFunction or an OpGraphARM, with all that belongs to it.
#[derive(Debug)]
pub(crate) struct Function {
    pub definition: InstructionIndex,
    /// Its OpFunctionEnd, or its last instruction if it has none.
    pub last: InstructionIndex,
    pub parameters: Vec<InstructionIndex>,
    /// In the order of the text. A declaration has none, and a graph one.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Each block's branch targets in operand order, repeats included. Targets that are not blocks
    /// of this function are left out.
    pub successors: Digraph,
    /// Whether every block ends in a terminator, and the branches and merge instructions keep all
    /// their rules. Only then can the function be structured.
    pub sound: bool,
}

#[derive(Debug)]
pub(crate) struct Block {
    /// Its OpLabel, or the OpGraphARM.
    pub label: InstructionIndex,
    /// What follows the label, up to and without the terminator.
    pub body: std::ops::Range<InstructionIndex>,
    /// The instruction that ends it, which may have an unknown opcode, or a graph's OpGraphEndARM.
    pub terminator: Option<InstructionIndex>,
    pub merge: Option<Merge>,
}

/// What a header's OpSelectionMerge or OpLoopMerge declares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merge {
    pub instruction: InstructionIndex,
    pub block: BlockId,
    /// Only a loop has one.
    pub continue_target: Option<BlockId>,
}

impl Block {
    pub fn instructions(&self) -> impl Iterator<Item = InstructionIndex> + use<> {
        iter_entity_range(self.body.clone())
    }

    pub fn id(&self, module: &Module) -> Option<Id> {
        module[self.label].result
    }

    /// Its label as findings spell it.
    pub fn name<'a>(&self, module: &'a Module) -> &'a str {
        self.id(module).map_or("a block", |id| module.short_name(id))
    }

    /// The operands that its terminator branches to, with their positions among the arguments.
    pub fn targets<'a>(
        &self,
        module: &'a Module,
    ) -> impl Iterator<Item = (usize, &'a Operand)> + use<'a> {
        let (arguments, skipped) = match self.terminator.map(|index| (index, module[index].op)) {
            Some((index, Some(Op::Branch))) => (module.arguments(index), 0),
            Some((index, Some(Op::BranchConditional | Op::Switch))) => (module.arguments(index), 1),
            _ => (&[][..], 0),
        };
        arguments.iter().enumerate().skip(skipped).filter(|(_, operand)| operand.id().is_some())
    }
}
