//! Applies the rules of structured control flow, and the limit on nesting.
//!
//! Each edge is judged once, against the tree of constructs, so depth costs nothing. Where a header
//! is at fault the tree below it is a guess, and the edges there are not judged.

mod cases;
mod checker;
mod dead_blocks;
mod exits;
mod forks;
mod headers;
mod loops;

use crate::cfg::{ConstructKind, Constructs};
use crate::validate::checker::FunctionChecker;
use checker::StructureChecker;

#[inline(never)]
pub(super) fn check(checker: &mut FunctionChecker) {
    let function = checker.function;
    let is_trivial = function.successors.edges().next().is_none()
        && function.blocks.values().all(|block| block.merge.is_none());
    // Instructions outside the blocks may hold any part of the structure.
    if is_trivial || !function.sound {
        return;
    }
    let tree = Constructs::new(checker.module, function);
    let mut structure = StructureChecker::new(checker, &tree);
    for construct in tree.all.values().filter(|construct| construct.kind != ConstructKind::Continue)
    {
        structure.check_header(construct);
    }
    if !structure.checker.doubts.headers.is_empty() {
        tree.dominators.order().iter().for_each(|&block| structure.inherit_doubt(block));
    }
    // A faulty header may also make a forward edge look like a back edge.
    let under_faulty_header = structure.misplaced.clone();
    for &block in tree.dominators.order() {
        structure.inherit_doubt(block);
        if structure.is_too_deep(block) {
            return;
        }
        if !under_faulty_header.contains(block) {
            structure.check_back_edges(block);
        }
        structure.check_switch(block);
        structure.check_exits(block);
    }
    cases::check(&mut structure);
    structure.check_forks();
    structure.report_missing_back_edges();
    structure.report_irreducible_cycles();
    dead_blocks::check(&mut structure);
}
