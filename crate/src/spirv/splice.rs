//! Adds instructions that the input does not have. They have empty spans, where they would stand.

use cranelift_entity::EntityRef;

use super::grammar::Enumeration;
use super::{Id, Module, NumberType, Op, Operand, OperandKind};
use crate::text::Span;

pub(crate) struct MadeUp {
    /// The position of the instruction that it goes before.
    pub before: usize,
    /// Where it stands in the text.
    pub offset: u32,
    pub op: Op,
    pub operands: Vec<Part>,
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Type(Id),
    Result(Id),
    Id(Id),
    /// A mask with no bit set.
    None(Enumeration),
    Case(u32),
}

impl Module {
    /// `name` has its `%`, and is no other id's.
    pub fn make_up_id(&mut self, name: &str) -> Id {
        let id = self.add_id(self.ids.len() as u32 + 1);
        let start = self.names.len();
        self.names.push_str(name);
        self.ids[id].name = Span::new(start, self.names.len());
        id
    }

    /// `added` is in the order that it is to have.
    pub fn splice(&mut self, added: &[MadeUp]) {
        let instructions = std::mem::take(&mut self.instructions);
        let operands = std::mem::take(&mut self.operands);
        self.ids.values_mut().for_each(|id| id.definition = None);
        for gap in &mut self.gaps {
            *gap += added.partition_point(|made| made.before <= *gap);
        }
        let mut added = added.iter().peekable();
        for (index, shown) in &instructions {
            while let Some(made) = added.next_if(|made| made.before <= index.index()) {
                self.add_made_up(made);
            }
            self.operands
                .extend(&operands[shown.operands.start as usize..shown.operands.end as usize]);
            let moved = self.close_instruction(shown.opcode, shown.damaged, shown.span);
            debug_assert_eq!(self[moved].result, shown.result);
        }
        added.for_each(|made| self.add_made_up(made));
    }

    fn add_made_up(&mut self, made: &MadeUp) {
        let span = Span { start: made.offset, end: made.offset };
        for &part in &made.operands {
            let (kind, value) = match part {
                Part::Type(id) => (OperandKind::ResultType, id.as_u32()),
                Part::Result(id) => (OperandKind::Result, id.as_u32()),
                Part::Id(id) => (OperandKind::Id, id.as_u32()),
                Part::None(enumeration) => (OperandKind::Enumerant(enumeration), 0),
                Part::Case(literal) => {
                    self.words.push(literal);
                    (OperandKind::Number(NumberType::WORD), self.words.len() as u32 - 1)
                }
            };
            self.operands.push(Operand::new(kind, value, span));
        }
        self.close_instruction(made.op as u16, false, span);
    }
}
