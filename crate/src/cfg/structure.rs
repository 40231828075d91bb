//! The rules of structured control flow: headers, back edges and nesting here, the other edges in
//! [`super::exits`] and [`super::cases`].
//!
//! Each edge is judged once, against the tree of constructs, so depth costs nothing. Where a header
//! is at fault the tree below it is a guess, and the edges there are not judged.

use cranelift_entity::{EntityRef, EntitySet};

use super::checker::FunctionChecker;
use super::constructs::{Construct, Constructs, Shape};
use super::{BlockId, Digraph, Dominators, Merge, cases, codes};
use crate::diagnostic::Finding;
use crate::limits;
use crate::spirv::Op;

pub(super) struct Structure<'a, 'b, 'c> {
    pub checker: &'c mut FunctionChecker<'a, 'b>,
    pub tree: &'c Constructs,
    /// Blocks that may be meant for another construct than the tree has them in.
    pub astray: EntitySet<BlockId>,
    /// The block with each loop's back edge.
    pub latches: EntitySet<BlockId>,
    /// The blocks that the headers and forks so far lead to. A further branch there is no new fork.
    announced: EntitySet<BlockId>,
    /// Edges that close a cycle and lead to no dominator.
    pub irreducible: Vec<(BlockId, BlockId)>,
    loops_without_back_edge: Vec<BlockId>,
}

