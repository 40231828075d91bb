//! What an instruction means: its exact opcode, and its operands in SPIR-V's order.
//!
//! An instruction's [`Kind`] and [`Module::operands`] are how Tint would show it. For most
//! instructions those operands are the *stated* ones too. Where they differ, the instruction has a
//! second list, which shares the operands that both have. An operand that is only stated is
//! *hidden*: it follows a replacement of its value, but it is not printed and not propagated.

use smallvec::SmallVec;

use super::{ControlKind, InstructionId, Kind, Module, OperandId, Terminator, ValueId};
use crate::spirv::{Op, SetFamily, grammar};

/// The operation that an instruction stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    /// It is damaged, or the builder made it and no single SPIR-V instruction means the same.
    Unstated,
    Core(u16),
    /// The operation of an OpSpecConstantOp.
    Specialized(u16),
    /// An OpExtInst, with its set's place among the header's imports.
    Extended {
        import: u32,
        number: u32,
        has_forward_references: bool,
    },
}

impl From<Op> for Code {
    fn from(op: Op) -> Self {
        Self::Core(op as u16)
    }
}

impl Code {
    /// The core operation. For an OpSpecConstantOp, that is the one that it performs.
    #[inline]
    pub fn op(self) -> Option<Op> {
        match self {
            Self::Core(opcode) | Self::Specialized(opcode) => grammar::instruction(opcode)?.0,
            Self::Unstated | Self::Extended { .. } => None,
        }
    }
}

/// The SPIR-V instruction that an instruction of the IR stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opcode<'a> {
    /// Such as 128 for OpIAdd. For an OpSpecConstantOp, it is that of the operation performed.
    pub number: u16,
    /// Without the `Op`, such as `IAdd`. None for an opcode that is newer than this crate.
    pub name: Option<&'static str>,
    /// For an OpExtInst, the name of its set and its number there, such as `("GLSL.std.450", 31)`.
    pub extended: Option<(&'a str, u32)>,
}

impl Module {
    /// An instruction's exact opcode. None for a `scope`, and for an operation of the builder that
    /// takes several SPIR-V instructions, such as the sum of a vector and a scalar.
    pub fn opcode(&self, instruction: InstructionId) -> Option<Opcode<'_>> {
        let (number, extended) = match self.code(instruction) {
            Code::Unstated => return None,
            Code::Core(number) | Code::Specialized(number) => (number, None),
            Code::Extended { import, number, has_forward_references } => (
                if has_forward_references { Op::ExtInstWithForwardRefsKHR } else { Op::ExtInst }
                    as u16,
                Some((&self[self.header.imports[import as usize].name], number)),
            ),
        };
        Some(Opcode { number, name: grammar::opcode_name(number), extended })
    }

    #[inline]
    pub(crate) fn code(&self, instruction: InstructionId) -> Code {
        let data = &self.instructions[instruction];
        if data.code != Code::Unstated {
            return data.code;
        }
        Code::from(match data.kind {
            Kind::Control(control) => match self.control_kind(control) {
                ControlKind::If => Op::BranchConditional,
                ControlKind::Loop => Op::LoopMerge,
                ControlKind::Switch => Op::Switch,
                ControlKind::Scope => return Code::Unstated,
            },
            Kind::Terminator(Terminator::BreakIf) => Op::BranchConditional,
            Kind::Terminator(Terminator::Return) if data.operands.is_empty() => Op::Return,
            Kind::Terminator(Terminator::Return) => Op::ReturnValue,
            Kind::Terminator(Terminator::Unreachable) => Op::Unreachable,
            Kind::Terminator(Terminator::TerminateInvocation) => Op::Kill,
            Kind::Terminator(Terminator::Other(_)) | Kind::Operation(_) => return Code::Unstated,
            Kind::Terminator(_) => Op::Branch,
        })
    }

    /// An instruction's core operation. None for an extended one.
    #[inline]
    pub(crate) fn op(&self, instruction: InstructionId) -> Option<Op> {
        self.code(instruction).op()
    }

    /// The set and the number of an extended instruction.
    pub(crate) fn extended(&self, instruction: InstructionId) -> Option<(SetFamily, u32)> {
        let Code::Extended { import, number, .. } = self.code(instruction) else { return None };
        Some((self.header.imports[import as usize].set.family, number))
    }

    /// The operands that follow the result id in SPIR-V, or the set and the number of an OpExtInst,
    /// or the operation of an OpSpecConstantOp. A literal is a constant that [`Self::word`] reads.
    ///
    /// There are no labels. An `if` and a `break_if` have their condition and any weights, and a
    /// `switch` its selector and its literals. A specialization constant has its default, typed.
    #[inline(always)]
    pub(crate) fn stated(&self, instruction: InstructionId) -> &[OperandId] {
        let data = &self.instructions[instruction];
        data.stated.as_ref().unwrap_or(&data.operands).as_slice(&self.operand_lists)
    }

    /// The values of the [stated](Self::stated) operands.
    pub(crate) fn spirv_operands(&self, instruction: InstructionId) -> SmallVec<[ValueId; 6]> {
        self.stated(instruction).iter().map(|&operand| self.value(operand)).collect()
    }

    /// The value of one [stated](Self::stated) operand.
    pub(crate) fn spirv_operand(&self, instruction: InstructionId, at: usize) -> Option<ValueId> {
        self.stated(instruction).get(at).map(|&operand| self.value(operand))
    }
}
