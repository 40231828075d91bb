//! The assembler: from plain assembly to a module, and on request to its words.
//!
//! An instruction that does not assemble is reported once and kept as damaged, and the next one
//! is read as if nothing had happened.

mod encode;
mod ids;
mod immediates;
pub(crate) mod lexer;
mod operands;
mod recover;

use spirv_names::Op;

use self::ids::Ids;
use self::lexer::{Lexer, Token, TokenKind};
use super::grammar::{Entry, Expected, Kind, Slot};
use super::{Id, Module, Operand, OperandKind, Version, codes};
use crate::diagnostic::{Finding, Findings};
use crate::text::Span;
use crate::{AssembleOptions, limits};

/// The most words that an instruction's first word can count.
const LONGEST_INSTRUCTION: usize = 0xffff;

/// A text with this many errors is not worth the time and memory of reading on.
const MOST_ERRORS: usize = 10_000;

/// The comment that stands for a part that is left out.
pub(crate) const GAP: &str = "; ...";

/// Reads `text`, past any faults.
pub(crate) fn parse(text: &str, findings: &mut Findings) -> Module {
    let mut assembler = Assembler::new(text, false, findings);
    assembler.instructions();
    assembler.finish()
}

/// Reads `text` if it is one module that assembles, and gives up at the first sign that it is not.
pub(crate) fn parse_if_plain(text: &str, findings: &mut Findings) -> Option<Module> {
    let mut trial = Findings::default();
    let mut assembler = Assembler::new(text, false, &mut trial);
    let mut memory_models = 0;
    while assembler.token.kind != TokenKind::End {
        assembler.instruction();
        let last = assembler.module.instructions.last();
        memory_models +=
            usize::from(last.is_some_and(|(_, last)| last.op == Some(Op::MemoryModel)));
        if memory_models > 1 || assembler.findings.error_count() > 0 {
            return None;
        }
    }
    let module = Some(assembler.finish()).filter(|module| !module.instructions.is_empty())?;
    findings.absorb(trial, &mut Some);
    Some(module)
}

/// The words of `text`, header included. They mean nothing if there are errors.
pub(super) fn encode(text: &str, options: &AssembleOptions, findings: &mut Findings) -> Vec<u32> {
    let mut assembler = Assembler::new(text, options.preserve_numeric_ids, findings);
    assembler.binary = Some(vec![0; super::binary::HEADER_WORDS]);
    assembler.instructions();
    let mut words = assembler.binary.take().unwrap_or_default();
    let module = assembler.finish();
    encode::fill_header(&mut words, &module, options.version, findings);
    words
}

struct Assembler<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token,
    /// The token after `token`.
    ahead: Token,
    /// Where the last token that was taken ends.
    end: u32,
    module: Module,
    ids: Ids,
    expected: Expected,
    /// The words so far, if words are wanted. Nothing that affects them may then be guessed.
    binary: Option<Vec<u32>>,
    findings: &'a mut Findings,
}

/// What has been read of an instruction before its operands.
#[derive(Clone, Copy)]
struct Head {
    start: u32,
    result: Option<Span>,
    /// The opcode's token, or what stands in its place.
    word: Span,
    /// The opcode, or the one that was most likely meant.
    entry: Option<Entry>,
}

/// The fault has been reported, and the instruction is to be closed as damaged.
struct Reported;

impl<'a> Assembler<'a> {
    fn new(text: &'a str, preserve_numbers: bool, findings: &'a mut Findings) -> Self {
        let mut lexer = Lexer::new(text);
        let (token, ahead) = (lexer.token(), lexer.token());
        let mut module = Module::default();
        // Enough for dense code, so that the tables seldom move. Room that stays unused costs little.
        module.instructions.reserve(text.len() / 24);
        module.operands.reserve(text.len() / 8);
        module.ids.reserve(text.len() / 40);
        if let Some((version, span)) = stated_version(&text[..token.span.start as usize]) {
            module.version = Some(version);
            if !version.is_known() {
                findings.add(version.unknown(span));
            }
        }
        let (ids, expected) = (Ids::new(text, preserve_numbers), Expected::default());
        Self { text, lexer, token, ahead, end: 0, module, ids, expected, binary: None, findings }
    }

