//! A graph of what depends on what, and searches of it that do not mix up a function's calls.
//!
//! This is the system dependence graph of Horwitz, Reps and Binkley. Each call has edges that sum
//! up its callee, so a search that has gone into a callee never needs to come out again.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::Direction;
use crate::ir::{InstructionId, Target, ValueId};
use crate::sort::SharedSort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::dataflow) struct Node(u32);
entity_impl!(Node);

#[derive(Clone, Copy, PartialEq, Eq)]
struct LinkId(u32);
entity_impl!(LinkId);

/// What a node stands for in the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    /// A component of a value.
    Value(ValueId),
    /// Something that an instruction writes, passes or decides.
    Instruction(InstructionId),
    /// What memory holds where edges meet.
    Merge(Target),
    /// It only joins other nodes.
    None,
}

/// How one node depends on another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    Uses,
    /// It is equal to one of the nodes that it is tied to in this way.
    Copies,
    /// It is what this call gets out of its callee.
    Returned(InstructionId),
    /// It is what a callee is given by this call.
    Passed(InstructionId),
    /// The other may be in any call of any function.
    Anywhere,
}

/// An edge, in two linked lists. Its ends and its lists are indexed by [`Direction`].
struct Link {
    leads_to: [Node; 2],
    next: [PackedOption<LinkId>; 2],
    tie: Tie,
}

struct NodeData {
    site: Site,
    first: [PackedOption<LinkId>; 2],
}

pub(in crate::dataflow) struct Graph {
    nodes: PrimaryMap<Node, NodeData>,
    links: PrimaryMap<LinkId, Link>,
}

impl Graph {
    pub(super) fn with_room(nodes: usize) -> Self {
        Self {
            nodes: PrimaryMap::with_capacity(nodes),
            links: PrimaryMap::with_capacity(2 * nodes),
        }
    }

    pub fn add(&mut self, site: Site) -> Node {
        self.nodes.push(NodeData { site, first: Default::default() })
    }

    pub fn site(&self, node: Node) -> Site {
        self.nodes[node].site
    }

    pub(super) fn size(&self) -> usize {
        self.nodes.len() + self.links.len()
    }

    #[inline]
    pub(super) fn tie(&mut self, node: Node, tie: Tie, needed: Node) {
        let link = self.links.next_key().into();
        let next = [
            std::mem::replace(&mut self.nodes[node].first[0], link),
            std::mem::replace(&mut self.nodes[needed].first[1], link),
        ];
        self.links.push(Link { leads_to: [needed, node], next, tie });
    }

    pub fn uses(&mut self, node: Node, needed: impl IntoIterator<Item = Node>) {
        needed.into_iter().for_each(|needed| self.tie(node, Tie::Uses, needed));
    }

    /// A node that depends on both.
    pub(super) fn join(&mut self, one: Option<Node>, other: Option<Node>) -> Option<Node> {
        let Some((one, other)) = one.zip(other).filter(|(one, other)| one != other) else {
            return one.or(other);
        };
        let both = self.add(Site::None);
        self.uses(both, [one, other]);
        Some(both)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        self.nodes.keys()
    }

    #[inline]
    pub(super) fn neighbours(
        &self,
        node: Node,
        way: Direction,
    ) -> impl Iterator<Item = (Tie, Node)> {
        let link = |id: PackedOption<LinkId>| id.map(|id| &self.links[id]);
        let first = link(self.nodes[node].first[way as usize]);
        std::iter::successors(first, move |last| link(last.next[way as usize]))
            .map(move |link| (link.tie, link.leads_to[way as usize]))
    }

