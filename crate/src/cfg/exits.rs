//! The ways into and out of constructs.
//!
//! A construct is entered at its header. It is left for its own merge block, for the merge block or
//! the continue target of the innermost loop, or for the merge block of the innermost switch in
//! that loop. A continue construct is left only by the block with the back edge.

use super::constructs::{Construct, Shape};
use super::structure::Structure;
use super::{BlockId, codes};
use crate::diagnostic::Finding;

/// The rule that an edge breaks.
enum Fault<'a> {
    Enters(&'a Construct),
    Leaves(&'a Construct),
    /// It goes from a switch to a case that the switch does not dominate.
    OutlyingCase(&'a Construct),
    /// It goes from the block with a loop's back edge to another block than the merge block.
    Detours(&'a Construct),
}

impl<'c> Structure<'_, '_, 'c> {
    pub fn check_exits(&mut self, from: BlockId) {
        if self.is_doubtful(from) {
            return;
        }
        let dominators = &self.tree.dominators;
        let targets = self.checker.function.successors.targets(from);
        for &to in targets {
            if let Some(fault) = self.judge(from, to) {
                self.report_edge(from, to, fault);
            } else if dominators.position(to) < dominators.position(from)
                && !dominators.dominates(to, from)
            {
                self.irreducible.push((from, to));
            }
        }
        if targets.is_empty() && !self.checker.doubts.sources.contains(&from) {
            self.check_function_exit(from);
        }
    }

    /// Whether a branch of `from` breaks a rule, which would explain what else is odd about it.
    pub fn has_bad_edge(&self, from: BlockId) -> bool {
        let targets = self.checker.function.successors.targets(from);
        self.checker.doubts.sources.contains(&from)
            || targets.iter().any(|&to| self.judge(from, to).is_some())
    }

    fn judge(&self, from: BlockId, to: BlockId) -> Option<Fault<'c>> {
        let tree = self.tree;
        if self.astray.contains(to) || self.checker.doubts.edges.contains(&(from, to)) {
            return None;
        }
        let (source, target) = (tree.innermost(from), tree.around(to));
        let inner = source.map(|construct| &tree.all[construct]);
        if tree.dominators.dominates(to, from) {
            // A back edge, whose target has been checked. It may not leave a nested construct.
            return inner
                .filter(|inner| inner.header != to && self.latches.contains(from))
                .map(Fault::Leaves);
        }
        if let Some(inner) = inner {
            let is_loop = matches!(inner.shape, Shape::Loop | Shape::Continue);
            let loops_back =
                || self.checker.predecessors(inner.header).binary_search(&from).is_ok();
            if is_loop && self.latches.contains(from) && loops_back() {
                return (to != inner.merge.block).then_some(Fault::Detours(inner));
            }
            if inner.shape == Shape::Switch && inner.header == from && source != target {
                return (to != inner.merge.block).then_some(Fault::OutlyingCase(inner));
            }
        }
        if source == target || inner.is_some_and(|inner| self.is_exit(inner, to)) {
            return None;
        }
        let entered =
            target.map(|construct| &tree.all[construct]).map(|construct| match construct.parent {
                Some(parent) if construct.shape == Shape::Continue && construct.start() == to => {
                    &tree.all[parent]
                }
                _ => construct,
            });
        if let Some(entered) = entered.filter(|entered| !tree.holds(entered, from)) {
            return Some(Fault::Enters(entered));
        }
        // Where the edge leaves a loop as well, that is the graver fault.
        let nearest_loop = inner?.nearest_loop.map(|construct| &tree.all[construct]);
        nearest_loop.filter(|construct| !tree.holds(construct, to)).or(inner).map(Fault::Leaves)
    }

    /// Whether `to` is one of the blocks that `construct` may be left for.
    fn is_exit(&self, construct: &Construct, to: BlockId) -> bool {
        let [nearest_loop, nearest_switch] = [construct.nearest_loop, construct.nearest_switch]
            .map(|nearest| nearest.map(|nearest| &self.tree.all[nearest]));
        let mut exits = [Some(construct), nearest_loop, nearest_switch].into_iter().flatten();
        exits.any(|left| {
            left.shape != Shape::Continue
                && (left.merge.block == to || left.merge.continue_target == Some(to))
        })
    }

    fn report_edge(&mut self, from: BlockId, to: BlockId, fault: Fault) {
        let (Fault::Enters(construct)
        | Fault::Leaves(construct)
        | Fault::OutlyingCase(construct)
        | Fault::Detours(construct)) = fault;
        let (this, merge) = (self.describe(construct), self.checker.label(construct.merge.block));
        let (code, rest) = match (fault, construct.shape) {
            (Fault::Enters(_), _) => {
                // What follows `to` was placed by way of this edge.
                self.astray.insert(to);
                if let Some(leaver) = self.leaver(construct, to) {
                    return self.report_edge(leaver, to, Fault::Leaves(construct));
                }
                let part = if construct.merge.continue_target == Some(to) {
                    "the continue target of"
                } else {
                    "inside"
                };
                (codes::BRANCH_INTO_CONSTRUCT, format!(", which is {part} {this}, from outside it"))
            }
            (Fault::OutlyingCase(_), _) => (
                codes::CASE_OUTSIDE_SWITCH,
                format!(
                    " as a case, but that can be reached without passing {this}; give the case a block of its own"
                ),
            ),
            (Fault::Detours(_), _) => {
                self.astray.insert(to);
                (
                    codes::BAD_CONTINUE_EXIT,
                    format!(
                        ", but the block with a loop's back edge may go only to its header and its merge block {merge}"
                    ),
                )
            }
            (Fault::Leaves(_), Shape::Continue) => (
                codes::BAD_CONTINUE_EXIT,
                format!(", which leaves {this} before the block with its back edge"),
            ),
            (Fault::Leaves(_), shape) => {
                let code = if shape == Shape::Loop {
                    codes::BAD_LOOP_EXIT
                } else {
                    codes::BAD_SELECTION_EXIT
                };
                (code, format!(", which leaves {this} without passing its merge block {merge}"))
            }
        };
        if !self.checker.doubts.edges.contains(&(from, to)) {
            let finding = self.checker.bad_edge(code, (from, to), &rest);
            self.report_in(construct, finding);
        }
    }

    /// A block that is written after a construct's merge block was meant to be outside it. Then the
    /// fault is with a branch from inside, which made it a part of the construct.
    fn leaver(&self, construct: &Construct, to: BlockId) -> Option<BlockId> {
        let is_outside = to > construct.merge.block && construct.merge.continue_target != Some(to);
        let mut predecessors = self.checker.predecessors(to).iter().copied();
        predecessors.find(|&from| {
            is_outside
                && self.tree.holds(construct, from)
                && !self.tree.dominators.dominates(to, from)
        })
    }

    /// Every path through a continue construct leads to its back edge.
    fn check_function_exit(&mut self, block: BlockId) {
        let tree = self.tree;
        let Some(construct) =
            tree.innermost(block).and_then(|inner| tree.all[inner].nearest_continue)
        else {
            return;
        };
        let construct = &tree.all[construct];
        self.checker.doubts.sources.insert(block);
        let message = format!(
            "{} ends the function inside {}, where every path must lead to the back edge",
            self.checker.label(block),
            self.describe(construct)
        );
        let span = self.checker.terminator_span(block);
        self.report_in(construct, Finding::error(codes::BAD_CONTINUE_EXIT, span, message));
    }
}
