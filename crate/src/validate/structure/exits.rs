//! The ways into and out of constructs.
//!
//! A construct is entered at its header. It is left for its own merge block, for the merge block or
//! the continue target of the innermost loop, or for the merge block of the innermost switch in
//! that loop. A continue construct is left only by the block with the back edge.

use cranelift_entity::EntityRef;

use super::checker::StructureChecker;
use crate::cfg::{BlockId, Construct, ConstructKind, Merge};
use crate::diagnostic::{Code, Finding};
use crate::validate::codes;

/// What an edge does to a construct that it may not.
#[derive(Clone, Copy)]
enum Fault {
    Enters,
    Leaves,
    /// It goes from a switch to a case that the switch does not dominate.
    OutlyingCase,
    /// It goes from the block with a loop's back edge to another block than the merge block.
    Detours,
}

impl<'c> StructureChecker<'_, '_, 'c> {
    pub fn check_exits(&mut self, from: BlockId) {
        if self.is_doubtful(from) {
            return;
        }
        let dominators = &self.tree.dominators;
        let targets = self.checker.function.successors.targets(from);
        for &to in targets {
            if let Some((fault, construct)) = self.judge(from, to) {
                self.report_edge(from, to, fault, construct);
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

    fn judge(&self, from: BlockId, to: BlockId) -> Option<(Fault, &'c Construct)> {
        let tree = self.tree;
        if self.misplaced.contains(to) || self.checker.doubts.edges.contains(&(from, to)) {
            return None;
        }
        let stays = tree.innermost(from) == tree.around(to);
        let Some(inner) = tree.get(tree.innermost(from)) else {
            let is_forward = !tree.dominators.dominates(to, from);
            return self
                .entered(from, to)
                .filter(|_| is_forward)
                .map(|entered| (Fault::Enters, entered));
        };
        if tree.dominators.dominates(to, from) {
            // A back edge, whose target has been checked. It may not leave a nested construct.
            (inner.header != to && self.latches.contains(from)).then_some((Fault::Leaves, inner))
        } else if self.closes_loop(from, inner) {
            (to != inner.merge.block).then_some((Fault::Detours, inner))
        } else if stays {
            None
        } else if inner.kind == ConstructKind::Switch && inner.header == from {
            (to != inner.merge.block).then_some((Fault::OutlyingCase, inner))
        } else if self.is_exit(inner, to) {
            None
        } else if let Some(entered) = self.entered(from, to) {
            Some((Fault::Enters, entered))
        } else {
            // Where the edge leaves a loop as well, that is the graver fault.
            let left_loop = tree.get(inner.nearest_loop).filter(|around| !tree.holds(around, to));
            Some((Fault::Leaves, left_loop.unwrap_or(inner)))
        }
    }

    /// Whether `block` has the back edge of the loop that `construct` is a part of.
    fn closes_loop(&self, block: BlockId, construct: &Construct) -> bool {
        construct.merge.continue_target.is_some()
            && self.latches.contains(block)
            && self.checker.predecessors(construct.header).binary_search(&block).is_ok()
    }

    /// The construct round `to` that `from` is not in. A continue target counts as its loop's.
    fn entered(&self, from: BlockId, to: BlockId) -> Option<&'c Construct> {
        let around = self.tree.get(self.tree.around(to))?;
        let is_continue_target = around.kind == ConstructKind::Continue && around.start() == to;
        let around = if is_continue_target { self.tree.get(around.parent)? } else { around };
        (!self.tree.holds(around, from)).then_some(around)
    }

    /// Whether `to` is one of the blocks that `construct` may be left for.
    fn is_exit(&self, construct: &Construct, to: BlockId) -> bool {
        let outer = [construct.nearest_loop, construct.nearest_switch].map(|id| self.tree.get(id));
        outer.into_iter().flatten().chain([construct]).any(|left| {
            left.kind != ConstructKind::Continue
                && (left.merge.block == to || left.merge.continue_target == Some(to))
        })
    }

    fn report_edge(&mut self, from: BlockId, to: BlockId, fault: Fault, construct: &Construct) {
        if matches!(fault, Fault::Enters | Fault::Detours) {
            // The tree has placed `to`, and all that follows it, by way of this edge.
            self.misplaced.insert(to);
        }
        let leaver = matches!(fault, Fault::Enters).then(|| self.leaver(construct, to)).flatten();
        let (from, fault) = leaver.map_or((from, fault), |leaver| (leaver, Fault::Leaves));
        let doubts = &mut self.checker.doubts;
        if matches!(fault, Fault::Enters) && doubts.headers.contains(&construct.header) {
            // Where a header is at fault, it is a guess which blocks are in its construct.
            doubts.edges.insert((from, to));
        } else if !doubts.edges.contains(&(from, to)) {
            let (code, rest) = self.explain(fault, construct, to);
            let finding = self.checker.bad_edge(code, (from, to), &rest);
            self.report_in(construct, finding);
        }
    }

    /// The code, and what follows "%from branches to %to".
    fn explain(&self, fault: Fault, construct: &Construct, to: BlockId) -> (Code, String) {
        let (this, merge) = (self.describe(construct), self.checker.label(construct.merge.block));
        let code = match (fault, construct.kind) {
            (Fault::Enters, _) => codes::BRANCH_INTO_CONSTRUCT,
            (Fault::OutlyingCase, _) => codes::CASE_OUTSIDE_SWITCH,
            (Fault::Detours, _) | (Fault::Leaves, ConstructKind::Continue) => {
                codes::BAD_CONTINUE_EXIT
            }
            (Fault::Leaves, ConstructKind::Loop) => codes::BAD_LOOP_EXIT,
            (Fault::Leaves, ConstructKind::Selection | ConstructKind::Switch) => {
                codes::BAD_SELECTION_EXIT
            }
        };
        let rest = match fault {
            Fault::Enters if construct.merge.continue_target == Some(to) => {
                format!(", the continue target of {this}, from outside that loop")
            }
            Fault::Enters => format!(", which enters {this} without passing its header"),
            Fault::Leaves if construct.kind == ConstructKind::Continue => {
                format!(", which leaves {this} before the block with its back edge")
            }
            Fault::Leaves => {
                format!(", which leaves {this} without passing its merge block {merge}")
            }
            Fault::OutlyingCase => format!(
                " as a case, but that can be reached without passing {this}; give the case a block of its own"
            ),
            Fault::Detours => format!(
                ", but the block with a loop's back edge may go only to its header and its merge block {merge}"
            ),
        };
        (code, rest)
    }

    /// A block that is written after a construct's merge block was meant to be outside it. Then the
    /// fault is with a branch from inside, which made it a part of the construct.
    fn leaver(&self, construct: &Construct, to: BlockId) -> Option<BlockId> {
        let Merge { block: merge, continue_target, .. } = construct.merge;
        let is_written_in_order = merge.index() > construct.header.index() + 1;
        if !is_written_in_order || to < merge || continue_target == Some(to) {
            return None;
        }
        let mut predecessors = self.checker.predecessors(to).iter().copied();
        predecessors.find(|&from| from < merge && self.tree.holds(construct, from))
    }

    /// Every path through a continue construct leads to its back edge.
    fn check_function_exit(&mut self, block: BlockId) {
        let tree = self.tree;
        let nearest = tree.get(tree.innermost(block)).and_then(|inner| inner.nearest_continue);
        let Some(construct) = tree.get(nearest) else { return };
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
