//! Finds the cycles that can be entered at more than one block.
//!
//! A cycle is a strongly connected set of blocks. Once the edges to its entries are cut, which is
//! what giving it a header does, the cycles that remain inside it are found in the same way.

use cranelift_entity::SecondaryMap;

use super::children::Children;
use crate::cfg::{BlockId, Digraph, Dominators};

/// Each level of nesting is searched afresh, which is quadratic. So once a module's searches have
/// followed this many edges, a block that an edge of its cycle leads back to is an entry too. That
/// leaves no cycle inside.
const MOST_EDGES: usize = 50_000_000;

/// The entries of each irreducible cycle, in reverse postorder. Adds the edges that it follows to `searched`.
pub(super) fn entries(
    graph: &Digraph,
    dominators: &Dominators,
    searched: &mut usize,
) -> Vec<Vec<BlockId>> {
    let edges = || {
        let all = dominators
            .order()
            .iter()
            .flat_map(|&from| graph.targets(from).iter().map(move |&to| (from, to)));
        all.filter(|&(from, to)| !dominators.dominates(to, from))
    };
    if edges().all(|(from, to)| dominators.position(from) < dominators.position(to)) {
        return Vec::new();
    }
    let siblings = between_siblings(edges(), graph.len(), dominators);
    let predecessors = siblings.reversed();
    let mut components = Components {
        graph: &siblings,
        predecessors: &predecessors,
        marks: SecondaryMap::new(),
        last_mark: 0,
    };
    let (mut found, mut pending) = (Vec::new(), vec![dominators.order().to_vec()]);
    while let Some(blocks) = pending.pop() {
        for cycle in components.cycles_among(&blocks) {
            let edges = cycle
                .iter()
                .map(|&block| siblings.targets(block).len() + predecessors.targets(block).len());
            *searched = edges.fold(*searched, usize::saturating_add);
            let enters = |from, to| {
                components.marks[from] != components.marks[to]
                    || *searched > MOST_EDGES && dominators.position(from) > dominators.position(to)
            };
            let (entries, rest) = cycle
                .iter()
                .partition(|&&to| predecessors.targets(to).iter().any(|&from| enters(from, to)));
            found.push(entries);
            pending.push(rest);
        }
    }
    found
}

/// The entries of a cycle have the same immediate dominator. So let each block stand for all that it
/// dominates, towards its siblings. Without the back edges, every cycle that is left is irreducible.
fn between_siblings(
    edges: impl Iterator<Item = (BlockId, BlockId)>,
    count: usize,
    dominators: &Dominators,
) -> Digraph {
    let children = Children::new(dominators, count);
    let lifted = edges.filter_map(|(from, to)| {
        Some((children.towards(dominators, dominators.immediate(to)?, from).unwrap_or(from), to))
    });
    Digraph::new(count, &lifted.collect::<Vec<_>>())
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
