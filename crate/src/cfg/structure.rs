//! Applies the rules of structured control flow, which are in [`super::headers`], [`super::loops`],
//! [`super::exits`], [`super::cases`] and [`super::dead`], and the limit on nesting.
//!
//! Each edge is judged once, against the tree of constructs, so depth costs nothing. Where a header
//! is at fault the tree below it is a guess, and the edges there are not judged.

use cranelift_entity::EntitySet;

use super::checker::FunctionChecker;
use super::constructs::{Construct, Constructs, Shape};
use super::digraph::Edge;
use super::{BlockId, cases, dead};
use crate::diagnostic::Finding;
use crate::limits;

pub(super) struct Structure<'a, 'b, 'c> {
    pub checker: &'c mut FunctionChecker<'a, 'b>,
    pub tree: &'c Constructs,
    /// Blocks that may be meant for another construct than the tree has them in.
    pub astray: EntitySet<BlockId>,
    /// The block with each loop's back edge.
    pub latches: EntitySet<BlockId>,
    /// Edges that close a cycle and lead to no dominator.
    pub irreducible: Vec<Edge>,
    pub loops_without_back_edge: Vec<BlockId>,
}

pub(super) fn check(checker: &mut FunctionChecker) {
    let function = checker.function;
    let is_trivial = function.successors.edges().next().is_none()
        && function.blocks.values().all(|block| block.merge.is_none());
    // Instructions outside the blocks may hold any part of the structure.
    if is_trivial || !function.sound {
        return;
    }
    let tree = Constructs::new(checker.module, function);
    let mut structure = Structure {
        checker,
        tree: &tree,
        astray: EntitySet::new(),
        latches: EntitySet::new(),
        irreducible: Vec::new(),
        loops_without_back_edge: Vec::new(),
    };
    for construct in tree.all.values().filter(|construct| construct.shape != Shape::Continue) {
        structure.check_header(construct);
    }
    if !structure.checker.doubts.headers.is_empty() {
        tree.dominators.order().iter().for_each(|&block| structure.inherit_doubt(block));
    }
    // A faulty header may also make a forward edge look like a back edge.
    let under_faulty_header = structure.astray.clone();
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
    dead::check(&mut structure);
}

impl Structure<'_, '_, '_> {
    /// A construct as messages call it: "the loop at %header".
    pub fn describe(&self, construct: &Construct) -> String {
        let what = match construct.shape {
            Shape::Selection => "selection",
            Shape::Switch => "switch",
            Shape::Loop => "loop",
            Shape::Continue => "continue construct of the loop",
        };
        format!("the {what} at {}", self.checker.label(construct.header))
    }

    /// Reports a finding, with the merge instruction of `construct` as a related place.
    pub fn report_in(&mut self, construct: &Construct, finding: Finding) {
        let message = match construct.shape {
            Shape::Selection => "the selection starts here",
            Shape::Switch => "the switch starts here",
            Shape::Loop | Shape::Continue => "the loop starts here",
        };
        let span = self.checker.merge_span(construct.header);
        self.checker.report(finding.related(span, message));
    }

    /// Whether it is uncertain which construct the branches of `block` are in.
    pub fn is_doubtful(&self, block: BlockId) -> bool {
        self.astray.contains(block) || self.checker.doubts.headers.contains(&block)
    }

    /// Doubt about a header ends at its merge block.
    fn inherit_doubt(&mut self, block: BlockId) {
        let Some(above) = self.tree.dominators.immediate(block) else { return };
        let is_merge =
            self.checker.function.blocks[above].merge.is_some_and(|merge| merge.block == block);
        if self.astray.contains(above) || (!is_merge && self.is_doubtful(above)) {
            self.astray.insert(block);
        }
    }

    fn is_too_deep(&mut self, block: BlockId) -> bool {
        let around = self.tree.get(self.tree.around(block));
        let Some(construct) = around.filter(|construct| construct.depth > limits::NESTING) else {
            return false;
        };
        self.checker.doubts.headers.insert(construct.header);
        if !self.astray.contains(block) {
            let message = format!(
                "{} is nested {} deep, and SPIR-V's limit is {}",
                self.describe(construct),
                construct.depth,
                limits::NESTING
            );
            let span = self.checker.merge_span(construct.header);
            self.checker.report(Finding::error(limits::NESTING_TOO_DEEP, span, message));
        }
        true
    }
}
