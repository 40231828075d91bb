//! Reads constants. Those that only specialization settles become instructions of the root block.

use super::Reader;
use super::annotations::Annotated;
use crate::ir::{Constant, Form, Type, ValueId};
use crate::spirv::{Id, InstructionIndex, Op};

impl Reader<'_> {
    /// Binds the result of an instruction that is a plain constant. False for any other.
    pub(super) fn declare_constant(&mut self, index: InstructionIndex, op: Op) -> bool {
        let decorated = self.spirv[index]
            .result
            .filter(|&id| !self.annotations.about(Annotated::Id(id)).is_empty());
        let (constant, form) = match op {
            Op::ConstantTrue | Op::ConstantFalse | Op::Constant => {
                let value = self.scalar(index, op, decorated);
                self.define_constant(index, value);
                return true;
            }
            Op::ConstantNull => {
                let ty = self.result_type(index);
                let is_scalar =
                    matches!(self.ir[ty], Type::Bool | Type::Int { .. } | Type::Float(_));
                (Constant::Null, if is_scalar { Form::Null } else { Form::Plain })
            }
            Op::Undef => (Constant::Undef, Form::Plain),
            Op::ConstantComposite | Op::ConstantCompositeReplicateEXT => {
                let places = self.continued_ids(index);
                let parts: Box<[_]> = places
                    .iter()
                    .map(|&(index, position)| self.argument(index, position))
                    .collect();
                if parts.iter().any(|&part| self.ir.constant(part).is_none()) {
                    return false;
                }
                let form = if op == Op::ConstantComposite { Form::Plain } else { Form::Replicated };
                (Constant::Composite(parts), form)
            }
            _ => return false,
        };
        let ty = self.result_type(index);
        let value = self.ir.add_constant_as(ty, constant, form, decorated);
        self.define_constant(index, value);
        true
    }

    /// The value of a scalar constant, or the default of a specialization constant.
    pub(super) fn scalar(
        &mut self,
        index: InstructionIndex,
        op: Op,
        decorated: Option<Id>,
    ) -> ValueId {
        let ty = self.result_type(index);
        let (constant, form) = match (op, &self.ir[ty], self.spirv.arguments(index).first()) {
            (Op::ConstantTrue | Op::SpecConstantTrue, ..) => (Constant::Bool(true), Form::Plain),
            (Op::ConstantFalse | Op::SpecConstantFalse, ..) => (Constant::Bool(false), Form::Plain),
            (_, Type::Int { width: ..=64, .. } | Type::Float(_), Some(number)) => {
                (Constant::Bits(self.spirv.bits(number)), Form::Plain)
            }
            // A number that 64 bits or a known format cannot hold keeps the assembly's spelling.
            _ => {
                let (module, spelling) = (self.spirv, self.argument(index, 0));
                let words = module.arguments(index).iter().flat_map(|it| module.encoding(it));
                (
                    self.ir.constant(spelling).cloned().unwrap_or(Constant::Undef),
                    Form::Words(words.copied().collect()),
                )
            }
        };
        self.ir.add_constant_as(ty, constant, form, decorated)
    }
}
