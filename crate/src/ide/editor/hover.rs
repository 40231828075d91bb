//! What the word under the pointer is.

use super::{Editor, signature};
use crate::ide::Hover;
use crate::spirv::grammar::{Entry, Enumeration};
use crate::spirv::{Id, InstructionIndex, NumberType, Op, Operand, OperandKind};
use crate::validate::kinds;

const MOST_ANNOTATIONS: usize = 6;

impl Editor<'_> {
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let (span, (code, facts)) = match self.operand_at(offset) {
            Some((index, operand)) => (operand.span, self.about_operand(index, operand)?),
            None => {
                self.module.instruction_at(offset)?;
                let word = self.word_at(offset);
                let entry = Entry::opcode(word.of(self.text))?;
                (word, (signature::of_opcode(entry), vec![format!("opcode {}", entry.value())]))
            }
        };
        Some(Hover { range: self.lines.range(span), code, facts })
    }

    fn about_operand(
        &self,
        index: InstructionIndex,
        operand: &Operand,
    ) -> Option<(String, Vec<String>)> {
        if let Some(id) = operand.id() {
            return Some(self.about_id(id));
        }
        let mut code = String::new();
        let facts = match operand.kind {
            OperandKind::Enumerant(enumeration) => about_enumerant(enumeration, operand.word()),
            OperandKind::Number(number_type) => {
                about_number(number_type, self.module.bits(operand))
            }
            OperandKind::ExtendedOpcode => {
                let extended = self.module.extended(index)?;
                let entry =
                    self.module.instruction_set(extended.set)?.instruction(extended.number)?;
                let import =
                    self.module.definition(extended.set).map(|import| self.summary(import));
                let facts =
                    [format!("extended instruction {}", extended.number)].into_iter().chain(import);
                return Some((
                    format!("{} {}", entry.name(), signature::of_parameters(entry)),
                    facts.collect(),
                ));
            }
            _ => return None,
        };
        self.module.write_literal(index, operand, &mut code);
        Some((crate::spirv::shorten(&code), facts))
    }

    /// The instruction that defines an id, and then its uses, its type and its annotations.
    pub fn about_id(&self, id: Id) -> (String, Vec<String>) {
        let module = self.module;
        let Some(definition) = module.definition(id) else {
            return (module.name(id).into(), vec!["nothing defines it".into()]);
        };
        let (mut uses, mut annotations) = (0, Vec::new());
        for (index, operand) in
            self.mentions(id).filter(|(_, operand)| operand.kind != OperandKind::Result)
        {
            let annotates = module[index]
                .op
                .is_some_and(|op| matches!(op, Op::Name | Op::MemberName) || op.is_annotation());
            if !annotates || operand.span != module.arguments(index)[0].span {
                uses += 1;
            } else if annotations.len() < MOST_ANNOTATIONS {
                annotations.push(self.summary(index));
            }
        }
        let kind = kinds::of_result(module, definition).described();
        let line = self.lines.line(module[definition].span.start);
        let used = match uses {
            0 => "never used".into(),
            1 => "used once".into(),
            _ => format!("used {uses} times"),
        };
        let mut facts = vec![format!("{kind}, defined on line {line} and {used}")];
        let type_definition = module.type_of(id).and_then(|type_id| module.definition(type_id));
        facts.extend(type_definition.map(|index| format!("type: {}", self.summary(index))));
        facts.extend(annotations);
        (self.summary(definition), facts)
    }
}

fn about_enumerant(enumeration: Enumeration, word: u32) -> Vec<String> {
    let name = enumeration.name();
    let value =
        if enumeration.is_mask() { format!("{name} {word:#x}") } else { format!("{name} {word}") };
    let with_parameters =
        enumeration.parts(word).flatten().filter(|entry| !entry.slots().is_empty());
    let parameters = with_parameters
        .map(|entry| format!("{} takes {}", entry.name(), signature::of_parameters(entry)));
    [value].into_iter().chain(parameters).collect()
}

fn about_number(number_type: NumberType, bits: u64) -> Vec<String> {
    let width = number_type.width().min(64);
    let own_bits = bits << (64 - width) >> (64 - width);
    let mut facts = vec![format!("{}, with the bits {own_bits:#x}", number_type.description())];
    if let NumberType::Float(format) = number_type {
        let mut fact = String::from("value: ");
        format.write_shortest(bits, &mut fact);
        facts.push(fact);
    }
    facts
}
