//! Reads one operand as the kind that the grammar expects there.

use super::lexer::TokenKind;
use super::{Assembler, Head, Reported};
use crate::spirv::append::LiteralType;
use crate::spirv::grammar::{self, Entry, Enumeration, InstructionSet, Kind, Table};
use crate::spirv::literal::parse_word;
use crate::spirv::module::Meaning;
use crate::spirv::{FloatFormat, Id, NumberType, Operand, OperandKind, codes};
use crate::text::Span;

impl Assembler<'_> {
    /// Takes the token only if it is what the grammar expects.
    #[inline(never)]
    pub(super) fn operand(&mut self, head: Head) -> Result<(), Reported> {
        let Some(kind) = self.expected.advance() else { return Err(self.extra_operand(head)) };
        let span = self.token.span;
        match (kind, self.token.kind) {
            (Kind::ResultType, TokenKind::Id) => self.push_id(OperandKind::ResultType, span),
            (Kind::Id | Kind::IdAndId | Kind::IdAndInteger, TokenKind::Id) => {
                self.push_id(OperandKind::Id, span);
            }
            (Kind::String, TokenKind::String) => self.string(span)?,
            (Kind::Integer, TokenKind::Word) => {
                let word = self.parse_number(NumberType::WORD, span)?;
                self.push_word(OperandKind::Integer, word as u32, span);
            }
            (Kind::Float, TokenKind::Word) => {
                self.number(NumberType::Float(FloatFormat::F32), span)?
            }
            (Kind::Constant | Kind::Case, TokenKind::Word) => self.typed_number(kind, span)?,
            (Kind::Enumerant(enumeration), TokenKind::Word) => self.enumerant(enumeration, span)?,
            (Kind::ExtendedOpcode, TokenKind::Word) => self.extended_opcode(span)?,
            (Kind::Opcode, TokenKind::Word) => {
                let operation = self.look_up(Table::OPCODES, kind, span)?;
                self.expected.start(operation.argument_slots());
                self.push_word(OperandKind::Opcode, operation.value(), span);
            }
            _ => return Err(self.wrong_operand(head, kind)),
        }
        self.take();
        Ok(())
    }

    /// Whether the instruction is complete, and a line starts here that cannot continue it. The
    /// fault is then that line's own.
    pub(super) fn at_stray_line(&self) -> bool {
        if !self.token.starts_line {
            return false;
        }
        let word = self.token.span.of(self.text);
        match (self.expected.peek().map(|slot| slot.kind), self.token.kind) {
            (None, _) => true,
            _ if self.expected.required().is_some() => false,
            (_, TokenKind::Immediate) => false,
            (Some(Kind::Enumerant(enumeration)), TokenKind::Word) => {
                word.split('|').all(|part| enumeration.table().by_name(part).is_none())
            }
            (Some(Kind::Integer | Kind::Case), TokenKind::Word) => !looks_numeric(word),
            (Some(Kind::Id | Kind::IdAndId | Kind::IdAndInteger), TokenKind::Id) => false,
            (Some(Kind::String), TokenKind::String | TokenKind::BrokenString) => false,
            _ => true,
        }
    }

    /// A backslash stands for the character after it, whichever that is.
    pub(super) fn string(&mut self, span: Span) -> Result<(), Reported> {
        let quoted = span.of(self.text).as_bytes();
        let start = self.module.words.len();
        let mut bytes = quoted[1..quoted.len() - 1].iter();
        let (mut word, mut shift) = (0, 0);
        while let Some(&byte) = bytes.next() {
            let byte = if byte == b'\\' { bytes.next().copied().unwrap_or(byte) } else { byte };
            if byte == 0 {
                return Err(self.error(
                    codes::BAD_STRING,
                    span,
                    "a string cannot hold a zero byte".into(),
                ));
            }
            word |= u32::from(byte) << shift;
            shift = (shift + 8) % 32;
            if shift == 0 {
                self.module.words.push(std::mem::take(&mut word));
            }
        }
        self.module.words.push(word);
        self.push_literal(OperandKind::String, start, span);
        Ok(())
    }

    fn typed_number(&mut self, kind: Kind, span: Span) -> Result<(), Reported> {
        let number_type = match self.module.literal_type() {
            LiteralType::Number(number_type) => number_type,
            LiteralType::NotNumeric(type_id) => {
                let name = self.module.name(type_id);
                let message =
                    format!("a literal needs an integer or a float type, and {name} is neither");
                return Err(self.error(codes::BAD_NUMBER, span, message));
            }
            LiteralType::Unresolved => {
                let source = self.module.open_operands().first().and_then(Operand::id);
                let need = match kind {
                    Kind::Case => "an integer whose type is known",
                    _ => "an integer or a float type",
                };
                self.refuse_to_guess(source, need, span)?;
                let Some(number_type) = guess_type(span.of(self.text)) else {
                    return Err(self.error(
                        codes::BAD_NUMBER,
                        span,
                        format!("{} is no number", self.quote(span)),
                    ));
                };
                number_type
            }
        };
        self.number(number_type, span)
    }

    /// A reading goes on without the definition of `id`, and validation then reports that. Words
    /// cannot be made without it.
    fn refuse_to_guess(&mut self, id: Option<Id>, need: &str, span: Span) -> Result<(), Reported> {
        let Some(id) = id.filter(|_| self.binary.is_some()) else { return Ok(()) };
        if self.module.definition(id).is_some_and(|definition| self.module[definition].damaged) {
            return Err(Reported);
        }
        let (word, name) = (self.quote(span), self.module.name(id));
        let message = format!("to encode {word}, an earlier line must define {name} as {need}");
        Err(self.error(codes::CANNOT_ENCODE, span, message))
    }

    fn number(&mut self, number_type: NumberType, span: Span) -> Result<(), Reported> {
        let bits = self.parse_number(number_type, span)?;
        let start = self.module.words.len();
        self.module.words.extend(&[bits as u32, (bits >> 32) as u32][..number_type.word_count()]);
        self.push_literal(OperandKind::Number(number_type), start, span);
        Ok(())
    }

    fn parse_number(&mut self, number_type: NumberType, span: Span) -> Result<u64, Reported> {
        number_type.parse(span.of(self.text)).ok_or_else(|| self.bad_number(number_type, span))
    }

    fn enumerant(&mut self, enumeration: Enumeration, span: Span) -> Result<(), Reported> {
        let (table, kind) = (enumeration.table(), Kind::Enumerant(enumeration));
        let mut value = 0;
        if enumeration.is_mask() {
            let mut start = span.start as usize;
            for bit in span.of(self.text).split('|') {
                value |= self.look_up(table, kind, Span::new(start, start + bit.len()))?.value();
                start += bit.len() + 1;
            }
        } else {
            value = self.look_up(table, kind, span)?.value();
        }
        self.expected.parameters(enumeration, value);
        self.push_word(OperandKind::Enumerant(enumeration), value, span);
        Ok(())
    }

    fn extended_opcode(&mut self, span: Span) -> Result<(), Reported> {
        let word = span.of(self.text);
        let set = match self.module.open_instruction_set() {
            Some((_, Some(set))) => set,
            Some((id, None)) => {
                self.refuse_to_guess(Some(id), "an instruction set", span)?;
                let set = InstructionSet::with_instruction(word);
                self.module.ids[id].meaning = set.map_or(self.module.ids[id].meaning, Meaning::Set);
                set.unwrap_or(InstructionSet::UNKNOWN)
            }
            None => InstructionSet::UNKNOWN,
        };
        let number = match (parse_word(word), set.table) {
            (Some(number), table) if table.is_none() || set.takes_only_ids => number,
            (_, Some(table)) => self.look_up(table, Kind::ExtendedOpcode, span)?.value(),
            (_, None) => {
                let message = format!(
                    "{} is no instruction of a known set: give its number",
                    self.quote(span)
                );
                return Err(self.error(codes::NO_SUCH_OPCODE, span, message));
            }
        };
        self.expected.start(set.slots(number).unwrap_or(grammar::ANY_IDS));
        self.push_word(OperandKind::ExtendedOpcode, number, span);
        Ok(())
    }

    fn look_up(&mut self, table: Table, kind: Kind, span: Span) -> Result<Entry, Reported> {
        table.by_name(span.of(self.text)).ok_or_else(|| self.no_such_name(table, kind, span))
    }

    pub(super) fn push_word(&mut self, kind: OperandKind, word: u32, span: Span) {
        self.module.operands.push(Operand::new(kind, word, span));
    }

    /// The literal's words are the module's last, from `start`. If they are too many to count,
    /// so are the instruction's.
    fn push_literal(&mut self, kind: OperandKind, start: usize, span: Span) {
        let length = u16::try_from(self.module.words.len() - start).unwrap_or(u16::MAX);
        self.module.operands.push(Operand { length, ..Operand::new(kind, start as u32, span) });
    }
}

pub(super) fn looks_numeric(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
}

/// The narrowest type that a number can have, going by its spelling alone.
pub(super) fn guess_type(word: &str) -> Option<NumberType> {
    use NumberType::{Float, Signed, Unsigned};
    let integers = [32, 64].into_iter().flat_map(|width| [Unsigned { width }, Signed { width }]);
    let mut types = integers.chain([Float(FloatFormat::F32), Float(FloatFormat::F64)]);
    types.find(|number_type| number_type.parse(word).is_some())
}
