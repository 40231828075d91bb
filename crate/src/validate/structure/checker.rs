//! What the rules of structure share: the tree of constructs, and which blocks it may misplace.

use cranelift_entity::EntitySet;

use crate::cfg::{BlockId, Construct, ConstructKind, Constructs, Edge};
use crate::diagnostic::Finding;
use crate::limits;
use crate::validate::checker::FunctionChecker;

pub(super) struct StructureChecker<'a, 'b, 'c> {
    pub checker: &'c mut FunctionChecker<'a, 'b>,
    pub tree: &'c Constructs,
    /// Blocks that may be meant for another construct than the tree has them in.
    pub misplaced: EntitySet<BlockId>,
    /// The block with each loop's back edge.
    pub latches: EntitySet<BlockId>,
    /// Edges that close a cycle and lead to no dominator.
    pub irreducible: Vec<Edge>,
    pub loops_without_back_edge: Vec<BlockId>,
}

impl<'a, 'b, 'c> StructureChecker<'a, 'b, 'c> {
    pub fn new(checker: &'c mut FunctionChecker<'a, 'b>, tree: &'c Constructs) -> Self {
        Self {
            checker,
            tree,
            misplaced: EntitySet::new(),
            latches: EntitySet::new(),
            irreducible: Vec::new(),
            loops_without_back_edge: Vec::new(),
        }
    }

    /// A construct as messages call it: "the loop at %header".
    pub fn describe(&self, construct: &Construct) -> String {
        let what = match construct.kind {
            ConstructKind::Selection => "selection",
            ConstructKind::Switch => "switch",
            ConstructKind::Loop => "loop",
            ConstructKind::Continue => "continue construct of the loop",
        };
        format!("the {what} at {}", self.checker.label(construct.header))
    }

    /// Reports a finding, with the merge instruction of `construct` as a related place.
    pub fn report_in(&mut self, construct: &Construct, finding: Finding) {
        let message = match construct.kind {
            ConstructKind::Selection => "the selection starts here",
            ConstructKind::Switch => "the switch starts here",
            ConstructKind::Loop | ConstructKind::Continue => "the loop starts here",
        };
        let span = self.checker.merge_span(construct.header);
        self.checker.report(finding.related(span, message));
    }

    /// Whether it is uncertain which construct the branches of `block` are in.
    pub fn is_doubtful(&self, block: BlockId) -> bool {
        self.misplaced.contains(block) || self.checker.doubts.headers.contains(&block)
    }

    /// Doubt about a header ends at its merge block.
    pub fn inherit_doubt(&mut self, block: BlockId) {
        let Some(above) = self.tree.dominators.immediate(block) else { return };
        let is_merge =
            self.checker.function.blocks[above].merge.is_some_and(|merge| merge.block == block);
        if self.misplaced.contains(above) || (!is_merge && self.is_doubtful(above)) {
            self.misplaced.insert(block);
        }
    }

    pub fn is_too_deep(&mut self, block: BlockId) -> bool {
        let around = self.tree.get(self.tree.around(block));
        let Some(construct) = around.filter(|construct| construct.depth > limits::NESTING) else {
            return false;
        };
        self.checker.doubts.headers.insert(construct.header);
        if !self.misplaced.contains(block) {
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
