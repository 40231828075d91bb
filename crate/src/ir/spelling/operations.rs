//! States an instruction by its opcode and its SPIR-V operands, and works out how Tint shows it.

use cranelift_entity::EntityList;
use smallvec::{SmallVec, smallvec};

use super::names::{self, Spelling, snake_case};
use super::{Slot, Slots, shared};
use crate::ir::{
    Code, Constant, InstructionId, Kind, Mention, Module, OperandId, Operation, Symbol, Type,
    TypeId, ValueId,
};
use crate::spirv::{GlslStd450Op, Op, SetFamily, grammar};

pub(super) const SUBGROUP_SCOPE: u32 = 3;

/// An operation, and its operands if they are not the stated ones.
type Spelt = (Operation, Option<Slots>);

impl Module {
    /// Gives an operation that has its result, and no operand yet, its meaning and its spelling.
    pub(in crate::ir) fn state(
        &mut self,
        instruction: InstructionId,
        code: Code,
        stated: &[ValueId],
    ) {
        let op = code.op();
        // Most instructions are of this kind.
        if let Some(Spelling::Own(operation)) = op.map(names::of_opcode)
            && let Some(count) = shown_count(operation, stated.len())
        {
            let data = &mut self.instructions[instruction];
            (data.kind, data.code) = (Kind::Operation(operation), code);
            self.fill_operands(instruction, stated, count);
            if count < stated.len() {
                self.instructions[instruction].attributes = self.mask_list(&stated[count..]);
            }
            return;
        }
        self.state_spelt(instruction, code, stated);
    }

    #[inline(never)]
    fn state_spelt(&mut self, instruction: InstructionId, code: Code, stated: &[ValueId]) {
        let result = self.results(instruction).first().map(|&result| self.type_of(result));
        let (op, (operation, shown)) = (code.op(), self.spell(code, result, stated));
        let data = &mut self.instructions[instruction];
        (data.kind, data.code) = (Kind::Operation(operation), code);
        let Some(shown) = shown else {
            self.fill_operands(instruction, stated, stated.len());
            return self.give_void_result(instruction, op.is_some_and(names::is_void_function));
        };
        let mut operands: SmallVec<[Option<OperandId>; 8]> = smallvec![None; stated.len()];
        for slot in shown {
            match slot {
                Slot::Shared(at) => operands[at] = Some(self.add_operand(instruction, stated[at])),
                Slot::Own(value) => _ = self.add_operand(instruction, value),
            }
        }
        let mut list = EntityList::new();
        for (operand, &value) in operands.into_iter().zip(stated) {
            let operand = operand.unwrap_or_else(|| self.add_hidden_operand(instruction, value));
            list.push(operand, &mut self.operand_lists);
        }
        self.instructions[instruction].stated = Some(list);
        let is_void = |op| op == Op::ControlBarrier || names::is_void_function(op);
        self.give_void_result(instruction, op.is_some_and(is_void));
    }

    /// Turns an operation into another in place, so that its result and its origin stay. A value
    /// that it had before keeps its place in the assembly, and the first new one takes the place of
    /// the first that is gone.
    pub(crate) fn restate(&mut self, instruction: InstructionId, code: Code, stated: &[ValueId]) {
        let mut old: SmallVec<[(ValueId, Mention); 6]> = (self.stated(instruction).iter())
            .map(|&operand| (self.value(operand), self.origins.operands[operand]))
            .collect();
        self.clear_operands(instruction);
        self.state(instruction, code, stated);
        let mut new = SmallVec::<[OperandId; 6]>::from(self.stated(instruction));
        new.retain(|operand| {
            let kept = old.iter().position(|&(value, _)| value == self.value(*operand));
            kept.map(|at| self.origins.operands[*operand] = old.remove(at).1).is_none()
        });
        if let (Some(&operand), Some(&(_, mention))) = (new.first(), old.first()) {
            self.origins.operands[operand] = mention;
        }
        self.respell(instruction);
    }

    /// Each of Tint's built-in functions has a result, which uses up a number.
    #[inline]
    fn give_void_result(&mut self, instruction: InstructionId, is_function: bool) {
        if is_function && self.results(instruction).is_empty() {
            self.add_result(instruction, TypeId::VOID);
        }
    }

