//! `robustness`: clamps each index into an array, a vector or a matrix, as WebGPU must.
//!
//! An index is taken as unsigned, so a negative one becomes the last.

use crate::ir::{
    ArrayCount, BlockId, Builder, Code, Constant, Decorations, Event, InstructionId, Module,
    OperandId, Source, Type, TypeId, ValueId,
};
use crate::spirv::{Decoration, GlslStd450Op, Op, OpenclStd100Op, StorageClass};

/// Gives the instructions that have an index whose bound cannot be known.
pub(super) fn run(ir: &mut Module) -> Vec<InstructionId> {
    let bodies = ir.functions().filter_map(|function| ir.body(function));
    let instructions: Vec<_> =
        bodies.flat_map(|body| ir.walk(body)).filter_map(Event::instruction).collect();
    let mut unclamped: Vec<_> =
        ir.instructions(BlockId::ROOT).filter(|&it| has_indices(ir, it)).collect();
    unclamped.extend(instructions.into_iter().filter(|&it| clamp_all(ir, it) == Some(false)));
    unclamped
}

/// Whether a chain has any index but 0. In the root block there is no instruction to clamp it with.
fn has_indices(ir: &Module, instruction: InstructionId) -> bool {
    path(ir, instruction).is_some_and(|Path { first, has_element, .. }| {
        let operands = ir.spirv_operands(instruction);
        operands.iter().skip(first - usize::from(has_element)).any(|&it| ir.integer(it) != Some(0))
    })
}

/// Where an instruction's indices are.
struct Path {
    /// What the first of them leads into.
    ty: TypeId,
    /// Its position among the stated operands.
    first: usize,
    /// Whether the operand before it steps the pointer itself, within an array of unknown length.
    has_element: bool,
}

fn path(ir: &Module, instruction: InstructionId) -> Option<Path> {
    use Op::{
        AccessChain, InBoundsAccessChain, InBoundsPtrAccessChain, PtrAccessChain,
        UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR, UntypedInBoundsPtrAccessChainKHR,
        UntypedPtrAccessChainKHR, VectorExtractDynamic, VectorInsertDynamic,
    };
    let (op, base) = (ir.op(instruction)?, ir.spirv_operand(instruction, 0)?);
    let has_element = matches!(
        op,
        PtrAccessChain
            | InBoundsPtrAccessChain
            | UntypedPtrAccessChainKHR
            | UntypedInBoundsPtrAccessChainKHR
    );
    let (ty, first) = match op {
        VectorExtractDynamic => (ir.type_of(base), 1),
        VectorInsertDynamic => (ir.type_of(base), 2),
        AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
            (ir.pointee(ir.type_of(base))?, 1)
        }
        UntypedAccessChainKHR
        | UntypedInBoundsAccessChainKHR
        | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR => {
            let &Constant::Type(ty) = ir.constant(base)? else { return None };
            (ty, 2)
        }
        _ => return None,
    };
    Some(Path { ty, first: first + usize::from(has_element), has_element })
}

/// Gives whether all of an instruction's indices are now in bounds. None if it takes none.
fn clamp_all(ir: &mut Module, instruction: InstructionId) -> Option<bool> {
    let Path { mut ty, first, has_element } = path(ir, instruction)?;
    let mut is_safe =
        !has_element || ir.integer(ir.spirv_operand(instruction, first - 1)?) == Some(0);
    for position in first..ir.stated(instruction).len() {
        let operand = ir.stated(instruction)[position];
        let mut member = None;
        match ir[ty] {
            Type::Struct(_) => member = ir.integer(ir.value(operand)),
            Type::Array { count: ArrayCount::Value(length), .. } => {
                clamp_to_length(ir, operand, length)?
            }
            Type::Array { count: ArrayCount::Runtime, .. } => {
                match runtime_length(ir, instruction, position) {
                    Some(length) => clamp_to_length(ir, operand, length)?,
                    None => is_safe = false,
                }
            }
            _ => match ir.element_count(ty) {
                Some(count) => clamp_to_count(ir, operand, count)?,
                None => {
                    let Some(length) = opaque_length(ir, instruction, ty) else {
                        return Some(false);
                    };
                    return clamp_to_length(ir, operand, length).map(|()| is_safe);
                }
            },
        }
        ty = ir.element_type(ty, member)?;
    }
    Some(is_safe)
}

fn clamp_to_count(ir: &mut Module, operand: OperandId, count: u64) -> Option<()> {
    let (index, ty) = (ir.value(operand), ir.type_of(ir.value(operand)));
    // SPIR-V takes every index as signed.
    let last = count.saturating_sub(1).min((u64::MAX >> (64 - width(ir, ty)?)) >> 1);
    let bound = ir.add_constant(ty, Constant::Bits(last));
    match ir.integer(index) {
        Some(constant) if constant <= last => {}
        Some(_) => ir.set_operand(operand, bound),
        None => clamp(ir, operand, index, bound),
    }
    Some(())
}

