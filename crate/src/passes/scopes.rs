//! Turns controls that have no choice left into scopes, and takes out the scopes that only group.

use indexmap::IndexSet;

use crate::ir::{
    BlockId, ControlId, ControlKind, Decorations, EdgeId, Identity, InstructionId, Kind, Module,
    Target, Terminator, ValueId,
};
use crate::spirv::{Decoration, Op};

/// The most `if`s that take the place of one scope. Each nests the code after it one level deeper.
const MOST_GUARDS: usize = 8;

/// Puts a scope beside a control, which takes its results and runs these of its blocks in turn.
/// The first one's parameters must have no use. The control is left for the caller to remove.
pub(super) fn replace_control(ir: &mut Module, control: ControlId, blocks: &[BlockId]) {
    let outer = ir.build_before(ir.control_instruction(control)).scope(&[]);
    for (position, &block) in blocks.iter().enumerate() {
        let (scope, end) = match blocks.get(position + 1) {
            Some(&next) => (ir.build_in(outer.body).scope(&[]), Target::Block(next)),
            None => (outer, Target::After(control)),
        };
        let made = ir.control_instruction(scope.control);
        ir.origins.instructions[made].index =
            ir.origins.instructions[ir.control_instruction(control)].index;
        ir.move_contents(block, scope.body, None);
        ir.move_receivers(end, Target::After(scope.control));
        ir.redirect(end, Target::After(scope.control), |_, _| true);
    }
}

/// Takes out a scope that is left only at the end of its body, or that nothing follows. Gives
/// whether it did.
pub(super) fn dissolve(ir: &mut Module, scope: ControlId) -> bool {
    let (instruction, body) = (ir.control_instruction(scope), ir.blocks(scope)[0]);
    let Some(around) = ir.block_of(instruction) else { return false };
    match *ir.exits(scope) {
        [exit] if block_of(ir, exit) == body => {
            for (result, value) in
                ir.results(instruction).to_vec().into_iter().zip(ir.argument_values(exit))
            {
                forward(ir, result, value, ir.origin(exit));
            }
            ir.remove_instructions([ir.origin(exit)]);
        }
        [] if is_last(ir, instruction) => {
            ir.remove_instructions(following(ir, instruction).collect::<Vec<_>>())
        }
        _ => return false,
    }
    ir.move_contents(body, around, Some(instruction));
    ir.remove_instructions([instruction]);
    true
}

/// Replaces a result by the one value that it gets. That takes its id if it was made in its image,
/// and is copied just before `exit` if it would lose a decoration that matters.
fn forward(ir: &mut Module, result: ValueId, mut value: ValueId, exit: InstructionId) {
    let is_marked = |value| ir.decorations(value).has(Decoration::NonUniform);
    let identities = (ir.origins.values[result], ir.origins.values[value]);
    if is_marked(result) && !is_marked(value) {
        let ty = ir.type_of(result);
        value = ir.build_before(exit).compute(Op::CopyObject, ty, &[value]);
        ir.hand_over(result, value);
    } else if matches!(identities, (Some(Identity::Is(own)), Some(Identity::Holds(held))) if own == held)
    {
        ir.hand_over(result, value);
    }
    ir.replace_value(result, value);
}

fn following(ir: &Module, instruction: InstructionId) -> impl Iterator<Item = InstructionId> {
    std::iter::successors(ir.instruction_after(instruction), |&it| ir.instruction_after(it))
}

/// Whether only an `unreachable` follows an instruction in its block.
fn is_last(ir: &Module, instruction: InstructionId) -> bool {
    let next = following(ir, instruction).find(|&it| !ir.is_hidden(it));
    next.is_some_and(|it| ir.kind(it) == Kind::Terminator(Terminator::Unreachable))
}

/// Turns `if c { exit_scope }; rest` into `if c { exit_if } else { rest }`, if that leaves the
/// scope with one exit at its end.
pub(super) fn nest_early_exits(ir: &mut Module, scope: ControlId) {
    let Some(guards) = guards(ir, scope) else { return };
    let after = Target::After(scope);
    for &guard in &guards {
        let instruction = ir.control_instruction(guard);
        let rest: Vec<_> = following(ir, instruction).collect();
        let &[exit] = ir.exits(guard) else {
            ir.remove_instructions(rest);
            ir.retain_receivers(Target::After(guard), |_| false);
            continue;
        };
        let (terminator, arm) = (ir.origin(exit), block_of(ir, exit));
        for (result, value) in
            ir.results(instruction).to_vec().into_iter().zip(ir.argument_values(exit))
        {
            forward(ir, result, value, terminator);
        }
        ir.remove_instructions([terminator]);
        ir.retain_receivers(Target::After(guard), |_| false);
        ir.move_instructions(&rest, arm, None);
    }
    for &guard in guards.iter().rev() {
        let results = ir.copy_receivers(after, Target::After(guard));
        ir.redirect(after, Target::After(guard), |ir, edge| {
            ir.blocks(guard).contains(&block_of(ir, edge))
        });
        let around = ir.block_of(ir.control_instruction(guard)).unwrap_or(BlockId::ROOT);
        ir.build_in(around).jump_with(after, &results);
    }
}

/// The controls that a scope's exits cross, in the order of the text. None unless they are a few
/// `if`s, each of which goes on from the end of one arm at most.
fn guards(ir: &Module, scope: ControlId) -> Option<Vec<ControlId>> {
    let mut crossed = IndexSet::<InstructionId>::default();
    for &exit in ir.exits(scope) {
        let mut block = block_of(ir, exit);
        while let Some(control) = ir.control_of(Target::Block(block)).filter(|&it| it != scope) {
            let is_guard = ir.control_kind(control) == ControlKind::If
                && match *ir.exits(control) {
                    [] => true,
                    [own] => ir.blocks(control).contains(&block_of(ir, own)),
                    _ => false,
                };
            crossed.insert(ir.control_instruction(control));
            block = ir
                .block_of(ir.control_instruction(control))
                .filter(|_| is_guard && crossed.len() <= MOST_GUARDS)?;
        }
    }
    let in_order = ir
        .nested_instructions(ir.blocks(scope)[0])
        .filter(|it| crossed.contains(it))
        .take(crossed.len());
    Some(
        in_order
            .filter_map(
                |it| if let Kind::Control(control) = ir.kind(it) { Some(control) } else { None },
            )
            .collect(),
    )
}

fn block_of(ir: &Module, edge: EdgeId) -> BlockId {
    ir.block_of(ir.origin(edge)).unwrap_or(BlockId::ROOT)
}
