//! The rule that a header strictly dominates its merge block, and dominates its continue target.

use super::checker::StructureChecker;
use crate::cfg::{BlockId, Construct, Edge};
use crate::diagnostic::Finding;
use crate::text::Span;
use crate::validate::codes;

/// A merge block or a continue target that can be reached without passing its header.
struct Bypass {
    construct: Construct,
    target: BlockId,
    /// "merge block" or "continue target".
    role: &'static str,
    /// The operand that names it.
    span: Span,
    /// From the entry block to it.
    path: Vec<BlockId>,
    /// The edge of the path that is most likely the fault.
    way_in: Option<Edge>,
}

impl StructureChecker<'_, '_, '_> {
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
        if !self.checker.doubts.headers.insert(header) || self.misplaced.contains(target) {
            return;
        }
        let span = self.checker.mark(merge.instruction, position);
        if target == header {
            let message =
                format!("{} names its own header as its merge block", self.describe(construct));
            return self.checker.report(Finding::error(codes::MERGE_IS_HEADER, span, message));
        }
        let path = self.checker.path(&self.tree.graph, target, header);
        let way_in = way_in(&path, header, target.max(merge.block));
        self.judge_bypass(&Bypass { construct: *construct, target, role, span, path, way_in });
    }

    /// Finds the cause of a bypass, and reports it unless an earlier error has.
    fn judge_bypass(&mut self, bypass: &Bypass) {
        let Bypass { target, way_in, .. } = *bypass;
        let above = self.tree.dominators.immediate(target).unwrap_or(target);
        let is_in_place =
            |&block: &_| block != above && way_in.is_none_or(|(from, _)| block != from);
        let detour = bypass.path.iter().copied().skip_while(is_in_place).skip(1);
        // One way in spoils every construct that it crosses.
        let is_known = detour.clone().any(|block| self.misplaced.contains(block))
            || way_in.is_some_and(|edge| !self.is_branch(edge) && self.is_doubtful(edge.0));
        if !is_known && let Some((owner, part)) = self.declared_by(above, target) {
            return self.report_borrowed_block(bypass, &owner, part);
        }
        // The blocks that both ways reach are now under `above`, and not where they were meant to be.
        self.checker.doubts.headers.insert(above);
        self.misplaced.insert(target);
        self.misplaced.extend(detour);
        match way_in {
            Some((from, to)) if self.is_branch((from, to)) => self.checker.doubt_edge(from, to),
            Some((from, _)) => _ = self.checker.doubts.headers.insert(from),
            None => {}
        }
        if !is_known {
            self.report_bypass(bypass);
        }
    }

    /// The header names a block that is already `part` of the construct `owner`.
    fn report_borrowed_block(&mut self, bypass: &Bypass, owner: &Construct, part: &str) {
        let Bypass { construct, target, role, span, .. } = *bypass;
        let message = format!(
            "{} names {} as its {role}, but that is the {part} of {}; it needs one of its own",
            self.describe(&construct),
            self.checker.label(target),
            self.describe(owner)
        );
        // The blocks that lead from there to this loop's back edge are placed in the other.
        self.misplaced.extend(construct.merge.continue_target.filter(|&named| named == target));
        self.report_in(owner, Finding::error(codes::HEADER_NOT_DOMINATING, span, message));
    }

    fn report_bypass(&mut self, bypass: &Bypass) {
        let Bypass { construct, target, role, span, .. } = *bypass;
        let checker = &*self.checker;
        let message = format!(
            "{} has the {role} {}, which can be reached without passing {}{}",
            self.describe(&construct),
            checker.label(target),
            checker.label(construct.header),
            checker.show_path(&bypass.path)
        );
        let finding = Finding::error(codes::HEADER_NOT_DOMINATING, span, message);
        let finding = match bypass.way_in {
            Some((from, to)) if self.is_branch((from, to)) => finding
                .related(checker.edge_span(from, to), "this branch goes past the header")
                .edge(checker.label(from), checker.label(to)),
            Some((from, to)) => {
                let message = format!("naming {} here counts as a way to it", checker.label(to));
                finding.related(checker.merge_span(from), message)
            }
            None => finding,
        };
        self.checker.report(finding);
    }

    /// Whether an edge of the structural graph is a branch, and not only named by a merge instruction.
    fn is_branch(&self, (from, to): Edge) -> bool {
        self.checker.function.successors.targets(from).contains(&to)
    }

    /// The construct of `header` and the part that `target` plays in it, if it declares `target`.
    fn declared_by(&self, header: BlockId, target: BlockId) -> Option<(Construct, &'static str)> {
        let construct = self.tree.all[self.tree.innermost(header)?];
        let part = if construct.merge.block == target { "merge block" } else { "continue target" };
        let declares =
            construct.merge.block == target || construct.merge.continue_target == Some(target);
        (construct.header == header && declares).then_some((construct, part))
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