    /// Ties what each call gets to those of its own arguments that the callee makes it from.
    /// `rank` puts a call's callee before its caller. False if that takes more than `steps`: the
    /// calls that are left are then mixed up.
    pub(super) fn sum_up_calls(
        &mut self,
        rank: impl Fn(InstructionId) -> u32,
        mut steps: usize,
    ) -> bool {
        let (mut returns, mut arguments) = (Vec::new(), FxHashMap::<_, Vec<Node>>::default());
        for (id, &Link { leads_to: [needed, node], tie, .. }) in &self.links {
            match tie {
                Tie::Returned(call) => returns.push((rank(call), needed, call, id)),
                Tie::Passed(call) => arguments.entry((node, call)).or_default().push(needed),
                _ => {}
            }
        }
        if returns.is_empty() {
            return true;
        }
        returns.shared_sort_by_key(|&(rank, result, ..)| (rank, result.0));
        let mut seen = vec![0; self.nodes.len()];
        for (round, calls) in (1u32..).zip(returns.chunk_by(|one, other| one.1 == other.1)) {
            let (mut work, mut parameters) = (vec![calls[0].1], Vec::new());
            while let Some(node) = work.pop().filter(|_| steps > 0) {
                for (tie, needed) in self.neighbours(node, Direction::Backward) {
                    steps = steps.saturating_sub(1);
                    match tie {
                        Tie::Passed(_) if parameters.last() != Some(&node) => parameters.push(node),
                        Tie::Uses | Tie::Copies if seen[needed.index()] != round => {
                            seen[needed.index()] = round;
                            work.push(needed);
                        }
                        _ => {}
                    }
                }
            }
            steps = steps.saturating_sub(calls.len().saturating_mul(parameters.len()));
            for &(.., call, link) in calls {
                if steps == 0 {
                    self.links[link].tie = Tie::Anywhere;
                    continue;
                }
                let passed = parameters.iter().filter_map(|&it| arguments.get(&(it, call)));
                self.uses(self.links[link].leads_to[1], passed.flatten().copied());
            }
        }
        steps > 0
    }
}

/// A breadth-first search, which may be given more starts. It may reach a node twice: inside a
/// call that it went into, and with no call known, from where it goes on to every caller.
pub(in crate::dataflow) struct Search<'a> {
    graph: &'a Graph,
    direction: Direction,
    visits: Vec<Visit>,
    /// For each node, one more than the position of its first visit.
    firsts: Vec<u32>,
    is_in_no_call: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    is_in_call: bool,
    /// One more than the position of the visit that led here.
    after: u32,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph, direction: Direction) -> Self {
        let count = graph.nodes.len();
        let (firsts, is_in_no_call) = (vec![0; count], vec![false; count]);
        Self { graph, direction, visits: Vec::new(), firsts, is_in_no_call }
    }

    pub fn run(&mut self, starts: impl IntoIterator<Item = Node>) {
        let (graph, mut done) = (self.graph, self.visits.len());
        starts.into_iter().for_each(|node| self.visit(Visit { node, is_in_call: false, after: 0 }));
        while let Some(&Visit { node, is_in_call, .. }) = self.visits.get(done) {
            done += 1;
            for (tie, node) in graph.neighbours(node, self.direction) {
                let is_in_call = match (tie, self.direction) {
                    (Tie::Uses | Tie::Copies, _) => is_in_call,
                    (Tie::Anywhere, _) => false,
                    (Tie::Returned(_), Direction::Backward)
                    | (Tie::Passed(_), Direction::Forward) => true,
                    _ if is_in_call => continue,
                    _ => false,
                };
                self.visit(Visit { node, is_in_call, after: done as u32 });
            }
        }
    }

    #[inline]
    fn visit(&mut self, visit: Visit) {
        let at = visit.node.index();
        if self.firsts[at] == 0 || !(visit.is_in_call || self.is_in_no_call[at]) {
            self.visits.push(visit);
            self.is_in_no_call[at] = !visit.is_in_call;
            if self.firsts[at] == 0 {
                self.firsts[at] = self.visits.len() as u32;
            }
        }
    }

    pub fn has_reached(&self, node: Node) -> bool {
        self.firsts[node.index()] != 0
    }

    /// In the order in which they were reached, past the first `skipped`. A node may stand twice.
    pub fn reached(&self, skipped: usize) -> impl ExactSizeIterator<Item = Node> {
        self.visits[skipped..].iter().map(|visit| visit.node)
    }

    /// A shortest way from a node back to a start. Empty if it was not reached.
    pub fn way_back(&self, node: Node) -> impl Iterator<Item = Node> {
        let visit = |after: u32| Some(&self.visits[after.checked_sub(1)? as usize]);
        std::iter::successors(visit(self.firsts[node.index()]), move |last| visit(last.after))
            .map(|visit| visit.node)
    }
}
