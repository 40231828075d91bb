//! Visits a tree in the order of the text, with no stack: each step follows a link.

use super::{BlockId, ControlId, InstructionId, Kind, Module, Owner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Enter(BlockId),
    /// For a control, the events of its blocks follow, and then `Close`.
    Instruction(InstructionId),
    Leave(BlockId),
    Close(ControlId),
}

impl Module {
    /// The events of the root block or of a function's body.
    pub(crate) fn walk(&self, top: BlockId) -> impl Iterator<Item = Event> {
        std::iter::successors(Some(Event::Enter(top)), |&event| self.event_after(event))
    }

    /// The root block, then each function's body.
    pub(crate) fn top_blocks(&self) -> impl Iterator<Item = BlockId> {
        std::iter::once(BlockId::ROOT)
            .chain(self.functions().filter_map(|function| self.body(function)))
    }

    /// The events of the whole module.
    pub(crate) fn walk_all(&self) -> impl Iterator<Item = Event> {
        self.top_blocks().flat_map(|top| self.walk(top))
    }

    pub(crate) fn event_after(&self, event: Event) -> Option<Event> {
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
