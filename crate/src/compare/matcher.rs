//! Pairs the nodes of two graphs, the likest first.
//!
//! It starts from *anchors*: nodes whose fingerprint occurs once on each side. Each pair then votes
//! for the pairs around it: its operands, its neighbours, its parent and its children. Of the pairs
//! that have votes, the likest is taken, and among those the one with the most. What no vote reaches
//! is *swept* up in order, block by block. A pair votes once, so the time is near-linear.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::declarations::fingerprint;
use super::graph::{Class, Graph, NodeId, Part, ROOT};
use super::likeness::{self, Fingerprints, Likeness};
use crate::table::table;

/// A node of each side.
pub(super) type Pair = [NodeId; 2];

pub(super) type Partners = [SecondaryMap<NodeId, PackedOption<NodeId>>; 2];

/// The votes of each relation. Two nodes that have only their class in common need `OPERAND`'s.
const ANCHOR: u32 = 3;
const OPERAND: u32 = 2;
const NEIGHBOUR: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    /// Find the anchors of a pair of functions, or of the roots.
    Anchor,
    /// Take a pair, which has this many votes.
    Take(Reverse<u32>),
    /// Pair what is left directly under a pair.
    Sweep(Likeness),
}

/// The values that have the same id, opcode and type on both sides. Empty unless that is most of
/// the smaller side, as it is when a pass has kept the ids.
pub(super) fn namesakes(graphs: &[Graph; 2], prints: &[Fingerprints; 2]) -> Vec<Pair> {
    let named = |side: usize| {
        let graph = &graphs[side];
        graph.nodes.iter().filter_map(move |(node, found)| {
            let value = found.part.value(graph.ir).filter(|_| found.class != Class::Constant)?;
            graph.ir.origins.id(value)?;
            Some(((graph.ir.source_id(value)?, prints[side].get(node, Likeness::Label)), node))
        })
    };
    let later: FxHashMap<_, _> = named(1).collect();
    let pairs: Vec<_> =
        named(0).filter_map(|(key, node)| Some([node, *later.get(&key)?])).collect();
    if 2 * pairs.len() > later.len().min(named(0).count()) { pairs } else { Vec::new() }
}

/// Takes the `given` pairs first. Also counts the operations that were paired by more than their opcode.
pub(super) fn match_graphs(
    graphs: &[Graph; 2],
    prints: &[Fingerprints; 2],
    given: &[Pair],
) -> (Partners, usize) {
    let mut matcher = Matcher {
        graphs,
        prints,
        partners: graphs.each_ref().map(|graph| table(graph.nodes.len())),
        votes: FxHashMap::default(),
        waiting: FxHashMap::default(),
        tasks: BinaryHeap::new(),
        alike: 0,
    };
    for (print, &before) in &graphs[0].constants {
        if let Some(&after) = graphs[1].constants.get(print) {
            matcher.link([before, after]);
        }
    }
    matcher.take([ROOT; 2]);
    for &pair in given {
        matcher.likeness(pair).into_iter().for_each(|likeness| matcher.consider(pair, likeness));
    }
    while let Some(Reverse((likeness, task, pair))) = matcher.tasks.pop() {
        match task {
            Task::Anchor => matcher.anchor(pair, likeness),
            Task::Take(_) => matcher.consider(pair, likeness),
            Task::Sweep(by) => matcher.sweep(pair, by),
        }
    }
    (matcher.partners, matcher.alike)
}

struct Matcher<'a> {
    graphs: &'a [Graph<'a>; 2],
    prints: &'a [Fingerprints; 2],
    partners: Partners,
    votes: FxHashMap<Pair, u32>,
    /// The blocks and receivers that can be paired once their parents are, by those parents.
    waiting: FxHashMap<Pair, Vec<Pair>>,
    tasks: BinaryHeap<Reverse<(Likeness, Task, Pair)>>,
    alike: usize,
}

impl<'a> Matcher<'a> {
    fn nodes(&self, [before, after]: Pair) -> [&'a super::graph::Node; 2] {
        [&self.graphs[0][before], &self.graphs[1][after]]
    }

