//! Reads constants. Those that only specialization settles become instructions of the root block.

use super::Reader;
use crate::ir::{Constant, Type, ValueId};
use crate::spirv::{InstructionIndex, Op};

impl Reader<'_> {
    /// Binds the result of an instruction that is a plain constant. False for any other.
    pub(super) fn declare_constant(&mut self, index: InstructionIndex, op: Op) -> bool {
        let value = match op {
            Op::ConstantTrue | Op::ConstantFalse | Op::Constant => self.scalar(index, op),
            Op::ConstantNull => self.typed(index, Constant::Null),
            Op::Undef => self.typed(index, Constant::Undef),
            Op::ConstantComposite | Op::ConstantCompositeReplicateEXT => {
                let places = self.continued_ids(index);
                let parts: Box<[_]> = places
                    .iter()
                    .map(|&(index, position)| self.argument(index, position))
                    .collect();
                if parts.iter().any(|&part| self.ir.constant(part).is_none()) {
                    return false;
                }
                self.typed(index, Constant::Composite(parts))
            }
            _ => return false,
        };
        self.define_constant(index, value);
        true
    }

    /// The value of a scalar constant, or the default of a specialization constant.
    pub(super) fn scalar(&mut self, index: InstructionIndex, op: Op) -> ValueId {
        let ty = self.result_type(index);
        let constant = match (op, &self.ir[ty], self.spirv.arguments(index).first()) {
            (Op::ConstantTrue | Op::SpecConstantTrue, ..) => Constant::Bool(true),
            (Op::ConstantFalse | Op::SpecConstantFalse, ..) => Constant::Bool(false),
            (_, Type::Int { width: ..=64, .. } | Type::Float(_), Some(number)) => {
                Constant::Bits(self.spirv.bits(number))
            }
            // A number that 64 bits or a known format cannot hold keeps the assembly's spelling.
            _ => {
                let spelling = self.argument(index, 0);
                self.ir.constant(spelling).cloned().unwrap_or(Constant::Undef)
            }
        };
        self.ir.add_constant(ty, constant)
    }

    fn typed(&mut self, index: InstructionIndex, constant: Constant) -> ValueId {
        let ty = self.result_type(index);
        self.ir.add_constant(ty, constant)
    }
}
