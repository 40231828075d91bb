//! Every change to a module. Each keeps the use lists, the sources and the lists of edges true.

use cranelift_entity::{EntityList, EntityRef};

use super::storage::{
    BlockData, ControlData, Definition, EdgeData, FunctionData, HIDDEN, InstructionData,
    OperandData, ValueData,
};
use super::{
    Added, Attribute, BlockId, BlockRole, Code, ControlId, ControlKind, EdgeId, FunctionId,
    InstructionId, Kind, Merge, Module, OperandId, Operation, Origin, Owner, Source, Target, Type,
    TypeId, ValueId,
};
use crate::spirv::Op;

impl Module {
    /// Declares a function. It gets its body when it is first [built](Self::build).
    pub fn add_function(
        &mut self,
        name: &str,
        parameters: &[TypeId],
        return_type: TypeId,
    ) -> FunctionId {
        let function = self.functions.next_key();
        let ty =
            self.add_type(Type::Function { parameters: parameters.into(), result: return_type });
        let value = self.add_value(ty, Definition::Made(Source::Function(function)));
        self.set_name(value, name);
        let mut list = EntityList::new();
        for (position, &ty) in (0..).zip(parameters) {
            let parameter =
                self.add_value(ty, Definition::Made(Source::FunctionParameter(function, position)));
            list.push(parameter, &mut self.value_lists);
        }
        self.functions.push(FunctionData {
            value,
            parameters: list,
            return_type,
            body: None.into(),
            attributes: Vec::new(),
            control: 0,
            stages: Vec::new(),
            modes: Vec::new(),
            graph_type: None,
            is_removed: false,
            is_restructured: false,
            is_left_out: false,
        })
    }

    /// Asks for a name in the printed text, which gets a suffix if it is taken. An empty one is none.
    pub fn set_name(&mut self, value: ValueId, name: &str) {
        let name = (!name.is_empty()).then(|| self.symbol(name));
        self.values[value].name = name.into();
        if let Some(remarks) = self.remarks.get_mut(&value) {
            remarks.names = name.into_iter().collect();
        }
    }

    /// Replaces an instruction's attributes. Those that name a decoration, a memory access or a
    /// control's hint are written as that, and the others are only printed.
    pub fn set_attributes(&mut self, instruction: InstructionId, attributes: Vec<Attribute>) {
        self.instructions[instruction].attributes = self.add_attribute_list(attributes);
        self.interpret_attributes(instruction);
    }

    pub(super) fn add_attribute_list(&mut self, attributes: Vec<Attribute>) -> u32 {
        if attributes.is_empty() {
            return 0;
        }
        self.attribute_lists.push(attributes);
        self.attribute_lists.len() as u32 - 1
    }

    /// Makes an operand or argument hold another value.
    pub fn set_operand(&mut self, operand: OperandId, value: ValueId) {
        self.repoint(operand, value);
        let user = self.user(operand);
        let is_spelling = match self.kind(user) {
            Kind::Operation(Operation::Swizzle | Operation::Override) => true,
            Kind::Operation(_) if self.op(user) == Some(Op::CompositeExtract) => {
                self.position(operand) > 0
            }
            Kind::Operation(_) => !self.stated(user).contains(&operand),
            _ => false,
        };
        if is_spelling {
            self.interpret(user);
        }
    }