    fn parents(&self, pair: Pair) -> Option<Pair> {
        both(self.nodes(pair).map(|node| node.parent.expand()))
    }

    fn is_free(&self, [before, after]: Pair) -> bool {
        self.partners[0][before].is_none() && self.partners[1][after].is_none()
    }

    fn link(&mut self, [before, after]: Pair) {
        (self.partners[0][before], self.partners[1][after]) = (after.into(), before.into());
    }

    /// None if the two cannot be partners.
    fn likeness(&self, pair: Pair) -> Option<Likeness> {
        let [before, after] = self.nodes(pair);
        let aliases = [before, after].iter().filter(|node| node.alias.is_some()).count();
        // A phi whose inputs have become one value is still the phi that it was.
        let most_aliases = usize::from(before.class == Class::Receiver);
        if before.class != after.class || before.class == Class::Constant || aliases > most_aliases
        {
            return None;
        }
        let is_same =
            |&by: &Likeness| self.prints[0].get(pair[0], by) == self.prints[1].get(pair[1], by);
        match Likeness::PRINTED.into_iter().find(is_same) {
            // Variables are much alike, so they wait until most of their users have voted.
            Some(found) if matches!(before.class, Class::Variable | Class::Global) => {
                Some(found.max(Likeness::Adjacent))
            }
            Some(found) => Some(found),
            None => self.is_related(pair).then_some(Likeness::Class),
        }
    }

    /// Two operations need the same opcode or the same type.
    fn is_related(&self, pair: Pair) -> bool {
        let traits = [0, 1].map(|side| {
            let (graph, node) = (&self.graphs[side], pair[side]);
            let ty = graph[node].part.value(graph.ir).map(|value| graph.ir.type_of(value));
            let operation = graph.instruction(node).map(|it| likeness::operation(graph.ir, it));
            (operation, ty.map(|ty| graph.declarations.ty(ty)))
        });
        !matches!(self.graphs[0][pair[0]].class, Class::Operation | Class::Global)
            || traits[0].0 == traits[1].0
            || traits[0].1 == traits[1].1
    }

    fn vote(&mut self, pair: Pair, votes: u32) {
        let Some(likeness) = self.is_free(pair).then(|| self.likeness(pair)).flatten() else {
            return;
        };
        let total = self.votes.entry(pair).or_default();
        *total += votes;
        if likeness < Likeness::Class || *total >= OPERAND {
            self.tasks.push(Reverse((likeness, Task::Take(Reverse(*total)), pair)));
        }
    }

    fn consider(&mut self, pair: Pair, likeness: Likeness) {
        if !self.is_free(pair) {
            return;
        }
        let class = self.graphs[0][pair[0]].class;
        let follows_parent = matches!(class, Class::Block | Class::Receiver | Class::Parameter);
        match self.parents(pair).filter(|_| follows_parent) {
            Some(parents) if self.partners[0][parents[0]] != parents[1].into() => {
                self.waiting.entry(parents).or_default().push(pair);
                if class == Class::Block {
                    self.vote(parents, NEIGHBOUR);
                }
            }
            _ => {
                self.alike += usize::from(class == Class::Operation && likeness <= Likeness::Near);
                self.take(pair);
            }
        }
    }

    fn take(&mut self, pair: Pair) {
        self.link(pair);
        for waiting in self.waiting.remove(&pair).unwrap_or_default() {
            self.vote(waiting, 0);
        }
        self.vote_for_operands(pair);
        self.vote_for_surroundings(pair);
        self.descend(pair);
    }

    fn vote_for_operands(&mut self, pair: Pair) {
        let [before, after] = self.nodes(pair);
        if before.class == Class::Receiver {
            return before.sources.iter().for_each(|&source| self.vote_for_input(pair[0], source));
        }
        for (&one, &other) in before.operands.iter().zip(&after.operands) {
            self.vote_for_values([one, other]);
        }
        for (&one, &other) in before.targets.iter().zip(&after.targets) {
            if before.class == Class::Terminator {
                self.vote([one, other], NEIGHBOUR);
            }
            for &receiver in &self.graphs[0][one].receivers {
                self.vote_for_input(receiver, pair[0]);
            }
        }
    }

