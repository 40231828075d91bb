//! Reads one instruction's words by the grammar: those of a binary, or those that a text gives
//! as `!` immediates.
//!
//! Every word ends up in exactly one operand, whatever is wrong with it, so the instruction can
//! always be printed and encoded again.

use spirv_names::Op;

use super::append::LiteralType;
use super::codes;
use super::grammar::{self, Count, Entry, Enumeration, Expected, Kind, Slot, Table};
use super::module::string_bytes;
use super::{FloatFormat, Id, Module, NumberType, Operand, OperandKind};
use crate::diagnostic::Code;
use crate::text::Span;

/// Tells which id a word of [`Module::words`] is.
pub(super) trait WordIds {
    /// The id of a word that the grammar says is one.
    fn id(&mut self, module: &mut Module, at: usize) -> Id;
    /// The id that a word of unknown meaning would be, if the module has that id already.
    fn existing(&self, module: &Module, at: usize) -> Option<Id>;
    /// The id that the input itself shows the word to be.
    fn spelt(&self, at: usize) -> Option<Id>;
}

impl Slot {
    /// The kind of its operand, if that is exactly one id.
    #[inline(always)]
    pub(super) fn required_id(self) -> Option<OperandKind> {
        match (self.kind, self.count) {
            (Kind::ResultType, Count::One) => Some(OperandKind::ResultType),
            (Kind::Result, Count::One) => Some(OperandKind::Result),
            (Kind::Id, Count::One) => Some(OperandKind::Id),
            _ => None,
        }
    }
}

/// What is wrong with an instruction's words.
pub(super) type Fault = (Code, String);

/// The operands of one instruction: the words from `at` to `end`.
pub(super) struct Words<'a, I> {
    pub module: &'a mut Module,
    pub ids: &'a mut I,
    pub expected: &'a mut Expected,
    pub at: usize,
    pub end: usize,
}

