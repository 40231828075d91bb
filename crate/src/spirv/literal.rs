//! Literals as text: how each is spelt, and what a spelling stands for.

use super::grammar::{self, Enumeration};
use super::{InstructionIndex, Module, NumberType, Operand, OperandKind};
use crate::text::push_short;

impl Module {
    /// Writes an operand that is no id as the assembly spells it, or else its words as numbers.
    pub fn write_literal(&self, index: InstructionIndex, operand: &Operand, out: &mut String) {
        if !self.write_spelling(index, operand, out) {
            self.write_words(operand, "", out);
        }
    }

    /// Writes nothing, and returns false, for a literal that no spelling would give back.
    fn write_spelling(&self, index: InstructionIndex, operand: &Operand, out: &mut String) -> bool {
        let word = operand.word();
        let name = match operand.kind {
            OperandKind::Number(_) if self.literal_words(operand).len() > 2 => return false,
            OperandKind::Number(number_type) => {
                number_type.write(self.bits(operand), out);
                return true;
            }
            OperandKind::String => {
                self.write_string(operand, out);
                return true;
            }
            OperandKind::Enumerant(enumeration) => return write_enumerant(enumeration, word, out),
            OperandKind::ExtendedOpcode => self.extended(index).and_then(|extended| {
                extended.name.filter(|_| {
                    self.instruction_set(extended.set).is_some_and(|set| !set.is_numbered)
                })
            }),
            OperandKind::Opcode => u16::try_from(word).ok().and_then(grammar::opcode_name),
            _ => None,
        };
        push_short(out, name.unwrap_or(itoa::Buffer::new().format(word)));
        true
    }

    /// Writes each word of a literal as a number after `prefix`.
    pub(super) fn write_words(&self, operand: &Operand, prefix: &str, out: &mut String) {
        for (position, &word) in self.encoding(operand).iter().enumerate() {
            out.push_str(if position == 0 { "" } else { " " });
            out.push_str(prefix);
            out.push_str(itoa::Buffer::new().format(word));
        }
    }

    fn write_string(&self, operand: &Operand, out: &mut String) {
        let string = self.string(operand);
        out.push('"');
        let mut written = 0;
        for at in memchr::memchr2_iter(b'"', b'\\', string.as_bytes()) {
            out.push_str(&string[written..at]);
            out.push('\\');
            written = at;
        }
        out.push_str(&string[written..]);
        out.push('"');
    }
}

fn write_enumerant(enumeration: Enumeration, word: u32, out: &mut String) -> bool {
    let start = out.len();
    for part in enumeration.parts(word) {
        let Some(entry) = part else {
            out.truncate(start);
            return false;
        };
        if out.len() > start {
            out.push('|');
        }
        push_short(out, entry.name());
    }
    true
}

impl NumberType {
    /// The type of a literal that is just a word.
    pub(super) const WORD: Self = Self::Unsigned { width: 32 };

    pub fn width(self) -> u32 {
        match self {
            Self::Unsigned { width } | Self::Signed { width } => width.into(),
            Self::Float(format) => format.width(),
        }
    }

    pub(super) fn word_count(self) -> usize {
        self.width().div_ceil(32) as usize
    }

    /// Whether the bits above the type's width are as the specification wants them.
    pub(super) fn is_canonical(self, bits: u64) -> bool {
        self.width() <= 64 && self.extend(bits) == bits
    }

    /// The bits of a literal of this type, if `text` is one.
    pub(super) fn parse(self, text: &str) -> Option<u64> {
        if let Self::Float(format) = self {
            return format.parse(text);
        }
        let unused = 64u32.checked_sub(self.width())?;
        let (negative, digits) = match text.strip_prefix('-') {
            Some(digits) => (true, digits),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        let (magnitude, radix) = parse_natural(digits)?;
        let all_ones = u64::MAX >> unused;
        let largest = match (self, negative) {
            (Self::Signed { .. }, true) => all_ones / 2 + 1,
            // Hex gives the bits themselves, the sign included.
            (Self::Signed { .. }, false) if radix != 16 => all_ones / 2,
            (_, true) => return None,
            (_, false) => all_ones,
        };
        let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
        (magnitude <= largest).then(|| self.extend(bits))
    }

    pub fn description(self) -> String {
        let kind = match self {
            Self::Unsigned { .. } => "unsigned integer",
            Self::Signed { .. } => "signed integer",
            Self::Float(_) => "float",
        };
        format!("{} {}-bit {kind}", if self.width() == 8 { "an" } else { "a" }, self.width())
    }

    fn write(self, bits: u64, out: &mut String) {
        let mut digits = itoa::Buffer::new();
        match self {
            Self::Unsigned { .. } => out.push_str(digits.format(bits)),
            Self::Signed { width: ..=32 } => out.push_str(digits.format(i64::from(bits as i32))),
            Self::Signed { .. } => out.push_str(digits.format(bits as i64)),
            Self::Float(format) => format.write(bits, out),
        }
    }

    /// Fills a number's last word with its sign if it is signed, and else with zeros.
    fn extend(self, bits: u64) -> u64 {
        let unused = 64 - self.width();
        let extended = match self {
            Self::Signed { .. } => ((bits << unused) as i64 >> unused) as u64,
            _ => bits << unused >> unused,
        };
        if self.width() <= 32 { extended & u64::from(u32::MAX) } else { extended }
    }
}

/// A word in decimal, hex or octal.
pub(crate) fn parse_word(text: &str) -> Option<u32> {
    NumberType::WORD.parse(text).map(|bits| bits as u32)
}

/// A number with no sign, as C writes it, and its radix.
fn parse_natural(text: &str) -> Option<(u64, u32)> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let value = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some((value, radix))
}

#[cfg(test)]
mod tests {
    use super::NumberType::{Signed, Unsigned};

    #[test]
    fn integers_must_fit_and_are_extended_by_their_sign() {
        for (number_type, text, bits) in [
            (Signed { width: 16 }, "0xffff", Some(0xffff_ffff)),
            (Signed { width: 16 }, "-32768", Some(0xffff_8000)),
            (Signed { width: 16 }, "32768", None),
            (Signed { width: 16 }, "010", Some(8)),
            (Signed { width: 48 }, "-1", Some(u64::MAX)),
            (Signed { width: 64 }, "-9223372036854775808", Some(1 << 63)),
            (Unsigned { width: 8 }, "+255", Some(255)),
            (Unsigned { width: 8 }, "256", None),
            (Unsigned { width: 32 }, "-1", None),
            (Unsigned { width: 32 }, "++1", None),
            (Unsigned { width: 128 }, "1", None),
        ] {
            assert_eq!(number_type.parse(text), bits, "{text}");
        }
    }
}
