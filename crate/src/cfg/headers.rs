//! The rules of headers: one stands wherever control flow forks, and dominates what it declares.

use super::constructs::Construct;
use super::structure::Structure;
use super::{BlockId, Merge, codes};
use crate::diagnostic::Finding;
use crate::spirv::Op;

impl Structure<'_, '_, '_> {
    /// A header strictly dominates its merge block, and dominates its continue target.
    pub fn check_header(&mut self, construct: &Construct) {
        let Construct { header, merge, .. } = *construct;
        let dominators = &self.tree.dominators;
        let (position, role, target) = match merge.continue_target {
            _ if merge.block == header || !dominators.dominates(header, merge.block) => {
                (0, "merge block", merge.block)
            }
            Some(target) if !dominators.dominates(header, target) => (1, "continue target", target),
            _ => return,
        };
        if !self.checker.doubts.headers.insert(header) {
            return;
        }
        let span = self.checker.mark(merge.instruction, position);
        let (this, name) = (self.describe(construct), self.checker.label(target));
        if target == header {
            let message = format!("{this} names its own header as its merge block");
            return self.checker.report(Finding::error(codes::MERGE_IS_HEADER, span, message));
        }
        let error = |message| Finding::error(codes::HEADER_NOT_DOMINATING, span, message);
        let above = dominators.immediate(target).unwrap_or(target);
        if let Some((owner, part)) = self.declared_by(above, target) {
            let message = format!(
                "{this} names {name} as its {role}, but that is the {part} of {}; it needs one of its own",
                self.describe(&owner)
            );
            return self.report_in(&owner, error(message));
        }
        // The blocks that both ways reach are now under `above`, and not where they were meant to be.
        self.checker.doubts.headers.insert(above);
        self.astray.insert(target);
        let path = self.checker.path(&self.tree.graph, target, header);
        let shown = self.checker.show_path(&path);
        let mut finding = error(format!(
            "{this} has the {role} {name}, which can be reached without passing {}{shown}",
            self.checker.label(header)
        ));
        if let Some((from, to)) = self.checker.edge_past(&path, header) {
            if !self.checker.doubt_edge(from, to) {
                return;
            }
            finding = finding
                .related(self.checker.edge_span(from, to), "this branch goes past the header")
                .edge(self.checker.label(from), self.checker.label(to));
        }
        self.checker.report(finding);
    }

    /// The construct of `header` and the part that `target` plays in it, if it declares `target`.
    fn declared_by(&self, header: BlockId, target: BlockId) -> Option<(Construct, &'static str)> {
        let construct = self.tree.all[self.tree.innermost(header)?];
        let part = if construct.merge.block == target { "merge block" } else { "continue target" };
        let declares =
            construct.merge.block == target || construct.merge.continue_target == Some(target);
        (construct.header == header && declares).then_some((construct, part))
    }

    /// Control flow may only fork in two new directions where a selection is declared.
    pub fn check_fork(&mut self, block: BlockId) {
        let function = self.checker.function;
        let (merge, op) = (function.blocks[block].merge, self.checker.terminator_op(block));
        if let Some(merge) = merge {
            self.announced.extend(merge.continue_target.into_iter().chain([merge.block]));
        }
        if op == Some(Op::Branch) {
            return;
        }
        let targets = function.successors.targets(block);
        let new = targets.iter().filter(|&&target| self.announced.insert(target)).count();
        let name = self.checker.label(block);
        let message = match (op, merge) {
            _ if self.checker.doubts.headers.contains(&block) => return,
            (Some(Op::Switch), None) => {
                self.checker.doubts.headers.insert(block);
                format!("the switch in {name} needs an OpSelectionMerge before it")
            }
            (Some(Op::BranchConditional), None | Some(Merge { continue_target: Some(_), .. }))
                if new == 2 && !self.is_fork_explained(block) =>
            {
                self.checker.doubts.forks.insert(block);
                let [first, second] = [0, 1].map(|side| self.checker.label(targets[side]));
                let remedy = match merge {
                    Some(_) => "a block of its own with an OpSelectionMerge",
                    None => "an OpSelectionMerge before it",
                };
                format!(
                    "the branch in {name} needs {remedy}, since neither {first} nor {second} is a break or a continue"
                )
            }
            _ => return,
        };
        let span = self.checker.terminator_span(block);
        self.checker.report(Finding::error(codes::MISSING_MERGE, span, message));
    }

    /// Whether another fault accounts for a fork: an edge that goes astray, or an earlier fork that
    /// fails to declare the merge block which this one breaks to.
    fn is_fork_explained(&self, block: BlockId) -> bool {
        let is_undeclared_merge = |&target: &BlockId| {
            let above = self.tree.dominators.immediate(target);
            above.is_some_and(|above| self.checker.doubts.forks.contains(&above))
        };
        self.astray.contains(block)
            || self.has_bad_edge(block)
            || self.checker.function.successors.targets(block).iter().any(is_undeclared_merge)
    }
}
