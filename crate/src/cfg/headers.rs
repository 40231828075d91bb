//! The rules of headers: one stands wherever control flow forks, and dominates what it declares.

use cranelift_entity::EntitySet;

use super::constructs::Construct;
use super::digraph::Edge;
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
        if !self.checker.doubts.headers.insert(header) || self.astray.contains(target) {
            return;
        }
        let span = self.checker.mark(merge.instruction, position);
        let (this, name) = (self.describe(construct), self.checker.label(target));
        if target == header {
            let message = format!("{this} names its own header as its merge block");
            return self.checker.report(Finding::error(codes::MERGE_IS_HEADER, span, message));
        }
        let above = dominators.immediate(target).unwrap_or(target);
        let path = self.checker.path(&self.tree.graph, target, header);
        let way_in = way_in(&path, header, target.max(merge.block));
        let is_branch =
            |&(from, to): &Edge| self.checker.function.successors.targets(from).contains(&to);
        let (branch, declared) = (way_in.filter(is_branch), way_in.filter(|edge| !is_branch(edge)));
        let is_in_place =
            |&block: &_| block != above && way_in.is_none_or(|(from, _)| block != from);
        let detour = path.iter().copied().skip_while(is_in_place).skip(1);
        // One way in spoils every construct that it crosses.
        let is_known = detour.clone().any(|block| self.astray.contains(block))
            || declared.is_some_and(|(from, _)| self.is_doubtful(from));
        let error = |message| Finding::error(codes::HEADER_NOT_DOMINATING, span, message);
        if !is_known && let Some((owner, part)) = self.declared_by(above, target) {
            let message = format!(
                "{this} names {name} as its {role}, but that is the {part} of {}; it needs one of its own",
                self.describe(&owner)
            );
            // The blocks that lead from there to this loop's back edge are placed in the other.
            self.astray.extend(merge.continue_target.filter(|&named| named == target));
            return self.report_in(&owner, error(message));
        }
        // The blocks that both ways reach are now under `above`, and not where they were meant to be.
        self.checker.doubts.headers.insert(above);
        self.astray.insert(target);
        self.astray.extend(detour);
        let mut finding = error(format!(
            "{this} has the {role} {name}, which can be reached without passing {}{}",
            self.checker.label(header),
            self.checker.show_path(&path)
        ));
        if let Some((from, to)) = branch {
            self.checker.doubt_edge(from, to);
            finding = finding
                .related(self.checker.edge_span(from, to), "this branch goes past the header")
                .edge(self.checker.label(from), self.checker.label(to));
        } else if let Some((from, to)) = declared {
            self.checker.doubts.headers.insert(from);
            let message = format!("naming {} here counts as a way to it", self.checker.label(to));
            finding = finding.related(self.checker.merge_span(from), message);
        }
        if !is_known {
            self.checker.report(finding);
        }
    }

    /// The construct of `header` and the part that `target` plays in it, if it declares `target`.
    fn declared_by(&self, header: BlockId, target: BlockId) -> Option<(Construct, &'static str)> {
        let construct = self.tree.all[self.tree.innermost(header)?];
        let part = if construct.merge.block == target { "merge block" } else { "continue target" };
        let declares =
            construct.merge.block == target || construct.merge.continue_target == Some(target);
        (construct.header == header && declares).then_some((construct, part))
    }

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
            self.astray.contains(target)
                || above.is_some_and(|above| self.checker.doubts.forks.contains(&above))
        };
        self.is_doubtful(block)
            || self.checker.doubts.sources.contains(&block)
            || self.checker.function.successors.targets(block).iter().any(explains)
    }
}

/// The last edge by which `path` enters the text after `header` and up to `end`. A construct is
/// mostly written in one piece, so that edge is most likely the fault.
fn way_in(path: &[BlockId], header: BlockId, end: BlockId) -> Option<Edge> {
    let is_inside = |block| header < block && block <= end;
    let &[from, to] =
        path.array_windows().rfind(|&&[from, to]| !is_inside(from) && is_inside(to))?;
    Some((from, to))
}
