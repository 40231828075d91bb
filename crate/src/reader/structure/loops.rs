//! The natural loops of a reducible graph, and how they nest.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::children::Children;
use super::flow::{Flow, Node};
use crate::cfg::{Digraph, Dominators};

pub(super) struct NaturalLoops {
    /// A node's parent is the header of the innermost loop that holds it, other than the one that it
    /// heads. The entry block, which no loop holds, is the parent of the rest.
    nest: Dominators,
    children: Children,
}

impl NaturalLoops {
    /// Takes inner loops first, and walks back from each back edge. A loop that has been found
    /// stands for all its blocks, so each edge is followed once.
    pub fn new(flow: &Flow) -> Self {
        let edges: Vec<_> = flow.edges().map(|(from, to)| (to, from)).collect();
        let predecessors = Digraph::new(flow.node_count(), &edges);
        let mut nest = Vec::new();
        let mut outermost: SecondaryMap<Node, PackedOption<Node>> = SecondaryMap::new();
        let mut work: Vec<Node> = Vec::new();
        for &header in flow.dominators.order().iter().rev() {
            work.extend(
                predecessors
                    .targets(header)
                    .iter()
                    .filter(|&&from| flow.is_back_edge(from, header)),
            );
            while let Some(node) = work.pop() {
                let node = representative(&mut outermost, node);
                if node != header {
                    nest.push((header, node));
                    outermost[node] = header.into();
                    work.extend(
                        predecessors
                            .targets(node)
                            .iter()
                            .filter(|&&from| !flow.is_back_edge(from, node)),
                    );
                }
            }
        }
        let outside =
            flow.dominators.order()[1..].iter().filter(|&&node| outermost[node].is_none());
        nest.extend(outside.map(|&node| (Node::ENTRY, node)));
        let nest = Dominators::new(&Digraph::new(flow.node_count(), &nest), Node::ENTRY);
        Self { children: Children::new(&nest, flow.node_count()), nest }
    }

    /// The outermost loop that holds `dominator` and not `node`, which it immediately dominates.
    pub fn outermost_left(
        &self,
        dominator: Node,
        dominator_is_header: bool,
        node: Node,
    ) -> Option<Node> {
        let left = self.children.towards(&self.nest, self.nest.immediate(node)?, dominator)?;
        (left != dominator || dominator_is_header).then_some(left)
    }
}

/// The header of the outermost loop found so far that holds `node`, or else `node`.
fn representative(outermost: &mut SecondaryMap<Node, PackedOption<Node>>, mut node: Node) -> Node {
    while let Some(parent) = outermost[node].expand() {
        // Halving the path keeps later searches short.
        outermost[node] = outermost[parent].expand().unwrap_or(parent).into();
        node = parent;
    }
    node
}