    fn finish(mut self) -> Module {
        self.module.infer_results(&mut |module, word, _| self.ids.get_numeric(module, word));
        self.module.warn_of_unknowns(self.findings);
        let instructions = self.module.instructions.values().as_slice();
        let gaps = memchr::memmem::find_iter(self.text.as_bytes(), GAP).filter_map(|at| {
            let next = instructions.partition_point(|above| above.span.end as usize <= at);
            // Inside an instruction it is part of a string.
            instructions
                .get(next)
                .is_none_or(|below| at < below.span.start as usize)
                .then_some(next)
        });
        self.module.gaps = gaps.collect();
        self.module
    }

    fn instructions(&mut self) {
        while self.token.kind != TokenKind::End && self.findings.error_count() < MOST_ERRORS {
            self.instruction();
        }
        if self.token.kind != TokenKind::End {
            self.module.cut_short = true;
            let message =
                format!("after {MOST_ERRORS} errors, the text from here on is passed over");
            self.findings.add(Finding::note(codes::TEXT_PASSED_OVER, self.token.span, message));
        }
    }

    /// Takes at least one token.
    fn instruction(&mut self) {
        let Span { start, .. } = self.token.span;
        let mut head = Head { start, result: None, word: self.token.span, entry: None };
        if self.head(&mut head).and_then(|()| self.body(head)).is_err() {
            self.recover(head);
        }
    }

    fn head(&mut self, head: &mut Head) -> Result<(), Reported> {
        if self.token.kind == TokenKind::Id && self.at_instruction_start() {
            head.result = Some(self.take().span);
            self.equals_sign();
        } else if self.token.kind == TokenKind::Immediate {
            return Ok(());
        }
        if self.token.kind != TokenKind::Opcode {
            return Err(self.no_opcode(head));
        }
        head.word = self.take().span;
        head.entry = Entry::opcode(head.word.of(self.text));
        if head.entry.is_none() && head.word.of(self.text) != "OpUnknown" {
            return Err(self.no_such_opcode(head));
        }
        let has_result = head.entry.and_then(Entry::result_position).is_some();
        if has_result == head.result.is_some() { Ok(()) } else { Err(self.wrong_result(*head)) }
    }

    /// Takes the `=` after a result. If it is missing or cramped, the meaning is still plain.
    fn equals_sign(&mut self) {
        let result_end = self.end;
        let message = if self.token.kind == TokenKind::Equals {
            let sign = self.take().span;
            if result_end < sign.start
                && (sign.end < self.token.span.start || self.token.kind == TokenKind::End)
            {
                return;
            }
            "= needs a space on each side"
        } else {
            "= is missing between the result and the opcode"
        };
        let span = Span { start: result_end, end: self.token.span.start };
        self.findings.add(Finding::error(codes::EXPECTED_INSTRUCTION, span, message.into()));
    }

    fn body(&mut self, head: Head) -> Result<(), Reported> {
        let Some(entry) = head.entry else { return self.instruction_of_words(head) };
        let slots = self.leading_ids(head, entry.slots());
        self.expected.start(slots);
        loop {
            if let (Some(Kind::Result), Some(span)) = (self.expected.required(), head.result) {
                self.expected.advance();
                self.push_id(OperandKind::Result, span);
            }
            if self.at_instruction_start() || self.at_stray_line() {
                break;
            }
            if self.token.kind == TokenKind::Immediate {
                // With no operand left to stand for, an immediate starts the next instruction.
                if self.expected.peek().is_none() {
                    break;
                }
                return self.instruction_of_words(head);
            }
            self.operand(head)?;
        }
        if let Some(kind) = self.expected.required() {
            return Err(self.missing_operand(head, kind));
        }
        self.check_length(
            head,
            self.module.open_operands().iter().map(|operand| usize::from(operand.length)).sum(),
        )?;
        let index = self.module.close_instruction(entry.value() as u16, false, self.span_of(head));
        if let Some(words) = &mut self.binary {
            encode::instruction(&self.module, index, words, self.findings);
        }
        Ok(())
    }

