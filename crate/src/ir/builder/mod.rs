//! The one way to make instructions, for the reader, the passes and library users alike.
//!
//! The named methods check types and arity, and leave the module as it was if they fail. The
//! generic ones trust their caller, as the reader trusts the types that a module declares.

mod controls;
mod operations;
mod operators;
mod terminators;

use std::fmt;
use std::ops::{Deref, DerefMut};

pub use controls::{Case, If, Loop, Scope, Switch};

use super::{
    BlockId, BlockRole, Code, FunctionId, InstructionId, Kind, Module, Operation, Owner, TypeId,
    ValueId,
};

/// Adds instructions at a place in a block. It derefs to its [`Module`], for constants and types.
pub struct Builder<'a> {
    module: &'a mut Module,
    block: BlockId,
    /// The instruction that new ones go before. None at the end of the block.
    next: Option<InstructionId>,
}

/// A wrong type or a wrong number of operands. `Display` says which.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError(String);

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

type Built<T = ValueId> = Result<T, BuildError>;

impl Module {
    /// A builder at the end of a function's body, which this makes if the function has none.
    pub fn build(&mut self, function: FunctionId) -> Builder<'_> {
        let body = self
            .body(function)
            .unwrap_or_else(|| self.add_block(BlockRole::Body, Owner::Function(function)));
        self.build_in(body)
    }

    /// A builder at the end of a block, such as [`BlockId::ROOT`].
    pub fn build_in(&mut self, block: BlockId) -> Builder<'_> {
        Builder { module: self, block, next: None }
    }

    /// A builder just before an instruction that has not been removed.
    pub(crate) fn build_before(&mut self, instruction: InstructionId) -> Builder<'_> {
        let mut builder = self.build_in(BlockId::ROOT);
        builder.before(instruction);
        builder
    }
}

impl Builder<'_> {
    /// The block that instructions go into.
    pub fn current_block(&self) -> BlockId {
        self.block
    }

    /// Moves to the end of a block.
    pub fn at_end(&mut self, block: BlockId) -> &mut Self {
        (self.block, self.next) = (block, None);
        self
    }

    /// Moves to just before an instruction.
    ///
    /// # Panics
    ///
    /// If the instruction has been removed.
    pub fn before(&mut self, instruction: InstructionId) -> &mut Self {
        self.block = self.module.block_of(instruction).expect("the instruction has been removed");
        self.next = Some(instruction);
        self
    }

    /// The generic form: any operation, with any results and operands. It checks nothing.
    pub fn operation(
        &mut self,
        operation: Operation,
        results: &[TypeId],
        operands: &[ValueId],
    ) -> InstructionId {
        let instruction = self.insert(Kind::Operation(operation), operands);
        for &ty in results {
            self.module.add_result(instruction, ty);
        }
        self.module.interpret(instruction);
        instruction
    }

    /// An operation by its opcode and its [stated](Module::stated) operands. It checks nothing.
    #[inline]
    pub(crate) fn spirv(
        &mut self,
        code: impl Into<Code>,
        result: Option<TypeId>,
        operands: &[ValueId],
    ) -> InstructionId {
        let instruction = self.blank(result);
        self.module.state(instruction, code.into(), operands);
        instruction
    }

    /// The result of an operation that is made as by [`Self::spirv`].
    pub(crate) fn compute(
        &mut self,
        code: impl Into<Code>,
        result: TypeId,
        operands: &[ValueId],
    ) -> ValueId {
        let instruction = self.spirv(code, Some(result), operands);
        self.results(instruction)[0]
    }

    /// An instruction that only the writer sees.
    pub(crate) fn hidden(
        &mut self,
        code: Code,
        result: Option<TypeId>,
        operands: &[ValueId],
    ) -> InstructionId {
        let instruction = self.blank(result);
        let data = &mut self.module.instructions[instruction];
        (data.code, data.is_hidden) = (code, true);
        if !operands.is_empty() {
            self.module.state_more(instruction, operands);
        }
        instruction
    }

    fn blank(&mut self, result: Option<TypeId>) -> InstructionId {
        let instruction = self.insert(Kind::Operation(Operation::Let), &[]);
        if let Some(ty) = result {
            self.module.add_result(instruction, ty);
        }
        instruction
    }

    fn insert(&mut self, kind: Kind, operands: &[ValueId]) -> InstructionId {
        let instruction = self.module.add_instruction(kind, self.block, self.next);
        for &value in operands {
            self.module.add_operand(instruction, value);
        }
        instruction
    }

    fn with_result(&mut self, operation: Operation, ty: TypeId, operands: &[ValueId]) -> ValueId {
        let instruction = self.operation(operation, &[ty], operands);
        self.results(instruction)[0]
    }

    /// Fails unless there is one value of each type, in order.
    fn expect_types(&self, what: &str, values: &[ValueId], types: &[TypeId]) -> Built<()> {
        if values.len() != types.len() {
            let noun = if types.len() == 1 { "value" } else { "values" };
            return Err(BuildError(format!(
                "{what} takes {} {noun}, not {}",
                types.len(),
                values.len()
            )));
        }
        match values.iter().zip(types).find(|&(&value, &ty)| self[self.type_of(value)] != self[ty])
        {
            Some((&value, &ty)) => Err(self.wrong_type(what, &self.type_name(ty), &[value])),
            None => Ok(()),
        }
    }

    fn wrong_type(&self, what: &str, wanted: &str, found: &[ValueId]) -> BuildError {
        let found: Vec<_> =
            found.iter().map(|&value| self.type_name(self.type_of(value))).collect();
        BuildError(format!("{what} takes {wanted}, not {}", found.join(" and ")))
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}
