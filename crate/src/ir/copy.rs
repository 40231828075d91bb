//! Copies instructions and whole blocks. A copy has its original's origin, names and decorations.

use cranelift_entity::EntityList;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    BlockId, ControlId, Event, InstructionId, Kind, Merge, Module, OperandId, Owner, Target,
    ValueId,
};

/// What stands in a copy for each part of its original. Anything that is not here stands for itself.
#[derive(Default)]
pub(crate) struct Copies {
    pub values: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<BlockId, BlockId>,
    controls: FxHashMap<ControlId, ControlId>,
}

impl Copies {
    fn value(&self, value: ValueId) -> ValueId {
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn target(&self, target: Target) -> Target {
        match target {
            Target::After(control) => {
                Target::After(*self.controls.get(&control).unwrap_or(&control))
            }
            Target::Block(block) => Target::Block(*self.blocks.get(&block).unwrap_or(&block)),
        }
    }
}

impl Module {
    /// Copies what `from` holds to the end of `to`, without the hidden instructions.
    pub(crate) fn copy_contents(&mut self, from: BlockId, to: BlockId, copies: &mut Copies) {
        copies.blocks.insert(from, to);
        for original in self.walk(from).filter_map(Event::instruction).collect::<Vec<_>>() {
            let block = self.block_of(original).map_or(to, |block| copies.blocks[&block]);
            self.copy_instruction(original, block, None, copies);
        }
    }

    /// Copies an instruction into `block`, before `next` or else to its end. The blocks of a
    /// control's copy are empty.
    pub(crate) fn copy_instruction(
        &mut self,
        original: InstructionId,
        block: BlockId,
        next: Option<InstructionId>,
        copies: &mut Copies,
    ) -> InstructionId {
        let copy = match self.kind(original) {
            Kind::Control(control) => self.copy_control(control, block, next, copies),
            kind => self.add_instruction(kind, block, next),
        };
        self.instructions[copy].code = self.instructions[original].code;
        self.instructions[copy].attributes = self.instructions[original].attributes;
        self.origins.instructions[copy] = self.origins.instructions[original];
        self.copy_operands(original, copy, copies);
        for result in self.results(original).to_vec() {
            let value = self.add_result(copy, self.type_of(result));
            self.inherit(value, result);
            copies.values.insert(result, value);
        }
        for edge in self.edges(original).to_vec() {
            let added = self.add_edge(copy, copies.target(self.target(edge)));
            self.origins.edges[added] = self.origins.edges[edge];
            for argument in self.arguments(edge).to_vec() {
                let passed = self.add_argument(added, copies.value(self.value(argument)));
                self.origins.operands[passed] = self.origins.operands[argument];
            }
        }
        copy
    }

    /// Makes `value` another copy of whatever `original` stands for.
    pub(crate) fn inherit(&mut self, value: ValueId, original: ValueId) {
        self.origins.inherit(value, original);
        self.values[value].name = self.values[original].name;
        if let Some(remarks) = self.remarks.get(&original) {
            self.remarks.insert(value, remarks.clone());
        }
        if let Some(attributes) = self.value_attributes.get(&original) {
            self.value_attributes.insert(value, attributes.clone());
        }
    }

    /// Makes `heir` the value that the id, the name and the decorations of `old` belong to.
    pub(crate) fn hand_over(&mut self, old: ValueId, heir: ValueId) {
        self.inherit(heir, old);
        self.origins.values[heir] = self.origins.values[old];
        self.origins.replacements[old] = heir.into();
        self.respell_value(heir);
    }

    fn copy_control(
        &mut self,
        original: ControlId,
        block: BlockId,
        next: Option<InstructionId>,
        copies: &mut Copies,
    ) -> InstructionId {
        let control = self.add_control(self.control_kind(original), block, next);
        copies.controls.insert(original, control);
        self.controls[control].hints = self.controls[original].hints.clone();
        self.controls[control].merge = match self.controls[original].merge {
            Merge::After(scope) => {
                copies.controls.get(&scope).map_or(Merge::Own, |&it| Merge::After(it))
            }
            merge => merge,
        };
        if let Some(&entry) = self.origins.loop_entries.get(&original) {
            self.origins.loop_entries.insert(control, entry);
        }
        for inner in self.blocks(original).to_vec() {
            let copy = self.add_block(self.role(inner), Owner::Control(control));
            copies.blocks.insert(inner, copy);
            self.blocks[copy].selectors =
                self.blocks[inner].selectors.deep_clone(&mut self.value_lists);
            self.blocks[copy].is_default = self.blocks[inner].is_default;
            self.origins.blocks[copy] = self.origins.blocks[inner];
            let parameters = self.copy_receivers(Target::Block(inner), Target::Block(copy));
            copies
                .values
                .extend(self.receivers(Target::Block(inner)).iter().copied().zip(parameters));
        }
        self.control_instruction(control)
    }

    fn copy_operands(&mut self, original: InstructionId, copy: InstructionId, copies: &Copies) {
        for operand in SmallVec::<[OperandId; 6]>::from(self.operands(original)) {
            let added = self.add_operand(copy, copies.value(self.value(operand)));
            self.origins.operands[added] = self.origins.operands[operand];
        }
        if self.instructions[original].stated.is_none() {
            return;
        }
        let mut stated = EntityList::new();
        for operand in SmallVec::<[OperandId; 6]>::from(self.stated(original)) {
            let added = match self.is_hidden_operand(operand) {
                true => self.add_hidden_operand(copy, copies.value(self.value(operand))),
                false => self.operands(copy)[self.position(operand)],
            };
            self.origins.operands[added] = self.origins.operands[operand];
            stated.push(added, &mut self.operand_lists);
        }
        self.instructions[copy].stated = Some(stated);
    }
}
