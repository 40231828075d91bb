//! The questions that can be asked of a module.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::storage::{Definition, FunctionData, HIDDEN};
use super::{
    Attribute, BlockId, BlockRole, ControlId, ControlKind, EdgeId, FunctionId, InstructionId, Kind,
    Module, OperandId, Target, TypeId, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::Op;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A result of this instruction, at this position.
    Result(InstructionId, u32),
    /// A parameter of this block, at this position.
    BlockParameter(BlockId, u32),
    /// A parameter of this function, at this position.
    FunctionParameter(FunctionId, u32),
    /// The function itself, as a call names it.
    Function(FunctionId),
    /// A constant, which [`Module::constant`] gives.
    Constant,
}

/// What a block belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// It is the root block.
    Module,
    /// It is the body of this function.
    Function(FunctionId),
    /// It is a block of this control.
    Control(ControlId),
}

impl Module {
    /// The type of a value.
    pub fn type_of(&self, value: ValueId) -> TypeId {
        self.values[value].ty
    }

    /// Where a value comes from.
    pub fn source(&self, value: ValueId) -> Source {
        match self.values[value].definition {
            Definition::Made(source) => source,
            Definition::Constant(_) => Source::Constant,
        }
    }

    /// The name that a value would like in the printed text.
    pub fn name(&self, value: ValueId) -> Option<&str> {
        self.values[value].name.expand().map(|name| &self[name])
    }

    /// Every operand and argument that holds a value, in no particular order.
    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = OperandId> {
        self.all_uses(value).filter(|&operand| !self.is_hidden_operand(operand))
    }

    /// The hidden uses too.
    pub(crate) fn all_uses(&self, value: ValueId) -> impl Iterator<Item = OperandId> {
        successors(self.values[value].first_use.expand(), |&operand| {
            self.operands[operand].next.expand()
        })
    }

    /// The value that an operand holds.
    pub fn value(&self, operand: OperandId) -> ValueId {
        self.operands[operand].value
    }

    /// The instruction that an operand or argument belongs to.
    pub fn user(&self, operand: OperandId) -> InstructionId {
        self.operands[operand].user
    }

    /// The place of an operand among its instruction's, or of an argument among its edge's.
    pub fn position(&self, operand: OperandId) -> usize {
        self.operands[operand].position as usize
    }

    /// The edge that an argument travels on. None for an instruction's own operand.
    pub fn edge_of(&self, operand: OperandId) -> Option<EdgeId> {
        self.operands[operand].edge.expand()
    }

    /// What an instruction is.
    pub fn kind(&self, instruction: InstructionId) -> Kind {
        self.instructions[instruction].kind
    }

    /// An instruction's own operands, without the arguments of its edges.
    #[inline(always)]
    pub fn operands(&self, instruction: InstructionId) -> &[OperandId] {
        self.instructions[instruction].operands.as_slice(&self.operand_lists)
    }

    /// An instruction's results: none, one or many.
    #[inline(always)]
    pub fn results(&self, instruction: InstructionId) -> &[ValueId] {
        self.instructions[instruction].results.as_slice(&self.value_lists)
    }

    /// The edges that start at an instruction: one for most terminators, two for `break_if`, and
    /// one for each case of a `switch`.
    #[inline(always)]
    pub fn edges(&self, instruction: InstructionId) -> &[EdgeId] {
        self.instructions[instruction].edges.as_slice(&self.edge_lists)
    }

    /// An instruction's attributes.
    pub fn attributes(&self, instruction: InstructionId) -> &[Attribute] {
        &self.attribute_lists[self.instructions[instruction].attributes as usize]
    }

    /// The block that holds an instruction. None once it is removed.
    pub fn block_of(&self, instruction: InstructionId) -> Option<BlockId> {
        self.instructions[instruction].block.expand()
    }

    /// A block's own instructions in order, without those nested in its controls.
    pub fn instructions(&self, block: BlockId) -> impl Iterator<Item = InstructionId> {
        self.all_instructions(block).filter(|&instruction| !self.is_hidden(instruction))
    }

    /// The hidden instructions too.
    pub(crate) fn all_instructions(&self, block: BlockId) -> impl Iterator<Item = InstructionId> {
        successors(self.blocks[block].first.expand(), |&instruction| {
            self.instructions[instruction].next.expand()
        })
    }

    /// What a block is to its owner.
    pub fn role(&self, block: BlockId) -> BlockRole {
        self.blocks[block].role
    }

    /// What a block belongs to.
    pub fn owner(&self, block: BlockId) -> Owner {
        self.blocks[block].owner
    }

    /// The constants that choose a case, and whether it is the default.
    pub fn selectors(&self, case: BlockId) -> (&[ValueId], bool) {
        (self.blocks[case].selectors.as_slice(&self.value_lists), self.blocks[case].is_default)
    }

