//! Gives the buffers and the arrays that were built what SPIR-V asks of them.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::ir::{
    Added, AddressSpace, ArrayCount, BlockId, Constant, Declaration, Decorated, Decorations,
    InstructionId, Layout, Module, Type, TypeId,
};
use crate::sort::SharedSort;
use crate::spirv::{Decoration, Op};

type Layouts = SecondaryMap<TypeId, Option<Layout>>;

/// A buffer is a Block struct with a binding, and all in it has an offset or a stride.
pub(super) fn lay_out(ir: &mut Module) {
    let mut waiting = Vec::new();
    for variable in built_variables(ir) {
        let pointer = ir.type_of(ir.results(variable)[0]);
        if let Some(AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Immediate) =
            ir.address_space(pointer)
        {
            waiting.extend(block_of(ir, variable));
        }
    }
    bind(ir);
    if waiting.is_empty() {
        return;
    }
    let (layouts, mut done) = (layouts(ir), EntitySet::new());
    while let Some(ty) = waiting.pop() {
        if ir.origins.types[ty].is_some() || !done.insert(ty) {
            continue;
        }
        match ir[ty] {
            Type::Struct(id) => {
                waiting.extend(ir[id].members.iter().map(|member| member.ty));
                place_members(ir, ty, &layouts);
            }
            Type::Array { element, stride, .. } => {
                waiting.push(element);
                declare_array(
                    ir,
                    ty,
                    stride.map(u64::from).or(layouts[element].map(Layout::stride)),
                );
            }
            _ => {}
        }
    }
}

/// States the length of each other array that was built, as a constant.
pub(super) fn declare_arrays(ir: &mut Module) {
    for ty in ir.types.keys() {
        if let (&Type::Array { stride, .. }, None) = (&ir[ty], ir.declaration(ty)) {
            declare_array(ir, ty, stride.map(u64::from));
        }
    }
}

fn built_variables(ir: &Module) -> Vec<InstructionId> {
    let is_built = |&it: &InstructionId| ir.origins.instructions[it].added == Some(Added::Edit);
    ir.instructions(BlockId::ROOT).filter(|it| is_built(it) && ir.is_variable(*it)).collect()
}

/// Marks a buffer's struct as a Block. A buffer of any other type becomes the one member of one.
fn block_of(ir: &mut Module, variable: InstructionId) -> Option<TypeId> {
    let value = ir.results(variable)[0];
    let pointer = ir.type_of(value);
    let mut block = ir.pointee(pointer)?;
    if !matches!(ir[block], Type::Struct(_)) {
        block = ir.add_struct("Buffer", &[("contents", block)]);
        ir.values[value].ty = ir.pointer_like(pointer, block)?;
        for operand in ir.uses(value).collect::<Vec<_>>() {
            let (user, zero) = (ir.user(operand), ir.u32(0));
            let member = ir.build_before(user).compute(Op::AccessChain, pointer, &[value, zero]);
            ir.repoint(operand, member);
        }
    }
    let Type::Struct(id) = ir[block] else { return None };
    let decorations = &mut ir.structs[id].remarks.decorations;
    if !decorations.has(Decoration::Block) && !decorations.has(Decoration::BufferBlock) {
        decorations.push(Decorated::new(Decoration::Block, &[]));
    }
    Some(block)
}

fn bind(ir: &mut Module) {
    let binding = |ir: &Module, variable: InstructionId| {
        let decorations = ir.decorations(*ir.results(variable).first()?);
        Some((
            decorations.word(ir, Decoration::DescriptorSet),
            decorations.word(ir, Decoration::Binding)?,
        ))
    };
    let taken: FxHashSet<_> =
        ir.instructions(BlockId::ROOT).filter_map(|it| binding(ir, it)).collect();
    let mut free = (0..).filter(|&number| !taken.contains(&(Some(0), number)));
    for variable in built_variables(ir) {
        let value = ir.results(variable)[0];
        let space = ir.address_space(ir.type_of(value));
        if let (Some(AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Handle), None) =
            (space, binding(ir, variable))
        {
            let [set, number] = [0, free.next().unwrap_or(0)].map(|word| ir.number(word.into()));
            let added = [
                Decorated::new(Decoration::DescriptorSet, &[set]),
                Decorated::new(Decoration::Binding, &[number]),
            ];
            ir.set_decorations(value, &[ir.decorations(value), &added].concat());
        }
    }
}

/// A type's parts come before it: in the module's order, and then in the order of their making.
fn layouts(ir: &Module) -> Layouts {
    let (mut types, mut layouts): (Vec<_>, _) = (ir.types.keys().collect(), Layouts::new());
    types
        .shared_sort_by_key(|&ty| ir.origins.types[ty].expand().map_or(u32::MAX, |it| it.as_u32()));
    for ty in types {
        layouts[ty] =
            struct_layout(ir, ty, &layouts).map(|it| it.0).or(Layout::of(ir, ty, &layouts));
    }
    layouts
}

fn struct_layout(ir: &Module, ty: TypeId, layouts: &Layouts) -> Option<(Layout, Vec<u64>)> {
    let Type::Struct(id) = ir[ty] else { return None };
    let members = ir[id].members.iter();
    Layout::of_struct(
        members.map(|it| (layouts[it.ty], it.remarks.decorations.word(ir, Decoration::Offset))),
    )
}

fn place_members(ir: &mut Module, ty: TypeId, layouts: &Layouts) {
    let (&Type::Struct(id), Some((_, offsets))) = (&ir[ty], struct_layout(ir, ty, layouts)) else {
        return;
    };
    for (position, offset) in offsets.into_iter().enumerate() {
        let mut added = vec![Decorated::new(Decoration::Offset, &[ir.number(offset)])];
        let mut element = ir[id].members[position].ty;
        while let Type::Array { element: inner, .. } = ir[element] {
            element = inner;
        }
        if let Type::Matrix { column, .. } = ir[element] {
            let stride = ir.number(layouts[column].map_or(0, Layout::stride));
            added.extend([
                Decorated::new(Decoration::ColMajor, &[]),
                Decorated::new(Decoration::MatrixStride, &[stride]),
            ]);
        }
        ir.structs[id].members[position].remarks.decorations.extend(added);
    }
}

fn declare_array(ir: &mut Module, ty: TypeId, stride: Option<u64>) {
    let Type::Array { element, count, .. } = ir[ty] else { return };
    let length = match count {
        ArrayCount::Fixed(count) => Some(match u32::try_from(count) {
            Ok(count) => ir.u32(count),
            Err(_) => {
                let wide = ir.add_type(Type::Int { signed: false, width: 64 });
                ir.add_constant(wide, Constant::Bits(count))
            }
        }),
        ArrayCount::Value(value) => Some(value),
        ArrayCount::Runtime => None,
    };
    let element = ir.add_constant(TypeId::VOID, Constant::Type(element));
    let stride = stride.map(|stride| Decorated::new(Decoration::ArrayStride, &[ir.number(stride)]));
    let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
    let operands = [element].into_iter().chain(length).collect();
    ir.declare(
        ty,
        Declaration {
            opcode: op as u16,
            operands,
            decorations: stride.into_iter().collect(),
            twin: None,
        },
    );
}
