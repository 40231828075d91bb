//! Where each value is visible, as an interval of the text's order.
//!
//! Numbering the events of a walk makes visibility two comparisons. The numbers hold while no
//! instruction or block is added; new results and parameters need none.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::{
    BlockId, BlockRole, ControlId, Event, InstructionId, Kind, Module, Owner, Source, Target,
    ValueId,
};
use crate::table::table;

/// The number of an event. They start at 1.
pub(crate) type Time = u32;

#[derive(Clone, Copy, Default)]
struct BlockScope {
    start: Time,
    end: Time,
    depth: u32,
    parent: PackedOption<BlockId>,
    /// A farther ancestor, at skew-binary distances, so that a search upwards is logarithmic.
    jump: PackedOption<BlockId>,
}

pub(crate) struct Scopes {
    instructions: SecondaryMap<InstructionId, Time>,
    closes: SecondaryMap<ControlId, Time>,
    blocks: SecondaryMap<BlockId, BlockScope>,
}

impl Scopes {
    pub fn new(module: &Module) -> Self {
        let mut scopes = Self {
            instructions: table(module.instructions.len()),
            closes: table(module.controls.len()),
            blocks: table(module.blocks.len()),
        };
        for (time, event) in (1..).zip(module.walk_all()) {
            match event {
                Event::Enter(block) => scopes.enter(module, block, time),
                Event::Instruction(instruction) => scopes.instructions[instruction] = time,
                Event::Leave(block) => scopes.blocks[block].end = time,
                Event::Close(control) => scopes.closes[control] = time,
            }
        }
        scopes
    }

    fn enter(&mut self, module: &Module, block: BlockId, start: Time) {
        let control = module.control_of(Target::Block(block));
        let Some(parent) =
            control.and_then(|control| module.block_of(module.control_instruction(control)))
        else {
            self.blocks[block] = BlockScope { start, jump: block.into(), ..BlockScope::default() };
            return;
        };
        let above = self.blocks[parent];
        let far = self.blocks[above.jump.unwrap()];
        let even = above.depth - far.depth == far.depth - self.blocks[far.jump.unwrap()].depth;
        let jump = if even { far.jump } else { parent.into() };
        self.blocks[block] =
            BlockScope { start, end: 0, depth: above.depth + 1, parent: parent.into(), jump };
    }

    /// When an instruction reads its operands.
    pub fn time(&self, instruction: InstructionId) -> Time {
        self.instructions[instruction]
    }

    /// When a target's receivers get their values.
    pub fn arrival(&self, target: Target) -> Time {
        match target {
            Target::After(control) => self.closes[control],
            Target::Block(block) => self.blocks[block].start,
        }
    }

    /// The block that holds the control that owns `block`.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block].parent.expand()
    }

    /// Whether `time` is inside a block, at any depth.
    pub fn encloses(&self, block: BlockId, time: Time) -> bool {
        (self.blocks[block].start..=self.blocks[block].end).contains(&time)
    }

    /// Whether `time` is inside one of a control's blocks.
    pub fn control_encloses(&self, module: &Module, control: ControlId, time: Time) -> bool {
        self.time(module.control_instruction(control)) < time && time < self.closes[control]
    }

    /// The block at whose top level a value is defined, and when. None for a value that belongs to
    /// no block: a constant, a function, or what is left of a removed instruction.
    #[inline(always)]
    pub fn definition(&self, module: &Module, value: ValueId) -> Option<(BlockId, Time)> {
        match module.source(value) {
            Source::Result(instruction, _) => Some(match module.kind(instruction) {
                Kind::Control(control) => (module.block_of(instruction)?, self.closes[control]),
                _ => (module.block_of(instruction)?, self.time(instruction)),
            }),
            Source::BlockParameter(block, _) => Some((block, self.blocks[block].start)),
            Source::FunctionParameter(function, _) => {
                module.body(function).map(|body| (body, self.blocks[body].start))
            }
            Source::Function(_) | Source::Constant => None,
        }
    }

    /// Whether what `block` defines at its top level at `defined` can be used at `time`.
    #[inline(always)]
    pub fn sees(&self, module: &Module, (block, defined): (BlockId, Time), time: Time) -> bool {
        let end = match (module.role(block), module.owner(block)) {
            (BlockRole::Root, _) => Time::MAX,
            // A loop's later blocks see the top level of its earlier ones.
            (BlockRole::Initializer | BlockRole::Body, Owner::Control(control)) => {
                self.closes[control]
            }
            _ => self.blocks[block].end,
        };
        defined < time && time <= end
    }

    #[inline(always)]
    pub fn is_visible(&self, module: &Module, value: ValueId, time: Time) -> bool {
        match module.source(value) {
            Source::Function(_) | Source::Constant => true,
            _ => self
                .definition(module, value)
                .is_some_and(|definition| self.sees(module, definition, time)),
        }
    }

    /// The outermost of `block` and its ancestors of which `holds` is true. That has to be true of
    /// `block`, and of every block between.
    pub fn outermost(&self, mut block: BlockId, holds: impl Fn(BlockId) -> bool) -> BlockId {
        while let Some(parent) = self.parent(block).filter(|&parent| holds(parent)) {
            block = self.blocks[block].jump.expand().filter(|&far| holds(far)).unwrap_or(parent);
        }
        block
    }
}
