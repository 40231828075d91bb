//! Turns the fallthroughs that SPIR-V forbids into another round of a loop about their switch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::constructs::{self, Constructs};
use crate::ir::{
    BlockId, Constant, ControlId, ControlKind, EdgeId, Module, Target, TypeId, ValueId,
};
use crate::writer::WriteError;

/// Gives whether it changed anything.
pub(super) fn dispatch_by_loop(ir: &mut Module, body: BlockId) -> Result<bool, WriteError> {
    let constructs = Constructs::new(ir, body);
    let mut switches = constructs::controls(ir, body);
    switches.retain(|&it| {
        ir.control_kind(it) == ControlKind::Switch && !falls_in_order(ir, it, &constructs)
    });
    switches.iter().try_for_each(|&switch| wrap_in_loop(ir, switch))?;
    Ok(!switches.is_empty())
}

fn fallthroughs(ir: &Module, switch: ControlId) -> Vec<(EdgeId, BlockId)> {
    let into = |&case| ir.incoming(Target::Block(case)).iter().map(move |&edge| (edge, case));
    let edges = ir.blocks(switch).iter().flat_map(into);
    edges.filter(|&(edge, _)| ir.origin(edge) != ir.control_instruction(switch)).collect()
}

/// A case may fall from its own level into one other, which no third falls into. That has to be the
/// next in the OpSwitch, not counting a default that has no literal.
fn falls_in_order(ir: &Module, switch: ControlId, constructs: &Constructs) -> bool {
    let (mut onto, mut from) = (FxHashMap::default(), FxHashMap::default());
    for (edge, target) in fallthroughs(ir, switch) {
        match constructs.of(ir.block_of(ir.origin(edge))).construct {
            Some((control, case))
                if control == switch
                    && case != target
                    && *onto.entry(case).or_insert(target) == target
                    && *from.entry(target).or_insert(case) == case => {}
            _ => return false,
        }
    }
    let mut order: Vec<_> = ir.case_literals(switch).into_iter().map(|(_, case)| case).collect();
    order.dedup();
    order.iter().enumerate().all(|(position, case)| {
        let mut target = onto.get(case);
        if let Some(default) = target.filter(|&&it| ir.selectors(it).0.is_empty()) {
            target = onto.get(default);
        }
        target.is_none() || target == order.get(position + 1)
    })
}

/// The loop's parameters are the selector and the arguments of every case.
fn wrap_in_loop(ir: &mut Module, switch: ControlId) -> Result<(), WriteError> {
    let (instruction, after) = (ir.control_instruction(switch), Target::After(switch));
    let falls = fallthroughs(ir, switch);
    let looped = ir.build_before(instruction).loop_(&[]);
    let (body, continuing) = (Target::Block(looped.body), Target::Block(looped.continuing));
    ir.move_instructions(&[instruction], looped.body, None);
    ir.move_receivers(after, Target::After(looped.control));
    let results = ir.copy_receivers(Target::After(looped.control), after);
    ir.build_in(looped.body).jump_with(Target::After(looped.control), &results);

    let (entry, repeat) = (ir.entry_edge(looped), ir.build_in(looped.continuing).jump(body));
    let (mut unset, mut starts) = (Vec::new(), FxHashMap::default());
    for operand in ir.all_operands(instruction).collect::<Vec<_>>() {
        let (value, ty) = (ir.value(operand), ir.type_of(ir.value(operand)));
        let [parameter, next] = [body, continuing].map(|target| ir.add_receiver(target, ty));
        ir.add_argument(entry, value);
        ir.add_argument(repeat, next);
        ir.repoint(operand, parameter);
        starts.entry(ir.edge_of(operand).map(|edge| ir.target(edge))).or_insert(unset.len());
        unset.push(ir.undef(ty));
    }
    let unused = unused_selector(ir, switch, ir.type_of(unset[0]));
    for &(edge, case) in &falls {
        let mut arguments = unset.clone();
        arguments[0] = ir.selectors(case).0.first().copied().or(unused).ok_or_else(|| {
            WriteError::new("a case falls into a default that no selector can choose")
                .at(instruction)
        })?;
        let start = starts.get(&Some(Target::Block(case))).copied().unwrap_or(0);
        arguments.splice(start..start + ir.arguments(edge).len(), ir.argument_values(edge));
        ir.build_before(ir.origin(edge)).jump_with(continuing, &arguments);
    }
    ir.remove_instructions(falls.iter().map(|&(edge, _)| ir.origin(edge)).collect::<Vec<_>>());
    Ok(())
}

fn unused_selector(ir: &mut Module, switch: ControlId, ty: TypeId) -> Option<ValueId> {
    let used: FxHashSet<_> =
        ir.case_literals(switch).into_iter().map(|(it, _)| ir.integer(it)).collect();
    let free = (0..).find(|&number| !used.contains(&Some(number)))?;
    let selector = ir.add_constant(ty, Constant::Bits(free));
    (ir.integer(selector) == Some(free)).then_some(selector)
}