    /// Whether a control is an `if`, a `loop`, a `switch` or a `scope`.
    pub fn control_kind(&self, control: ControlId) -> ControlKind {
        self.controls[control].kind
    }

    /// The instruction that a control is.
    pub fn control_instruction(&self, control: ControlId) -> InstructionId {
        self.controls[control].instruction
    }

    /// A control's blocks, in the order of the text.
    pub fn blocks(&self, control: ControlId) -> &[BlockId] {
        self.controls[control].blocks.as_slice(&self.block_lists)
    }

    /// The first block of a control that has this role.
    pub fn block_with_role(&self, control: ControlId, role: BlockRole) -> Option<BlockId> {
        self.blocks(control).iter().copied().find(|&block| self.role(block) == role)
    }

    /// Every edge that leaves a control for the instruction after it.
    pub fn exits(&self, control: ControlId) -> &[EdgeId] {
        self.incoming(Target::After(control))
    }

    /// Every edge that leads to a target.
    pub fn incoming(&self, target: Target) -> &[EdgeId] {
        match target {
            Target::After(control) => self.controls[control].exits.as_slice(&self.edge_lists),
            Target::Block(block) => self.blocks[block].incoming.as_slice(&self.edge_lists),
        }
    }

    /// A control's results or a block's parameters.
    pub fn receivers(&self, target: Target) -> &[ValueId] {
        match target {
            Target::After(control) => self.results(self.control_instruction(control)),
            Target::Block(block) => self.blocks[block].parameters.as_slice(&self.value_lists),
        }
    }

    /// The instruction that an edge starts at.
    pub fn origin(&self, edge: EdgeId) -> InstructionId {
        self.edges[edge].from
    }

    /// Where an edge leads.
    pub fn target(&self, edge: EdgeId) -> Target {
        self.edges[edge].target
    }

    /// What an edge passes to its target's receivers.
    pub fn arguments(&self, edge: EdgeId) -> &[OperandId] {
        self.edges[edge].arguments.as_slice(&self.operand_lists)
    }

    /// All functions, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        let kept = self.functions.iter().filter(|(_, data)| !data.is_removed);
        kept.map(|(function, _)| function).collect::<Vec<_>>().into_iter()
    }

    /// The value by which a call names a function.
    pub fn function_value(&self, function: FunctionId) -> ValueId {
        self.functions[function].value
    }

    /// A function's parameters.
    pub fn function_parameters(&self, function: FunctionId) -> &[ValueId] {
        self.functions[function].parameters.as_slice(&self.value_lists)
    }

    /// The type that a function returns.
    pub fn return_type(&self, function: FunctionId) -> TypeId {
        self.functions[function].return_type
    }

    /// A function's block. None if it is only declared.
    pub fn body(&self, function: FunctionId) -> Option<BlockId> {
        self.functions[function].body.expand()
    }
}

/// Short cuts for the crate's own stages.
impl Module {
    pub(crate) fn function(&self, function: FunctionId) -> &FunctionData {
        &self.functions[function]
    }

    pub(crate) fn is_hidden(&self, instruction: InstructionId) -> bool {
        self.instructions[instruction].is_hidden
    }

    pub(crate) fn is_hidden_operand(&self, operand: OperandId) -> bool {
        self.operands[operand].position == HIDDEN
    }

    /// The value that a receiver carries if propagation added it, or else the value itself.
    #[inline]
    pub(crate) fn original(&self, value: ValueId) -> ValueId {
        self.carried[value].expand().unwrap_or(value)
    }

    /// The function that an OpFunctionCall calls.
    pub(crate) fn callee(&self, call: InstructionId) -> Option<FunctionId> {
        let named = self.spirv_operand(call, 0).filter(|_| self.op(call) == Some(Op::FunctionCall));
        if let Source::Function(function) = self.source(named?) { Some(function) } else { None }
    }

    pub(crate) fn operand_value(
        &self,
        instruction: InstructionId,
        position: usize,
    ) -> Option<ValueId> {
        self.operands(instruction).get(position).map(|&operand| self.value(operand))
    }

    /// An instruction's operands and then its edges' arguments, which is their order in the text.
    pub(crate) fn all_operands(
        &self,
        instruction: InstructionId,
    ) -> impl Iterator<Item = OperandId> {
        let arguments = self.edges(instruction).iter().flat_map(|&edge| self.arguments(edge));
        self.operands(instruction).iter().chain(arguments).copied()
    }

    /// Whether an operand is where its instruction or edge has it, rather than removed.
    pub(super) fn is_in_use(&self, operand: OperandId) -> bool {
        let list = self
            .edge_of(operand)
            .map_or(self.operands(self.user(operand)), |edge| self.arguments(edge));
        list.get(self.position(operand)) == Some(&operand)
    }

