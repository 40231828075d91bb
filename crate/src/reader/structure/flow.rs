//! A function's graph as the structuring sees it: reducible, and with declared edges if they count.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;

use super::irreducible;
use crate::cfg::{BlockId, Digraph, Dominators, Function, Merge};
use crate::spirv::{Module, Op};

/// A block of the function or, past the last of those, the new header of an irreducible cycle.
pub(super) type Node = BlockId;

pub(super) struct Flow<'a> {
    pub function: &'a Function,
    /// Whether merge instructions count. Nothing validates what they claim in a kernel.
    pub structured: bool,
    /// The blocks that each node branches to: a switch's once each, a conditional's twice if equal.
    destinations: Digraph,
    /// The entries of each irreducible cycle, in order.
    cycles: Vec<Vec<BlockId>>,
    /// For an entry, its cycle's header and its number there.
    entries: SecondaryMap<BlockId, Option<(Node, u32)>>,
    pub dominators: Dominators,
}

impl<'a> Flow<'a> {
    #[inline(never)]
    pub fn new(
        module: &Module,
        function: &'a Function,
        structured: bool,
        searched: &mut usize,
    ) -> Self {
        let mut edges = Vec::new();
        for (block, data) in &function.blocks {
            let is_switch = data.terminator.is_some_and(|end| module[end].op == Some(Op::Switch));
            let mut seen = FxHashSet::default();
            let targets = function
                .successors
                .targets(block)
                .iter()
                .filter(|&&target| !is_switch || seen.insert(target));
            edges.extend(targets.map(|&target| (block, target)));
        }
        let destinations = Digraph::new(function.blocks.len(), &edges);
        let dominators = search(
            &destinations,
            |node| structured.then(|| function.blocks[node].merge)?,
            |_, to| to,
        );
        let mut flow = Self {
            function,
            structured,
            destinations,
            cycles: Vec::new(),
            entries: SecondaryMap::new(),
            dominators,
        };
        if !structured {
            flow.give_irreducible_cycles_a_header(edges, searched);
        }
        flow
    }

    /// Every edge to an entry of such a cycle goes to its header instead, which switches to the entry.
    fn give_irreducible_cycles_a_header(
        &mut self,
        mut edges: Vec<(Node, BlockId)>,
        searched: &mut usize,
    ) {
        self.cycles = irreducible::entries(&self.destinations, &self.dominators, searched);
        if self.cycles.is_empty() {
            return;
        }
        for (header, entries) in (self.function.blocks.len()..).map(Node::new).zip(&self.cycles) {
            for (number, &entry) in (0..).zip(entries) {
                self.entries[entry] = Some((header, number));
                edges.push((header, entry));
            }
        }
        self.destinations = Digraph::new(self.function.blocks.len() + self.cycles.len(), &edges);
        self.dominators = search(&self.destinations, |_| None, |from, to| self.next(from, to));
    }

    pub fn node_count(&self) -> usize {
        self.destinations.len()
    }

    pub fn destinations(&self, node: Node) -> &[BlockId] {
        self.destinations.targets(node)
    }

    /// The node that an edge comes to first on its way to `destination`.
    pub fn next(&self, from: Node, destination: BlockId) -> Node {
        match self.entries[destination] {
            Some((header, _)) if header != from => header,
            _ => destination,
        }
    }

    /// The edges of the nodes that are reached, each from one node to the next.
    pub fn edges(&self) -> impl Iterator<Item = (Node, Node)> {
        let nodes = self.dominators.order().iter();
        nodes.flat_map(move |&from| {
            self.destinations(from).iter().map(move |&to| (from, self.next(from, to)))
        })
    }

    pub fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.dominators.dominates(to, from)
    }

    /// The place of an irreducible cycle among the function's, if `node` is the header of one.
    pub fn cycle(&self, node: Node) -> Option<usize> {
        node.index().checked_sub(self.function.blocks.len())
    }

    pub fn cycle_count(&self) -> usize {
        self.cycles.len()
    }

    /// The blocks whose phis a node takes: the entries of its cycle, or else the block itself.
    pub fn blocks<'b>(&'b self, node: &'b Node) -> &'b [BlockId] {
        self.cycle(*node).map_or(std::slice::from_ref(node), |cycle| &self.cycles[cycle])
    }

    /// What the selector is for this entry.
    pub fn entry_number(&self, entry: BlockId) -> u32 {
        self.entries[entry].map_or(0, |(_, number)| number)
    }

    pub fn merge(&self, node: Node) -> Option<Merge> {
        self.function.blocks.get(node)?.merge.filter(|_| self.structured)
    }
}

/// Visits the merge block, the continue target, then the successors from last to first. That puts
/// successors in their own order, and a merge block after all that its header dominates.
fn search(
    destinations: &Digraph,
    merge: impl Fn(Node) -> Option<Merge>,
    next: impl Fn(Node, BlockId) -> Node,
) -> Dominators {
    let mut edges = Vec::with_capacity(2 * destinations.len());
    for from in destinations.blocks() {
        if let Some(merge) = merge(from) {
            edges.push((from, merge.block));
            edges.extend(merge.continue_target.map(|target| (from, target)));
        }
        edges.extend(destinations.targets(from).iter().rev().map(|&to| (from, next(from, to))));
    }
    Dominators::new(&Digraph::new(destinations.len(), &edges), BlockId::ENTRY)
}
