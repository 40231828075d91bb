//! Says why an instruction does not assemble, and finds where the next one starts.

use super::lexer::TokenKind;
use super::operands::{guess_type, looks_numeric};
use super::{Assembler, Head, Reported};
use crate::diagnostic::{Code, Finding};
use crate::spirv::grammar::{Entry, Enumeration, Kind, Table};
use crate::spirv::{NumberType, Operand, OperandKind, codes, shorten, suggest};
use crate::text::Span;

/// The hint for a name that is close to none: a binary has its number, which is enough to read on.
const IF_NEWER: &str = "; if it is newer than this grammar, give the binary, which can be read";

impl Assembler<'_> {
    /// Closes the instruction as damaged. It keeps its result and the ids that it mentions.
    #[inline(never)]
    pub(super) fn recover(&mut self, mut head: Head) {
        loop {
            // A stray word before an opcode takes that instruction with it, rather than leave it
            // to fail for want of a result.
            let on_same_line = !self.token.starts_line || self.end <= head.start;
            if self.token.kind == TokenKind::Opcode && on_same_line && head.entry.is_none() {
                head.entry = Entry::opcode(self.token.span.of(self.text));
            } else if self.at_instruction_start() || (!on_same_line && self.at_stray_word()) {
                break;
            }
            let token = self.take();
            if token.kind == TokenKind::Id {
                self.push_id(OperandKind::Id, token.span);
            }
        }

        let first = self.module.first_open_operand();
        let mut ids = self.module.operands.split_off(first);
        ids.retain(|operand| operand.id().is_some() && operand.kind != OperandKind::Result);
        let has_type =
            head.entry.and_then(Entry::result_position) == Some(1) && head.result.is_some();
        let (result_type, others) = ids.split_at(usize::from(has_type).min(ids.len()));
        let as_kind = |kind| move |operand: &Operand| Operand { kind, ..*operand };
        self.module.operands.extend(result_type.iter().map(as_kind(OperandKind::ResultType)));
        if let Some(result) = head.result {
            self.push_id(OperandKind::Result, result);
        }
        self.module.operands.extend(others.iter().map(as_kind(OperandKind::Id)));
        let opcode = head.entry.map_or(0, |entry| entry.value() as u16);
        self.module.close_instruction(opcode, true, self.span_of(head));
    }

    /// Whether the token is a word that is no number. At the start of a line, that is taken for a
    /// new fault and not for more of the instruction above.
    pub(super) fn at_stray_word(&self) -> bool {
        self.token.kind == TokenKind::Word && !looks_numeric(self.token.span.of(self.text))
    }

    pub(super) fn error(&mut self, code: Code, span: Span, message: String) -> Reported {
        self.findings.add(Finding::error(code, span, message));
        Reported
    }

    /// The user's text, fit to stand in a message.
    pub(super) fn quote(&self, span: Span) -> String {
        match span.of(self.text) {
            "" => "nothing".into(),
            text if text.starts_with(['%', '"'])
                || text.bytes().all(|byte| byte.is_ascii_alphanumeric()) =>
            {
                shorten(text)
            }
            text => format!("`{}`", shorten(text)),
        }
    }

    pub(super) fn no_opcode(&mut self, head: &mut Head) -> Reported {
        if let Some(result) = head.result
            && (self.at_instruction_start() || self.token.starts_line)
        {
            let message = format!("an opcode must follow {} =", self.quote(result));
            return self.error(codes::EXPECTED_INSTRUCTION, self.span_of(*head), message);
        }
        head.word = self.token.span;
        let word = head.word.of(self.text);
        let bare = word.strip_prefix("op").or(word.strip_prefix("OP")).or(word.strip_prefix("Op"));
        head.entry = Table::OPCODES.by_name(word).or_else(|| self.nearest(Table::OPCODES, bare?));
        let hint = match head.entry {
            Some(entry) => format!("; did you mean Op{}?", entry.name()),
            None if word.starts_with(['/', '#']) => "; a comment starts with ;".into(),
            None if self.ahead.kind == TokenKind::Equals => "; an id starts with %".into(),
            None => String::new(),
        };
        let wanted = if head.result.is_some() { "an opcode" } else { "an instruction" };
        let message = format!("expected {wanted}, found {}{hint}", self.quote(head.word));
        self.error(codes::EXPECTED_INSTRUCTION, head.word, message)
    }

    pub(super) fn no_such_opcode(&mut self, head: &mut Head) -> Reported {
        head.entry = self.nearest(Table::OPCODES, &head.word.of(self.text)[2..]);
        let hint = head.entry.map(|entry| format!("; did you mean Op{}?", entry.name()));
        let message = format!(
            "there is no opcode {}{}",
            self.quote(head.word),
            hint.as_deref().unwrap_or(IF_NEWER)
        );
        self.error(codes::NO_SUCH_OPCODE, head.word, message)
    }

    pub(super) fn wrong_result(&mut self, head: Head) -> Reported {
        let opcode = head.word.of(self.text);
        let Some(result) = head.result else {
            let message = format!("{opcode} needs a result, as in %name = {opcode}");
            return self.error(codes::MISSING_RESULT, head.word, message);
        };
        let message = format!("{opcode} has no result to give to {}", self.quote(result));
        self.error(codes::UNEXPECTED_RESULT, result, message)
    }

    pub(super) fn missing_operand(&mut self, head: Head, kind: Kind) -> Reported {
        let message =
            format!("{} ends where it needs {}", head.word.of(self.text), kind.description());
        self.error(codes::MISSING_OPERAND, self.span_of(head), message)
    }

    pub(super) fn extra_operand(&mut self, head: Head) -> Reported {
        let (opcode, found) = (head.word.of(self.text), self.quote(self.token.span));
        let message = format!("{opcode} takes no more operands, and {found} follows");
        self.error(codes::EXTRA_OPERAND, self.token.span, message)
    }

    pub(super) fn wrong_operand(&mut self, head: Head, kind: Kind) -> Reported {
        let span = self.token.span;
        let found = match self.token.kind {
            TokenKind::BrokenString => return self.broken_string(),
            TokenKind::Id => "the id ",
            TokenKind::String => "the string ",
            TokenKind::Word if guess_type(span.of(self.text)).is_some() => "the number ",
            _ => "",
        };
        let name = format!("%{}", span.of(self.text));
        let wants_id =
            matches!(kind, Kind::ResultType | Kind::Id | Kind::IdAndId | Kind::IdAndInteger);
        let hint = match self.ids.get(&self.module, &name) {
            Some(_) if wants_id => format!("; did you mean {}?", shorten(&name)),
            _ => String::new(),
        };
        let (opcode, wanted) = (head.word.of(self.text), kind.description());
        let message =
            format!("{opcode} needs {wanted} here, not {found}{}{hint}", self.quote(span));
        self.error(codes::WRONG_OPERAND, span, message)
    }

    pub(super) fn not_a_word(&mut self, head: Head) -> Reported {
        let found = self.quote(self.token.span);
        let (code, message) = match self.token.kind {
            TokenKind::BrokenString => return self.broken_string(),
            TokenKind::Immediate if self.end <= head.start => {
                (codes::EXPECTED_INSTRUCTION, format!("expected an instruction, found {found}"))
            }
            TokenKind::Immediate => (codes::BAD_NUMBER, format!("{found} is no 32-bit word")),
            _ => (
                codes::WRONG_OPERAND,
                format!("among immediates an operand is a number, a string or an id, not {found}"),
            ),
        };
        self.error(code, self.token.span, message)
    }

    fn broken_string(&mut self) -> Reported {
        let message = "this string has no closing quote with a space or the line's end after it";
        self.error(codes::BAD_STRING, self.token.span, message.into())
    }

    pub(super) fn bad_number(&mut self, number_type: NumberType, span: Span) -> Reported {
        let word = span.of(self.text).trim_start_matches(['-', '+']).to_ascii_lowercase();
        let hint = match number_type {
            _ if number_type.width() > 64 => "; give its words as ! immediates",
            NumberType::Float(_) if word.starts_with("inf") || word.starts_with("nan") => {
                "; infinity and NaN are hex floats, such as 0x1p+128 and 0x1.8p+128 in 32 bits"
            }
            _ => "",
        };
        let message = format!("{} is not {}{hint}", self.quote(span), number_type.description());
        self.error(codes::BAD_NUMBER, span, message)
    }

    pub(super) fn no_such_name(&mut self, table: Table, kind: Kind, span: Span) -> Reported {
        let word = span.of(self.text);
        let numbered =
            crate::spirv::literal::parse_word(word).and_then(|word| table.by_value(word));
        let elsewhere = || Enumeration::all().find(|other| other.table().by_name(word).is_some());
        let hint = match numbered.or_else(|| self.nearest(table, word)) {
            Some(entry) => format!("; did you mean {}?", entry.name()),
            None if let Some(other) = elsewhere() => {
                format!(", but {}", Kind::Enumerant(other).description())
            }
            None if word.starts_with(|first: char| first.is_ascii_alphabetic()) => IF_NEWER.into(),
            None => String::new(),
        };
        let (code, within) = match kind {
            Kind::Enumerant(_) => (codes::NO_SUCH_ENUMERANT, ""),
            Kind::ExtendedOpcode => (codes::NO_SUCH_OPCODE, " of this set"),
            _ => (codes::NO_SUCH_OPCODE, ""),
        };
        let message = format!("{} is not {}{within}{hint}", self.quote(span), kind.description());
        self.error(code, span, message)
    }

    fn nearest(&self, table: Table, word: &str) -> Option<Entry> {
        let candidates = table.entries().map(Entry::name);
        let nearest = || table.by_name(suggest(word, candidates)?);
        table.by_name(word).or_else(|| if self.findings.is_full() { None } else { nearest() })
    }
}
