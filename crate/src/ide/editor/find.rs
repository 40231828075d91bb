//! Go-to: finds the place that another tool's message cites.

use super::Editor;
use crate::spirv::{Id, InstructionIndex, Op, parse_word};
use crate::text::Span;

const HEADER_BYTES: usize = 20;

impl Editor<'_> {
    /// The place of one of these:
    ///
    /// - an id by its name or its OpName: `%sum`, `sum`;
    /// - an id by its number: `%12`, `12`, or as `spirv-val` cites one, `'12[%sum]'`;
    /// - an instruction by its position from 1, which `spirv-val` calls a line: `line 59`, `#59`;
    /// - an instruction by an offset in the binary: `0x4c8`, `byte 1224`, `word 306`.
    pub fn find(&self, query: &str) -> Option<Span> {
        let query = query.trim().trim_start_matches("error:").trim_matches([' ', '\'', '"', '`']);
        let number_after = |label: &str| {
            let digits = query.strip_prefix(label)?.trim_start();
            parse_word(digits.split([':', ' ']).next()?).map(|number| number as usize)
        };
        if let Some(position) = ["line ", "instruction ", "#"].into_iter().find_map(number_after) {
            let instructions = self.module.instructions.values().as_slice();
            return Some(instructions.get(position.checked_sub(1)?)?.span);
        }
        let offset = (number_after("").filter(|_| query.starts_with("0x")))
            .or_else(|| number_after("byte "))
            .or_else(|| number_after("word ")?.checked_mul(4));
        if let Some(offset) = offset {
            return self.instruction_at_byte(offset).map(|index| self.module[index].span);
        }
        let id = self.cited_id(query)?;
        self.definition_span(id).or_else(|| Some(self.mentions(id).next()?.1.span))
    }

    fn cited_id(&self, query: &str) -> Option<Id> {
        let Some((number, name)) = query.strip_suffix(']').and_then(|rest| rest.split_once("[%"))
        else {
            let name = query.strip_prefix('%').unwrap_or(query);
            return self.id_named(name).or_else(|| self.id_numbered(name));
        };
        // A disassembly keeps the numbers of the binary that the tool saw. Any other text was
        // numbered afresh on its way there, so that `%12` in it need not be id 12.
        let is_renumbered = number == name && !self.text.contains("; Bound: ");
        self.id_named(name).filter(|_| !is_renumbered).or_else(|| self.id_numbered(number))
    }

    fn id_named(&self, name: &str) -> Option<Id> {
        let module = self.module;
        self.id_spelt(&format!("%{name}")).or_else(|| {
            module.instructions.iter().find_map(|(index, instruction)| {
                let (target, string) = match (instruction.op?, module.arguments(index)) {
                    (Op::Name, [target, string]) | (Op::EntryPoint, [_, target, string, ..]) => {
                        (target, string)
                    }
                    _ => return None,
                };
                target.id().filter(|_| module.string(string) == name)
            })
        })
    }

    fn id_numbered(&self, digits: &str) -> Option<Id> {
        let number: u32 = digits.parse().ok()?;
        self.module.ids.keys().find(|&id| self.module.ids[id].number == number)
    }

    fn instruction_at_byte(&self, offset: usize) -> Option<InstructionIndex> {
        let (offset, mut end) = (offset.checked_sub(HEADER_BYTES)?, 0);
        self.module.instructions.keys().find(|&index| {
            end += 4 * self.module.word_count(index);
            offset < end
        })
    }
}
