//! Finds the nodes that are only other names for a value: copies, and phis of one value.

use super::{Class, Graph, NodeId};
use crate::spirv::{Decoration, Op};

/// Each round finds the needless phis of one more level of loops. Those that are left only show as changes.
const ROUNDS_OF_ALIASES: usize = 16;

impl Graph<'_> {
    /// Afterwards no alias leads to another.
    pub(super) fn find_aliases(&mut self) {
        let candidates: Vec<_> =
            self.nodes.keys().filter(|&node| self.may_be_alias(node)).collect();
        for _ in 0..ROUNDS_OF_ALIASES {
            let mut has_found = false;
            for &node in &candidates {
                if self[node].alias.is_none() {
                    self.nodes[node].alias = self.only_input(node).into();
                    has_found |= self[node].alias.is_some();
                }
            }
            if !has_found {
                break;
            }
        }
        candidates.into_iter().for_each(|node| _ = self.shorten(node));
    }

    fn may_be_alias(&self, node: NodeId) -> bool {
        let is_copy = self.instruction(node).and_then(|it| self.ir.op(it)) == Some(Op::CopyObject);
        let mut decorations =
            self[node].part.value(self.ir).into_iter().flat_map(|it| self.ir.decorations(it));
        (is_copy || self[node].class == Class::Receiver)
            && decorations.all(|found| found.is(Decoration::RelaxedPrecision))
    }

    fn only_input(&mut self, node: NodeId) -> Option<NodeId> {
        let mut only = None;
        for at in 0..self[node].operands.len() {
            let input = self.shorten(self[node].operands[at]);
            if input != node && *only.get_or_insert(input) != input {
                return None;
            }
        }
        only
    }

    /// Follows aliases to their end, and points each step of the way there.
    fn shorten(&mut self, mut node: NodeId) -> NodeId {
        let end = std::iter::successors(Some(node), |&node| self[node].alias.expand()).last();
        while let Some(next) = self[node].alias.expand() {
            self.nodes[node].alias = end.into();
            node = next;
        }
        node
    }
}
