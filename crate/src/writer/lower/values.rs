//! Places the values that SPIR-V restricts: variables, and what no phi may hold.

use rustc_hash::FxHashMap;

use crate::ir::{
    AddressSpace, BlockId, Constant, Copies, Event, InstructionId, Kind, Module, OperandId, Scopes,
    Source, Target, Type, ValueId,
};
use crate::spirv::Op;

/// Moves each variable to the start of its function. An initializer becomes a store where the
/// variable stood, unless it is a constant and that place is passed only once.
pub(super) fn hoist_variables(ir: &mut Module, body: BlockId) {
    let variables: Vec<_> = ir.nested_instructions(body).filter(|&it| ir.is_variable(it)).collect();
    for &variable in &variables {
        let is_constant = ir.spirv_operands(variable).into_iter().all(|it| ir.is_global(it));
        if ir.block_of(variable) != Some(body) || !is_constant {
            ir.store_initializer(variable);
        }
    }
    // They go before debug information too, which may name them.
    let label = ir.all_instructions(body).next().filter(|&it| ir.op(it) == Some(Op::Label));
    let first = ir.all_instructions(body).find(|&it| Some(it) != label && !ir.is_variable(it));
    ir.move_instructions(&variables, body, first);
}

/// Drops each load and store through a pointer that has no definition, as in dead code, where
/// a use need not be dominated. SPIR-V lets no OpUndef stand for such a pointer.
pub(super) fn drop_undefined_accesses(ir: &mut Module) {
    let undefined = ir.constants.iter().filter(|&(key, &value)| {
        matches!((&key.constant, &ir[key.ty]), (Constant::Undef, Type::Pointer { .. }))
            && ir.origins.values[value].is_none()
    });
    let accesses = undefined.flat_map(|(_, &pointer)| ir.uses(pointer)).filter(|&operand| {
        matches!(ir.op(ir.user(operand)), Some(Op::Load | Op::Store)) && ir.position(operand) == 0
    });
    let accesses: Vec<_> = accesses.map(|operand| ir.user(operand)).collect();
    for result in accesses.iter().flat_map(|&it| ir.results(it)).copied().collect::<Vec<_>>() {
        let undef = ir.undef(ir.type_of(result));
        ir.replace_value(result, undef);
    }
    ir.remove_instructions(accesses);
}

/// Passes each image or sampler that no phi may hold through a variable. Gives whether there was any.
pub(super) fn spill_handles(ir: &mut Module, body: BlockId) -> bool {
    let mut has_spilled = false;
    for target in ir.walk(body).filter_map(Event::target).collect::<Vec<_>>() {
        let receivers = ir.receivers(target).iter().copied();
        let handles: Vec<_> = receivers.filter(|&it| ir.forbids_phi(ir.type_of(it))).collect();
        if !handles.is_empty() {
            handles.iter().for_each(|&handle| _ = spill(ir, body, target, handle));
            ir.retain_receivers(target, |receiver| !handles.contains(&receiver));
            has_spilled = true;
        }
    }
    has_spilled
}

/// Stores a receiver's argument before each edge, and loads it where they lead.
fn spill(ir: &mut Module, body: BlockId, target: Target, receiver: ValueId) -> Option<()> {
    let (top, ty) = (ir.instructions(body).next()?, ir.type_of(receiver));
    let variable = ir.build_before(top).var(AddressSpace::Function, ty, None).ok()?;
    for input in ir.inputs(receiver).collect::<Vec<_>>() {
        let (branch, passed) = (ir.user(input), ir.value(input));
        ir.build_before(branch).spirv(Op::Store, None, &[variable, passed]);
    }
    let first = match target {
        Target::After(control) => ir.instruction_after(ir.control_instruction(control))?,
        Target::Block(block) => ir.all_instructions(block).next()?,
    };
    let loaded = ir.build_before(first).compute(Op::Load, ty, &[variable]);
    ir.hand_over(receiver, loaded);
    ir.replace_value(receiver, loaded);
    Some(())
}

