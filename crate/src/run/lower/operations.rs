//! Finds the family that an operation belongs to, and lowers those that have none.

use smallvec::SmallVec;

use super::{Lowered, Lowerer};
use crate::ir::{Decorations, InstructionId};
use crate::run::action::Action;
use crate::run::maths::{self, Meaning};
use crate::run::program::Flow;
use crate::run::registers::Register;
use crate::spirv::{Decoration, FPRoundingMode, Op, Scope};

impl Lowerer<'_> {
    pub(super) fn operation(&mut self, instruction: InstructionId) -> Lowered<Flow> {
        let Some(op) = self.ir.op(instruction) else {
            return self.extended(instruction).map(|()| Flow::Next);
        };
        self.program.has_barriers |= matches!(op, Op::ControlBarrier | Op::ControlBarrierWaitINTEL);
        match op {
            Op::FunctionCall => return self.call(instruction),
            Op::DemoteToHelperInvocation => return Ok(Flow::Demote),
            Op::ControlBarrier | Op::ControlBarrierWaitINTEL
                if self.literal(0)? <= Scope::Workgroup as u32 =>
            {
                return Ok(Flow::Barrier);
            }
            Op::IsHelperInvocationEXT => {
                let row = self.result()?.row;
                self.emit(Action::IsHelper(row))?;
            }
            Op::ControlBarrier | Op::ControlBarrierWaitINTEL | Op::MemoryBarrier => {
                self.emit(Action::Synchronize)?
            }
            // Copies are done at once, one fragment runs at a place, and hints change nothing.
            Op::ControlBarrierArriveINTEL
            | Op::BeginInvocationInterlockEXT
            | Op::EndInvocationInterlockEXT
            | Op::GroupWaitEvents
            | Op::LifetimeStart
            | Op::LifetimeStop
            | Op::AssumeTrueKHR
            | Op::UntypedPrefetchKHR => {}
            _ if let Some(meaning) = maths::of_opcode(op) => self.componentwise(op, meaning)?,
            _ if self.composite(op)?
                || self.algebra(op)?
                || self.through_pointer(op)?
                || self.atomic(op)?
                || self.image(op)?
                || self.group(op)? => {}
            _ => return Err(self.not_modelled()),
        }
        Ok(Flow::Next)
    }

    pub(super) fn all_operands(&mut self) -> Lowered<SmallVec<[Register; 4]>> {
        (0..self.operands.len()).map(|at| self.operand(at)).collect()
    }

    fn componentwise(&mut self, op: Op, meaning: Meaning) -> Lowered {
        let (operands, result) = (self.all_operands()?, self.result()?);
        let decorations = self.ir.decorations(self.result_value()?);
        match meaning {
            Meaning::Convert(mut conversion) if !decorations.is_empty() => {
                conversion.saturates |= decorations.has(Decoration::SaturatedConversion);
                conversion.rounding = decorations
                    .word(self.ir, Decoration::FPRoundingMode)
                    .and_then(FPRoundingMode::from_u32);
                self.map(Meaning::Convert(conversion), result, &operands)
            }
            _ => self.apply(op, result, &operands),
        }
    }
}