    /// Has an effect once both the receiver and the start of the edge have partners.
    fn vote_for_input(&mut self, receiver: NodeId, source: NodeId) {
        let partners = both([receiver, source].map(|node| self.partners[0][node].expand()));
        let after = partners.and_then(|[receiver, source]| self.graphs[1].input(receiver, source));
        if let Some(after) = after
            && let Some(before) = self.graphs[0].input(receiver, source)
        {
            self.vote_for_values([before, after]);
        }
    }

    fn vote_for_values(&mut self, pair: Pair) {
        let resolved = [0, 1].map(|side| self.graphs[side].resolve(pair[side]));
        self.vote(resolved, OPERAND);
        if resolved != pair {
            self.vote(pair, NEIGHBOUR);
        }
    }

    fn vote_for_surroundings(&mut self, pair: Pair) {
        let Some(parents) = self.parents(pair).filter(|&parents| parents != [ROOT; 2]) else {
            return;
        };
        let (nodes, lists) = (self.nodes(pair), self.nodes(parents).map(|it| &it.children));
        match nodes[0].class {
            Class::Receiver | Class::Parameter | Class::Variable => {}
            Class::Block if self.nodes(parents)[0].class == Class::If => {
                let others = [0, 1].map(|side| lists[side][1 - nodes[side].position as usize]);
                if self.is_free(others) {
                    self.take(others);
                }
            }
            Class::Block => {}
            _ => {
                for step in [-1, 1] {
                    let beside = |side: usize| {
                        let position = (nodes[side].position as usize).checked_add_signed(step)?;
                        lists[side].get(position).copied()
                    };
                    both([0, 1].map(beside)).into_iter().for_each(|it| self.vote(it, NEIGHBOUR));
                }
                self.vote(parents, NEIGHBOUR);
            }
        }
    }

    /// Goes at most two levels down by itself: from a control or a function to its blocks.
    fn descend(&mut self, pair: Pair) {
        let [before, after] = self.nodes(pair);
        let in_order =
            before.children.iter().zip(&after.children).map(|(&one, &other)| [one, other]);
        match before.class {
            Class::Function | Class::Loop | Class::Scope => in_order.for_each(|it| self.take(it)),
            Class::If => {
                for (at, straight) in in_order.enumerate() {
                    self.vote(straight, NEIGHBOUR);
                    self.vote([straight[0], after.children[1 - at]], 0);
                }
            }
            Class::Switch => self.vote_for_cases(pair),
            Class::Block if pair != [ROOT; 2] => {
                let lists = [before, after].map(|node| &node.children);
                let first = both(lists.map(|list| list.first().copied()));
                let last = both(lists.map(|list| list.last().copied()));
                first.into_iter().for_each(|first| self.vote(first, NEIGHBOUR));
                last.into_iter().for_each(|last| self.vote(last, OPERAND));
            }
            _ => {}
        }
        if before.class == Class::Function || pair == [ROOT; 2] {
            for likeness in Likeness::PRINTED.into_iter().filter(|&it| it < Likeness::Label) {
                self.tasks.push(Reverse((likeness, Task::Anchor, pair)));
            }
        }
        if before.children.len() + before.receivers.len() > 0 {
            self.plan_sweep(pair, Likeness::Whole);
        }
    }

