//! Rewrites what the IR can say and SPIR-V cannot. It leaves alone what came straight from a module.

mod buffers;
mod constructs;
mod exits;
mod header;
mod loops;
mod operations;
mod switches;
mod values;

use self::constructs::Constructs;
use super::WriteError;
use crate::ir::{Added, BlockId, BlockRole, ControlKind, Event, Kind, Module, Target};
use crate::spirv::Op;

pub(super) fn lower(ir: &mut Module) -> Result<(), WriteError> {
    header::start(ir);
    buffers::lay_out(ir);
    values::drop_undefined_accesses(ir);
    let (mut bodies, has_handles) = (Vec::new(), ir.types.keys().any(|ty| ir.forbids_phi(ty)));
    for function in ir.functions() {
        let Some(body) = ir.body(function) else { continue };
        let has_spilled = has_handles && values::spill_handles(ir, body);
        if has_spilled || ir.function(function).is_restructured || has_new_flow(ir, body) {
            ir.function_mut(function).is_restructured = true;
            bodies.push(body);
        }
        operations::expand(ir, body)?;
    }
    for &body in &bodies {
        values::hoist_variables(ir, body);
    }
    if !ir.header.is_unstructured && !bodies.is_empty() {
        structure(ir, &bodies)?;
    }
    for &body in &bodies {
        values::sample_in_place(ir, body);
    }
    header::finish(ir);
    buffers::declare_arrays(ir);
    Ok(())
}

/// Afterwards each edge is one that structured control flow allows.
fn structure(ir: &mut Module, bodies: &[BlockId]) -> Result<(), WriteError> {
    let mut crossed = Vec::new();
    for &body in bodies {
        loops::make_regular(ir, body);
        constructs::choose_merges(ir, body);
        if switches::dispatch_by_loop(ir, body)? {
            constructs::choose_merges(ir, body);
        }
        let constructs = Constructs::new(ir, body);
        if exits::any_blocked(ir, body, &constructs) {
            crossed.push((body, constructs));
        }
    }
    if !crossed.is_empty() {
        // A flag breaks dominance, so each value first has to be on the edges that carry it.
        values::bring_to_uses(ir, crossed.iter().map(|&(body, _)| body));
        ir.propagate().map_err(|error| WriteError::new(error.to_string()))?;
        for (body, constructs) in &crossed {
            exits::relay(ir, *body, constructs)?;
        }
        ir.withdraw();
    }
    Ok(())
}

/// Whether the builder has added a control or a terminator, or code where the module has no block.
fn has_new_flow(ir: &Module, body: BlockId) -> bool {
    let mut is_in_block = false;
    ir.walk_with_hidden(body).any(|event| {
        match event {
            Event::Instruction(it) if ir.origins.instructions[it].added == Some(Added::Edit) => {
                return !is_in_block || !matches!(ir.kind(it), Kind::Operation(_));
            }
            Event::Instruction(it) => {
                is_in_block |= ir.is_hidden(it) && ir.op(it) == Some(Op::Label)
            }
            Event::Enter(block) => {
                let kind = ir.control_of(Target::Block(block)).map(|it| ir.control_kind(it));
                is_in_block &= matches!(kind, None | Some(ControlKind::Scope))
                    || ir.role(block) == BlockRole::Initializer;
            }
            Event::Leave(_) | Event::Close(_) => is_in_block = false,
        }
        false
    })
}