    /// The target that a value is a receiver of, and its position there.
    pub(crate) fn as_receiver(&self, value: ValueId) -> Option<(Target, usize)> {
        match self.source(value) {
            Source::BlockParameter(block, position) => {
                Some((Target::Block(block), position as usize))
            }
            Source::Result(instruction, position) => match self.kind(instruction) {
                Kind::Control(control) => Some((Target::After(control), position as usize)),
                _ => None,
            },
            _ => None,
        }
    }

    /// What each edge passes to a receiver. Nothing for any other value.
    pub(crate) fn inputs(&self, receiver: ValueId) -> impl Iterator<Item = OperandId> {
        let (edges, position) = self
            .as_receiver(receiver)
            .filter(|&(target, position)| self.receivers(target).get(position) == Some(&receiver))
            .map_or((&[][..], 0), |(target, position)| (self.incoming(target), position));
        edges.iter().map(move |&edge| self.arguments(edge)[position])
    }

    /// The receiver that an argument is passed to.
    pub(crate) fn receiver_of(&self, argument: OperandId) -> Option<ValueId> {
        self.receivers(self.target(self.edge_of(argument)?)).get(self.position(argument)).copied()
    }

    /// The control that a target is after or in.
    pub(crate) fn control_of(&self, target: Target) -> Option<ControlId> {
        match target {
            Target::After(control) => Some(control),
            Target::Block(block) => match self.owner(block) {
                Owner::Control(control) => Some(control),
                Owner::Module | Owner::Function(_) => None,
            },
        }
    }

    /// The block at whose top level a target's receivers are defined.
    pub(crate) fn block_at(&self, target: Target) -> Option<BlockId> {
        match target {
            Target::After(control) => self.block_of(self.control_instruction(control)),
            Target::Block(block) => Some(block),
        }
    }

    pub(crate) fn argument_values(&self, edge: EdgeId) -> Vec<ValueId> {
        self.arguments(edge).iter().map(|&argument| self.value(argument)).collect()
    }

    /// None while a block is being built.
    pub(crate) fn terminator(&self, block: BlockId) -> Option<InstructionId> {
        self.blocks[block].last.expand().filter(|&it| matches!(self.kind(it), Kind::Terminator(_)))
    }

    /// The next instruction of the same block, which may be hidden.
    pub(crate) fn instruction_after(&self, instruction: InstructionId) -> Option<InstructionId> {
        self.instructions[instruction].next.expand()
    }

    pub(crate) fn is_variable(&self, instruction: InstructionId) -> bool {
        matches!(self.op(instruction), Some(Op::Variable | Op::UntypedVariableKHR))
    }

    /// Whether a value belongs to no function's body.
    pub(crate) fn is_global(&self, value: ValueId) -> bool {
        match self.source(value) {
            Source::Result(made, _) => self.block_of(made) == Some(BlockId::ROOT),
            Source::Function(_) | Source::Constant => true,
            Source::BlockParameter(..) | Source::FunctionParameter(..) => false,
        }
    }

    /// Whether no edit has removed a value.
    pub(crate) fn is_present(&self, value: ValueId) -> bool {
        match (self.source(value), self.as_receiver(value)) {
            (_, Some((target, position))) => {
                let control = self.control_of(target).map(|it| self.control_instruction(it));
                self.receivers(target).get(position) == Some(&value)
                    && control.is_none_or(|control| self.block_of(control).is_some())
            }
            (Source::Result(made, _), _) => self.block_of(made).is_some(),
            (Source::Function(function) | Source::FunctionParameter(function, _), _) => {
                !self.functions[function].is_removed
            }
            (Source::Constant | Source::BlockParameter(..), _) => true,
        }
    }

    /// Where a block leads, if it holds nothing but a terminator with one edge.
    pub(crate) fn only_target(&self, block: BlockId) -> Option<Target> {
        let first = self.blocks[block].first.expand()?;
        let (Kind::Terminator(_), &[edge]) = (self.kind(first), self.edges(first)) else {
            return None;
        };
        Some(self.target(edge))
    }

    /// A switch's literals with their cases: in the module's order, or else in that of the cases.
    pub(crate) fn case_literals(&self, switch: ControlId) -> Vec<(ValueId, BlockId)> {
        let of_case = |&case| self.selectors(case).0.iter().map(move |&literal| (literal, case));
        let mut literals: Vec<_> = self.blocks(switch).iter().flat_map(of_case).collect();
        let stated = self.stated(self.control_instruction(switch)).iter().skip(1);
        let places: FxHashMap<_, _> = stated.map(|&it| self.value(it)).zip(0..).collect();
        literals
            .shared_sort_by_key(|(literal, _)| places.get(literal).copied().unwrap_or(usize::MAX));
        literals
    }

    pub(crate) fn argument_count(&self) -> usize {
        self.argument_count
    }
}
