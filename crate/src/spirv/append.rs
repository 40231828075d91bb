//! Grows a module one instruction at a time, for the decoder and the assembler alike.
//!
//! Operands are pushed first. Closing the instruction then records what it defines.

use spirv_names::Op;

use super::grammar::{self, InstructionSet};
use super::module::{IdEntry, Meaning};
use super::{
    FloatFormat, Id, Instruction, InstructionIndex, Module, NumberType, Operand, OperandKind,
};
use crate::text::Span;

/// The format that each FPEncoding stands for.
const ENCODINGS: [(u16, FloatFormat); 8] = [
    (0, FloatFormat::BF16),
    (4214, FloatFormat::F8E4M3),
    (4215, FloatFormat::F8E5M2),
    (4223, FloatFormat::F6E2M3),
    (4224, FloatFormat::F6E3M2),
    (4225, FloatFormat::F4E2M1),
    (4226, FloatFormat::F8E8M0),
    (4227, FloatFormat::MXInt8),
];

impl FloatFormat {
    /// The FPEncoding that an OpTypeFloat of this format has, if it needs one.
    pub(crate) fn encoding(self) -> Option<u32> {
        ENCODINGS.iter().find(|row| row.1 == self).map(|row| row.0.into())
    }
}

/// The type of a literal, as far as the instructions before it tell.
pub(super) enum LiteralType {
    Number(NumberType),
    /// The type is not defined yet, or not understood, so the literal must speak for itself.
    Unresolved,
    /// The type is one that has no literals.
    NotNumeric(Id),
}

impl Operand {
    pub(super) fn new(kind: OperandKind, value: u32, span: Span) -> Self {
        Self { kind, length: 1, verbatim: kind == OperandKind::Unknown, value, span }
    }
}

impl Module {
    pub(super) fn add_id(&mut self, number: u32) -> Id {
        let (name, meaning) = (Span::default(), Meaning::None);
        self.ids.push(IdEntry { number, definition: None, name, meaning })
    }

    /// Where the operands of the instruction that is not yet closed start.
    pub(super) fn first_open_operand(&self) -> usize {
        self.instructions.last().map_or(0, |(_, last)| last.operands.end as usize)
    }

    #[inline]
    pub(super) fn open_operands(&self) -> &[Operand] {
        &self.operands[self.first_open_operand()..]
    }

    /// The type of the open instruction's constant, or of the cases of its switch.
    pub(super) fn literal_type(&self) -> LiteralType {
        let Some(first) = self.open_operands().first() else { return LiteralType::Unresolved };
        let is_constant = matches!(first.kind, OperandKind::ResultType);
        let type_id =
            first.id().and_then(|id| if is_constant { Some(id) } else { self.type_of(id) });
        let Some(type_id) = type_id else { return LiteralType::Unresolved };
        match (self.number_type(type_id), self.defining_op(type_id)) {
            (Some(NumberType::Float(_)), _) if !is_constant => LiteralType::Unresolved,
            (Some(number_type), _) => LiteralType::Number(number_type),
            (None, Some(op)) if is_constant && op.is_type() && op != Op::TypeFloat => {
                LiteralType::NotNumeric(type_id)
            }
            // An id of the wrong kind, and a selector that is no integer, are validation's to report.
            _ => LiteralType::Unresolved,
        }
    }

    /// The set of the open OpExtInst, whose id has just been pushed.
    pub(super) fn open_instruction_set(&self) -> Option<(Id, Option<InstructionSet>)> {
        let id = self.operands.last()?.id()?;
        Some((id, self.instruction_set(id)))
    }

    /// Makes an instruction of the operands pushed since the last one.
    pub(super) fn close_instruction(
        &mut self,
        opcode: u16,
        damaged: bool,
        span: Span,
    ) -> InstructionIndex {
        let operands = self.first_open_operand() as u32..self.operands.len() as u32;
        let (result_type, result) = match self.open_operands() {
            [first, ..] if matches!(first.kind, OperandKind::Result) => (None, first.id()),
            [first, rest @ ..] if matches!(first.kind, OperandKind::ResultType) => {
                let result =
                    rest.first().filter(|second| matches!(second.kind, OperandKind::Result));
                (first.id(), result.and_then(Operand::id))
            }
            _ => (None, None),
        };
        let op = grammar::instruction(opcode).filter(|_| !damaged).and_then(|(op, _)| op);
        let instruction = Instruction { opcode, op, damaged, result_type, result, span, operands };
        let index = self.instructions.push(instruction);
        if let Some(result) = result.filter(|&result| self.definition(result).is_none()) {
            self.ids[result].definition = Some(index);
            self.ids[result].meaning = self.meaning(index).unwrap_or(Meaning::None);
        }
        index
    }

    fn meaning(&self, index: InstructionIndex) -> Option<Meaning> {
        let word = |position: usize| self.arguments(index).get(position).map(Operand::word);
        let number_type = match self[index].op? {
            Op::ExtInstImport => {
                let name = self.string(self.arguments(index).first()?);
                return Some(Meaning::Set(InstructionSet::imported_as(&name)));
            }
            Op::TypeInt => match (u16::try_from(word(0)?).ok()?, word(1)?) {
                (0, _) => return None,
                (width, 0) => NumberType::Unsigned { width },
                (width, _) => NumberType::Signed { width },
            },
            Op::TypeFloat => {
                let format = match (word(0)?, word(1)) {
                    (16, None) => FloatFormat::F16,
                    (32, None) => FloatFormat::F32,
                    (64, None) => FloatFormat::F64,
                    (_, encoding) => {
                        let encoding = encoding?;
                        ENCODINGS.iter().find(|known| u32::from(known.0) == encoding)?.1
                    }
                };
                (word(0)? == format.width()).then_some(NumberType::Float(format))?
            }
            _ => return None,
        };
        Some(Meaning::NumberType(number_type))
    }
}
