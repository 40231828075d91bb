//! The rule that a header stands wherever control flow forks.

use cranelift_entity::EntitySet;

use super::checker::StructureChecker;
use crate::cfg::{BlockId, Merge};
use crate::diagnostic::Finding;
use crate::spirv::Op;
use crate::validate::codes;

impl StructureChecker<'_, '_, '_> {
    /// A switch is always declared.
    pub fn check_switch(&mut self, block: BlockId) {
        if self.checker.terminator_op(block) == Some(Op::Switch)
            && self.checker.function.blocks[block].merge.is_none()
            && self.checker.doubts.headers.insert(block)
        {
            let name = self.checker.label(block);
            let message = format!("the switch in {name} needs an OpSelectionMerge before it");
            self.report_missing_merge(block, message);
        }
    }

    /// Control flow may only fork in two new directions where a selection is declared. Comes after
    /// the edges are judged, since a faulty one may look like a new direction.
    pub fn check_forks(&mut self) {
        let function = self.checker.function;
        // The blocks that the headers and forks so far lead to.
        let mut announced = EntitySet::new();
        for &block in self.tree.dominators.order() {
            let merge = function.blocks[block].merge;
            if let Some(merge) = merge {
                announced.insert(merge.block);
                announced.extend(merge.continue_target);
            }
            if self.checker.terminator_op(block) == Some(Op::Branch) {
                continue;
            }
            let targets = function.successors.targets(block);
            let new = targets.iter().filter(|&&target| announced.insert(target)).count();
            let remedy = match merge {
                None => "an OpSelectionMerge before it",
                Some(Merge { continue_target: None, .. }) => continue,
                Some(_) => "a block of its own with an OpSelectionMerge",
            };
            if new == 2 && !self.is_fork_explained(block) {
                self.checker.doubts.forks.insert(block);
                let [name, first, second] =
                    [block, targets[0], targets[1]].map(|block| self.checker.label(block));
                let message = format!(
                    "the branch in {name} needs {remedy}, since neither {first} nor {second} is a break or a continue"
                );
                self.report_missing_merge(block, message);
            }
        }
    }

    fn report_missing_merge(&mut self, block: BlockId, message: String) {
        let span = self.checker.terminator_span(block);
        self.checker.report(Finding::error(codes::MISSING_MERGE, span, message));
    }

    /// Whether another fault accounts for a fork: an edge that goes astray, or an earlier fork that
    /// fails to declare the merge block which this one breaks to.
    fn is_fork_explained(&self, block: BlockId) -> bool {
        let explains = |&target: &BlockId| {
            let above = self.tree.dominators.immediate(target);
            self.misplaced.contains(target)
                || above.is_some_and(|above| self.checker.doubts.forks.contains(&above))
        };
        self.is_doubtful(block)
            || self.checker.doubts.sources.contains(&block)
            || self.checker.function.successors.targets(block).iter().any(explains)
    }
}
