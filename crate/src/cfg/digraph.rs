//! A directed graph over blocks, packed so that a function costs a few allocations.

use cranelift_entity::{EntityRef, entity_impl};

/// A block, by its position in its function. The entry block is the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockId(u32);
entity_impl!(BlockId, "block");

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

/// From one block to another.
pub(crate) type Edge = (BlockId, BlockId);

/// For each block, a list of blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Digraph {
    starts: Vec<u32>,
    targets: Vec<BlockId>,
}

impl Digraph {
    /// A graph of `count` blocks. Each block keeps its edges in the order given, repeats included.
    pub fn new(count: usize, edges: &[(BlockId, BlockId)]) -> Self {
        let mut starts = vec![0; count + 1];
        for (from, _) in edges {
            starts[from.index()] += 1;
        }
        for index in 1..=count {
            starts[index] += starts[index - 1];
        }
        let mut targets = vec![BlockId::ENTRY; edges.len()];
        for &(from, to) in edges.iter().rev() {
            starts[from.index()] -= 1;
            targets[starts[from.index()] as usize] = to;
        }
        Self { starts, targets }
    }

    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.len()).map(BlockId::new)
    }

    /// Where the edges of `block` lead.
    pub fn targets(&self, block: BlockId) -> &[BlockId] {
        &self.targets[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// Every edge, in the order of the blocks that they leave.
    pub fn edges(&self) -> impl Iterator<Item = (BlockId, BlockId)> {
        self.blocks().flat_map(|from| self.targets(from).iter().map(move |&to| (from, to)))
    }

    /// The graph with every edge turned round, whose targets are this graph's predecessors.
    pub fn reversed(&self) -> Self {
        let mut edges = Vec::with_capacity(self.targets.len());
        edges.extend(self.edges().map(|(from, to)| (to, from)));
        Self::new(self.len(), &edges)
    }

    /// Like [`Self::reversed`], with each predecessor once. Each block's are in ascending order.
    pub fn reversed_without_repeats(&self) -> Self {
        let mut latest = vec![None; self.len()];
        let distinct =
            self.edges().filter(|&(from, to)| latest[to.index()].replace(from) != Some(from));
        let mut edges = Vec::with_capacity(self.targets.len());
        edges.extend(distinct.map(|(from, to)| (to, from)));
        Self::new(self.len(), &edges)
    }
}
