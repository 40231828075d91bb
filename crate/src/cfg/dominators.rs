//! Reverse postorder and dominators, by Lengauer and Tarjan's algorithm.
//!
//! The simpler iterative algorithm is quadratic on a loop with thousands of breaks. Nothing here
//! recurses, and every question is answered in constant time.

use cranelift_entity::EntityRef;

use super::digraph::{BlockId, Digraph};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The position in reverse postorder.
    position: u32,
    parent: u32,
    /// The position in a preorder of the dominator tree, where its subtree follows it.
    first: u32,
    size: u32,
}

/// The dominator tree of the blocks that a root reaches.
#[derive(Clone, Debug)]
pub(crate) struct Dominators {
    order: Vec<BlockId>,
    nodes: Vec<Node>,
}

impl Dominators {
    /// The depth-first search takes each block's edges in the graph's order.
    pub fn new(graph: &Digraph, root: BlockId) -> Self {
        let search = Search::new(graph, root);
        let parents = search.immediate_dominators(&graph.reversed());
        let mut nodes =
            vec![Node { position: NONE, parent: NONE, first: NONE, size: 0 }; graph.len()];
        for (number, block) in search.preorder.iter().enumerate().rev() {
            nodes[block.index()].size += 1;
            if number > 0 {
                let parent = search.preorder[parents[number] as usize];
                nodes[block.index()].parent = parent.as_u32();
                nodes[parent.index()].size += nodes[block.index()].size;
            }
        }
        let mut order = search.postorder;
        order.reverse();
        let mut next_child = vec![0; graph.len()];
        for (position, block) in order.iter().enumerate() {
            let node = &mut nodes[block.index()];
            node.position = position as u32;
            node.first = 0;
            if node.parent != NONE {
                node.first = next_child[node.parent as usize];
                next_child[node.parent as usize] += node.size;
            }
            next_child[block.index()] = node.first + 1;
        }
        Self { order, nodes }
    }

    /// The blocks that the root reaches, in reverse postorder.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    pub fn reaches(&self, block: BlockId) -> bool {
        self.nodes[block.index()].position != NONE
    }

    /// The place of `block` in [`Self::order`]. Blocks that are not reached come after all others.
    pub fn position(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].position
    }

    /// The immediate dominator. The root has none, nor has a block that it does not reach.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        let parent = self.nodes[block.index()].parent;
        (parent != NONE).then(|| BlockId::from_u32(parent))
    }

    /// Whether both are reached and every path to `below` passes `above`. A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (self.nodes[above.index()], self.nodes[below.index()]);
        below.first != NONE && below.first.wrapping_sub(above.first) < above.size
    }

    /// The place of `block` in a preorder of the tree, which takes siblings in [`Self::order`].
    pub fn preorder(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].first
    }

    /// How many blocks `block` dominates, itself included.
    pub fn size(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].size
    }
}

/// A depth-first search. Blocks are numbered by their place in `preorder`.
struct Search {
    preorder: Vec<BlockId>,
    postorder: Vec<BlockId>,
    numbers: Vec<u32>,
    /// By number, the number of the block that the search came from.
    parents: Vec<u32>,
}

impl Search {
    fn new(graph: &Digraph, root: BlockId) -> Self {
        let mut search = Self {
            preorder: vec![root],
            postorder: Vec::new(),
            numbers: vec![NONE; graph.len()],
            parents: vec![0],
        };
        search.numbers[root.index()] = 0;
        let mut stack = vec![(root, graph.targets(root).iter())];
        while let Some((block, targets)) = stack.last_mut() {
            if let Some(&next) = targets.find(|target| search.numbers[target.index()] == NONE) {
                search.numbers[next.index()] = search.preorder.len() as u32;
                search.preorder.push(next);
                search.parents.push(search.numbers[block.index()]);
                stack.push((next, graph.targets(next).iter()));
            } else {
                search.postorder.push(*block);
                stack.pop();
            }
        }
        search
    }

    /// By number, the number of each block's immediate dominator.
    fn immediate_dominators(&self, predecessors: &Digraph) -> Vec<u32> {
        let count = self.preorder.len();
        let mut forest = Forest::new(count);
        let mut dominators = vec![0; count];
        // The blocks that have each block as their semidominator, as linked lists.
        let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
        for number in (1..count).rev() {
            for predecessor in predecessors.targets(self.preorder[number]) {
                let from = self.numbers[predecessor.index()];
                if from != NONE {
                    let best = forest.least_on_path(from as usize);
                    forest.semi[number] = forest.semi[number].min(forest.semi[best]);
                }
            }
            next_waiting[number] =
                std::mem::replace(&mut first_waiting[forest.semi[number] as usize], number as u32);
            let parent = self.parents[number];
            forest.ancestor[number] = parent;
            let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
            while waiting != NONE {
                let block = waiting as usize;
                let best = forest.least_on_path(block);
                dominators[block] =
                    if forest.semi[best] < forest.semi[block] { best as u32 } else { parent };
                waiting = next_waiting[block];
            }
        }
        for number in 1..count {
            if dominators[number] != forest.semi[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }
        dominators
    }
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    semi: Vec<u32>,
    ancestor: Vec<u32>,
    least: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn new(count: usize) -> Self {
        let numbers: Vec<u32> = (0..count as u32).collect();
        Self {
            semi: numbers.clone(),
            ancestor: vec![NONE; count],
            least: numbers,
            path: Vec::new(),
        }
    }

    /// The block with the least semidominator on the path from `block` up to below its root.
    fn least_on_path(&mut self, block: usize) -> usize {
        let mut top = block;
        while self.ancestor[top] != NONE && self.ancestor[self.ancestor[top] as usize] != NONE {
            self.path.push(top);
            top = self.ancestor[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestor[below] as usize;
            if self.semi[self.least[above] as usize] < self.semi[self.least[below] as usize] {
                self.least[below] = self.least[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.least[block] as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn reached_without(graph: &Digraph, removed: Option<BlockId>) -> Vec<bool> {
        let (mut seen, mut work) = (vec![false; graph.len()], vec![BlockId::ENTRY]);
        while let Some(block) = work.pop() {
            if Some(block) != removed && !std::mem::replace(&mut seen[block.index()], true) {
                work.extend(graph.targets(block));
            }
        }
        seen
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_block_dominates_what_its_removal_cuts_off(edges in prop::collection::vec((0..12usize, 0..12usize), 0..30)) {
            let edges: Vec<_> = edges.iter().map(|&(from, to)| (BlockId::new(from), BlockId::new(to))).collect();
            let graph = Digraph::new(12, &edges);
            let (dominators, reached) = (Dominators::new(&graph, BlockId::ENTRY), reached_without(&graph, None));
            for above in graph.blocks() {
                let still = reached_without(&graph, Some(above));
                for below in graph.blocks() {
                    prop_assert_eq!(dominators.dominates(above, below), reached[below.index()] && !still[below.index()]);
                }
            }
        }
    }
}
