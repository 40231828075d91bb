//! Finds the cycles that can be entered at more than one block.
//!
//! A cycle is a strongly connected set of blocks. Once the edges to its entries are cut, which is
//! what giving it a header does, the cycles that remain inside it are found in the same way.

use cranelift_entity::SecondaryMap;

use crate::cfg::{BlockId, Digraph, Dominators};

/// The entries of each irreducible cycle, in reverse postorder.
pub(super) fn entries(graph: &Digraph, dominators: &Dominators) -> Vec<Vec<BlockId>> {
    // Only a cycle with such an edge is irreducible, or holds one that is.
    let goes_back_sideways = |from: BlockId, to: BlockId| {
        dominators.position(to) <= dominators.position(from) && !dominators.dominates(to, from)
    };
    if !dominators
        .order()
        .iter()
        .any(|&from| graph.targets(from).iter().any(|&to| goes_back_sideways(from, to)))
    {
        return Vec::new();
    }
    let predecessors = graph.reversed();
    let mut components =
        Components { graph, predecessors: &predecessors, marks: SecondaryMap::new(), last_mark: 0 };
    let (mut found, mut pending) = (Vec::new(), vec![dominators.order().to_vec()]);
    while let Some(blocks) = pending.pop() {
        for cycle in components.cycles_among(&blocks) {
            let inside = |block: BlockId| components.marks[block] == components.marks[cycle[0]];
            let is_sideways = |&from: &BlockId| {
                graph.targets(from).iter().any(|&to| inside(to) && goes_back_sideways(from, to))
            };
            if cycle.iter().any(is_sideways) {
                let is_outside = |&from: &BlockId| dominators.reaches(from) && !inside(from);
                let (entries, rest): (Vec<_>, _) = cycle
                    .iter()
                    .partition(|&&block| predecessors.targets(block).iter().any(is_outside));
                found.extend((entries.len() > 1).then_some(entries));
                pending.push(rest);
            }
        }
    }
    found
}

/// Kosaraju's algorithm, on part of a graph. Each step marks the blocks that it has seen afresh.
struct Components<'a> {
    graph: &'a Digraph,
    predecessors: &'a Digraph,
    marks: SecondaryMap<BlockId, u32>,
    last_mark: u32,
}

impl Components<'_> {
    /// The strongly connected sets of two or more among `blocks`, each in the order of `blocks`.
    /// Afterwards the blocks of a set share a mark that no other block has.
    fn cycles_among(&mut self, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
        let (unseen, seen) = (self.last_mark + 1, self.last_mark + 2);
        blocks.iter().for_each(|&block| self.marks[block] = unseen);
        let mut postorder = Vec::new();
        for &block in blocks {
            self.search(self.graph, block, unseen, seen, &mut postorder);
        }
        let (mut cycles, mut members) = (Vec::new(), Vec::new());
        let (alone, first_cycle) = (seen + 1, seen + 2);
        for &block in postorder.iter().rev() {
            self.search(
                self.predecessors,
                block,
                seen,
                first_cycle + cycles.len() as u32,
                &mut members,
            );
            match members[..] {
                [] => {}
                [only] => self.marks[only] = alone,
                _ => cycles.push(Vec::with_capacity(members.len())),
            }
            members.clear();
        }
        for &block in blocks.iter().filter(|&&block| self.marks[block] != alone) {
            cycles[(self.marks[block] - first_cycle) as usize].push(block);
        }
        self.last_mark = first_cycle + cycles.len() as u32;
        cycles
    }

    /// Gives the mark `new` to all that `root` reaches through blocks marked `old`, and lists them in postorder.
    fn search(
        &mut self,
        graph: &Digraph,
        root: BlockId,
        old: u32,
        new: u32,
        postorder: &mut Vec<BlockId>,
    ) {
        if self.marks[root] != old {
            return;
        }
        self.marks[root] = new;
        let mut stack = vec![(root, graph.targets(root).iter())];
        while let Some((block, targets)) = stack.last_mut() {
            if let Some(&next) = targets.find(|&&target| self.marks[target] == old) {
                self.marks[next] = new;
                stack.push((next, graph.targets(next).iter()));
            } else {
                postorder.push(*block);
                stack.pop();
            }
        }
    }
}
