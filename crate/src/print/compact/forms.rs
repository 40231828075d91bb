//! Chooses the notation of an operation.
//!
//! An operator or a conversion is only written bare where the types of its operands tell all that
//! it does. Otherwise it has a mark, as `<.s` has, or goes by its opcode's name.

use smallvec::SmallVec;

use crate::ir::{Attribute, InstructionId, Kind, Module, OperandId, Operation, Type, TypeId};
use crate::sort::SharedSort;
use crate::spirv::Op;

/// How tightly an expression holds together, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    With,
    Select,
    Logic,
    Bits,
    Comparison,
    Sum,
    Product,
    Unary,
    Postfix,
}

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub symbol: &'static str,
    /// Such as `.s`, or nothing.
    pub mark: &'static str,
    pub precedence: Precedence,
}

impl Operator {
    /// Whether it has a form such as `+=`.
    pub fn assigns(self) -> bool {
        self.mark.is_empty()
            && !matches!(self.precedence, Precedence::Logic | Precedence::Comparison)
    }
}

/// The components of a vector, by number.
pub(super) type Components = SmallVec<[u8; 4]>;

/// A composite with a part of it replaced.
pub(super) struct Update {
    pub base: OperandId,
    pub part: OperandId,
    /// For a shuffle: where the part goes, and which of its components do, unless that is all of
    /// them in order. An insert has its indices instead.
    pub components: Option<(Components, Components)>,
}