    /// A case is most likely the one that has the same selectors.
    fn vote_for_cases(&mut self, switches: Pair) {
        let selectors = |side: usize, case: NodeId| {
            let graph = &self.graphs[side];
            let Part::Block(block) = graph[case].part else { return None };
            let (selectors, is_default) = graph.ir.selectors(block);
            let prints = selectors.iter().map(|&selector| graph.declarations.constant(selector));
            prints.min().filter(|_| !is_default)
        };
        let [before, after] = self.nodes(switches).map(|node| &node.children);
        let cases: FxHashMap<_, _> = after.iter().map(|&case| (selectors(1, case), case)).collect();
        let same = |&case| Some([case, *cases.get(&selectors(0, case))?]);
        let pairs: Vec<_> = before.iter().filter_map(same).collect();
        pairs.into_iter().for_each(|pair| self.vote(pair, OPERAND));
    }

    fn anchor(&mut self, scope: Pair, likeness: Likeness) {
        // For each fingerprint and side: how many free nodes have it, and the last of them.
        let mut found: FxHashMap<u64, [(u32, NodeId); 2]> = FxHashMap::default();
        for (side, graph) in self.graphs.iter().enumerate() {
            for node in members(graph, scope[side]) {
                let is_telling = !matches!(graph[node].class, Class::Block | Class::Terminator);
                if is_telling && self.partners[side][node].is_none() && graph[node].alias.is_none()
                {
                    let print = self.prints[side].get(node, likeness);
                    let seen = &mut found.entry(print).or_insert([(0, ROOT); 2])[side];
                    *seen = (seen.0 + 1, node);
                }
            }
        }
        for seen in found.into_values() {
            if let [(1, before), (1, after)] = seen {
                self.vote([before, after], ANCHOR);
            }
        }
    }

    /// Going by order is a guess, so it waits for every vote that rests on more than an opcode.
    fn plan_sweep(&mut self, parents: Pair, by: Likeness) {
        self.tasks.push(Reverse((by.max(Likeness::Adjacent), Task::Sweep(by), parents)));
    }

    fn sweep(&mut self, parents: Pair, by: Likeness) {
        let free = [0, 1].map(|side| {
            let (graph, parent) = (&self.graphs[side], &self.graphs[side][parents[side]]);
            let nodes = parent.children.iter().chain(&parent.receivers).copied();
            let free = nodes.filter(|&node| self.partners[side][node].is_none());
            free.filter_map(|node| Some((self.key(graph, side, node, by)?, node)))
                .collect::<Vec<_>>()
        });
        let mut queues: FxHashMap<u64, Vec<NodeId>> = FxHashMap::default();
        free[1].iter().rev().for_each(|&(key, node)| queues.entry(key).or_default().push(node));
        for &(key, before) in &free[0] {
            if let Some(after) = queues.get_mut(&key).and_then(Vec::pop) {
                self.vote([before, after], NEIGHBOUR);
            }
        }
        let next = Likeness::PRINTED.get(by as usize + 1);
        if let Some(&next) = next.filter(|_| free.iter().all(|list| !list.is_empty())) {
            self.plan_sweep(parents, next);
        }
    }

    /// What a sweep pairs a node by. None for one that it leaves alone.
    fn key(&self, graph: &Graph, side: usize, node: NodeId, by: Likeness) -> Option<u64> {
        let print = self.prints[side].get(node, by);
        match graph[node].part {
            // Only the phis that the module states are paired when nothing uses them.
            Part::Receiver(value) if graph.ir.origins.id(value).is_none() => None,
            Part::Instruction(_) if graph[node].alias.is_some() => None,
            _ if by == Likeness::Whole => Some(fingerprint((print, likeness::names(graph, node)))),
            _ => Some(print),
        }
    }
}

/// All that a function holds, or what the root holds directly.
fn members(graph: &Graph, scope: NodeId) -> impl Iterator<Item = NodeId> {
    let declared = if scope == ROOT { &graph[ROOT].children[..] } else { &[] };
    let later = (scope.index() + 1..graph.nodes.len()).map(NodeId::new);
    let is_inside = move |&node: &NodeId| {
        scope != ROOT && !matches!(graph[node].class, Class::Function | Class::Constant)
    };
    declared.iter().copied().chain(later.take_while(is_inside))
}

pub(super) fn both<T>([one, other]: [Option<T>; 2]) -> Option<[T; 2]> {
    Some([one?, other?])
}