/// `length` is known only when the module is specialized or run. If it is 0, so is the index.
fn clamp_to_length(ir: &mut Module, operand: OperandId, length: ValueId) -> Option<()> {
    let (mut index, mut length) = (ir.value(operand), length);
    let (index_width, length_width) =
        (width(ir, ir.type_of(index))?, width(ir, ir.type_of(length))?);
    if ir.integer(index) == Some(0) {
        return Some(());
    }
    let (max, mut b) = (
        extended(ir, GlslStd450Op::UMax, OpenclStd100Op::u_max),
        ir.build_before(ir.user(operand)),
    );
    if index_width < length_width {
        index = b.compute(Op::SConvert, b.type_of(length), &[index]);
    } else if length_width < index_width {
        let wide = b.add_type(Type::Int { signed: false, width: index_width });
        length = b.compute(Op::UConvert, wide, &[length]);
    }
    let ty = b.type_of(length);
    let one = b.add_constant(ty, Constant::Bits(1));
    let at_least_one = b.compute(max, ty, &[length, one]);
    let last = b.compute(Op::ISub, ty, &[at_least_one, one]);
    [(at_least_one, "count"), (last, "last")]
        .into_iter()
        .for_each(|(value, name)| ir.set_name(value, name));
    clamp(ir, operand, index, last);
    Some(())
}

fn clamp(ir: &mut Module, operand: OperandId, index: ValueId, last: ValueId) {
    let (min, ty) = (extended(ir, GlslStd450Op::UMin, OpenclStd100Op::u_min), ir.type_of(index));
    let made = ir.build_before(ir.user(operand)).spirv(min, Some(ty), &[index, last]);
    let (clamped, use_of_index) = (ir.results(made)[0], ir.stated(made)[0]);
    ir.origins.operands[use_of_index] = std::mem::take(&mut ir.origins.operands[operand]);
    ir.set_name(clamped, "clamped");
    keep_non_uniform(ir, ir.value(operand), clamped);
    ir.set_operand(operand, clamped);
}

/// The length of the runtime array that a chain indexes at `position`. It is asked of the struct
/// that ends in the array, which the chain may have got from an earlier one.
fn runtime_length(ir: &mut Module, user: InstructionId, position: usize) -> Option<ValueId> {
    let (mut chain, mut end) = (user, position);
    while path(ir, chain).is_none_or(|path| end <= path.first) {
        if ir.op(chain) != Some(Op::CopyObject) && path(ir, chain)?.has_element {
            return None;
        }
        let Source::Result(made, _) = ir.source(ir.spirv_operand(chain, 0)?) else { return None };
        (chain, end) = (made, ir.stated(made).len());
    }
    let (Path { ty, first, has_element }, operands) = (path(ir, chain)?, ir.spirv_operands(chain));
    let step = |ty, &index| {
        ir.element_type(ty, ir.integer(index).filter(|_| matches!(ir[ty], Type::Struct(_))))
    };
    let block = operands[first..end - 1]
        .iter()
        .try_fold(ty, step)
        .filter(|&it| matches!(ir[it], Type::Struct(_)))?;
    let (result, member) = (*ir.results(chain).first()?, ir.integer(operands[end - 1])?);
    if !matches!(
        ir.storage_class(ir.type_of(result))?,
        StorageClass::Uniform | StorageClass::StorageBuffer
    ) {
        return None;
    }
    let (code, member, is_typed) =
        (ir.code(chain), ir.number(member), ir.pointee(ir.type_of(result)).is_some());
    let mut b = ir.build_before(user);
    let pointer = if end - 1 == first && !has_element {
        operands[first - 1]
    } else {
        shorter_chain(&mut b, code, result, block, &operands[..end - 1])
    };
    let length = if is_typed {
        b.compute(Op::ArrayLength, TypeId::U32, &[pointer, member])
    } else {
        let block = b.add_constant(TypeId::VOID, Constant::Type(block));
        b.compute(Op::UntypedArrayLengthKHR, TypeId::U32, &[block, pointer, member])
    };
    ir.set_name(length, "length");
    Some(length)
}

/// The length of a cooperative matrix, or of a vector that has a specialization constant for it.
fn opaque_length(ir: &mut Module, user: InstructionId, ty: TypeId) -> Option<ValueId> {
    let query = match ir.type_op(ty)? {
        Op::TypeVectorIdEXT => return ir.declaration(ty)?.operands.get(1).copied(),
        Op::TypeCooperativeMatrixKHR => Op::CooperativeMatrixLengthKHR,
        Op::TypeCooperativeMatrixNV => Op::CooperativeMatrixLengthNV,
        _ => return None,
    };
    let matrix = ir.add_constant(TypeId::VOID, Constant::Type(ty));
    let length = ir.build_before(user).compute(query, TypeId::U32, &[matrix]);
    ir.set_name(length, "length");
    Some(length)
}

fn shorter_chain(
    b: &mut Builder,
    code: Code,
    whole: ValueId,
    pointee: TypeId,
    operands: &[ValueId],
) -> ValueId {
    let ty = b.type_of(whole);
    let ty = b.pointee(ty).and_then(|_| b.pointer_like(ty, pointee)).unwrap_or(ty);
    let pointer = b.compute(code, ty, operands);
    keep_non_uniform(b, whole, pointer);
    pointer
}

fn keep_non_uniform(ir: &mut Module, from: ValueId, to: ValueId) {
    if let Some(mark) = ir.decorations(from).find(Decoration::NonUniform).cloned() {
        ir.set_decorations(to, &[mark]);
    }
}

fn extended(ir: &mut Module, in_shaders: GlslStd450Op, in_kernels: OpenclStd100Op) -> Code {
    if ir.header.is_unstructured {
        ir.extended_code("OpenCL.std", in_kernels as u32)
    } else {
        ir.glsl(in_shaders)
    }
}

fn width(ir: &Module, ty: TypeId) -> Option<u32> {
    if let Type::Int { width: width @ 1..=64, .. } = ir[ty] { Some(width) } else { None }
}
