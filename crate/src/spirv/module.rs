//! A module as a flat list of instructions, the same whether it came from text or from words.
//!
//! Every instruction and operand has a span in the assembly. Ids are dense handles, so a table
//! with a row for each id follows the size of the module and not the bound that it claims.

use cranelift_entity::{PrimaryMap, entity_impl};
use spirv_names::Op;

use super::grammar::{self, Entry, Enumeration, InstructionSet, SetFamily};
use crate::text::Span;

/// An id. Its number in the binary and its spelling in the text are in [`Module::ids`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(u32);
entity_impl!(Id, "id");

/// An instruction, by its position in the module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InstructionIndex(u32);
entity_impl!(InstructionIndex, "instruction");

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The 1 of 1.6.
    pub major: u8,
    /// The 6 of 1.6.
    pub minor: u8,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Module {
    /// What the binary's header or the text's `; Version:` line states.
    pub version: Option<Version>,
    /// Whether it came from words, whose ids have numbers of their own.
    pub is_decoded: bool,
    pub instructions: PrimaryMap<InstructionIndex, Instruction>,
    pub ids: PrimaryMap<Id, IdEntry>,
    /// Whether the input ends in the middle of the module, which has been reported.
    pub cut_short: bool,
    /// The positions of the instructions that the text may leave something out before, ascending.
    pub gaps: Vec<usize>,
    /// Whether it lacks something at one of its gaps. Instructions may then have been made up.
    pub is_piece: bool,
    pub(crate) operands: Vec<Operand>,
    /// The words that strings and numbers point into.
    pub(super) words: Vec<u32>,
    /// The spellings of the ids, end to end.
    pub(super) names: String,
}

#[derive(Clone, Debug)]
pub(crate) struct IdEntry {
    /// Its number in the binary; for text, the number that `spirv-as` would give it.
    pub number: u32,
    /// The first instruction that has it as its result.
    pub definition: Option<InstructionIndex>,
    pub(super) name: Span,
    pub(super) meaning: Meaning,
}

/// What the literals of later instructions need to know about an id.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    None,
    NumberType(NumberType),
    Set(InstructionSet),
}

/// What an OpExtInst calls. Its operands are the instruction's arguments after the first two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extended {
    pub set: Id,
    pub family: SetFamily,
    pub number: u32,
    /// None if the grammar lacks the set or the instruction.
    pub name: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub opcode: u16,
    /// None for an opcode that [`Op`] lacks, and for a damaged instruction. Otherwise the
    /// instruction has every operand that the grammar requires, each of the kind that it requires.
    pub op: Option<Op>,
    /// It could not be parsed, and that has been reported. It keeps its result and the ids that it
    /// mentions, so that the fault causes no others. `opcode` is right if it could be told, else 0.
    pub damaged: bool,
    pub result_type: Option<Id>,
    pub result: Option<Id>,
    /// From the result id, or else the opcode, to the end of the last operand.
    pub span: Span,
    pub(super) operands: std::ops::Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub kind: OperandKind,
    /// How many words it takes.
    pub(super) length: u16,
    /// Only a `!` immediate gives these words back: they are not understood, or not well formed.
    pub(super) verbatim: bool,
    /// An id's handle; for a string or a number, where its words start; else its one word.
    pub(super) value: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OperandKind {
    ResultType,
    Result,
    /// Any other id.
    Id,
    /// A literal of one word with no type of its own.
    Integer,
    /// A literal whose width comes from a type: a constant's value, a switch's selector.
    Number(NumberType),
    String,
    /// A value or a mask of an enumeration. Its parameters follow as operands of their own.
    Enumerant(Enumeration),
    /// The instruction's number in an OpExtInst.
    ExtendedOpcode,
    /// The operation of an OpSpecConstantOp.
    Opcode,
    /// A word that the grammar does not explain.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    Unsigned { width: u16 },
    Signed { width: u16 },
    Float(FloatFormat),
}

