//! Lowers what builds composites, takes them apart or moves their bits.

use super::{Lowered, Lowerer};
use crate::ir::ValueId;
use crate::run::action::Action;
use crate::run::maths::{Meaning, Sign};
use crate::run::registers::Register;
use crate::run::scalar::{Cell, Scalar};
use crate::spirv::Op;

impl Lowerer<'_> {
    /// False if the opcode is of another family.
    pub(super) fn composite(&mut self, op: Op) -> Lowered<bool> {
        match op {
            Op::CopyObject
            | Op::CopyLogical
            | Op::ExpectKHR
            | Op::ArithmeticFenceEXT
            | Op::PtrCastToGeneric
            | Op::GenericCastToPtr => {
                let (value, result) = (self.operand(0)?, self.result()?);
                self.copy(result, value)?;
                if op == Op::CopyObject {
                    self.inherit_pointee(self.result_value()?, self.value(0)?);
                }
            }
            Op::Bitcast => {
                let (value, result) = (self.operand(0)?, self.result()?);
                self.repack(result, value)?;
            }
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                self.construct(false)?
            }
            Op::CompositeConstructReplicateEXT
            | Op::ConstantCompositeReplicateEXT
            | Op::SpecConstantCompositeReplicateEXT => self.construct(true)?,
            Op::CompositeExtract => {
                let (part, result) = (self.indexed(self.value(0)?, 1)?, self.result()?);
                part.map_or(Ok(()), |part| self.copy(result, part))?;
            }
            Op::CompositeInsert => {
                let (object, composite, result) =
                    (self.operand(0)?, self.operand(1)?, self.result()?);
                self.copy(result, composite)?;
                self.indexed(self.result_value()?, 2)?
                    .map_or(Ok(()), |part| self.copy(part, object))?;
            }
            Op::VectorShuffle => self.shuffle()?,
            Op::VectorExtractDynamic => {
                let (vector, index, result) = (self.operand(0)?, self.operand(1)?, self.result()?);
                self.check_index(index, vector.count)?;
                let chosen = self.choose(vector, index)?;
                self.deliver(result, chosen)?;
            }
            Op::VectorInsertDynamic => {
                let (vector, component, index, result) =
                    (self.operand(0)?, self.operand(1)?, self.operand(2)?, self.result()?);
                self.check_index(index, vector.count)?;
                for at in 0..result.count {
                    let is_here = self.is_index(index, at)?;
                    self.apply(Op::Select, result.at(at), &[is_here, component, vector.at(at)])?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn repack(&mut self, result: Register, value: Register) -> Lowered {
        let bits =
            |register: Register| u64::from(register.count) * u64::from(register.scalar.width());
        match bits(result) == bits(value) {
            true if result.count == value.count => self.copy(result, value),
            true => self.emit(Action::Repack { result, value }),
            false => Err(self.ill_typed()),
        }
    }

    fn construct(&mut self, replicates: bool) -> Lowered {
        let (result, shape) = self.placed(self.result_value()?)?;
        let (scalars, mut filled) = (self.program.shapes[shape].scalars as u32, 0);
        let mut parts = 0..self.operands.len();
        while filled < scalars {
            let at = if replicates { 0 } else { parts.next().ok_or_else(|| self.ill_typed())? };
            let (part, shape) = self.placed(self.value(at)?)?;
            if self.program.shapes[shape].scalars > 0 || replicates {
                self.copy(result.part(filled, part.count), part)?;
                filled += part.count;
            }
        }
        Ok(())
    }

    /// The part of a composite that the literals from `first` on lead to. None if it has no scalar.
    fn indexed(&mut self, composite: ValueId, first: usize) -> Lowered<Option<Register>> {
        let ((register, mut shape), mut start) = (self.placed(composite)?, 0);
        for at in first..self.operands.len() {
            let index = self.literal(at)?.into();
            let (part, _, before) =
                self.program.shapes.part(shape, index).ok_or_else(|| self.ill_typed())?;
            (shape, start) = (part, before.saturating_add(start));
        }
        let count = self.program.shapes[shape].scalars as u32;
        Ok((count > 0).then(|| register.part(start as u32, count)))
    }

    fn shuffle(&mut self) -> Lowered {
        let (first, second, result) = (self.operand(0)?, self.operand(1)?, self.result()?);
        for at in 0..result.count {
            match self.literal(2 + at as usize)? {
                u32::MAX => self.emit(Action::Fill(result.at(at), Cell::UNDEFINED))?,
                index if index < first.count => self.copy(result.at(at), first.at(index))?,
                index if index - first.count < second.count => {
                    self.copy(result.at(at), second.at(index - first.count))?
                }
                _ => return Err(self.ill_typed()),
            }
        }
        Ok(())
    }

    fn is_index(&mut self, index: Register, at: u32) -> Lowered<Register> {
        let at = self.bits(index.scalar, at.into())?;
        self.compute_as(Scalar::Bool, Op::IEqual, [index, at])
    }

    fn check_index(&mut self, index: Register, count: u32) -> Lowered {
        let check = Meaning::Checked(
            Sign::Unsigned,
            |n| (n.a < n.b).then_some(0),
            "this index is outside the vector",
        );
        let count = self.bits(Scalar::U32, count.into())?;
        self.compute_by(Scalar::Bool, check, [index, count]).map(drop)
    }

    /// The component that each of `indices` names, or zero if there is none.
    pub(super) fn choose(&mut self, vector: Register, indices: Register) -> Lowered<Register> {
        let zero = self.bits(vector.scalar, 0)?;
        (0..vector.count).try_fold(zero, |so_far, at| {
            let is_here = self.is_index(indices, at)?;
            self.compute(Op::Select, [is_here, vector.at(at), so_far])
        })
    }
}