    /// Makes an operand hold a value that means the same there.
    pub(crate) fn repoint(&mut self, operand: OperandId, value: ValueId) {
        self.unlink(operand);
        self.operands[operand].value = value;
        self.link(operand);
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_all_uses_with(&mut self, old: ValueId, new: ValueId) {
        // Only a constant stands for something else in a spelling, such as an index for a literal.
        let is_constant = self.constant(old).is_some();
        while let Some(operand) = self.values[old].first_use.expand().filter(|_| old != new) {
            match is_constant && !self.is_hidden_operand(operand) {
                true => self.set_operand(operand, new),
                false => self.repoint(operand, new),
            }
        }
    }

    /// Replaces a value that is about to be removed, so that its id leads to `new`.
    pub(crate) fn replace_value(&mut self, old: ValueId, new: ValueId) {
        self.replace_all_uses_with(old, new);
        self.origins.replacements[old] = (old != new).then_some(new).into();
    }

    /// Gives a control one more result, or a block one more parameter. Every edge that leads there
    /// then needs one more argument.
    pub fn add_receiver(&mut self, target: Target, ty: TypeId) -> ValueId {
        match target {
            Target::After(control) => self.add_result(self.control_instruction(control), ty),
            Target::Block(block) => {
                let position = self.receivers(target).len() as u32;
                let value =
                    self.add_value(ty, Definition::Made(Source::BlockParameter(block, position)));
                self.blocks[block].parameters.push(value, &mut self.value_lists);
                value
            }
        }
    }

    /// Passes one more value on an edge.
    pub fn add_argument(&mut self, edge: EdgeId, value: ValueId) -> OperandId {
        let operand =
            self.add_use(value, self.origin(edge), Some(edge), self.arguments(edge).len());
        self.edges[edge].arguments.push(operand, &mut self.operand_lists);
        self.argument_count += 1;
        operand
    }

    /// Takes an operation out of its block, and its operands off their values' use lists. Any use
    /// of its results has to be replaced. Gives false, and does nothing, for any other instruction.
    pub fn remove_operation(&mut self, instruction: InstructionId) -> bool {
        let (Kind::Operation(_), Some(_)) = (self.kind(instruction), self.block_of(instruction))
        else {
            return false;
        };
        self.clear_operands(instruction);
        self.detach(instruction);
        true
    }

    /// Takes an instruction out of its block's list.
    pub(super) fn detach(&mut self, instruction: InstructionId) {
        let InstructionData { block, previous, next, .. } = self.instructions[instruction];
        let Some(block) = block.expand() else { return };
        *previous.expand().map_or(&mut self.blocks[block].first, |previous| {
            &mut self.instructions[previous].next
        }) = next;
        *next
            .expand()
            .map_or(&mut self.blocks[block].last, |next| &mut self.instructions[next].previous) =
            previous;
        self.instructions[instruction].block = None.into();
    }

    pub(crate) fn function_mut(&mut self, function: FunctionId) -> &mut FunctionData {
        &mut self.functions[function]
    }

    pub(crate) fn add_operand(&mut self, instruction: InstructionId, value: ValueId) -> OperandId {
        let operand = self.add_use(value, instruction, None, self.operands(instruction).len());
        self.instructions[instruction].operands.push(operand, &mut self.operand_lists);
        operand
    }

    /// Gives an instruction that has no operand all of them at once. It shows the first `shown`.
    #[inline]
    pub(super) fn fill_operands(
        &mut self,
        instruction: InstructionId,
        values: &[ValueId],
        shown: usize,
    ) {
        let first = self.operands.len();
        for (position, &value) in values.iter().enumerate() {
            let position = if position < shown { position } else { HIDDEN as usize };
            self.add_use(value, instruction, None, position);
        }
        let mut list = |count| match count {
            0 => EntityList::new(),
            _ => EntityList::from_iter(
                (first..first + count).map(OperandId::new),
                &mut self.operand_lists,
            ),
        };
        let data = &mut self.instructions[instruction];
        data.operands = list(shown);
        data.stated = (shown < values.len()).then(|| list(values.len()));
    }

    /// An operand for an instruction's list of stated ones, which is not shown.
    pub(super) fn add_hidden_operand(
        &mut self,
        instruction: InstructionId,
        value: ValueId,
    ) -> OperandId {
        self.add_use(value, instruction, None, HIDDEN as usize)
    }

    /// Leaves an instruction with the operands that it shows.
    pub(super) fn clear_stated(&mut self, instruction: InstructionId) {
        let Some(mut list) = self.instructions[instruction].stated.take() else { return };
        for position in 0..list.len(&self.operand_lists) {
            let operand = list.as_slice(&self.operand_lists)[position];
            if self.is_hidden_operand(operand) {
                self.unlink(operand);
            }
        }
        list.clear(&mut self.operand_lists);
    }

    pub(super) fn clear_operands(&mut self, instruction: InstructionId) {
        self.clear_stated(instruction);
        for position in 0..self.operands(instruction).len() {
            self.unlink(self.operands(instruction)[position]);
        }
        self.instructions[instruction].operands.clear(&mut self.operand_lists);
    }

    #[inline]
    pub(crate) fn add_result(&mut self, instruction: InstructionId, ty: TypeId) -> ValueId {
        let position = self.results(instruction).len() as u32;
        let value = self.add_value(ty, Definition::Made(Source::Result(instruction, position)));
        self.instructions[instruction].results.push(value, &mut self.value_lists);
        value
    }

    #[inline(always)]
    pub(super) fn add_value(&mut self, ty: TypeId, definition: Definition) -> ValueId {
        self.values.push(ValueData { ty, definition, name: None.into(), first_use: None.into() })
    }

    /// Puts a new instruction into `block`, before `next` or else at the end.
    #[inline]
    pub(super) fn add_instruction(
        &mut self,
        kind: Kind,
        block: BlockId,
        next: Option<InstructionId>,
    ) -> InstructionId {
        let instruction = self.instructions.push(InstructionData {
            kind,
            code: Code::Unstated,
            is_hidden: false,
            operands: EntityList::new(),
            stated: None,
            results: EntityList::new(),
            edges: EntityList::new(),
            attributes: 0,
            block: None.into(),
            previous: None.into(),
            next: None.into(),
        });
        let owner = || self.control_of(Target::Block(block)).map(|it| self.control_instruction(it));
        let neighbour = next.or(self.blocks[block].last.expand()).or_else(owner);
        let index = neighbour.and_then(|it| self.origins.instructions[it].index.expand()).into();
        self.origins.instructions[instruction] = Origin { index, added: Some(Added::Edit) };
        self.attach(instruction, block, next);
        instruction
    }

    /// Links an instruction that is in no block into `block`, before `next` or else at the end.
    #[inline(always)]
    pub(super) fn attach(
        &mut self,
        instruction: InstructionId,
        block: BlockId,
        next: Option<InstructionId>,
    ) {
        let after =
            next.map_or(&mut self.blocks[block].last, |next| &mut self.instructions[next].previous);
        let previous = std::mem::replace(after, instruction.into());
        *previous.expand().map_or(&mut self.blocks[block].first, |previous| {
            &mut self.instructions[previous].next
        }) = instruction.into();
        let data = &mut self.instructions[instruction];
        (data.block, data.previous, data.next) = (block.into(), previous, next.into());
    }

    pub(super) fn add_control(
        &mut self,
        kind: ControlKind,
        block: BlockId,
        next: Option<InstructionId>,
    ) -> ControlId {
        let instruction =
            self.add_instruction(Kind::Control(self.controls.next_key()), block, next);
        self.controls.push(ControlData {
            kind,
            instruction,
            blocks: EntityList::new(),
            exits: EntityList::new(),
            merge: Merge::Own,
            hints: Vec::new(),
        })
    }

    /// Makes a block. In a control an initializer goes first, and any other block last.
    pub(super) fn add_block(&mut self, role: BlockRole, owner: Owner) -> BlockId {
        let block = self.blocks.push(BlockData {
            role,
            owner,
            sibling: None.into(),
            parameters: EntityList::new(),
            incoming: EntityList::new(),
            first: None.into(),
            last: None.into(),
            selectors: EntityList::new(),
            is_default: false,
        });
        match owner {
            Owner::Module => {}
            Owner::Function(function) => self.functions[function].body = block.into(),
            Owner::Control(control) if role == BlockRole::Initializer => {
                self.blocks[block].sibling = self.blocks(control).first().copied().into();
                self.controls[control].blocks.insert(0, block, &mut self.block_lists);
            }
            Owner::Control(control) => {
                if let Some(&last) = self.blocks(control).last() {
                    self.blocks[last].sibling = block.into();
                }
                self.controls[control].blocks.push(block, &mut self.block_lists);
            }
        }
        block
    }

    pub(super) fn add_edge(&mut self, from: InstructionId, target: Target) -> EdgeId {
        let edge = self.edges.push(EdgeData { from, target, arguments: EntityList::new() });
        self.instructions[from].edges.push(edge, &mut self.edge_lists);
        match target {
            Target::After(control) => self.controls[control].exits.push(edge, &mut self.edge_lists),
            Target::Block(block) => self.blocks[block].incoming.push(edge, &mut self.edge_lists),
        };
        edge
    }

    #[inline(always)]
    pub(super) fn add_use(
        &mut self,
        value: ValueId,
        user: InstructionId,
        edge: Option<EdgeId>,
        position: usize,
    ) -> OperandId {
        let operand = self.operands.next_key();
        let next = std::mem::replace(&mut self.values[value].first_use, operand.into());
        if let Some(next) = next.expand() {
            self.operands[next].previous = operand.into();
        }
        let (edge, position, previous) = (edge.into(), position as u32, None.into());
        self.operands.push(OperandData { value, user, edge, position, previous, next })
    }

    #[inline(always)]
    fn link(&mut self, operand: OperandId) {
        let next = std::mem::replace(
            &mut self.values[self.operands[operand].value].first_use,
            operand.into(),
        );
        (self.operands[operand].previous, self.operands[operand].next) = (None.into(), next);
        if let Some(next) = next.expand() {
            self.operands[next].previous = operand.into();
        }
    }

    pub(super) fn unlink(&mut self, operand: OperandId) {
        let OperandData { value, previous, next, .. } = self.operands[operand];
        *previous.expand().map_or(&mut self.values[value].first_use, |previous| {
            &mut self.operands[previous].next
        }) = next;
        if let Some(next) = next.expand() {
            self.operands[next].previous = previous;
        }
    }
}
