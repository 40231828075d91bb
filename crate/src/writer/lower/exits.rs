//! Relays the exits that SPIR-V has no edge for.
//!
//! A branch can leave only the innermost construct, the innermost loop, or the innermost switch in
//! that loop. Any other exit first leaves the construct that is in its way, with a flag and its
//! arguments as that construct's results. A test of the flag then takes it on from there.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::constructs::{Constructs, Enclosing};
use crate::ir::{
    BlockId, ControlId, ControlKind, EdgeId, Event, InstructionId, Kind, Merge, Module, Target,
    Terminator, TypeId, ValueId,
};
use crate::limits;
use crate::writer::WriteError;

/// The edges that one construct is in the way of, by where they lead.
type Blocked = IndexMap<Target, Vec<EdgeId>, FxBuildHasher>;

pub(super) fn any_blocked(ir: &Module, body: BlockId, constructs: &Constructs) -> bool {
    ir.nested_instructions(body).any(|instruction| blocked(ir, instruction, constructs).is_some())
}

/// Runs on propagated IR, in which no value crosses a control but as an argument.
pub(super) fn relay(
    ir: &mut Module,
    body: BlockId,
    constructs: &Constructs,
) -> Result<(), WriteError> {
    let mut waiting: FxHashMap<ControlId, Blocked> = FxHashMap::default();
    let mut replaced = Vec::new();
    for event in ir.walk(body).collect::<Vec<_>>() {
        match event {
            Event::Instruction(instruction) => {
                if let Some((obstacle, edge)) = blocked(ir, instruction, constructs) {
                    waiting
                        .entry(obstacle)
                        .or_default()
                        .entry(ir.target(edge))
                        .or_default()
                        .push(edge);
                }
            }
            Event::Close(control) => {
                let Some(blocked) = waiting.remove(&control) else { continue };
                replaced.extend(blocked.values().flatten().map(|&edge| ir.origin(edge)));
                for edge in leave_with_flags(ir, control, blocked)? {
                    let (target, here) = (ir.target(edge), constructs.around(ir, control));
                    if let Some(obstacle) = obstacle(ir, here, target, constructs) {
                        waiting.entry(obstacle).or_default().entry(target).or_default().push(edge);
                    }
                }
            }
            Event::Enter(_) | Event::Leave(_) => {}
        }
    }
    ir.remove_instructions(replaced);
    Ok(())
}

/// The construct that is in the way of an exit or a `continue`, and that terminator's edge.
fn blocked(
    ir: &Module,
    instruction: InstructionId,
    constructs: &Constructs,
) -> Option<(ControlId, EdgeId)> {
    let Kind::Terminator(Terminator::Exit | Terminator::Continue) = ir.kind(instruction) else {
        return None;
    };
    let (edge, here) = (ir.edges(instruction)[0], constructs.of(ir.block_of(instruction)));
    Some((obstacle(ir, here, ir.target(edge), constructs)?, edge))
}

fn obstacle(
    ir: &Module,
    here: Enclosing,
    target: Target,
    constructs: &Constructs,
) -> Option<ControlId> {
    let control = ir.control_of(target)?;
    let innermost = match ir.control_kind(control) {
        ControlKind::Loop => here.looped,
        ControlKind::Switch | ControlKind::Scope => here.breakable,
        ControlKind::If if ir.controls[control].merge == Merge::None => None,
        ControlKind::If if here.breakable != constructs.around(ir, control).breakable => {
            here.breakable
        }
        ControlKind::If => here.construct.map(|(construct, _)| construct),
    };
    innermost.filter(|&innermost| innermost != control)
}

/// Puts an exit of `control` before each blocked edge's terminator, and a test of each target's flag
/// after the control. Gives the edges of those tests.
fn leave_with_flags(
    ir: &mut Module,
    control: ControlId,
    blocked: Blocked,
) -> Result<Vec<EdgeId>, WriteError> {
    let (after, others) = (Target::After(control), ir.exits(control).to_vec());
    let own = ir.receivers(after).len();
    let next = ir.instruction_after(ir.control_instruction(control));
    let (mut flags, mut onwards) = (Vec::new(), Vec::new());
    for &target in blocked.keys() {
        flags.push(ir.receivers(after).len());
        let flag = ir.add_receiver(after, TypeId::BOOL);
        let held = ir.copy_receivers(target, after);
        onwards.extend(next.map(|next| test_flag(ir, next, flag, target, &held)));
    }
    let receivers = ir.receivers(after).to_vec();
    let edges = others.len() + blocked.values().map(Vec::len).sum::<usize>();
    if ir.argument_count() + edges * receivers.len() > limits::ARGUMENTS {
        return Err(WriteError::new(limits::too_many_arguments()));
    }
    let mut unset: Vec<_> = receivers.iter().map(|&it| ir.undef(ir.type_of(it))).collect();
    flags.iter().for_each(|&flag| unset[flag] = ir.bool(false));
    for edge in others {
        unset[own..].iter().for_each(|&value| _ = ir.add_argument(edge, value));
    }
    for (edges, flag) in blocked.values().zip(flags) {
        for &edge in edges {
            let mut arguments = unset.clone();
            arguments[flag] = ir.bool(true);
            for (slot, &argument) in arguments[flag + 1..].iter_mut().zip(ir.arguments(edge)) {
                *slot = ir.value(argument);
            }
            ir.build_before(ir.origin(edge)).jump_with(after, &arguments);
        }
    }
    Ok(onwards)
}

fn test_flag(
    ir: &mut Module,
    next: InstructionId,
    flag: ValueId,
    target: Target,
    held: &[ValueId],
) -> EdgeId {
    let mut builder = ir.build_before(next);
    let test = builder.unchecked_if(flag, &[]);
    builder.controls[test.control].merge = Merge::None;
    builder.at_end(test.on_false).jump(Target::After(test.control));
    builder.at_end(test.on_true).jump_with(target, held)
}
