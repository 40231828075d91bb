//! What an editor of assembly asks: what is here, what may be typed here, and where is this.
//!
//! The answers come from the module alone, so a text with faults gets them too.

mod complete;
mod find;
mod fit;
mod hover;
mod signature;
#[cfg(test)]
mod tests;

pub(crate) use find::Origin;

use super::References;
use crate::spirv::{Id, InstructionIndex, Module, Operand, OperandKind};
use crate::text::{Lines, Span};

pub(crate) struct Editor<'a> {
    pub text: &'a str,
    pub lines: &'a Lines,
    pub module: &'a Module,
}

impl<'a> Editor<'a> {
    /// The id at `offset`, as the assembly spells it.
    pub fn id_at(&self, offset: u32) -> Option<&'a str> {
        Some(self.module.name(self.operand_at(offset)?.1.id()?))
    }

    /// Every mention of an id.
    pub fn references(&self, name: &str) -> Option<References> {
        let id = self.id_spelt(name)?;
        let definition = self.definition_span(id);
        let uses = self.mentions(id).map(|(_, operand)| operand.span);
        Some(References {
            id: self.module.name(id).into(),
            definition: definition.map(|span| self.lines.range(span)),
            uses: uses
                .filter(|&span| Some(span) != definition)
                .map(|span| self.lines.range(span))
                .collect(),
        })
    }

    fn operand_at(&self, offset: u32) -> Option<(InstructionIndex, &Operand)> {
        let index = self.module.instruction_at(offset)?;
        Some((
            index,
            self.module.operands(index).iter().find(|operand| operand.span.touches(offset))?,
        ))
    }

    fn definition_span(&self, id: Id) -> Option<Span> {
        Some(self.module.result_span(self.module.definition(id)?))
    }

    fn mentions(&self, id: Id) -> impl Iterator<Item = (InstructionIndex, &Operand)> {
        self.module.instructions.keys().flat_map(move |index| {
            let operands = self.module.operands(index).iter();
            operands
                .filter(move |operand| operand.id() == Some(id))
                .map(move |operand| (index, operand))
        })
    }

    fn id_spelt(&self, name: &str) -> Option<Id> {
        self.module.ids.keys().find(|&id| self.module.name(id) == name)
    }

    /// The run of letters, digits and `_` that a cursor at `offset` touches, with its `%`.
    fn word_at(&self, offset: u32) -> Span {
        let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let (before, after) = self.text.split_at(offset as usize);
        let before = before.trim_end_matches(is_in_word);
        let start = before.strip_suffix('%').unwrap_or(before).len();
        Span::new(start, self.text.len() - after.trim_start_matches(is_in_word).len())
    }

    /// An instruction on one short line, however the text lays it out or wraps it.
    fn summary(&self, index: InstructionIndex) -> String {
        const MOST_OPERANDS: usize = 16;
        let module = self.module;
        let mut line =
            module[index].result.map_or(String::new(), |id| format!("{} = ", module.name(id)));
        line += &module.opcode_name(index);
        let mut operands =
            module.operands(index).iter().filter(|operand| operand.kind != OperandKind::Result);
        for operand in operands.by_ref().take(MOST_OPERANDS) {
            let mut word = operand.id().map_or(String::new(), |id| module.name(id).into());
            if operand.id().is_none() {
                module.write_literal(index, operand, &mut word);
            }
            line += &format!(" {}", crate::text::Escaped(&crate::spirv::shorten(&word)));
        }
        if module[index].damaged || operands.next().is_some() {
            line += " …";
        }
        line
    }
}
