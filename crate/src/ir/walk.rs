//! Visits a tree in the order of the text, with no stack: each step follows a link.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::{BlockId, ControlId, FunctionId, InstructionId, Kind, Module, Owner, Target};

/// A step of a [walk](Module::walk).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The start of a block.
    Enter(BlockId),
    /// An instruction. For a control, the events of its blocks follow, and then `Close`.
    Instruction(InstructionId),
    /// The end of a block.
    Leave(BlockId),
    /// The end of a control, where its results arrive.
    Close(ControlId),
}

impl Event {
    pub(crate) fn instruction(self) -> Option<InstructionId> {
        if let Self::Instruction(instruction) = self { Some(instruction) } else { None }
    }

    /// The target whose receivers get their values here.
    pub(crate) fn target(self) -> Option<Target> {
        match self {
            Self::Enter(block) => Some(Target::Block(block)),
            Self::Close(control) => Some(Target::After(control)),
            Self::Instruction(_) | Self::Leave(_) => None,
        }
    }
}

struct Walk<'a> {
    module: &'a Module,
    next: Option<Event>,
    /// The block at whose end it stops.
    top: BlockId,
    /// The functions whose bodies are still to come.
    functions: Range<usize>,
}

impl Iterator for Walk<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        while self.next.is_none() {
            self.next = self.module.body(FunctionId::new(self.functions.next()?)).map(Event::Enter);
        }
        let event = self.next?;
        self.next = self.module.event_after(event).filter(|_| event != Event::Leave(self.top));
        Some(event)
    }
}

impl Module {
    /// The events of a block and of all that is nested in it, in the order of the text.
    pub fn walk(&self, top: BlockId) -> impl Iterator<Item = Event> {
        self.walk_with_hidden(top).filter(|&event| self.shows(event))
    }

    pub(crate) fn walk_with_hidden(&self, top: BlockId) -> impl Iterator<Item = Event> {
        Walk { module: self, next: Some(Event::Enter(top)), top, functions: 0..0 }
    }

    /// The events of the root block, then of each function's body.
    pub(crate) fn walk_all(&self) -> impl Iterator<Item = Event> {
        let (top, functions) = (BlockId::ROOT, 0..self.functions.len());
        Walk { module: self, next: Some(Event::Enter(top)), top, functions }
            .filter(|&event| self.shows(event))
    }

    /// The instructions of a block and of all that is nested in it, in the order of the text.
    pub(crate) fn nested_instructions(&self, top: BlockId) -> impl Iterator<Item = InstructionId> {
        self.walk(top).filter_map(Event::instruction)
    }

    #[inline(always)]
    fn shows(&self, event: Event) -> bool {
        !matches!(event, Event::Instruction(instruction) if self.is_hidden(instruction))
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
