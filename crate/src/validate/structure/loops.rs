//! The rules of back edges: every cycle has a loop header, and every loop one back edge.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::checker::StructureChecker;
use crate::cfg::{BlockId, Merge};
use crate::diagnostic::Finding;
use crate::validate::codes;

impl StructureChecker<'_, '_, '_> {
    /// Only a loop header has back edges: exactly one, from its continue construct.
    pub fn check_back_edges(&mut self, header: BlockId) {
        if self.checker.doubts.headers.contains(&header) {
            return;
        }
        let dominators = &self.tree.dominators;
        let predecessors = self.checker.predecessors(header).iter().copied();
        let sources: SmallVec<[BlockId; 2]> =
            predecessors.filter(|&from| dominators.dominates(header, from)).collect();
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

    pub fn report_back_edge_to_non_loop(&mut self, from: BlockId, to: BlockId) {
        if self.checker.doubts.headers.insert(to) {
            let rest = ", which starts a cycle but has no OpLoopMerge";
            let finding = self.checker.bad_edge(codes::BACK_EDGE_TO_NON_LOOP, (from, to), rest);
            let message = format!("{} starts here", self.checker.label(to));
            self.checker.report(finding.related(self.checker.label_span(to), message));
        }
        self.checker.doubt_edge(from, to);
    }

    fn check_loop(&mut self, header: BlockId, target: BlockId, sources: &[BlockId]) {
        let tree = self.tree;
        let Some(construct) = tree.get(tree.innermost(header)) else {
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
                None => {
                    let path = self.checker.path(&tree.graph, from, target);
                    format!(
                        ", but it can be reached without passing the loop's continue target {name}{}",
                        self.checker.show_path(&path)
                    )
                }
            };
            let finding = self.checker.bad_edge(codes::MISPLACED_BACK_EDGE, (from, header), &rest);
            self.report_in(construct, finding);
        }
    }

    /// Comes after the edges are judged, since a faulty one in a loop may be its back edge.
    pub fn report_missing_back_edges(&mut self) {
        let tree = self.tree;
        let sources = self.checker.doubts.sources.iter();
        let loops = sources.filter_map(|&source| tree.all[tree.innermost(source)?].nearest_loop);
        let mut excused = EntitySet::new();
        excused.extend(loops.map(|construct| tree.all[construct].header));
        for header in std::mem::take(&mut self.loops_without_back_edge) {
            if !excused.contains(header) {
                let name = self.checker.label(header);
                let message = format!(
                    "the loop at {name} has no back edge: its continue construct must end in a branch to {name}"
                );
                let span = self.checker.merge_span(header);
                self.checker.report(Finding::error(codes::MISSING_BACK_EDGE, span, message));
            }
        }
    }

    /// Comes last, since most faulty edges also give some cycle a second way in.
    pub fn report_irreducible_cycles(&mut self) {
        if self.checker.doubts.is_empty() {
            for edge in std::mem::take(&mut self.irreducible) {
                let rest = ", which closes a cycle that has more than one way in, and so no header";
                let finding = self.checker.bad_edge(codes::BACK_EDGE_TO_NON_LOOP, edge, rest);
                self.checker.report(finding);
            }
        }
    }
}
