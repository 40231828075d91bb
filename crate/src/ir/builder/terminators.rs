//! Terminators. The typed ones check their arguments against the receivers that exist so far.

use super::{BuildError, Builder, Built, Loop};
use crate::ir::{
    BlockId, BlockRole, Code, ControlId, EdgeId, InstructionId, Kind, Owner, Target, Terminator,
    TypeId, ValueId,
};
use crate::spirv::Op;

impl Builder<'_> {
    /// Leaves a control, which gets these values as its results.
    pub fn exit(&mut self, control: ControlId, arguments: &[ValueId]) -> Built<InstructionId> {
        let what = format!("exit_{}", self.control_kind(control).spelling());
        self.checked_jump(&what, Target::After(control), arguments)
    }

    /// Goes to a loop's continuing block.
    pub fn continue_(&mut self, looped: ControlId, arguments: &[ValueId]) -> Built<InstructionId> {
        let continuing = self.expect_loop("continue", looped)?.continuing;
        self.checked_jump("continue", Target::Block(continuing), arguments)
    }

    /// Goes to a loop's body.
    pub fn next_iteration(
        &mut self,
        looped: ControlId,
        arguments: &[ValueId],
    ) -> Built<InstructionId> {
        let body = self.expect_loop("next_iteration", looped)?.body;
        self.checked_jump("next_iteration", Target::Block(body), arguments)
    }

    /// Leaves a loop with `results` if the condition holds, and else goes to its body with `next`.
    pub fn break_if(
        &mut self,
        looped: ControlId,
        condition: ValueId,
        next: &[ValueId],
        results: &[ValueId],
    ) -> Built<InstructionId> {
        let looped = self.expect_loop("break_if", looped)?;
        self.expect_types("break_if", &[condition], &[TypeId::BOOL])?;
        self.expect_receivable(
            "the next iteration of this break_if",
            Target::Block(looped.body),
            next,
        )?;
        self.expect_receivable(
            "the exit of this break_if",
            Target::After(looped.control),
            results,
        )?;
        let [again, out] = self.unchecked_break_if(looped, condition);
        self.pass(again, next);
        Ok(self.pass(out, results))
    }

    /// Goes to another case of an enclosing switch.
    pub fn fallthrough(&mut self, case: BlockId, arguments: &[ValueId]) -> Built<InstructionId> {
        if self.role(case) != BlockRole::Case {
            return Err(BuildError(format!(
                "fallthrough takes a case, not a {} block",
                self.role(case).spelling()
            )));
        }
        self.checked_jump("fallthrough", Target::Block(case), arguments)
    }

    /// Leaves the function. It takes a value unless the function returns `void`.
    pub fn ret(&mut self, value: Option<ValueId>) -> Built<InstructionId> {
        let mut block = self.block;
        let returned = loop {
            match self.owner(block) {
                Owner::Function(function) => break self.return_type(function),
                Owner::Control(control) => {
                    block =
                        self.block_of(self.control_instruction(control)).unwrap_or(BlockId::ROOT)
                }
                Owner::Module => return Err(BuildError("ret has to stand in a function".into())),
            }
        };
        self.expect_types(
            "ret",
            value.as_slice(),
            (returned != TypeId::VOID).then_some(returned).as_slice(),
        )?;
        Ok(self.terminator(Terminator::Return, value.as_slice()))
    }

    /// Ends a block that is never reached, or whose last control is never left by its exits.
    pub fn unreachable(&mut self) -> InstructionId {
        self.terminator(Terminator::Unreachable, &[])
    }

    /// Ends the invocation.
    pub fn terminate_invocation(&mut self) -> InstructionId {
        self.terminator(Terminator::TerminateInvocation, &[])
    }

    fn terminator(&mut self, terminator: Terminator, operands: &[ValueId]) -> InstructionId {
        self.insert(Kind::Terminator(terminator), operands)
    }

    /// A terminator that leaves the function, by its opcode.
    pub(crate) fn leave(&mut self, code: Code, operands: &[ValueId]) -> InstructionId {
        let terminator = match code.op() {
            Some(Op::Return | Op::ReturnValue | Op::GraphEndARM) => Terminator::Return,
            Some(Op::Unreachable) => Terminator::Unreachable,
            Some(Op::Kill | Op::TerminateInvocation) => Terminator::TerminateInvocation,
            _ => Terminator::Other(self.module.operation_name(code, None)),
        };
        let instruction = self.terminator(terminator, operands);
        self.module.instructions[instruction].code = code;
        instruction
    }

    /// The terminator that leads to `target`, with no argument yet.
    pub(crate) fn jump(&mut self, target: Target) -> EdgeId {
        let instruction = self.terminator(self.terminator_for(target), &[]);
        self.add_edge(instruction, target)
    }

    pub(crate) fn jump_with(&mut self, target: Target, arguments: &[ValueId]) -> EdgeId {
        let edge = self.jump(target);
        self.pass(edge, arguments);
        edge
    }

    /// A `break_if` with no argument yet. Gives its edge to the body and its exit.
    pub(crate) fn unchecked_break_if(&mut self, looped: Loop, condition: ValueId) -> [EdgeId; 2] {
        let instruction = self.terminator(Terminator::BreakIf, &[condition]);
        [Target::Block(looped.body), Target::After(looped.control)]
            .map(|target| self.add_edge(instruction, target))
    }

    fn checked_jump(
        &mut self,
        what: &str,
        target: Target,
        arguments: &[ValueId],
    ) -> Built<InstructionId> {
        self.expect_receivable(what, target, arguments)?;
        let edge = self.jump_with(target, arguments);
        Ok(self.origin(edge))
    }

    fn pass(&mut self, edge: EdgeId, arguments: &[ValueId]) -> InstructionId {
        for &argument in arguments {
            self.add_argument(edge, argument);
        }
        self.origin(edge)
    }

    fn expect_receivable(&self, what: &str, target: Target, arguments: &[ValueId]) -> Built<()> {
        let types: Vec<_> =
            self.receivers(target).iter().map(|&receiver| self.type_of(receiver)).collect();
        self.expect_types(what, arguments, &types)
    }

    fn expect_loop(&self, what: &str, control: ControlId) -> Built<Loop> {
        let found = self.control_kind(control).spelling();
        self.as_loop(control)
            .ok_or_else(|| BuildError(format!("{what} takes a loop, not this {found}")))
    }
}