    /// Takes the required ids that stand first, which most operands are, and gives the other slots.
    fn leading_ids(&mut self, head: Head, mut slots: &'static [Slot]) -> &'static [Slot] {
        while let [first, rest @ ..] = slots
            && let Some(kind) = first.required_id()
        {
            let span = match head.result {
                Some(span) if matches!(kind, OperandKind::Result) => span,
                _ if self.token.kind == TokenKind::Id && !self.at_instruction_start() => {
                    self.take().span
                }
                _ => break,
            };
            self.push_id(kind, span);
            slots = rest;
        }
        slots
    }

    fn check_length(&mut self, head: Head, operand_words: usize) -> Result<(), Reported> {
        if operand_words < LONGEST_INSTRUCTION {
            return Ok(());
        }
        let message = format!("an instruction can have at most {LONGEST_INSTRUCTION} words");
        Err(self.error(codes::BAD_WORD_COUNT, head.word, message))
    }

    /// Instructions need not keep to lines: each runs up to the next opcode or `%result =`.
    #[inline]
    fn at_instruction_start(&self) -> bool {
        match (self.token.kind, self.ahead.kind) {
            (TokenKind::Opcode | TokenKind::End, _) => true,
            (TokenKind::Id, TokenKind::Equals) => true,
            (TokenKind::Id, TokenKind::Opcode) => {
                let lacks_result =
                    || Entry::opcode(self.ahead.span.of(self.text))?.result_position();
                !self.ahead.starts_line && lacks_result().is_some()
            }
            _ => false,
        }
    }

    #[inline(never)]
    fn take(&mut self) -> Token {
        let token = self.token;
        (self.token, self.ahead) = (self.ahead, self.lexer.token());
        self.end = token.span.end;
        token
    }

    fn span_of(&self, head: Head) -> Span {
        Span { start: head.start, end: self.end }
    }

    fn push_id(&mut self, kind: OperandKind, span: Span) {
        let id = self.id(span);
        self.module.operands.push(Operand::new(kind, id.as_u32(), span));
    }

    #[inline]
    fn id(&mut self, span: Span) -> Id {
        self.ids.get(&self.module, span.of(self.text)).unwrap_or_else(|| self.new_id(span))
    }

    /// A bad spelling is reported where it first appears, and then serves like any other.
    #[inline(never)]
    fn new_id(&mut self, span: Span) -> Id {
        let name = span.of(self.text);
        if name.len() == 1
            || !name[1..].bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            let message =
                format!("{} is no id: after the % come letters, digits and _", self.quote(span));
            self.error(codes::BAD_ID, span, message);
        }
        if self.module.ids.len() + 1 == limits::ID_BOUND as usize {
            let message = format!("this id takes the bound past its limit of {}", limits::ID_BOUND);
            self.error(limits::BOUND_TOO_LARGE, span, message);
        }
        self.ids.add(&mut self.module, name)
    }
}

/// The version in the comments that a text starts with.
fn stated_version(comments: &str) -> Option<(Version, Span)> {
    let mut after_labels = comments.match_indices("Version:").filter_map(|(at, label)| {
        comments[..at].trim_end_matches([' ', '\t']).ends_with(';').then_some(at + label.len())
    });
    let rest = comments[after_labels.next()?..].trim_start_matches([' ', '\t']);
    let number = rest.split_ascii_whitespace().next()?;
    let (major, minor) = number.split_once('.')?;
    let version = Version { major: major.parse().ok()?, minor: minor.parse().ok()? };
    let start = comments.len() - rest.len();
    rest.starts_with(number).then(|| (version, Span::new(start, start + number.len())))
}
