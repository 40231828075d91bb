//! Decides which blocks are joins, and which control each of them follows.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::flow::{Flow, Node};
use super::loops::NaturalLoops;
use crate::cfg::Digraph;
use crate::table::table;

/// The edges into a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Incoming {
    forward: u32,
    pub back: u32,
    /// Where the last back edge comes from.
    pub latch: PackedOption<Node>,
}

pub(super) struct Joins {
    pub incoming: SecondaryMap<Node, Incoming>,
    /// For each node, the joins that follow its branch, in order.
    after_branch: Digraph,
    /// For each loop header, the joins that follow its loop, in order.
    after_loop: Digraph,
}

impl Joins {
    #[inline(never)]
    pub fn new(flow: &Flow) -> Self {
        let mut incoming: SecondaryMap<Node, Incoming> = table(flow.node_count());
        let mut has_loop = false;
        for (from, to) in flow.edges() {
            if flow.is_back_edge(from, to) {
                incoming[to].back += 1;
                (incoming[to].latch, has_loop) = (from.into(), true);
            } else {
                incoming[to].forward += 1;
            }
        }
        let left = (has_loop && !flow.structured).then(|| LoopsLeft::new(flow, &incoming));
        let (mut after_branch, mut after_loop) = (Vec::new(), Vec::new());
        for &node in flow.dominators.order() {
            let Some(dominator) = flow.dominators.immediate(node) else { continue };
            let has_several_edges = incoming[node].forward > 1;
            match (flow.merge(dominator), left.as_ref().and_then(|left| left.of(node))) {
                (Some(merge), _) if merge.continue_target == Some(node) => {}
                (Some(merge), _) if merge.block == node && merge.continue_target.is_some() => {
                    after_loop.push((dominator, node))
                }
                (Some(merge), _) if merge.block == node => after_branch.push((dominator, node)),
                (_, Some((header, is_largest))) if has_several_edges || is_largest => {
                    after_loop.push((header, node))
                }
                _ if has_several_edges => after_branch.push((dominator, node)),
                _ => {}
            }
        }
        let [after_branch, after_loop] =
            [after_branch, after_loop].map(|joins| Digraph::new(flow.node_count(), &joins));
        Self { incoming, after_branch, after_loop }
    }

    pub fn after_branch(&self, node: Node) -> &[Node] {
        self.after_branch.targets(node)
    }

    pub fn after_loop(&self, header: Node) -> &[Node] {
        self.after_loop.targets(header)
    }
}

/// A block outside a natural loop whose immediate dominator is inside belongs to the outermost
/// loop that it leaves.
struct LoopsLeft {
    headers: Vec<Option<Node>>,
    /// For each header, the one of its blocks that dominates the most. The last wins a tie.
    largest: Vec<Option<Node>>,
}

impl LoopsLeft {
    fn new(flow: &Flow, incoming: &SecondaryMap<Node, Incoming>) -> Self {
        let (loops, dominators) = (NaturalLoops::new(flow), &flow.dominators);
        let mut left =
            Self { headers: vec![None; flow.node_count()], largest: vec![None; flow.node_count()] };
        for &node in dominators.order() {
            let header = dominators
                .immediate(node)
                .and_then(|above| loops.outermost_left(above, incoming[above].back > 0, node));
            left.headers[node.index()] = header;
            if let Some(largest) = header.map(|header| &mut left.largest[header.index()])
                && largest.is_none_or(|so_far| dominators.size(so_far) <= dominators.size(node))
            {
                *largest = Some(node);
            }
        }
        left
    }

    /// The header of the loop that a node belongs to, and whether it is that loop's largest.
    fn of(&self, node: Node) -> Option<(Node, bool)> {
        self.headers[node.index()]
            .map(|header| (header, self.largest[header.index()] == Some(node)))
    }
}
