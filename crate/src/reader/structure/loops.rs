//! The natural loops of a reducible graph, and how they nest.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::flow::{Flow, Node};
use crate::cfg::Digraph;

pub(super) struct NaturalLoops {
    /// The header of the innermost loop that holds a node, other than the one that it heads.
    around: SecondaryMap<Node, PackedOption<Node>>,
}

impl NaturalLoops {
    /// Takes inner loops first, and walks back from each back edge. A loop that has been found
    /// stands for all its blocks, so each edge is followed once.
    pub fn new(flow: &Flow) -> Self {
        let edges: Vec<_> = flow.edges().map(|(from, to)| (to, from)).collect();
        let predecessors = Digraph::new(flow.node_count(), &edges);
        let mut around = SecondaryMap::new();
        let mut outermost = SecondaryMap::new();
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
                    (around[node], outermost[node]) = (header.into(), header.into());
                    work.extend(
                        predecessors
                            .targets(node)
                            .iter()
                            .filter(|&&from| !flow.is_back_edge(from, node)),
                    );
                }
            }
        }
        Self { around }
    }

    /// The outermost loop that holds `dominator` and not `node`, which it immediately dominates.
    pub fn outermost_left(
        &self,
        dominator: Node,
        dominator_is_header: bool,
        node: Node,
    ) -> Option<Node> {
        let innermost =
            if dominator_is_header { Some(dominator) } else { self.around[dominator].expand() };
        let headers = std::iter::successors(innermost, |&header| self.around[header].expand());
        headers.take_while(|&header| Some(header) != self.around[node].expand()).last()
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