/// How the bits of a floating-point number are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatFormat {
    /// IEEE 754 binary16.
    F16,
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
    /// bfloat16: the upper half of a binary32.
    BF16,
    /// Eight bits: four of exponent and three of fraction, with no infinity.
    F8E4M3,
    /// Eight bits: five of exponent and two of fraction.
    F8E5M2,
    /// Six bits: two of exponent and three of fraction, with no infinity or NaN.
    F6E2M3,
    /// Six bits: three of exponent and two of fraction, with no infinity or NaN.
    F6E3M2,
    /// Four bits: two of exponent and one of fraction, with no infinity or NaN.
    F4E2M1,
    /// Eight bits of exponent and no sign: a power of two, or NaN.
    F8E8M0,
    /// Eight bits in two's complement, which count sixty-fourths.
    MXInt8,
}

impl Instruction {
    /// Whether it stands in for a part of the module that the input does not show.
    pub fn is_made_up(&self) -> bool {
        self.span.is_empty()
    }

    /// Whether the grammar explains it: it is not damaged, and its opcode is known, if not to [`Op`].
    pub fn is_understood(&self) -> bool {
        self.op.is_some() || (!self.damaged && grammar::instruction(self.opcode).is_some())
    }
}

impl Operand {
    pub fn id(&self) -> Option<Id> {
        matches!(self.kind, OperandKind::ResultType | OperandKind::Result | OperandKind::Id)
            .then(|| Id::from_u32(self.value))
    }

    /// The word of an operand that is no id, string or typed number.
    pub fn word(&self) -> u32 {
        self.value
    }
}

impl std::ops::Index<InstructionIndex> for Module {
    type Output = Instruction;

    fn index(&self, index: InstructionIndex) -> &Instruction {
        &self.instructions[index]
    }
}

impl Module {
    /// All the words of the binary that this module was decoded from.
    pub fn decoded_words(&self) -> &[u32] {
        &self.words
    }

    /// All operands in the order of the binary: the result type, the result, then the arguments.
    #[inline]
    pub fn operands(&self, index: InstructionIndex) -> &[Operand] {
        let range = &self[index].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    /// The operands after the result type and the result.
    #[inline]
    pub fn arguments(&self, index: InstructionIndex) -> &[Operand] {
        let Instruction { result_type, result, ref operands, .. } = self[index];
        let first = operands.start + u32::from(result_type.is_some()) + u32::from(result.is_some());
        &self.operands[first as usize..operands.end as usize]
    }

    /// The argument at `position`, if there is one and it is an id.
    #[inline]
    pub fn id_argument(&self, index: InstructionIndex, position: usize) -> Option<Id> {
        self.arguments(index).get(position)?.id()
    }

    /// The span of an instruction's result id, or of all of it if it has none.
    pub fn result_span(&self, index: InstructionIndex) -> Span {
        let result = self
            .operands(index)
            .iter()
            .take(2)
            .find(|operand| matches!(operand.kind, OperandKind::Result));
        result.map_or(self[index].span, |operand| operand.span)
    }

    /// An id as the assembly spells it, with its `%`.
    #[inline]
    pub fn name(&self, id: Id) -> &str {
        self.ids[id].name.of(&self.names)
    }

    /// An id as messages spell it. One block's name can stand in every message, so it is capped.
    pub fn short_name(&self, id: Id) -> &str {
        const LONGEST: usize = 400;
        let name = self.name(id);
        &name[..name.floor_char_boundary(LONGEST)]
    }

    /// An instruction's opcode as messages spell it, such as `OpIAdd`.
    pub fn opcode_name(&self, index: InstructionIndex) -> String {
        match grammar::opcode_name(self[index].opcode) {
            Some(name) => format!("Op{name}"),
            None => format!("opcode {}", self[index].opcode),
        }
    }

    pub fn definition(&self, id: Id) -> Option<InstructionIndex> {
        self.ids[id].definition
    }

    /// The opcode of the instruction that defines `id`.
    #[inline]
    pub fn defining_op(&self, id: Id) -> Option<Op> {
        self[self.definition(id)?].op
    }

    /// The result type of the instruction that defines `id`.
    pub fn type_of(&self, id: Id) -> Option<Id> {
        self[self.definition(id)?].result_type
    }

    /// The words of a string or a typed number, low-order first.
    pub fn literal_words(&self, operand: &Operand) -> &[u32] {
        match operand.kind {
            OperandKind::String | OperandKind::Number(_) => {
                &self.words[operand.value as usize..][..operand.length.into()]
            }
            _ => &[],
        }
    }

    /// The words of any operand that is no id.
    pub fn encoding<'a>(&'a self, operand: &'a Operand) -> &'a [u32] {
        match self.literal_words(operand) {
            [] => std::slice::from_ref(&operand.value),
            words => words,
        }
    }

    /// How many words the instruction takes in a binary.
    pub fn word_count(&self, index: InstructionIndex) -> usize {
        1 + self.operands(index).iter().map(|operand| usize::from(operand.length)).sum::<usize>()
    }

    /// The low 64 bits of a typed number, or the word of any other literal.
    pub fn bits(&self, operand: &Operand) -> u64 {
        match *self.literal_words(operand) {
            [] => operand.value.into(),
            [low] => low.into(),
            [low, high, ..] => u64::from(high) << 32 | u64::from(low),
        }
    }

    pub fn string(&self, operand: &Operand) -> String {
        String::from_utf8(string_bytes(self.literal_words(operand)))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// How numbers of a type are encoded, if it is an integer type or a known float type.
    pub fn number_type(&self, type_id: Id) -> Option<NumberType> {
        match self.ids[type_id].meaning {
            Meaning::NumberType(number_type) => Some(number_type),
            _ => None,
        }
    }

    /// The set that an OpExtInstImport gives this id, or that its uses show it to be.
    pub fn instruction_set(&self, id: Id) -> Option<InstructionSet> {
        match self.ids[id].meaning {
            Meaning::Set(set) => Some(set),
            _ => None,
        }
    }

    /// What an OpExtInst or an OpExtInstWithForwardRefsKHR calls.
    pub fn extended(&self, index: InstructionIndex) -> Option<Extended> {
        self[index].op.filter(|op| matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR))?;
        let (id, number) = (self.id_argument(index, 0)?, self.arguments(index).get(1)?.word());
        let set = self.instruction_set(id).unwrap_or(InstructionSet::UNKNOWN);
        let name = set.instruction(number).map(Entry::name);
        Some(Extended { set: id, family: set.family, number, name })
    }

    /// Whether an instruction is OpLine, OpNoLine or one of a debug-info set.
    #[inline]
    pub fn is_debug(&self, index: InstructionIndex) -> bool {
        match self[index].op {
            Some(Op::Line | Op::NoLine) => true,
            Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR) => {
                let set = self.id_argument(index, 0).and_then(|id| self.instruction_set(id));
                set.is_some_and(|set| set.family == SetFamily::DebugInfo)
            }
            _ => false,
        }
    }

