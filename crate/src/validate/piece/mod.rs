//! A piece of a module: blocks with no function round them, or with parts left out.
//!
//! [`complete`] makes up the least that turns a piece into whole functions, so that every later
//! stage takes it as it takes a module. What is made up has an empty span. [`judge()`] then keeps
//! only the faults that hold whatever the unseen part is.

mod certain;
mod cut;
mod fill;
mod judge;
mod paths;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

pub(super) use self::judge::judge;
use super::placement::is_line;
use crate::diagnostic::Findings;
use crate::spirv::{InstructionIndex, Module, Op};

/// Leaves a module alone unless it lacks something, at a place where something may be left out.
#[inline(never)]
pub(crate) fn complete(module: &mut Module) {
    let has_gaps = !module.gaps.is_empty();
    let has_model = module.instructions.values().any(|any| any.opcode == Op::MemoryModel as u16);
    if module.cut_short || (has_model && (!has_gaps || is_valid(module))) {
        return;
    }
    if !has_model {
        module.gaps.insert(0, 0);
        module.gaps.push(module.instructions.len());
    }
    widen_gaps(module);
    let mut bodies = cut::bodies(module);
    let mut taken = FxHashSet::default();
    bodies.iter_mut().for_each(|body| paths::connect(module, body, &mut taken));
    let added = fill::made_up(module, &mut bodies);
    let lacks_definition = module.ids.values().any(|id| id.definition.is_none());
    module.is_piece = !added.is_empty() || (has_gaps && lacks_definition);
    if !added.is_empty() {
        module.splice(&added);
    }
}

/// Every line of a test's expectations ends in a gap, though together they may be a whole module.
fn is_valid(module: &Module) -> bool {
    let mut findings = Findings::default();
    super::check_all(module, true, &mut findings);
    findings.error_count() == 0
}

/// An OpLine may stand between blocks, so one that follows a gap does not end it.
fn widen_gaps(module: &mut Module) {
    let mut gaps = Vec::new();
    for &gap in &module.gaps {
        if gaps.last().is_none_or(|&last| last < gap) {
            let is_at_line = |&at: &usize| {
                is_line(module.instructions.get(InstructionIndex::new(at)).and_then(|any| any.op))
            };
            gaps.extend(std::iter::successors(Some(gap), |at| is_at_line(at).then_some(at + 1)));
        }
    }
    module.gaps = gaps;
}
