//! What the public builder's operations and attributes mean in SPIR-V.

use std::sync::LazyLock;

use cranelift_entity::EntityList;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::names::{self, Spelling, named, snake_case};
use super::operations::SUBGROUP_SCOPE;
use super::{Slot, Slots, shared};
use crate::ir::{
    Attribute, BinaryOp, Code, Constant, ControlKind, Decorated, InstructionId, Kind, Module,
    Operation, Type, TypeId, UnaryOp, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::grammar::{Enumeration, InstructionSet, Table};
use crate::spirv::{Decoration, GlslStd450Op, Op};

/// A code, and the stated operands if they are not the shown ones.
type Meant = (Code, Option<Slots>);

/// The instructions that go by each built-in name: core opcodes, or else numbers in GLSL.std.450.
static BUILTINS: LazyLock<FxHashMap<String, Result<Op, GlslStd450Op>>> = LazyLock::new(|| {
    let glsl =
        InstructionSet::imported_as("GLSL.std.450").table.into_iter().flat_map(Table::entries);
    let glsl = glsl.filter_map(|entry| {
        let op = GlslStd450Op::from_u32(entry.value())?;
        Some((format!("glsl.{}", snake_case(entry.name())), names::of_glsl(op), Err(op)))
    });
    let core = Table::OPCODES.entries().filter_map(|entry| {
        let op = Op::from_u32(entry.value())?;
        Some((format!("spirv.{}", snake_case(entry.name())), names::of_opcode(op), Ok(op)))
    });
    let all = core.chain(glsl).flat_map(|(generic, spelling, op)| {
        [Some(generic), spelling.name().map(String::from)]
            .into_iter()
            .flatten()
            .map(move |name| (name, op))
    });
    all.collect()
});

impl Module {
    /// Works out the meaning of an operation from its spelling and its operands as they are now.
    pub(in crate::ir) fn interpret(&mut self, instruction: InstructionId) {
        let Kind::Operation(operation) = self.kind(instruction) else { return };
        let operands: SmallVec<[_; 6]> = self.operands(instruction).into();
        let shown: SmallVec<[_; 6]> = operands.iter().map(|&operand| self.value(operand)).collect();
        let result = self.results(instruction).first().map_or(TypeId::VOID, |&it| self.type_of(it));
        let (code, slots) =
            self.meaning(operation, result, &shown).unwrap_or((Code::Unstated, None));
        self.clear_stated(instruction);
        self.instructions[instruction].code = code;
        if let Some(slots) = slots {
            self.set_stated(instruction, slots);
        }
    }

    fn set_stated(&mut self, instruction: InstructionId, slots: Slots) {
        let mut list = EntityList::new();
        for slot in slots {
            let operand = match slot {
                Slot::Shared(at) => self.operands(instruction)[at],
                Slot::Own(value) => self.add_hidden_operand(instruction, value),
            };
            list.push(operand, &mut self.operand_lists);
        }
        self.instructions[instruction].stated = Some(list);
    }

    /// States operands that are not shown, after the ones that are.
    pub(crate) fn state_more(&mut self, instruction: InstructionId, more: &[ValueId]) {
        self.clear_stated(instruction);
        let mut slots = shared(0..self.operands(instruction).len());
        slots.extend(more.iter().map(|&value| Slot::Own(value)));
        self.set_stated(instruction, slots);
    }

    fn meaning(
        &mut self,
        operation: Operation,
        result: TypeId,
        shown: &[ValueId],
    ) -> Option<Meant> {
        let first = shown.first().map_or(TypeId::VOID, |&value| self.type_of(value));
        let op = match (operation, shown) {
            (Operation::Binary(op), &[_, right]) => {
                return self.binary(op, first, self.type_of(right));
            }
            (Operation::Unary(UnaryOp::Not), _) => Op::LogicalNot,
            (Operation::Unary(UnaryOp::Complement), _) => Op::Not,
            (Operation::Unary(UnaryOp::Negation), _) => {
                self.by_class(first, [Op::FNegate, Op::SNegate, Op::SNegate])?
            }
            (Operation::Access, &[_, ref indices @ ..]) => match (&self[first], indices) {
                (_, []) => Op::CopyObject,
                (Type::Pointer { .. }, _) => Op::AccessChain,
                _ if indices.iter().all(|&index| self.word(index).is_some()) => {
                    Op::CompositeExtract
                }
                (Type::Vector { .. }, _) => Op::VectorExtractDynamic,
                _ => return None,
            },
            (Operation::Swizzle, &[vector, letters]) => return self.shuffle(vector, letters),
            (Operation::Construct, _) => Op::CompositeConstruct,
            (Operation::Convert | Operation::Bitcast, _) if first == result => Op::CopyObject,
            (Operation::Convert, _) => self.conversion(first, result)?,
            (Operation::Bitcast, _) => Op::Bitcast,
            (Operation::Var, _) => {
                let class =
                    self.enumerant(Enumeration::STORAGE_CLASS, self.storage_class_word(result)?);
                let is_given = |&&value: &&ValueId| self.constant(value) != Some(&Constant::Undef);
                let mut slots: Slots = smallvec![Slot::Own(class)];
                slots.extend(shown.first().filter(is_given).map(|_| Slot::Shared(0)));
                return Some((Op::Variable.into(), Some(slots)));
            }
            (Operation::Override, &[default]) => match self.constant(default)? {
                Constant::Bool(true) => Op::SpecConstantTrue,
                Constant::Bool(false) => Op::SpecConstantFalse,
                _ => Op::SpecConstant,
            },
            (Operation::Load, _) => Op::Load,
            (Operation::Store, _) => Op::Store,
            (Operation::Let, _) => Op::CopyObject,
            (Operation::Call, _) => Op::FunctionCall,
            (Operation::Discard, _) => Op::DemoteToHelperInvocation,
            (Operation::Builtin { name, .. }, _) => {
                let name = self[name].to_owned();
                return self.builtin(&name, first, shown);
            }
            _ => return None,
        };
        Some((op.into(), None))
    }

    /// The first choice for floats, the second for signed integers and the third for unsigned ones.
    fn by_class<T: Copy>(&self, ty: TypeId, choices: [T; 3]) -> Option<T> {
        let scalar = if let Type::Vector { element, .. } = self[ty] { element } else { ty };
        match self[scalar] {
            Type::Float(_) => Some(choices[0]),
            Type::Int { signed, .. } => Some(choices[if signed { 1 } else { 2 }]),
            _ => None,
        }
    }

    fn binary(&self, op: BinaryOp, left: TypeId, right: TypeId) -> Option<Meant> {
        use Op::*;
        let rank = |ty| match self[ty] {
            Type::Matrix { .. } => 2,
            Type::Vector { .. } => 1,
            _ => 0,
        };
        let (ranks, scalar) = ((rank(left), rank(right)), self.scalar_type(left));
        if op == BinaryOp::Multiply && matches!(self[scalar], Type::Float(_)) {
            let product = match ranks {
                (1, 0) | (0, 1) => VectorTimesScalar,
                (2, 0) | (0, 2) => MatrixTimesScalar,
                (1, 2) => VectorTimesMatrix,
                (2, 1) => MatrixTimesVector,
                (2, 2) => MatrixTimesMatrix,
                _ => FMul,
            };
            let swapped =
                (ranks.0 == 0 && ranks.1 > 0).then(|| smallvec![Slot::Shared(1), Slot::Shared(0)]);
            return Some((product.into(), swapped));
        }
        let (logical, numeric) = match op {
            _ if ranks.0 != ranks.1 => return None,
            BinaryOp::And => (Some(LogicalAnd), [BitwiseAnd; 3]),
            BinaryOp::Or => (Some(LogicalOr), [BitwiseOr; 3]),
            BinaryOp::Xor => (Some(LogicalNotEqual), [BitwiseXor; 3]),
            BinaryOp::Equal => (Some(LogicalEqual), [FOrdEqual, IEqual, IEqual]),
            BinaryOp::NotEqual => (Some(LogicalNotEqual), [FOrdNotEqual, INotEqual, INotEqual]),
            BinaryOp::LessThan => (None, [FOrdLessThan, SLessThan, ULessThan]),
            BinaryOp::GreaterThan => (None, [FOrdGreaterThan, SGreaterThan, UGreaterThan]),
            BinaryOp::LessThanEqual => (None, [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual]),
            BinaryOp::GreaterThanEqual => {
                (None, [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual])
            }
            BinaryOp::ShiftLeft => (None, [ShiftLeftLogical; 3]),
            BinaryOp::ShiftRight => {
                (None, [ShiftRightLogical, ShiftRightArithmetic, ShiftRightLogical])
            }
            BinaryOp::Add => (None, [FAdd, IAdd, IAdd]),
            BinaryOp::Subtract => (None, [FSub, ISub, ISub]),
            BinaryOp::Multiply => (None, [FMul, IMul, IMul]),
            BinaryOp::Divide => (None, [FDiv, SDiv, UDiv]),
            BinaryOp::Modulo => (None, [FRem, SRem, UMod]),
        };
        let op = if scalar == TypeId::BOOL { logical } else { self.by_class(left, numeric) };
        Some((op?.into(), None))
    }

    fn conversion(&self, from: TypeId, to: TypeId) -> Option<Op> {
        use Op::*;
        let width = |ty| match self[self.scalar_type(ty)] {
            Type::Int { width, .. } => Some(width),
            _ => None,
        };
        if width(from).is_some() && width(from) == width(to) {
            return Some(Bitcast);
        }
        // OpUConvert cannot give a signed type.
        let choices = [
            [Some(FConvert), Some(ConvertFToS), Some(ConvertFToU)],
            [Some(ConvertSToF), Some(SConvert), Some(SConvert)],
            [Some(ConvertUToF), None, Some(UConvert)],
        ];
        self.by_class(to, self.by_class(from, choices)?)?
    }

    fn shuffle(&mut self, vector: ValueId, letters: ValueId) -> Option<Meant> {
        let &Constant::Immediate(letters) = self.constant(letters)? else { return None };
        let components: Vec<_> =
            self[letters].chars().map(|letter| "xyzw".find(letter)).collect::<Option<_>>()?;
        let mut slots: Slots = smallvec![Slot::Shared(0)];
        slots.extend((components.len() > 1).then_some(Slot::Own(vector)));
        slots.extend(components.iter().map(|&component| Slot::Own(self.number(component as u64))));
        let op = if components.len() > 1 { Op::VectorShuffle } else { Op::CompositeExtract };
        Some((op.into(), Some(slots)))
    }

    fn builtin(&mut self, name: &str, first: TypeId, shown: &[ValueId]) -> Option<Meant> {
        use GlslStd450Op::*;
        if let Some(&(words, _)) = names::BARRIERS.iter().find(|&&(_, barrier)| barrier == name) {
            let slots = words.iter().map(|&word| Slot::Own(self.u32(word))).collect();
            return Some((Op::ControlBarrier.into(), Some(slots)));
        }
        let op = match *BUILTINS.get(name)? {
            Ok(op) => op,
            Err(op) => {
                // WGSL's functions take integers too.
                let op = match op {
                    FAbs if name == "abs" => {
                        self.by_class(first, [Some(FAbs), Some(SAbs), None])?
                    }
                    FSign if name == "sign" => {
                        self.by_class(first, [Some(FSign), Some(SSign), None])?
                    }
                    FMin if name == "min" => self.by_class(first, [FMin, SMin, UMin]),
                    FMax if name == "max" => self.by_class(first, [FMax, SMax, UMax]),
                    FClamp if name == "clamp" => self.by_class(first, [FClamp, SClamp, UClamp]),
                    op => Some(op),
                };
                return Some((self.glsl(op?), None));
            }
        };
        let mut slots = shared(0..shown.len());
        match names::of_opcode(op) {
            Spelling::InSubgroup(short) if short == name => {
                slots.insert(0, Slot::Own(self.u32(SUBGROUP_SCOPE)))
            }
            Spelling::WithMask(at) if at < shown.len() => match self.word(shown[at])? {
                0 => _ = slots.remove(at),
                mask => slots[at] = Slot::Own(self.enumerant(Enumeration::IMAGE_OPERANDS, mask)),
            },
            _ => return Some((op.into(), None)),
        }
        Some((op.into(), Some(slots)))
    }

    /// States the masks and decorations that an instruction's attributes spell.
    pub(in crate::ir) fn interpret_attributes(&mut self, instruction: InstructionId) {
        let attributes = self.attributes(instruction).to_vec();
        match (self.kind(instruction), self.op(instruction)) {
            (Kind::Control(control), _) => {
                let enumeration = match self.control_kind(control) {
                    ControlKind::Loop => Enumeration::LOOP_CONTROL,
                    _ => Enumeration::SELECTION_CONTROL,
                };
                self.controls[control].hints = self.mask_of(enumeration, &attributes);
            }
            (_, Some(Op::Load | Op::Store)) => {
                let mask = self.mask_of(Enumeration::MEMORY_ACCESS, &attributes);
                self.state_more(instruction, &mask);
            }
            _ => {}
        }
        if let (Kind::Operation(_), &[result]) = (self.kind(instruction), self.results(instruction))
        {
            let is_access = self.op(instruction) == Some(Op::Load);
            let mut decorations = Vec::new();
            for attribute in &attributes {
                if !is_access || named(Enumeration::MEMORY_ACCESS, &self[attribute.name]).is_none()
                {
                    self.add_decorations_of(attribute, &mut decorations);
                }
            }
            self.set_decorations(result, &decorations);
        }
        self.instructions[instruction].attributes = self.add_attribute_list(attributes);
    }

    /// A mask and its parameters, or nothing if no attribute names one of its bits.
    fn mask_of(&mut self, enumeration: Enumeration, attributes: &[Attribute]) -> Vec<ValueId> {
        let mut bits: Vec<_> = (attributes.iter())
            .filter_map(|it| Some((named(enumeration, &self[it.name])?, &it.arguments)))
            .collect();
        bits.shared_sort();
        let mask = bits.iter().map(|&(bit, _)| bit).reduce(|mask, bit| mask | bit);
        let mask = mask.map(|mask| self.enumerant(enumeration, mask));
        mask.into_iter()
            .chain(bits.iter().flat_map(|(_, arguments)| arguments.iter().copied()))
            .collect()
    }

    fn add_decorations_of(&mut self, attribute: &Attribute, decorations: &mut Vec<Decorated>) {
        let text = |module: &Self, value| match module.constant(value) {
            Some(&Constant::Immediate(text)) => module[text].to_owned(),
            _ => String::new(),
        };
        let word = match (&self[attribute.name], &attribute.arguments[..]) {
            ("binding_point", &[set, binding]) => {
                decorations.push(Decorated::new(Decoration::DescriptorSet, &[set]));
                return decorations.push(Decorated::new(Decoration::Binding, &[binding]));
            }
            ("interpolate", arguments) => {
                let is_given =
                    |name: &str| arguments.iter().any(|&value| text(self, value) == name);
                let given = names::INTERPOLATIONS.iter().filter(|(_, name)| is_given(name));
                return decorations
                    .extend(given.map(|&(decoration, _)| Decorated::new(decoration, &[])));
            }
            ("builtin", &[name]) => {
                let (name, mut words) = (text(self, name), Enumeration::BUILT_IN.table().entries());
                let word = words.find(|entry| names::builtin(entry.value()) == name);
                let word = word.map(|entry| self.enumerant(Enumeration::BUILT_IN, entry.value()));
                return decorations
                    .extend(word.map(|word| Decorated::new(Decoration::BuiltIn, &[word])));
            }
            ("id", _) => Some(Decoration::SpecId as u32),
            ("blend_src", _) => Some(Decoration::Index as u32),
            (name, _) => named(Enumeration::DECORATION, name),
        };
        let operands = attribute.arguments[..].into();
        decorations.extend(word.map(|word| Decorated { op: Op::Decorate, word, operands }));
    }
}