    fn spell(&mut self, code: Code, result: Option<TypeId>, stated: &[ValueId]) -> Spelt {
        let spelling = match code {
            Code::Extended { import, number, .. } => GlslStd450Op::from_u32(number)
                .filter(|_| self.header.imports[import as usize].set.family == SetFamily::Glsl)
                .map(names::of_glsl),
            _ => code.op().map(names::of_opcode),
        };
        let word = |module: &Self, at: usize| stated.get(at).and_then(|&value| module.word(value));
        let builtin = |module: &mut Self, name: &str, shown| {
            (Operation::Builtin { name: module.symbol(name), template: None }, Some(shown))
        };
        let (name, template, shown) = match spelling.unwrap_or(Spelling::Generic) {
            Spelling::Own(operation) if let Some(shown) = self.fit(operation, result, stated) => {
                return (operation, shown);
            }
            Spelling::Named(name) => (Some(name), None, None),
            Spelling::OfScalar(name) => (name, result.map(|ty| self.scalar_type(ty)), None),
            Spelling::OfImage(name) => (Some(name), result.map(|ty| self.image_type(ty)), None),
            Spelling::InSubgroup(name) if word(self, 0) == Some(SUBGROUP_SCOPE) => {
                return builtin(self, name, shared(1..stated.len()));
            }
            Spelling::Reduction(name, scans)
                if let (Some(SUBGROUP_SCOPE), Some(operation), 3) =
                    (word(self, 0), word(self, 1), stated.len())
                    && let Some(name) = names::reduction(name, scans, operation) =>
            {
                return builtin(self, &name, shared(2..3));
            }
            Spelling::WithMask(at) => {
                let mut shown = shared(0..at.min(stated.len()));
                shown.push(Slot::Own(self.u32(word(self, at).unwrap_or(0))));
                shown.extend(shared(at + 1..stated.len()));
                (None, None, Some(shown))
            }
            Spelling::Barrier
                if let Some(name) = names::barrier([0, 1, 2].map(|at| word(self, at))) =>
            {
                return builtin(self, name, Slots::new());
            }
            _ => (None, None, None),
        };
        (Operation::Builtin { name: self.operation_name(code, name), template }, shown)
    }

    /// The operands that one of the IR's own operations takes. None if it cannot stand for these.
    fn fit(
        &mut self,
        operation: Operation,
        result: Option<TypeId>,
        stated: &[ValueId],
    ) -> Option<Option<Slots>> {
        Some(match operation {
            Operation::Var if stated.len() > 1 => Some(shared(1..stated.len())),
            Operation::Var => {
                let ty = result.map(|pointer| self.pointee(pointer).unwrap_or(pointer))?;
                Some(smallvec![Slot::Own(self.undef(ty))])
            }
            Operation::Swizzle => Some(self.shuffle_as_swizzle(stated)?),
            _ => None,
        })
    }

    /// A shuffle is a swizzle if it takes all its components from one vector.
    fn shuffle_as_swizzle(&mut self, stated: &[ValueId]) -> Option<Slots> {
        let &[first, second, ref literals @ ..] = stated else { return None };
        let Type::Vector { count, .. } = self[self.type_of(first)] else { return None };
        let mut components: SmallVec<[u32; 4]> =
            literals.iter().map(|&literal| self.word(literal)).collect::<Option<_>>()?;
        let from_second = components.iter().filter(|&&component| component >= count).count();
        if from_second != 0 && from_second != components.len() && first != second {
            return None;
        }
        for component in components.iter_mut().filter(|component| **component >= count) {
            *component -= count;
        }
        let vector = Slot::Shared(usize::from(from_second == components.len()));
        Some(smallvec![vector, Slot::Own(self.swizzle_letters(&components)?)])
    }

    /// The immediate that spells these components, if `xyzw` can.
    pub(in crate::ir) fn swizzle_letters(&mut self, components: &[u32]) -> Option<ValueId> {
        let mut letters = [0; 4];
        let letters = letters.get_mut(..components.len()).filter(|letters| !letters.is_empty())?;
        for (letter, &component) in letters.iter_mut().zip(components) {
            *letter = *b"xyzw".get(component as usize)?;
        }
        Some(self.immediate(str::from_utf8(letters).ok()?))
    }

    /// The image that a sampled image holds, or else the type itself.
    fn image_type(&self, ty: TypeId) -> TypeId {
        let Type::Opaque { parameters, .. } = &self[ty] else { return ty };
        match **parameters {
            [only] if let Some(&Constant::Type(image)) = self.constant(only) => image,
            _ => ty,
        }
    }

    /// Tint's name if there is one. Else the set or `spirv`, then the opcode in snake case or by number.
    pub(in crate::ir) fn operation_name(&mut self, code: Code, tints: Option<&str>) -> Symbol {
        if let Some(&name) = self.operation_names.get(&code) {
            return name;
        }
        let generic = |prefix: &str, name: Option<&str>, number: u32| {
            format!("{prefix}.{}", name.map_or_else(|| format!("op_{number}"), snake_case))
        };
        let text = match (tints, code) {
            (Some(name), _) => name.into(),
            (_, Code::Unstated) => "invalid".into(),
            (_, Code::Core(opcode) | Code::Specialized(opcode)) => {
                generic("spirv", grammar::opcode_name(opcode), opcode.into())
            }
            (_, Code::Extended { import, number, .. }) => {
                let import = &self.header.imports[import as usize];
                let name = import.set.instruction(number).map(grammar::Entry::name);
                generic(&names::set_prefix(&self[import.name]), name, number)
            }
        };
        let name = self.symbol(&text);
        self.operation_names.insert(code, name);
        name
    }
}

/// How many of `count` stated operands one of the IR's own operations shows, if it shows the first as
/// they are. The others are a mask and its parameters.
fn shown_count(operation: Operation, count: usize) -> Option<usize> {
    match operation {
        Operation::Var | Operation::Swizzle => None,
        Operation::Load => Some(count.min(1)),
        Operation::Store => Some(count.min(2)),
        _ => Some(count),
    }
}
