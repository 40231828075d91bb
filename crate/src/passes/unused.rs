//! Removes the functions and the instructions of the root block that nothing leads to.

use cranelift_entity::EntitySet;

use crate::ir::{BlockId, Decorations, Effect, FunctionId, InstructionId, Module, Source, ValueId};
use crate::spirv::{Decoration, SetFamily};

/// The functions that stay even if no call does: entry points, exports, and those that something
/// other than debug information names ahead of their definitions.
pub(super) fn needed_whoever_calls(ir: &Module) -> EntitySet<FunctionId> {
    let is_whole = is_whole(ir);
    let is_needed = |&function: &FunctionId| {
        let is_exported = ir.body(function).is_some() && is_linked(ir, ir.function_value(function));
        !is_whole
            || is_exported
            || ir.is_entry_point(function)
            || ir.is_held(ir.function_value(function))
    };
    let mut needed = EntitySet::new();
    needed.extend(ir.functions().filter(is_needed));
    for (&reference, &named) in &ir.referents {
        if let Source::Function(function) = ir.source(named)
            && (ir.is_held(reference)
                || ir.all_uses(reference).any(|it| !is_debug(ir, ir.user(it))))
        {
            needed.insert(function);
        }
    }
    needed
}

/// Whether every function's body could be read, so that all uses are known.
pub(super) fn is_whole(ir: &Module) -> bool {
    ir.functions().all(|function| !ir.function(function).is_left_out)
}

pub(super) fn is_linked(ir: &Module, value: ValueId) -> bool {
    ir.decorations(value).has(Decoration::LinkageAttributes)
}

fn is_debug(ir: &Module, instruction: InstructionId) -> bool {
    ir.is_hidden(instruction) && matches!(ir.extended(instruction), Some((SetFamily::DebugInfo, _)))
}

/// Keeps `roots`, what the header and the types name, and all that those use. Gives whether it
/// removed anything.
pub(super) fn remove(ir: &mut Module, roots: impl IntoIterator<Item = ValueId>) -> bool {
    let mut waiting: Vec<_> = roots.into_iter().chain(ir.header.workgroup_size).collect();
    waiting.extend(ir.held_values());
    let operands = |it| {
        ir.stated(it).iter().copied().chain(ir.all_operands(it)).map(|operand| ir.value(operand))
    };
    let stays = |it| {
        ir.is_hidden(it)
            || ir.results(it).is_empty()
            || (!ir.is_variable(it) && ir.effect(it) == Effect::Other)
    };
    // Debug information can do without a variable or a function, but not without a constant.
    let is_constant = |value| matches!(ir.source(ir.referent(value)), Source::Result(made, _) if !ir.is_variable(made));
    for instruction in ir.all_instructions(BlockId::ROOT).filter(|&it| stays(it)) {
        waiting.extend(
            operands(instruction).filter(|&it| !is_debug(ir, instruction) || is_constant(it)),
        );
    }
    let mut used = EntitySet::new();
    while let Some(value) = waiting.pop().map(|value| ir.referent(value)) {
        match ir.source(value) {
            _ if !used.insert(value) => {}
            Source::Function(function) => {
                let instructions =
                    ir.body(function).into_iter().flat_map(|body| ir.nested_instructions(body));
                waiting.extend(instructions.flat_map(operands).filter(|&it| ir.is_global(it)));
            }
            Source::Result(made, _) if !ir.is_hidden(made) => waiting.extend(operands(made)),
            Source::Constant => waiting.extend(ir.parts(value)),
            _ => {}
        }
    }
    let is_unused = |&it: &InstructionId| {
        !stays(it) && !ir.results(it).iter().any(|&result| used.contains(result))
    };
    let instructions: Vec<_> = ir.instructions(BlockId::ROOT).filter(is_unused).collect();
    let functions: Vec<_> =
        ir.functions().filter(|&it| !used.contains(ir.function_value(it))).collect();
    let has_removed = !instructions.is_empty() || !functions.is_empty();
    functions.into_iter().for_each(|function| ir.remove_function(function));
    ir.remove_instructions(instructions);
    ir.header.is_pruned = true;
    has_removed
}
