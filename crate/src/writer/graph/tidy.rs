//! Takes out the nodes and the phis that only the tree needed.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Edge, End, Graph, Node, NodeId};
use crate::ir::{Module, OperandId};
use crate::spirv::Version;

/// From this version on, the two sides of a conditional branch lead to different blocks.
const DISTINCT_TARGETS: Version = Version { major: 1, minor: 6 };

impl Graph {
    /// Leads each edge into a node that only hands on straight to that node's successor.
    pub(super) fn bypass_empty_nodes(&mut self, ir: &Module) {
        let mut incoming: SecondaryMap<NodeId, Vec<(NodeId, usize)>> = SecondaryMap::new();
        // A phi has one input for each parent, so a parent's edges to one node have to agree.
        let mut between: FxHashMap<(NodeId, NodeId), usize> = FxHashMap::default();
        for (from, node) in &self.nodes {
            for (position, edge) in node.edges.iter().enumerate() {
                incoming[edge.to].push((from, position));
                between.insert((from, edge.to), position);
            }
        }
        let allows_equal_targets = ir.header.version.is_some_and(|it| it < DISTINCT_TARGETS);
        let mut successors: SecondaryMap<NodeId, Option<NodeId>> = SecondaryMap::new();
        for empty in self.nodes.keys() {
            let Some(out) = only_hands_on(ir, empty, &self.nodes[empty]).cloned() else { continue };
            let mut parents = std::mem::take(&mut incoming[empty]);
            parents.retain(|&(parent, _)| successors[parent].is_none());
            let passed = |&(parent, position): &(NodeId, usize)| {
                through(ir, &self.nodes[parent].edges[position], &self.nodes[empty], &out)
            };
            let arguments: Vec<_> = parents.iter().map(passed).collect();
            let agrees = |(&(parent, _), passed): (&(NodeId, usize), &Vec<OperandId>)| {
                between.get(&(parent, out.to)).is_none_or(|&other| {
                    let other = &self.nodes[parent].edges[other].arguments;
                    let is_conditional = matches!(self.nodes[parent].end, End::Conditional(_));
                    (allows_equal_targets || !is_conditional)
                        && other
                            .iter()
                            .zip(passed)
                            .all(|(&one, &other)| ir.value(one) == ir.value(other))
                })
            };
            if !parents.iter().zip(&arguments).all(agrees) {
                incoming[empty] = parents;
                continue;
            }
            for (&(parent, position), arguments) in parents.iter().zip(arguments) {
                self.nodes[parent].edges[position] = Edge { to: out.to, arguments };
                between.insert((parent, out.to), position);
            }
            incoming[out.to].extend(parents);
            successors[empty] = Some(out.to);
        }
        let last =
            |node| std::iter::successors(Some(node), |&it| successors[it]).last().unwrap_or(node);
        for merge in self.nodes.values_mut().filter_map(|node| node.merge.as_mut()) {
            (merge.block, merge.continue_target) =
                (last(merge.block), merge.continue_target.map(last));
        }
    }

    /// With no edge a phi is undefined. With one it is its input, unless a header names its block.
    pub(super) fn drop_needless_phis(&mut self, ir: &mut Module) {
        let mut incoming: SecondaryMap<NodeId, (u32, Vec<OperandId>)> = SecondaryMap::new();
        let mut declared = EntitySet::new();
        for node in self.order.iter().map(|&node| &self.nodes[node]) {
            for edge in node.edges.iter().filter(|edge| !edge.arguments.is_empty()) {
                incoming[edge.to].0 += 1;
                if incoming[edge.to].0 == 1 {
                    incoming[edge.to].1 = edge.arguments.clone();
                }
            }
            declared.extend(
                node.merge.iter().flat_map(|it| [Some(it.block), it.continue_target]).flatten(),
            );
        }
        for &id in &self.order {
            let (node, (count, arguments)) = (&mut self.nodes[id], &incoming[id]);
            let is_header = node.merge.is_some_and(|merge| merge.continue_target.is_some());
            if *count == 0 || (*count == 1 && !declared.contains(id) && !is_header) {
                for (position, phi) in std::mem::take(&mut node.phis).into_iter().enumerate() {
                    let input = arguments.get(position).map(|&argument| ir.value(argument));
                    let input = input.unwrap_or_else(|| ir.undef(ir.type_of(phi)));
                    ir.replace_all_uses_with(phi, input);
                }
            }
        }
    }
}

/// The edge of a node that the module has no block for, and that does nothing but pass values on.
fn only_hands_on<'a>(ir: &Module, id: NodeId, node: &'a Node) -> Option<&'a Edge> {
    let is_bare = node.label.is_none() && node.merge.is_none() && node.hint.is_none();
    let (End::Branch, [out]) = (&node.end, &node.edges[..]) else { return None };
    let is_passed_on = |operand| Some(ir.user(operand)) == node.last;
    let is_empty = is_bare && !node.is_pinned && node.instructions.is_empty() && out.to != id;
    (is_empty && node.phis.iter().flat_map(|&phi| ir.uses(phi)).all(is_passed_on)).then_some(out)
}

/// What `out` passes when `node` is entered by `into`.
fn through(ir: &Module, into: &Edge, node: &Node, out: &Edge) -> Vec<OperandId> {
    let passed = out.arguments.iter().map(|&argument| match ir.as_receiver(ir.value(argument)) {
        Some((_, at)) if node.phis.get(at) == Some(&ir.value(argument)) => into.arguments[at],
        _ => argument,
    });
    passed.collect()
}