pub(super) fn check(checker: &mut FunctionChecker) {
    let function = checker.function;
    // Instructions outside the blocks may hold any part of the structure.
    if !function.sound
        || function.blocks.values().all(|block| block.merge.is_none())
            && function.successors.edges().next().is_none()
    {
        return;
    }
    let tree = Constructs::new(checker.module, function);
    let mut structure = Structure {
        checker,
        tree: &tree,
        astray: EntitySet::new(),
        latches: EntitySet::new(),
        announced: EntitySet::new(),
        irreducible: Vec::new(),
        loops_without_back_edge: Vec::new(),
    };
    for construct in tree.all.values().filter(|construct| construct.shape != Shape::Continue) {
        structure.check_header(construct);
    }
    for &block in tree.dominators.order() {
        structure.inherit_doubt(block);
        if structure.is_too_deep(block) {
            return;
        }
        structure.check_back_edges(block);
        structure.check_fork(block);
        structure.check_exits(block);
    }
    cases::check(&mut structure);
    structure.report_what_nothing_else_explains();
    structure.check_dead_cycles();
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
        if if is_merge { self.astray.contains(above) } else { self.is_doubtful(above) } {
            self.astray.insert(block);
        }
    }

    fn is_too_deep(&mut self, block: BlockId) -> bool {
        let around = self.tree.around(block).map(|construct| &self.tree.all[construct]);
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

    /// A header strictly dominates its merge block, and dominates its continue target.
    fn check_header(&mut self, construct: &Construct) {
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
        let span = self.checker.checker.mark(merge.instruction, position);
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
        let path = self.checker.path(&self.tree.graph, target, header);
        let shown = self.checker.show_path(&path);
        let mut finding = error(format!(
            "{this} has the {role} {name}, which can be reached without passing {}{shown}",
            self.checker.label(header)
        ));
        if let Some((from, to)) = self.edge_past(&path, header) {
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

    /// The branch on `path` that jumps over `header` in the text, which is most likely the fault.
    fn edge_past(&self, path: &[BlockId], header: BlockId) -> Option<(BlockId, BlockId)> {
        let step = path.windows(2).find(|step| step[1] > header)?;
        self.checker
            .function
            .successors
            .targets(step[0])
            .contains(&step[1])
            .then_some((step[0], step[1]))
    }

    /// Only a loop header has back edges: exactly one, from its continue construct.
    fn check_back_edges(&mut self, header: BlockId) {
        let dominators = &self.tree.dominators;
        let predecessors = self.checker.predecessors(header).iter().copied();
        let sources: smallvec::SmallVec<[BlockId; 2]> =
            predecessors.filter(|&from| dominators.dominates(header, from)).collect();
        if self.checker.doubts.headers.contains(&header) {
            return;
        }
        match self.checker.function.blocks[header].merge {
            Some(Merge { continue_target: Some(target), .. }) => {
                self.check_loop(header, target, &sources)
            }
            _ => {
                for &from in &sources {
                    self.report_back_edge_to_non_loop(from, header);
                }
            }
        }
    }

    fn report_back_edge_to_non_loop(&mut self, from: BlockId, to: BlockId) {
        if self.checker.doubts.headers.insert(to) {
            let finding = self.checker.bad_edge(codes::BACK_EDGE_TO_NON_LOOP, (from, to), ", which closes a cycle, but only a block with an OpLoopMerge may be branched back to");
            let message = format!("{} starts here", self.checker.label(to));
            self.checker.report(finding.related(self.checker.label_span(to), message));
        }
        self.checker.doubt_edge(from, to);
    }

    fn check_loop(&mut self, header: BlockId, target: BlockId, sources: &[BlockId]) {
        let tree = self.tree;
        let Some(construct) = tree.innermost(header).map(|construct| &tree.all[construct]) else {
            return;
        };
        let continues = |from: BlockId| {
            if target == header { from == header } else { tree.dominators.dominates(target, from) }
        };
        let latch = sources.iter().copied().rfind(|&from| continues(from));
        match latch {
            Some(latch) => _ = self.latches.insert(latch),
            None => _ = self.checker.doubts.headers.insert(header),
        }
        if sources.is_empty() {
            self.loops_without_back_edge.push(header);
        }
        let name = self.checker.label(target);
        for &from in sources.iter().filter(|&&from| Some(from) != latch) {
            let rest = match latch {
                Some(latch) => format!(
                    ", but a loop has only one back edge, and {} has this loop's; to start the next iteration, branch to the continue target {name}",
                    self.checker.label(latch)
                ),
                None if target == header => {
                    ", but a loop that is its own continue target must be a single block".into()
                }
                None => format!(
                    ", but it can be reached without passing the loop's continue target {name}"
                ),
            };
            let finding = self.checker.bad_edge(codes::MISPLACED_BACK_EDGE, (from, header), &rest);
            self.report_in(construct, finding);
        }
    }

    /// Control flow may only fork in two new directions where a selection is declared.
    fn check_fork(&mut self, block: BlockId) {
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
                if new == 2 && !self.astray.contains(block) && !self.has_bad_edge(block) =>
            {
                self.checker.doubts.sources.insert(block);
                let [first, second] = [0, 1].map(|side| self.checker.label(targets[side]));
                let remedy = if merge.is_some() {
                    "a block of its own with an OpSelectionMerge"
                } else {
                    "an OpSelectionMerge before it"
                };
                format!(
                    "the branch in {name} needs {remedy}, since neither {first} nor {second} is a break or a continue"
                )
            }
            _ => return,
        };
        self.checker.report(Finding::error(
            codes::MISSING_MERGE,
            self.checker.terminator_span(block),
            message,
        ));
    }

    /// Most faults of an edge also take away a back edge or make a cycle irreducible.
    fn report_what_nothing_else_explains(&mut self) {
        if !self.checker.doubts.sources.is_empty() {
            return;
        }
        for header in std::mem::take(&mut self.loops_without_back_edge) {
            let name = self.checker.label(header);
            let message = format!(
                "the loop at {name} has no back edge: its continue construct must end in a branch to {name}"
            );
            self.checker.report(Finding::error(
                codes::MISSING_BACK_EDGE,
                self.checker.merge_span(header),
                message,
            ));
        }
        if self.checker.doubts.is_empty() {
            for edge in std::mem::take(&mut self.irreducible) {
                let rest =
                    ", which closes a cycle that has more than one way in, and so no loop header";
                let finding = self.checker.bad_edge(codes::BACK_EDGE_TO_NON_LOOP, edge, rest);
                self.checker.report(finding);
            }
        }
    }

    /// Of all the rules, only this binds blocks that nothing leads to: a back edge needs a loop.
    fn check_dead_cycles(&mut self) {
        let (graph, live) = (&self.tree.graph, &self.tree.dominators);
        if live.order().len() == graph.len() || !self.checker.doubts.is_empty() {
            return;
        }
        // The search starts from the blocks that no edge leads to, then from any that are left.
        let root = BlockId::new(graph.len());
        let mut edges: Vec<_> = graph.edges().collect();
        let mut entered = EntitySet::new();
        entered.extend(edges.iter().map(|&(_, to)| to));
        let starts = graph.blocks().filter(|&block| !entered.contains(block)).chain(graph.blocks());
        edges.extend(starts.map(|block| (root, block)));
        let search = Dominators::new(&Digraph::new(graph.len() + 1, &edges), root);
        let function = self.checker.function;
        for (from, to) in function.successors.edges() {
            let is_loop =
                function.blocks[to].merge.is_some_and(|merge| merge.continue_target.is_some());
            if !live.reaches(to) && search.position(to) <= search.position(from) && !is_loop {
                self.report_back_edge_to_non_loop(from, to);
            }
        }
    }
}