/// Computes a pointer or an image again where it is used outside the control that made it. A hidden
/// operand is not propagated, so one that cannot be seen goes: debug information, or an unused input.
pub(super) fn bring_to_uses(ir: &mut Module, bodies: impl Iterator<Item = BlockId>) {
    let scopes = Scopes::new(ir);
    let (mut unseen, mut debug) = (Vec::new(), Vec::new());
    for body in bodies {
        for instruction in ir.walk_with_hidden(body).filter_map(Event::instruction) {
            let mut later =
                std::iter::successors(Some(instruction), |&it| ir.instruction_after(it));
            let time = later.find(|&it| !ir.is_hidden(it)).map_or(0, |shown| scopes.time(shown));
            let is_unseen = |&it: &OperandId| {
                !is_debug_value(ir, ir.value(it)) && !scopes.is_visible(ir, ir.value(it), time)
            };
            let mut operands = ir.stated(instruction).iter().copied().filter(is_unseen);
            match ir.is_hidden(instruction) {
                true => debug.extend(operands.next().map(|_| instruction)),
                false => unseen.extend(operands.map(|operand| (operand, time))),
            }
        }
    }
    ir.remove_instructions(debug);
    while let Some((operand, time)) = unseen.pop() {
        let value = ir.value(operand);
        if ir.is_hidden_operand(operand) {
            let undef = ir.undef(ir.type_of(value));
            ir.repoint(operand, undef);
        } else if let Some(made) = repeatable(ir, value) {
            let copy = repeat_at(ir, made, operand);
            let operands =
                ir.stated(copy).iter().filter(|&&it| !scopes.is_visible(ir, ir.value(it), time));
            unseen.extend(operands.map(|&operand| (operand, time)));
        }
    }
}

/// An OpSampledImage has to stand in the block of its use.
pub(super) fn sample_in_place(ir: &mut Module, body: BlockId) {
    let (mut block, mut made_in, mut distant) = (0, FxHashMap::default(), Vec::new());
    for instruction in ir.walk_with_hidden(body).filter_map(Event::instruction) {
        for &operand in ir.operands(instruction) {
            let made = made_in.get(&ir.value(operand)).filter(|&&(_, home)| home != block);
            distant.extend(made.map(|&(made, _)| (made, operand)));
        }
        match (ir.kind(instruction), ir.op(instruction)) {
            (_, Some(Op::SampledImage)) => {
                _ = made_in.insert(ir.results(instruction)[0], (instruction, block))
            }
            (Kind::Control(_) | Kind::Terminator(_), _) | (_, Some(Op::Label)) => block += 1,
            _ => {}
        }
    }
    distant.into_iter().for_each(|(made, operand)| _ = repeat_at(ir, made, operand));
}

fn is_debug_value(ir: &Module, value: ValueId) -> bool {
    matches!(ir.source(value), Source::Result(made, _) if ir.is_hidden(made))
}

/// The instruction that makes a pointer or a handle, if it gives the same wherever it stands.
fn repeatable(ir: &Module, value: ValueId) -> Option<InstructionId> {
    let Source::Result(made, _) = ir.source(value) else { return None };
    let space = || ir.address_space(ir.type_of(ir.spirv_operand(made, 0)?));
    let is_repeatable = match ir.op(made)? {
        Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::ImageTexelPointer => true,
        Op::SampledImage | Op::Image => true,
        Op::Load => space() == Some(AddressSpace::Handle),
        _ => false,
    };
    (is_repeatable && matches!(ir[ir.type_of(value)], Type::Pointer { .. } | Type::Opaque { .. }))
        .then_some(made)
}

fn repeat_at(ir: &mut Module, made: InstructionId, operand: OperandId) -> InstructionId {
    let user = ir.user(operand);
    let block = ir.block_of(user).unwrap_or(BlockId::ROOT);
    let copy = ir.copy_instruction(made, block, Some(user), &mut Copies::default());
    ir.repoint(operand, ir.results(copy)[0]);
    copy
}
