//! Lowers atomics. Lanes take their turns in order.

use super::{Lowered, Lowerer};
use crate::run::access::Access;
use crate::run::action::Action;
use crate::run::maths::Meaning::{self, Bits, Integer, Replace};
use crate::run::maths::Sign::{Signed, Unsigned};
use crate::run::maths::{of_glsl, of_opcode};
use crate::run::registers::Register;
use crate::run::scalar::Scalar;
use crate::spirv::{GlslStd450Op as Glsl, Op};

/// The bits of memory semantics that order other accesses: acquire, release, both, and sequential.
const ORDERING: u32 = 0b11110;

impl Lowerer<'_> {
    /// False if the opcode is of another family.
    pub(super) fn atomic(&mut self, op: Op) -> Lowered<bool> {
        let (update, operands): (Option<Meaning>, &[usize]) = match op {
            Op::AtomicLoad => (Some(Bits(|_, [old, ..]| old)), &[]),
            Op::AtomicExchange | Op::AtomicStore => (Some(Replace), &[3]),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => (
                Some(Bits(|_, [old, new, expected]| if old == expected { new } else { old })),
                &[4, 5],
            ),
            Op::AtomicIIncrement => (Some(Integer(Signed, |n| n.a + 1)), &[]),
            Op::AtomicIDecrement => (Some(Integer(Signed, |n| n.a - 1)), &[]),
            Op::AtomicIAdd => (of_opcode(Op::IAdd), &[3]),
            Op::AtomicISub => (of_opcode(Op::ISub), &[3]),
            Op::AtomicAnd => (of_opcode(Op::BitwiseAnd), &[3]),
            Op::AtomicOr => (of_opcode(Op::BitwiseOr), &[3]),
            Op::AtomicXor => (of_opcode(Op::BitwiseXor), &[3]),
            Op::AtomicFAddEXT => (of_opcode(Op::FAdd), &[3]),
            Op::AtomicSMin => (of_glsl(Glsl::SMin), &[3]),
            Op::AtomicUMin => (of_glsl(Glsl::UMin), &[3]),
            Op::AtomicSMax => (of_glsl(Glsl::SMax), &[3]),
            Op::AtomicUMax => (of_glsl(Glsl::UMax), &[3]),
            Op::AtomicFMinEXT => (of_glsl(Glsl::NMin), &[3]),
            Op::AtomicFMaxEXT => (of_glsl(Glsl::NMax), &[3]),
            Op::AtomicFlagTestAndSet | Op::AtomicFlagClear => return self.flag(op).map(|()| true),
            _ => (None, &[]),
        };
        let Some(update) = update else { return Ok(false) };
        let result = match op {
            Op::AtomicStore => {
                self.operand(3).and_then(|value| self.scratch(value.scalar, value.count))?
            }
            _ => self.result()?,
        };
        let mut registers = [self.bits(result.scalar, 0)?; 2];
        for (register, &at) in registers.iter_mut().zip(operands) {
            *register = self.operand(at)?;
        }
        self.update(result, update, registers).map(|()| true)
    }

    fn update(&mut self, result: Register, update: Meaning, operands: [Register; 2]) -> Lowered {
        self.program.has_atomics = true;
        if !self.literal(2).is_ok_and(|semantics| semantics & ORDERING == 0) {
            self.emit(Action::Synchronize)?;
        }
        let pointer = self.operand(0)?.row;
        self.emit(Action::Access(Access::Atomic { result, pointer, update, operands }))
    }

    fn flag(&mut self, op: Op) -> Lowered {
        let sets = op == Op::AtomicFlagTestAndSet;
        let (old, new) = (self.scratch(Scalar::U32, 1)?, self.bits(Scalar::U32, sets.into())?);
        self.update(old, Replace, [new; 2])?;
        if !sets {
            return Ok(());
        }
        let result = self.result()?;
        self.map(Integer(Unsigned, |n| (n.a != 0).into()), result, &[old])
    }
}