impl<I: WordIds> Words<'_, I> {
    /// Pushes all the words as operands, with no spans, and leaves the instruction open.
    pub fn read(mut self, opcode: u16) -> Result<(), Fault> {
        let outcome = match grammar::instruction(opcode) {
            Some((_, entry)) => self.known_operands(entry),
            None => Ok(()),
        };
        while self.at < self.end {
            match self.ids.spelt(self.at) {
                Some(id) => self.push(OperandKind::Id, id.as_u32()),
                None => self.word(OperandKind::Unknown),
            }
        }
        outcome
    }

    /// Stops early, with no fault, where the grammar stops explaining the words.
    fn known_operands(&mut self, entry: Entry) -> Result<(), Fault> {
        // Most operands are ids that stand first and are required, which needs no bookkeeping.
        let mut slots = entry.slots();
        while self.at < self.end
            && let [first, rest @ ..] = slots
            && let Some(kind) = first.required_id()
        {
            self.id(kind);
            slots = rest;
        }
        self.expected.start(slots);
        let mut understood = true;
        while self.at < self.end {
            let Some(kind) = self.expected.advance() else {
                let extra = self.end - self.at;
                let words = if extra == 1 { "word" } else { "words" };
                let message = format!("Op{} has {extra} {words} too many", entry.name());
                return if understood { Err((codes::EXTRA_OPERAND, message)) } else { Ok(()) };
            };
            let word = self.module.words[self.at];
            match kind {
                Kind::ResultType => self.id(OperandKind::ResultType),
                Kind::Result => self.id(OperandKind::Result),
                Kind::Id | Kind::IdAndId | Kind::IdAndInteger => self.id(OperandKind::Id),
                Kind::Integer => self.word(OperandKind::Integer),
                Kind::Float => self.number(NumberType::Float(FloatFormat::F32), false)?,
                Kind::Constant | Kind::Case => self.typed_number(kind)?,
                Kind::String => self.string()?,
                Kind::Enumerant(enumeration) => {
                    self.word(OperandKind::Enumerant(enumeration));
                    if !self.expected.parameters(enumeration, word) {
                        understood = false;
                        self.mark_verbatim();
                        self.after_unknown_enumerant(entry, enumeration);
                    }
                }
                Kind::ExtendedOpcode => self.extended_instruction(word),
                Kind::Opcode => {
                    self.word(OperandKind::Opcode);
                    let Some(operation) = Table::OPCODES.by_value(word) else {
                        self.mark_verbatim();
                        return Ok(());
                    };
                    self.expected.start(operation.argument_slots());
                }
            }
        }
        self.expected.required().map_or(Ok(()), |kind| {
            let message = format!("Op{} ends where it needs {}", entry.name(), kind.description());
            Err((codes::MISSING_OPERAND, message))
        })
    }

    /// If the enumerant may have parameters, then what the words after it are cannot be told.
    fn after_unknown_enumerant(&mut self, instruction: Entry, enumeration: Enumeration) {
        if [Op::DecorateId as u32, Op::ExecutionModeId as u32].contains(&instruction.value()) {
            self.expected.start(grammar::ANY_IDS);
        } else if self.expected.required().is_none()
            && enumeration.table().entries().any(|entry| !entry.slots().is_empty())
        {
            self.expected.start(&[]);
        }
    }

    fn extended_instruction(&mut self, number: u32) {
        let set = self.module.open_instruction_set().and_then(|(_, set)| set);
        self.word(OperandKind::ExtendedOpcode);
        if let Some(slots) = set.and_then(|set| set.slots(number)) {
            return self.expected.start(slots);
        }
        if set.is_none_or(|set| set.table.is_some()) {
            self.mark_verbatim();
        }
        // Nearly every operand of every set is a value, so a word that names one is taken for it.
        while self.at < self.end {
            let existing = self.ids.existing(self.module, self.at);
            let value = existing.filter(|&id| self.module.type_of(id).is_some());
            match self.ids.spelt(self.at).or(value) {
                Some(id) => self.push(OperandKind::Id, id.as_u32()),
                None => self.word(OperandKind::Unknown),
            }
        }
    }

    fn typed_number(&mut self, kind: Kind) -> Result<(), Fault> {
        let rest = &self.module.words[self.at..self.end];
        let word_count = match self.module.literal_type() {
            LiteralType::Number(number_type) => return self.number(number_type, false),
            LiteralType::NotNumeric(_) => {
                let message = "a literal's type must be an integer or a float type".into();
                return Err((codes::BAD_NUMBER, message));
            }
            LiteralType::Unresolved if kind == Kind::Constant => rest.len(),
            LiteralType::Unresolved => match self.module.open_operands().get(2) {
                Some(first_case) => first_case.length.into(),
                // Read as 32-bit cases, 64-bit ones leave a word over, or give a label of 0.
                None if rest.len() % 2 == 1 || rest.get(1) == Some(&0) => 2,
                None => 1,
            },
        };
        let width = u16::try_from(word_count * 32).unwrap_or(u16::MAX);
        self.number(NumberType::Unsigned { width }, true)
    }

    fn number(&mut self, number_type: NumberType, is_guessed: bool) -> Result<(), Fault> {
        let length = number_type.word_count();
        if self.end - self.at < length {
            let message = format!("the instruction ends inside {}", number_type.description());
            return Err((codes::MISSING_OPERAND, message));
        }
        let operand = self.literal(OperandKind::Number(number_type), length);
        if is_guessed || !number_type.is_canonical(self.module.bits(&operand)) {
            self.mark_verbatim();
        }
        Ok(())
    }

    fn string(&mut self) -> Result<(), Fault> {
        let rest = &self.module.words[self.at..self.end];
        let Some(last) = rest.iter().position(|word| word.to_le_bytes().contains(&0)) else {
            let message = "the string runs to the instruction's end with no terminating zero";
            return Err((codes::BAD_STRING, message.into()));
        };
        let mut padding = rest[last].to_le_bytes().into_iter().skip_while(|&byte| byte != 0);
        let words = &rest[..=last];
        let is_well_formed = padding.all(|byte| byte == 0)
            && (words.iter().all(|word| word & 0x8080_8080 == 0)
                || str::from_utf8(&string_bytes(words)).is_ok());
        self.literal(OperandKind::String, last + 1);
        if !is_well_formed {
            self.mark_verbatim();
        }
        Ok(())
    }

    #[inline(always)]
    fn id(&mut self, kind: OperandKind) {
        let id = self.ids.id(self.module, self.at);
        self.push(kind, id.as_u32());
    }

    fn word(&mut self, kind: OperandKind) {
        self.push(kind, self.module.words[self.at]);
    }

    #[inline(always)]
    fn push(&mut self, kind: OperandKind, value: u32) {
        self.module.operands.push(Operand::new(kind, value, Span::default()));
        self.at += 1;
    }

    fn literal(&mut self, kind: OperandKind, length: usize) -> Operand {
        let first_word = Operand::new(kind, self.at as u32, Span::default());
        let operand = Operand { length: length as u16, ..first_word };
        self.module.operands.push(operand);
        self.at += length;
        operand
    }

    fn mark_verbatim(&mut self) {
        if let Some(operand) = self.module.operands.last_mut() {
            operand.verbatim = true;
        }
    }
}
