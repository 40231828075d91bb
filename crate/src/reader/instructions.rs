//! Reads one instruction that is neither a phi nor a branch.

use smallvec::SmallVec;

use super::Reader;
use super::ids::Meaning;
use crate::ir::{BlockId, Code, InstructionId, Mention, Origin, TypeId, ValueId};
use crate::spirv::{InstructionIndex, Op, Operand, OperandKind};

impl Reader<'_> {
    /// Declares a type or a constant, or puts an instruction at the end of `block`.
    pub(super) fn instruction(&mut self, index: InstructionIndex, block: BlockId) {
        let instruction = &self.spirv[index];
        let in_root = block == BlockId::ROOT;
        match (instruction.op, instruction.result, instruction.result_type) {
            (Some(Op::Nop | Op::Phi | Op::Line | Op::NoLine), ..) => {}
            (Some(Op::SelectionMerge | Op::LoopMerge), ..) if self.program.structured => {}
            (Some(Op::SelectionMerge | Op::LoopMerge), ..) => self.hide(index, block),
            (Some(op), Some(_), None) if op.is_type() => self.declare_type(index),
            (None, Some(_), None) if in_root => self.declare_type(index),
            (Some(op), _, Some(_)) if self.declare_constant(index, op) => {}
            (Some(op), _, None) if in_root => self.statement(index, op),
            (None, _, None) if in_root && instruction.damaged => {}
            _ if self.spirv.is_debug(index) => self.hide(index, block),
            _ => self.operation(index, block),
        }
    }

    #[inline(never)]
    fn operation(&mut self, index: InstructionIndex, block: BlockId) {
        let (id, (code, first)) = (self.spirv[index].result, self.code(index));
        let mut result = id.map(|_| self.result_type(index));
        let op = code.op();
        let mut mentions = SmallVec::<[Mention; 8]>::new();
        let mut operands = SmallVec::<[ValueId; 8]>::new();
        let spirv = self.spirv;
        if matches!(op, Some(Op::ConstantComposite | Op::SpecConstantComposite)) {
            for (index, at) in self.continued_ids(index).into_iter().skip(first) {
                mentions.push(Mention::new(index, at));
                operands.push(self.argument(index, at));
            }
        } else if let Some(op @ (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)) =
            op
        {
            mentions
                .extend((first..spirv.arguments(index).len()).map(|at| Mention::new(index, at)));
            operands.push(self.scalar(index, op, None));
        } else {
            for (at, operand) in spirv.arguments(index).iter().enumerate().skip(first) {
                mentions.push(Mention::new(index, at));
                // Tint shows the indices of an OpCompositeExtract as constants.
                operands.push(match op == Some(Op::CompositeExtract) && operand.id().is_none() {
                    true => self.ir.u32(operand.word()),
                    false => self.operand(index, operand),
                });
            }
        }
        let refined = match (op, id.zip(result), operands.first()) {
            (Some(Op::Variable), Some((id, ty)), _) => self.buffer_type(id, ty),
            (
                Some(Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject),
                Some((_, ty)),
                Some(&base),
            ) => self.derived_type(base, ty),
            _ => None,
        };
        result = refined.or(result);
        let instruction = self.ir.build_in(block).spirv(code, result, &operands);
        self.record(instruction, index, &mentions);
        if id.is_some() {
            self.define(index, self.ir.results(instruction)[0]);
        }
    }

    /// Records where an instruction and its stated operands come from.
    pub(super) fn record(
        &mut self,
        instruction: InstructionId,
        index: InstructionIndex,
        mentions: &[Mention],
    ) {
        self.ir.origins.instructions[instruction] = Origin { index: index.into(), added: None };
        self.ir.set_mentions(instruction, mentions);
        if self.ir.block_of(instruction) != Some(BlockId::ROOT) {
            return;
        }
        for (&operand, mention) in self.ir.stated(instruction).iter().zip(mentions) {
            if let Some(id) = mention.operand(self.spirv).and_then(Operand::id)
                && let (Meaning::Unread, Some(Op::Function)) =
                    (self.meanings[id], self.spirv.defining_op(id))
            {
                self.early_uses.push((operand, id));
            }
        }
    }

    /// Keeps an instruction that the IR does not show.
    pub(super) fn hide(&mut self, index: InstructionIndex, block: BlockId) {
        let (module, (code, first)) = (self.spirv, self.code(index));
        let result = module[index].result.map(|_| match module[index].result_type {
            Some(_) => self.result_type(index),
            None => TypeId::VOID,
        });
        let arguments = module.arguments(index).iter().skip(first);
        let operands: SmallVec<[ValueId; 8]> =
            arguments.map(|it| self.hidden_operand(index, it)).collect();
        let instruction = self.ir.build_in(block).hidden(code, result, &operands);
        self.ir.origins.instructions[instruction] = Origin { index: index.into(), added: None };
        if let Some(&value) = self.ir.results(instruction).first() {
            self.define_hidden(index, value);
        }
    }

    /// What an instruction does, and where among its arguments the operands of that start.
    #[inline]
    pub(super) fn code(&mut self, index: InstructionIndex) -> (Code, usize) {
        let instruction = &self.spirv[index];
        match (instruction.op, self.spirv.arguments(index).first()) {
            _ if instruction.damaged => (Code::Unstated, 0),
            (Some(Op::SpecConstantOp), Some(opcode)) if opcode.kind == OperandKind::Opcode => {
                (Code::Specialized(opcode.word() as u16), 1)
            }
            (Some(op @ (Op::ExtInst | Op::ExtInstWithForwardRefsKHR)), _)
                if let Some(extended) = self.spirv.extended(index) =>
            {
                let (import, number) = (self.import(extended.set), extended.number);
                (Code::Extended { import, number, has_forward_references: op != Op::ExtInst }, 2)
            }
            _ => (Code::Core(instruction.opcode), 0),
        }
    }
}
