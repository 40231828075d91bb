//! The two rules of structure that `spirv-val` applies even to dead blocks, which neither a branch
//! nor a merge instruction leads to. The specification exempts such blocks.

use cranelift_entity::{EntityRef, EntitySet};

use super::checker::StructureChecker;
use crate::cfg::{BlockId, Digraph, Dominators, Merge};
use crate::diagnostic::Finding;
use crate::validate::codes;

#[inline(never)]
pub(super) fn check(structure: &mut StructureChecker) {
    let tree = structure.tree;
    // Blocks may be dead only because of a fault that has been reported.
    if tree.dominators.order().len() < tree.graph.len() && structure.checker.doubts.is_empty() {
        check_continue_targets(structure);
        check_back_edges(structure);
    }
}

/// A dead loop's continue target is dead too.
fn check_continue_targets(structure: &mut StructureChecker) {
    let (checker, live) = (&mut *structure.checker, &structure.tree.dominators);
    for (header, contents) in &checker.function.blocks {
        if let Some(Merge { instruction, continue_target: Some(target), .. }) = contents.merge
            && !live.reaches(header)
            && live.reaches(target)
        {
            checker.doubts.headers.insert(header);
            let (header, target) = (checker.label(header), checker.label(target));
            let message = format!(
                "nothing leads to the loop at {header}, yet its continue target {target} can be reached"
            );
            let span = checker.mark(instruction, 1);
            checker.report(Finding::error(codes::HEADER_NOT_DOMINATING, span, message));
        }
    }
}

/// A back edge leads to a loop header. Which edges go back is settled by a search that starts from
/// the blocks that have no way in, then from any that are left.
fn check_back_edges(structure: &mut StructureChecker) {
    let (graph, live) = (&structure.tree.graph, &structure.tree.dominators);
    let root = BlockId::new(graph.len());
    let mut edges: Vec<_> = graph.edges().collect();
    let mut entered = EntitySet::new();
    entered.extend(edges.iter().map(|&(_, to)| to));
    let starts = graph.blocks().filter(|&block| !entered.contains(block)).chain(graph.blocks());
    edges.extend(starts.map(|block| (root, block)));
    let search = Dominators::new(&Digraph::new(graph.len() + 1, &edges), root);
    let function = structure.checker.function;
    for (from, to) in function.successors.edges() {
        let is_loop =
            function.blocks[to].merge.is_some_and(|merge| merge.continue_target.is_some());
        if !live.reaches(to) && search.position(to) <= search.position(from) && !is_loop {
            structure.report_back_edge_to_non_loop(from, to);
        }
    }
}
