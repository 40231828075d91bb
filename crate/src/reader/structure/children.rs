//! Finds the child of a node through which a tree leads down to another, in logarithmic time.

use crate::cfg::{BlockId, Digraph, Dominators};

pub(super) struct Children(Digraph);

impl Children {
    /// Of the dominator tree of a graph of `count` blocks.
    pub fn new(tree: &Dominators, count: usize) -> Self {
        let edges = tree.order().iter().filter_map(|&block| Some((tree.immediate(block)?, block)));
        Self(Digraph::new(count, &edges.collect::<Vec<_>>()))
    }

    /// `parent` has to dominate `below`. None if it is `below` itself.
    pub fn towards(&self, tree: &Dominators, parent: BlockId, below: BlockId) -> Option<BlockId> {
        let children = self.0.targets(parent);
        children[..children.partition_point(|&child| tree.preorder(child) <= tree.preorder(below))]
            .last()
            .copied()
    }
}
