//! A plain rule for which two operations must stay in order.

use rustc_hash::FxHashSet;

use crate::ir::{AddressSpace, Decorations, Effect, InstructionId, Kind, Module, Source, ValueId};
use crate::spirv::{BuiltIn, Decoration, Op};

pub(super) fn may_conflict(ir: &Module, one: InstructionId, other: InstructionId) -> bool {
    let (reader, writer) =
        if ir.effect(one) < ir.effect(other) { (one, other) } else { (other, one) };
    match (ir.effect(reader), ir.effect(writer)) {
        (_, Effect::Pure | Effect::Reads) => false,
        (Effect::Pure, effect) => effect == Effect::Other && ir.convergence(reader).is_some(),
        (Effect::Reads, _) => {
            let mut read = pointers(ir, reader).peekable();
            read.peek().is_none() || read.any(|pointer| may_write(ir, writer, pointer))
        }
        _ => true,
    }
}

/// Whether all that an instruction reads is memory that nothing can change.
pub(super) fn reads_constants(ir: &Module, instruction: InstructionId) -> bool {
    ir.op(instruction) == Some(Op::Load)
        && pointers(ir, instruction).all(|pointer| is_read_only(ir, pointer))
}

fn is_read_only(ir: &Module, pointer: ValueId) -> bool {
    use AddressSpace::*;
    let decorations = ir.decorations(path(ir, pointer).0);
    matches!(ir.address_space(ir.type_of(pointer)), Some(Uniform | Handle | Immediate | In))
        && !decorations.has(Decoration::Volatile)
        && decorations.word(ir, Decoration::BuiltIn) != Some(BuiltIn::HelperInvocation as u32)
}

fn pointers(ir: &Module, instruction: InstructionId) -> impl Iterator<Item = ValueId> {
    ir.pointer_uses(instruction).map(|(operand, _)| ir.value(operand))
}

fn may_write(ir: &Module, writer: InstructionId, pointer: ValueId) -> bool {
    use AddressSpace::*;
    let is_given = pointers(ir, writer).any(|written| may_overlap(ir, written, pointer));
    let root = path(ir, pointer).0;
    match ir.address_space(ir.type_of(pointer)) {
        _ if is_read_only(ir, pointer) => false,
        _ if is_given || ir.effect(writer) == Effect::Writes => is_given,
        Some(Function) => is_variable(ir, root) && escapes(ir, root),
        Some(Private) => {
            !is_variable(ir, root) || escapes(ir, root) || callee_writes(ir, writer, root)
        }
        _ => true,
    }
}

fn definition(ir: &Module, value: ValueId) -> Option<InstructionId> {
    let Source::Result(made, _) = ir.source(ir.original(value)) else { return None };
    matches!(ir.kind(made), Kind::Operation(_)).then_some(made)
}

fn is_variable(ir: &Module, value: ValueId) -> bool {
    definition(ir, value).is_some_and(|made| ir.op(made) == Some(Op::Variable))
}

fn derives(ir: &Module, instruction: InstructionId) -> bool {
    use Op::*;
    ir.op(instruction).is_some_and(|op| {
        matches!(op, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain)
            || matches!(op, CopyObject | Bitcast | PtrCastToGeneric | GenericCastToPtr)
    })
}

/// What a pointer is made from, and its indices from the last. Arithmetic and casts lose them.
fn path(ir: &Module, mut pointer: ValueId) -> (ValueId, Vec<Option<u64>>) {
    let (mut indices, mut is_lost) = (Vec::new(), false);
    while let Some(made) = definition(ir, pointer).filter(|&made| derives(ir, made)) {
        let operands = ir.spirv_operands(made);
        let skipped = match ir.op(made) {
            Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain) => 2,
            _ => 1,
        };
        is_lost |=
            ir.op(made) == Some(Op::Bitcast) || skipped == 2 && ir.integer(operands[1]) != Some(0);
        indices.extend(operands.iter().skip(skipped).rev().map(|&index| ir.integer(index)));
        pointer = operands[0];
    }
    (ir.original(pointer), if is_lost { Vec::new() } else { indices })
}

fn may_overlap(ir: &Module, one: ValueId, other: ValueId) -> bool {
    let [(one, one_path), (other, other_path)] = [one, other].map(|pointer| path(ir, pointer));
    let space = |pointer| ir.address_space(ir.type_of(pointer));
    let is_hidden = |root| {
        is_variable(ir, root) && space(root) == Some(AddressSpace::Function) && !escapes(ir, root)
    };
    if one == other {
        let mut pairs = one_path.iter().rev().zip(other_path.iter().rev());
        return pairs.all(|(one, other)| one.is_none() || other.is_none() || one == other);
    }
    // A call's own variables do not exist yet when its arguments are made.
    let is_local = |root| is_variable(ir, root) && space(root) == Some(AddressSpace::Function);
    let is_parameter = |root| ir.functions().any(|it| ir.function_parameters(it).contains(&root));
    if is_local(one) && is_parameter(other) || is_local(other) && is_parameter(one) {
        return false;
    }
    let is_generic = |root| ir.storage_class_word(ir.type_of(root)) == Some(8);
    (space(one) == space(other) || is_generic(one) || is_generic(other))
        && !(is_variable(ir, one) && is_variable(ir, other))
        && !is_hidden(one)
        && !is_hidden(other)
}

/// Whether a variable's address is stored, passed to a phi or made an integer.
fn escapes(ir: &Module, variable: ValueId) -> bool {
    let mut work = vec![variable];
    while let Some(pointer) = work.pop() {
        for operand in ir.uses(pointer) {
            let user = ir.user(operand);
            if derives(ir, user) {
                work.extend(ir.results(user));
            } else if let Some(copy) = ir.receiver_of(operand).filter(|&it| ir.original(it) != it) {
                work.push(copy);
            } else if ir.pointer_uses(user).all(|(used, _)| used != operand) {
                return true;
            }
        }
    }
    false
}

fn callee_writes(ir: &Module, call: InstructionId, variable: ValueId) -> bool {
    let (mut work, mut seen) = (Vec::from_iter(ir.callee(call)), FxHashSet::default());
    while let Some(function) = work.pop() {
        let body = ir.body(function).filter(|_| seen.insert(function));
        for instruction in body.into_iter().flat_map(|body| ir.nested_instructions(body)) {
            work.extend(ir.callee(instruction));
            let mut written = ir.pointer_uses(instruction).filter(|(_, used)| used.writes);
            if written.any(|(operand, _)| path(ir, ir.value(operand)).0 == variable) {
                return true;
            }
        }
    }
    false
}
