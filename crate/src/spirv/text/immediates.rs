//! Instructions that are given as words: with `!` immediates, or as `OpUnknown(opcode, count)`.
//!
//! From the first immediate on, each token stands for its own words whatever the grammar expects.
//! The words go into a binary as they are, and are then read as a binary's would be.

use super::ids::Ids;
use super::lexer::TokenKind;
use super::operands::guess_type;
use super::{Assembler, Head, Reported};
use crate::spirv::grammar::Entry;
use crate::spirv::literal::parse_word;
use crate::spirv::words::{WordIds, Words};
use crate::spirv::{Id, Module, OperandKind, codes};
use crate::text::Span;

/// Where the module's last words came from.
struct Origins<'a> {
    first: usize,
    /// For each word from `first` on, its token, and the id that the token is.
    tokens: &'a [(Span, Option<Id>)],
    ids: &'a mut Ids,
    /// Whether ids are being numbered for a binary, which a bare word must not disturb.
    is_encoding: bool,
}

impl Assembler<'_> {
    #[inline(never)]
    pub(super) fn instruction_of_words(&mut self, head: Head) -> Result<(), Reported> {
        let is_unknown = head.entry.is_none() && self.end > head.start;
        let stated = if is_unknown { Some(self.unknown_header(head)?) } else { None };
        self.word_operands(head)?;

        let first_operand = self.module.first_open_operand();
        let operands = self.module.open_operands().iter();
        let count: usize = operands.map(|operand| usize::from(operand.length)).sum();
        let opcode = head.entry.map(Entry::value).or(stated.map(|(opcode, _)| opcode.into()));
        if opcode.is_some() {
            self.check_length(head, count)?;
        }
        if let Some((_, stated)) = stated.filter(|&(_, stated)| usize::from(stated) != count + 1) {
            let message = format!("OpUnknown states {stated} words, and has {}", count + 1);
            return Err(self.error(codes::BAD_WORD_COUNT, self.span_of(head), message));
        }

        let mut words = Vec::from_iter(opcode.map(|opcode| (count as u32 + 1) << 16 | opcode));
        let mut tokens = vec![(head.word, None); words.len()];
        for operand in self.module.open_operands() {
            match operand.id() {
                Some(id) => words.push(self.module.ids[id].number),
                None => words.extend(self.module.encoding(operand)),
            }
            tokens.resize(words.len(), (operand.span, operand.id()));
        }
        self.module.operands.truncate(first_operand);
        if let Some(binary) = &mut self.binary {
            binary.extend(&words);
        }
        self.read_words(head, &words, &tokens);
        Ok(())
    }

    /// The opcode and the word count.
    fn unknown_header(&mut self, head: Head) -> Result<(u16, u16), Reported> {
        let mut half_word_after = |punctuation: &str| {
            (self.token.span.of(self.text) == punctuation).then(|| self.take())?;
            let number = u16::try_from(parse_word(self.token.span.of(self.text))?).ok()?;
            self.take();
            Some(number)
        };
        let numbers = half_word_after("(").zip(half_word_after(","));
        let Some(numbers) = numbers.filter(|_| self.token.span.of(self.text) == ")") else {
            let message = "OpUnknown needs an opcode and a word count, as in OpUnknown(4096, 3)";
            return Err(self.error(codes::WRONG_OPERAND, head.word, message.into()));
        };
        self.take();
        Ok(numbers)
    }

    fn word_operands(&mut self, head: Head) -> Result<(), Reported> {
        let result_position = head.entry.and_then(Entry::result_position);
        loop {
            let is_next = result_position == Some(self.module.open_operands().len());
            if let Some(result) = head.result.filter(|_| is_next) {
                self.push_id(OperandKind::Result, result);
            }
            let starts_other =
                self.token.starts_line && self.end > head.start && self.at_stray_word();
            if self.at_instruction_start() || starts_other {
                return Ok(());
            }
            let span = self.token.span;
            let text = span.of(self.text);
            match self.token.kind {
                TokenKind::Id => self.push_id(OperandKind::Id, span),
                TokenKind::String => self.string(span)?,
                TokenKind::Immediate if let Some(word) = parse_word(&text[1..]) => {
                    self.push_word(OperandKind::Unknown, word, span);
                }
                TokenKind::Word if let Some(number_type) = guess_type(text) => {
                    let bits = number_type.parse(text).unwrap_or(0);
                    for &word in &[bits as u32, (bits >> 32) as u32][..number_type.word_count()] {
                        self.push_word(OperandKind::Unknown, word, span);
                    }
                }
                _ => return Err(self.not_a_word(head)),
            }
            self.take();
        }
    }

    /// The words may hold several instructions, if the first word was an immediate too.
    fn read_words(&mut self, head: Head, words: &[u32], tokens: &[(Span, Option<Id>)]) {
        let first = self.module.words.len();
        self.module.words.extend(words);
        let is_encoding = self.binary.is_some();
        let mut at = 0;
        while let Some(&word) = words.get(at) {
            let (opcode, stated) = (word as u16, (word >> 16) as usize);
            let ends_with_token = |next: &(Span, _)| next.0 != tokens[at + stated - 1].0;
            let has_more = stated > 0 && tokens.get(at + stated).is_some_and(ends_with_token);
            let count = if has_more { stated } else { words.len() - at };
            let ids = &mut Origins { first, tokens, ids: &mut self.ids, is_encoding };
            let (module, expected) = (&mut self.module, &mut self.expected);
            let reader =
                Words { module, ids, expected, at: first + at + 1, end: first + at + count };
            let mut fault = reader.read(opcode).err();
            if count != stated {
                let message =
                    format!("the first word counts {stated} words, and there are {count}");
                fault = Some((codes::BAD_WORD_COUNT, message));
            }

            let mut position = at + 1;
            let first_operand = self.module.first_open_operand();
            for operand in &mut self.module.operands[first_operand..] {
                let next = position + usize::from(operand.length);
                operand.span = tokens[position].0.to(tokens[next - 1].0);
                position = next;
            }
            let start = if at == 0 { head.start } else { tokens[at].0.start };
            let end = if at + count == words.len() { self.end } else { tokens[position - 1].0.end };
            let span = Span { start, end };
            self.module.close_instruction(opcode, fault.is_some(), span);
            // Making a binary that is wrong on purpose is what immediates are for.
            if let Some((code, message)) = fault.filter(|_| !is_encoding) {
                self.error(code, span, message);
            }
            at += count;
        }
    }
}

impl WordIds for Origins<'_> {
    fn id(&mut self, module: &mut Module, at: usize) -> Id {
        let number = module.words[at];
        match self.spelt(at).or_else(|| self.existing(module, at)) {
            Some(id) => id,
            None if self.is_encoding => module.add_id(0),
            None => self.ids.add(module, &format!("%{number}")),
        }
    }

    fn existing(&self, module: &Module, at: usize) -> Option<Id> {
        self.ids.get_numeric(module, module.words[at])
    }

    fn spelt(&self, at: usize) -> Option<Id> {
        self.tokens[at - self.first].1
    }
}