    /// Whether there is an instruction here, which goes on with the operands of the one before.
    pub fn is_continuation(&self, index: InstructionIndex) -> bool {
        use Op::*;
        matches!(
            self.instructions.get(index).and_then(|instruction| instruction.op),
            Some(
                TypeStructContinuedINTEL
                    | ConstantCompositeContinuedINTEL
                    | SpecConstantCompositeContinuedINTEL
            )
        )
    }

    /// The instruction whose span a cursor at `offset` touches.
    pub fn instruction_at(&self, offset: u32) -> Option<InstructionIndex> {
        let instructions = self.instructions.values().as_slice();
        let position = instructions.partition_point(|instruction| instruction.span.end < offset);
        let position = (position..instructions.len()).find(|&at| !instructions[at].is_made_up())?;
        instructions[position]
            .span
            .touches(offset)
            .then(|| InstructionIndex::from_u32(position as u32))
    }

    /// Whether something may be left out just before an instruction at one of these positions.
    pub fn has_gap_in(&self, positions: std::ops::Range<usize>) -> bool {
        let first = self.gaps.partition_point(|&gap| gap < positions.start);
        self.gaps.get(first).is_some_and(|&gap| gap < positions.end)
    }
}

/// The bytes of a literal string, up to its terminating zero.
pub(super) fn string_bytes(words: &[u32]) -> Vec<u8> {
    let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    bytes.truncate(memchr::memchr(0, &bytes).unwrap_or(bytes.len()));
    bytes
}

/// A literal string, which ends at its first zero.
pub(crate) fn string_words(text: &str) -> impl Iterator<Item = u32> {
    let bytes = text.split('\0').next().unwrap_or_default().as_bytes();
    (0..=bytes.len() / 4).map(|word| {
        u32::from_le_bytes(std::array::from_fn(|at| bytes.get(4 * word + at).copied().unwrap_or(0)))
    })
}