pub(super) enum Form {
    Binary(Operator),
    Unary(&'static str),
    Select,
    Copy,
    Load,
    Store,
    /// A pointer into what another points at.
    Chain,
    Extract,
    Swizzle,
    Update(Update),
    /// A shuffle of some components of one vector and then some of another.
    Joined([(OperandId, Components); 2]),
    /// A type and its parts, or the one value that is converted to it.
    Construct {
        is_vector: bool,
    },
    Call,
}

pub(super) fn form(ir: &Module, instruction: InstructionId) -> Form {
    special_form(ir, instruction).unwrap_or(Form::Call)
}

fn special_form(ir: &Module, instruction: InstructionId) -> Option<Form> {
    use Op::*;
    let (operands, op) = (ir.operands(instruction), ir.op(instruction)?);
    let result = ir.results(instruction).first().map_or(TypeId::VOID, |&it| ir.type_of(it));
    let ty = |operand| ir.type_of(ir.value(operand));
    let is_vector = |ty| matches!(ir[ty], Type::Vector { .. });
    Some(match (op, operands) {
        (Load, [_]) => Form::Load,
        (Store, [_, _]) => Form::Store,
        (CopyObject, [_]) => Form::Copy,
        (AccessChain | InBoundsAccessChain, [_, ..]) => Form::Chain,
        (PtrAccessChain | InBoundsPtrAccessChain, [_, _, ..]) => Form::Chain,
        (CompositeExtract | VectorExtractDynamic, [_, _, ..]) => Form::Extract,
        (CompositeInsert, &[part, base, _, ..]) | (VectorInsertDynamic, &[base, part, _]) => {
            Form::Update(Update { base, part, components: None })
        }
        (VectorShuffle, _) if ir.kind(instruction) == Kind::Operation(Operation::Swizzle) => {
            Form::Swizzle
        }
        (VectorShuffle, &[first, second, ref literals @ ..]) => {
            shuffle(ir, [first, second], literals)?
        }
        (CompositeConstruct | ConstantComposite | SpecConstantComposite, _) => {
            Form::Construct { is_vector: is_vector(result) }
        }
        (Select, [_, _, _]) => Form::Select,
        (LogicalNot, [_]) => Form::Unary("!"),
        (FNegate, [_]) => Form::Unary("-"),
        (SNegate, &[only]) if ty(only) == result => Form::Unary("-"),
        (Not, &[only]) if ty(only) == result => Form::Unary("~"),
        (_, &[only]) if is_plain_conversion(op, [ty(only), result].map(|it| sign(ir, it))) => {
            Form::Construct { is_vector: false }
        }
        (_, &[left, right]) => {
            Form::Binary(operator(op, [ty(left), ty(right), result].map(|it| sign(ir, it)))?)
        }
        _ => return None,
    })
}

/// Whether a type's numbers are signed, if they are integers.
pub(super) fn sign(ir: &Module, ty: TypeId) -> Option<bool> {
    if let Type::Int { signed, .. } = ir[ir.scalar_type(ty)] { Some(signed) } else { None }
}

fn is_plain_conversion(op: Op, [from, to]: [Option<bool>; 2]) -> bool {
    match op {
        Op::FConvert => true,
        Op::SConvert | Op::ConvertSToF => from == Some(true),
        Op::UConvert | Op::ConvertUToF => from == Some(false),
        Op::ConvertFToS => to == Some(true),
        Op::ConvertFToU => to == Some(false),
        _ => false,
    }
}

fn operator(op: Op, [left, right, result]: [Option<bool>; 3]) -> Option<Operator> {
    use Op::*;
    use Precedence::*;
    let (symbol, precedence) = match op {
        LogicalOr => ("||", Logic),
        LogicalAnd => ("&&", Logic),
        BitwiseOr => ("|", Bits),
        BitwiseXor => ("^", Bits),
        BitwiseAnd => ("&", Bits),
        ShiftLeftLogical => ("<<", Bits),
        ShiftRightLogical | ShiftRightArithmetic => (">>", Bits),
        LogicalEqual | IEqual | FOrdEqual | FUnordEqual => ("==", Comparison),
        LogicalNotEqual | INotEqual | FOrdNotEqual | FUnordNotEqual => ("!=", Comparison),
        SLessThan | ULessThan | FOrdLessThan | FUnordLessThan => ("<", Comparison),
        SGreaterThan | UGreaterThan | FOrdGreaterThan | FUnordGreaterThan => (">", Comparison),
        SLessThanEqual | ULessThanEqual | FOrdLessThanEqual | FUnordLessThanEqual => {
            ("<=", Comparison)
        }
        SGreaterThanEqual | UGreaterThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual => {
            (">=", Comparison)
        }
        IAdd | FAdd => ("+", Sum),
        ISub | FSub => ("-", Sum),
        IMul | FMul | VectorTimesScalar | MatrixTimesScalar => ("*", Product),
        VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => ("*", Product),
        SDiv | UDiv | FDiv => ("/", Product),
        _ => return None,
    };
    // How far to shift has no sign.
    let right = if matches!(symbol, "<<" | ">>") { left } else { right };
    if precedence != Comparison && left != result {
        return None;
    }
    let unless = |signed, mark| if [left, right] == [Some(signed); 2] { "" } else { mark };
    let mark = match op {
        SLessThan | SGreaterThan | SLessThanEqual | SGreaterThanEqual => unless(true, ".s"),
        ULessThan | UGreaterThan | ULessThanEqual | UGreaterThanEqual => unless(false, ".u"),
        SDiv | ShiftRightArithmetic => unless(true, ".s"),
        UDiv | ShiftRightLogical => unless(false, ".u"),
        FUnordEqual | FUnordNotEqual | FUnordLessThan | FUnordGreaterThan => ".unord",
        FUnordLessThanEqual | FUnordGreaterThanEqual => ".unord",
        // C's `!=` is the unordered one, and Tint's the ordered one.
        FOrdNotEqual => ".ord",
        _ => "",
    };
    Some(Operator { symbol, mark, precedence })
}

fn shuffle(ir: &Module, vectors: [OperandId; 2], literals: &[OperandId]) -> Option<Form> {
    let count = |vector| lettered(ir, ir.type_of(ir.value(vector)));
    let counts = [count(vectors[0])?, count(vectors[1])?];
    // Each component of the result: which vector it is from, and where in that.
    let mut picks = SmallVec::<[(usize, u8); 4]>::new();
    for &literal in literals {
        let number = u8::try_from(ir.word(ir.value(literal))?).ok()?;
        let pick = number.checked_sub(counts[0]).map_or((0, number), |number| (1, number));
        picks.push(Some(pick).filter(|&(side, number)| number < counts[side])?);
    }
    let of = |wanted| (0..).zip(&picks).filter(move |(_, (side, _))| *side == wanted);
    if picks.len() > 4 || of(0).next().is_none() || of(1).next().is_none() {
        return None;
    }
    let is_base = |&side: &usize| {
        usize::from(counts[side]) == picks.len() && of(side).all(|(at, pick)| at == pick.1)
    };
    if let Some(base) = (0..2).find(is_base) {
        let mut moves: SmallVec<[_; 4]> = of(1 - base).map(|(to, pick)| (pick.1, to)).collect();
        let mut sorted = moves.clone();
        sorted.shared_sort();
        let is_whole = sorted.iter().map(|&(from, _)| from).eq(0..counts[1 - base]);
        moves = if is_whole { sorted } else { moves };
        let (mut from, to): (Components, Components) = moves.into_iter().unzip();
        from.retain(|_| !is_whole);
        let components = Some((to, from));
        return Some(Form::Update(Update {
            base: vectors[base],
            part: vectors[1 - base],
            components,
        }));
    }
    let run = |side| (vectors[side], of(side).map(|(_, pick)| pick.1).collect());
    let is_two_runs = picks.chunk_by(|one, other| one.0 == other.0).count() == 2;
    is_two_runs.then(|| Form::Joined([run(picks[0].0), run(1 - picks[0].0)]))
}

/// The size of a vector whose components `xyzw` can name.
pub(super) fn lettered(ir: &Module, ty: TypeId) -> Option<u8> {
    if let Type::Vector { count: count @ ..=4, .. } = ir[ty] { Some(count as u8) } else { None }
}

fn component(ir: &Module, vector: TypeId, index: OperandId) -> Option<u8> {
    let count = lettered(ir, vector)?;
    u8::try_from(ir.word(ir.value(index))?).ok().filter(|&index| index < count)
}

/// The component that an instruction extracts from a vector.
pub(super) fn extracted(ir: &Module, instruction: InstructionId) -> Option<u8> {
    let &[vector, index] = ir.operands(instruction) else { return None };
    ir.op(instruction).filter(|&op| op == Op::CompositeExtract)?;
    component(ir, ir.type_of(ir.value(vector)), index)
}

/// The component of a vector that an access chain ends at.
pub(super) fn addressed(ir: &Module, chain: InstructionId) -> Option<u8> {
    let &[base, ref indices @ .., last] = ir.operands(chain) else { return None };
    ir.op(chain).filter(|&op| op == Op::AccessChain)?;
    let whole = ir.pointee(ir.type_of(ir.value(base)))?;
    let element = |ty, &index| ir.element_type(ty, ir.word(ir.value(index)).map(u64::from));
    component(ir, indices.iter().try_fold(whole, element)?, last)
}

/// Whether an operation that only computes needs the other lanes of its quad or group.
pub(super) fn needs_lanes(ir: &Module, instruction: InstructionId) -> bool {
    matches!(ir.kind(instruction), Kind::Operation(Operation::Builtin { .. }))
        && ir.convergence(instruction).is_some()
}

/// Whether a value shows an attribute. Its precision and alignment go with its type, unprinted.
pub(super) fn is_shown(ir: &Module, attribute: &Attribute) -> bool {
    !matches!(&ir[attribute.name], "relaxed_precision" | "aligned")
}

pub(super) fn attributes(ir: &Module, of: InstructionId) -> impl Iterator<Item = &Attribute> {
    ir.attributes(of).iter().filter(|attribute| is_shown(ir, attribute))
}

pub(super) fn has_attributes(ir: &Module, instruction: InstructionId) -> bool {
    attributes(ir, instruction).next().is_some()
}

/// Whether an instruction makes a vector of one scalar, as `vec3(x)` does.
pub(super) fn is_splat(ir: &Module, instruction: InstructionId) -> bool {
    let (operands, results) = (ir.operands(instruction), ir.results(instruction));
    ir.kind(instruction) == Kind::Operation(Operation::Construct)
        && results.first().and_then(|&it| lettered(ir, ir.type_of(it))).map(usize::from)
            == Some(operands.len())
        && operands.iter().all(|&operand| ir.value(operand) == ir.value(operands[0]))
}

/// Whether an operand of a splat is printed with its first.
pub(super) fn repeats_first(ir: &Module, operand: OperandId) -> bool {
    ir.position(operand) > 0 && is_splat(ir, ir.user(operand))
}
