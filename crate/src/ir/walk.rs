//! Visits a tree in the order of the text, with no stack: each step follows a link.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::{BlockId, ControlId, FunctionId, InstructionId, Kind, Module, Owner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Enter(BlockId),
    /// For a control, the events of its blocks follow, and then `Close`.
    Instruction(InstructionId),
    Leave(BlockId),
    Close(ControlId),
}

pub(crate) struct Walk<'a> {
    module: &'a Module,
    next: Option<Event>,
    /// The functions whose bodies are still to come.
    functions: Range<usize>,
}

impl Iterator for Walk<'_> {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        while self.next.is_none() {
            self.next = self.module.body(FunctionId::new(self.functions.next()?)).map(Event::Enter);
        }
        let event = self.next?;
        self.next = self.module.event_after(event);
        Some(event)
    }
}

impl Module {
    /// The events of the root block or of a function's body.
    pub(crate) fn walk(&self, top: BlockId) -> Walk<'_> {
        Walk { module: self, next: Some(Event::Enter(top)), functions: 0..0 }
    }

    /// The events of the root block, then of each function's body.
    pub(crate) fn walk_all(&self) -> Walk<'_> {
        Walk { functions: 0..self.functions.len(), ..self.walk(BlockId::ROOT) }
    }

    #[inline(always)]
    fn event_after(&self, event: Event) -> Option<Event> {
        let past = |instruction: InstructionId| {
            let data = &self.instructions[instruction];
            data.next.map(Event::Instruction).or(data.block.map(Event::Leave))
        };
        match event {
            Event::Enter(block) => Some(
                self.blocks[block].first.expand().map_or(Event::Leave(block), Event::Instruction),
            ),
            Event::Instruction(instruction) => match self.kind(instruction) {
                Kind::Control(control) => Some(
                    self.blocks(control)
                        .first()
                        .map_or(Event::Close(control), |&block| Event::Enter(block)),
                ),
                _ => past(instruction),
            },
            Event::Leave(block) => match self.owner(block) {
                Owner::Control(control) => Some(
                    self.blocks[block].sibling.expand().map_or(Event::Close(control), Event::Enter),
                ),
                Owner::Module | Owner::Function(_) => None,
            },
            Event::Close(control) => past(self.control_instruction(control)),
        }
    }
}
