//! Reads one instruction that is neither a phi nor part of the control flow.

use smallvec::SmallVec;

use super::annotations::Annotated;
use super::ids::Meaning;
use super::spellings::{self, Spelling, snake_case};
use super::{Mention, Origin, Reader};
use crate::Names;
use crate::ir::{
    Attribute, BlockId, Constant, InstructionId, Operation, Symbol, Type, TypeId, ValueId,
};
use crate::spirv::{
    Extended, GlslStd450Op, InstructionIndex, Op, Operand, OperandKind, SetFamily, grammar,
};

const SUBGROUP_SCOPE: u64 = 3;

/// What an instruction does, and where among its arguments the operands of that start.
#[derive(Clone, Copy)]
struct Action {
    opcode: u16,
    op: Option<Op>,
    extended: Option<Extended>,
    first: usize,
}

/// An IR instruction that is about to be made.
struct Draft {
    index: InstructionIndex,
    result: Option<TypeId>,
    operands: SmallVec<[(ValueId, Mention); 6]>,
    attributes: Vec<Attribute>,
}

impl Reader<'_> {
    /// Declares a type or a constant, or puts an instruction at the end of `block`.
    pub(super) fn instruction(&mut self, index: InstructionIndex, block: BlockId) {
        let instruction = &self.spirv[index];
        let in_root = block == BlockId::ROOT;
        match (instruction.op, instruction.result, instruction.result_type) {
            (Some(Op::Nop | Op::Phi | Op::SelectionMerge | Op::LoopMerge), ..) => {}
            (Some(op), Some(_), None) if op.is_type() => self.declare_type(index),
            (None, Some(_), None) if in_root => self.declare_type(index),
            (Some(op), _, Some(_)) if self.declare_constant(index, op) => {}
            // Capabilities, names, decorations and the like: the IR shows them as attributes or not at all.
            (op, _, None) if in_root && (op.is_some() || instruction.damaged) => {}
            _ if self.spirv.is_debug(index) => {}
            _ => self.operation(index, block),
        }
    }

    fn operation(&mut self, index: InstructionIndex, block: BlockId) {
        let id = self.spirv[index].result;
        let result = id.map(|_| self.result_type(index));
        let mut draft = Draft { index, result, operands: SmallVec::new(), attributes: Vec::new() };
        let operation = self.spell(&mut draft, self.action(index));
        let instruction =
            self.ir.build_in(block).operation(operation, draft.result.as_slice(), &[]);
        self.provenance.instructions[instruction] = Origin { index: index.into(), added: None };
        for &(value, mention) in &draft.operands {
            self.add_operand(instruction, value, mention);
        }
        if let Some(id) = id {
            if !self.annotations.about(Annotated::Id(id)).is_empty() {
                draft.attributes.extend(self.attributes(Annotated::Id(id)));
            }
            self.define(index, self.ir.results(instruction)[0]);
        }
        self.ir.set_attributes(instruction, draft.attributes);
    }

    pub(super) fn add_operand(
        &mut self,
        instruction: InstructionId,
        value: ValueId,
        mention: Mention,
    ) {
        let operand = self.ir.add_operand(instruction, value);
        self.provenance.operands[operand] = mention;
        if self.ir.block_of(instruction) == Some(BlockId::ROOT)
            && let Some(id) = mention.operand(self.spirv).and_then(Operand::id)
            && matches!(
                (self.meanings[id], self.spirv.defining_op(id)),
                (Meaning::Unread, Some(Op::Function))
            )
        {
            self.early_uses.push((operand, id));
        }
    }

    fn action(&self, index: InstructionIndex) -> Action {
        let instruction = &self.spirv[index];
        let plain =
            Action { opcode: instruction.opcode, op: instruction.op, extended: None, first: 0 };
        match (instruction.op, self.spirv.arguments(index).first()) {
            (Some(Op::SpecConstantOp), Some(opcode)) if opcode.kind == OperandKind::Opcode => {
                Action {
                    opcode: opcode.word() as u16,
                    op: Op::from_u32(opcode.word()),
                    first: 1,
                    ..plain
                }
            }
            (Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR), _)
                if let Some(extended) = self.spirv.extended(index) =>
            {
                Action { extended: Some(extended), first: 2, ..plain }
            }
            _ => plain,
        }
    }

    /// Chooses the operation, and fills in the draft's operands to suit it.
    fn spell(&mut self, draft: &mut Draft, action: Action) -> Operation {
        let spelling = match (action.extended, action.op) {
            (Some(Extended { family: SetFamily::Glsl, number, .. }), _) => {
                GlslStd450Op::from_u32(number).map(spellings::of_glsl)
            }
            (Some(_), _) => None,
            (None, op) => op.map(spellings::of_opcode),
        };
        let index = draft.index;
        let positions = action.first..self.spirv.arguments(index).len();
        draft.operands.extend(
            positions
                .map(|position| (self.argument(index, position), Mention::new(index, position))),
        );
        if action.op.is_some_and(spellings::is_void_function) {
            self.give_void_result(draft);
        }
        let (name, template) = match spelling.unwrap_or(Spelling::Generic) {
            Spelling::Own(operation) if self.fit(draft, action, operation).is_some() => {
                return operation;
            }
            Spelling::Named(name) => (Some(name), None),
            Spelling::OfScalar(name) => (name, draft.result.map(|ty| self.ir.scalar_type(ty))),
            Spelling::OfImage(name) => (Some(name), draft.result.map(|ty| self.image_type(ty))),
            Spelling::InSubgroup(name) if self.integer(draft, 0) == Some(SUBGROUP_SCOPE) => {
                draft.operands.remove(0);
                return Operation::Builtin { name: self.ir.symbol(name), template: None };
            }
            Spelling::Reduction(name, scans)
                if let (Some(SUBGROUP_SCOPE), [_, operation, _]) =
                    (self.integer(draft, 0), self.spirv.arguments(index))
                    && let Some(name) = spellings::reduction(name, scans, operation.word()) =>
            {
                draft.operands.drain(..2);
                return Operation::Builtin { name: self.ir.symbol(&name), template: None };
            }
            Spelling::WithMask(position) => {
                self.mask_as_number(draft, position);
                (None, None)
            }
            _ if action.op == Some(Op::ControlBarrier)
                && let Some(name) = self.barrier(draft) =>
            {
                draft.operands.clear();
                self.give_void_result(draft);
                return Operation::Builtin { name: self.ir.symbol(name), template: None };
            }
            _ => (None, None),
        };
        Operation::Builtin { name: self.operation_name(index, action, name), template }
    }

    /// Each of Tint's built-in functions has a result, which uses up a number. Source names would
    /// have no id to call it by.
    fn give_void_result(&self, draft: &mut Draft) {
        if self.names == Names::Tint {
            draft.result = Some(TypeId::VOID);
        }
    }

    /// Gives the draft the operands that one of the IR's own operations takes. None if it cannot.
    fn fit(&mut self, draft: &mut Draft, action: Action, operation: Operation) -> Option<()> {
        let index = draft.index;
        match (operation, action.op?) {
            (Operation::Var, _) => {
                draft.operands.drain(..draft.operands.len().min(1));
                let ty = draft.result?;
                if draft.operands.is_empty() {
                    draft.operands.push((
                        self.ir.undef(self.ir.pointee(ty).unwrap_or(ty)),
                        Mention::default(),
                    ));
                }
                draft.result = self.buffer_type(self.spirv[index].result?, ty).or(draft.result);
            }
            (Operation::Override, op) => {
                draft.operands = [(self.scalar(index, op), Mention::default())][..].into()
            }
            (Operation::Load | Operation::Store, _) => {
                let count = if operation == Operation::Load { 1 } else { 2 };
                draft.operands.truncate(count);
                draft.attributes = self.mask_attributes(index, action.first + count);
            }
            (Operation::Access, Op::CompositeExtract) => {
                for (value, mention) in draft.operands.iter_mut().skip(1) {
                    *value = self.ir.u32(mention.operand(self.spirv)?.word());
                }
            }
            (Operation::Access | Operation::Let, _) => {
                draft.result =
                    self.derived_type(draft.operands.first()?.0, draft.result?).or(draft.result);
            }
            (Operation::Construct, Op::ConstantComposite | Op::SpecConstantComposite) => {
                let places = self.continued_ids(index).into_iter().skip(action.first);
                draft.operands = places
                    .map(|(index, at)| (self.argument(index, at), Mention::new(index, at)))
                    .collect();
            }
            (Operation::Swizzle, _) => self.shuffle_as_swizzle(draft, action)?,
            _ => {}
        }
        Some(())
    }

    /// A shuffle is a swizzle if it takes all its components from one vector.
    fn shuffle_as_swizzle(&mut self, draft: &mut Draft, action: Action) -> Option<()> {
        let &[first, second, ..] = &draft.operands[..] else { return None };
        let Type::Vector { count, .. } = self.ir[self.ir.type_of(first.0)] else { return None };
        let words = self.spirv.arguments(draft.index)[action.first + 2..].iter().map(Operand::word);
        let mut components: SmallVec<[u32; 4]> = words.collect();
        let from_second = components.iter().filter(|&&component| component >= count).count();
        if from_second != 0 && from_second != components.len() && first.0 != second.0 {
            return None;
        }
        components
            .iter_mut()
            .filter(|component| **component >= count)
            .for_each(|component| *component -= count);
        let letters = self.ir.build_in(BlockId::ROOT).swizzle_letters(&components)?;
        let vector = if from_second == components.len() { second } else { first };
        draft.operands = [vector, (letters, Mention::default())][..].into();
        Some(())
    }

    fn mask_as_number(&mut self, draft: &mut Draft, position: usize) {
        match draft.operands.get_mut(position) {
            Some((value, mention)) => {
                *value = self.ir.u32(mention.operand(self.spirv).map_or(0, Operand::word))
            }
            None => draft.operands.push((self.ir.u32(0), Mention::default())),
        }
    }

    fn barrier(&self, draft: &Draft) -> Option<&'static str> {
        spellings::barrier([
            self.integer(draft, 0)?,
            self.integer(draft, 1)?,
            self.integer(draft, 2)?,
        ])
    }

    fn integer(&self, draft: &Draft, position: usize) -> Option<u64> {
        self.ir.integer(draft.operands.get(position)?.0)
    }

    /// The image that a sampled image holds, or else the type itself.
    fn image_type(&self, ty: TypeId) -> TypeId {
        let Type::Opaque { parameters, .. } = &self.ir[ty] else { return ty };
        match **parameters {
            [only] if let Some(&Constant::Type(image)) = self.ir.constant(only) => image,
            _ => ty,
        }
    }

    /// The name of an instruction as its opcode alone spells it.
    pub(super) fn generic_name(&mut self, index: InstructionIndex) -> Symbol {
        self.operation_name(index, self.action(index), None)
    }

    /// Tint's name if there is one. Else the set or `spirv`, then the opcode in snake case or by number.
    fn operation_name(
        &mut self,
        index: InstructionIndex,
        action: Action,
        tints: Option<&str>,
    ) -> Symbol {
        let module = self.spirv;
        if module[index].damaged {
            return self.ir.symbol("invalid");
        }
        let (set, number) = action
            .extended
            .map_or((None, action.opcode.into()), |found| (Some(found.set), found.number));
        *self.operation_names.entry((set, number)).or_insert_with(|| {
            if let Some(name) = tints {
                return self.ir.symbol(name);
            }
            let import = set.and_then(|set| module.arguments(module.definition(set)?).first());
            let prefix = set.map_or("spirv".into(), |_| {
                spellings::set_prefix(&import.map(|name| module.string(name)).unwrap_or_default())
            });
            let name = action
                .extended
                .map_or(grammar::opcode_name(action.opcode), |extended| extended.name);
            self.ir.symbol(&format!("{prefix}.{}", name.map_or(format!("op_{number}"), snake_case)))
        })
    }
}
