//! Fingerprints of a graph's nodes, from one that sees all that a node computes to one that sees
//! only its opcode. An edit spoils the deep ones of all that follows it, and the shallow ones of little.
//!
//! None depends on ids, or on the order of declarations, of phis or of a control's blocks.

use std::mem::discriminant;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::declarations::fingerprint;
use super::graph::{Class, Graph, NodeId, Part};
use crate::ir::{Code, InstructionId, Kind, Module, Target};
use crate::table::table;

/// How much of two nodes is the same, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// As `Deep`, and also what comes round each loop and how each variable is used.
    Whole,
    /// All that they compute, as far back as the start of a loop.
    Deep,
    /// Two levels of their operands.
    Near,
    /// One level of their operands.
    Adjacent,
    /// Their opcodes and types.
    Label,
    /// Only their class.
    Class,
}

impl Likeness {
    /// Those that have a fingerprint.
    pub const PRINTED: [Self; 5] =
        [Self::Whole, Self::Deep, Self::Near, Self::Adjacent, Self::Label];
}

type Prints = SecondaryMap<NodeId, u64>;

pub(super) struct Fingerprints([Prints; 5]);

impl Fingerprints {
    pub fn new(graph: &Graph) -> Self {
        let each = |print: &dyn Fn(NodeId) -> u64| {
            let mut prints: Prints = table(graph.nodes.len());
            graph.nodes.keys().for_each(|node| prints[node] = print(node));
            prints
        };
        let labels = each(&|node| label(graph, node));
        let seeds = each(&|node| labels[node].wrapping_add(role(graph, node)));
        let widen = |last: &Prints| each(&|node| combine(graph, node, seeds[node], |it| last[it]));
        let mut adjacent = widen(&seeds);
        let mut near = widen(&adjacent);
        let deep = deepen(graph, &seeds, &seeds);
        let whole = deepen(graph, &with_uses(graph, seeds, &deep), &deep);
        for prints in [&mut near, &mut adjacent] {
            add_contents(graph, prints, |class| !class.is_control());
        }
        for &node in &graph[super::graph::ROOT].children {
            if graph[node].class == Class::Function {
                near[node] = names(graph, node).unwrap_or(near[node]);
            }
        }
        Self([whole, deep, near, adjacent, labels])
    }

    pub fn get(&self, node: NodeId, likeness: Likeness) -> u64 {
        self.0[likeness as usize][node]
    }
}

/// An instruction's opcode, with the name of its set.
pub(super) fn operation(ir: &Module, instruction: InstructionId) -> u64 {
    match (ir.code(instruction), ir.kind(instruction)) {
        (Code::Extended { import, number, .. }, _) => {
            fingerprint((&ir[ir.header.imports[import as usize].name], number))
        }
        (code, Kind::Terminator(terminator)) => fingerprint((code, discriminant(&terminator))),
        (code, _) => fingerprint(code),
    }
}

/// What a node is called, if anything. It only settles ties.
pub(super) fn names(graph: &Graph, node: NodeId) -> Option<u64> {
    graph.ir.name(graph[node].part.value(graph.ir)?).map(fingerprint)
}

fn label(graph: &Graph, node: NodeId) -> u64 {
    let (ir, found) = (graph.ir, &graph[node]);
    let ty = found.part.value(ir).map(|value| graph.declarations.ty(ir.type_of(value)));
    let what = match found.part {
        Part::Constant(value) => graph.declarations.constant(value),
        Part::Instruction(instruction) => {
            let target = found.targets.first().map(|&target| graph[target].class);
            fingerprint((operation(ir, instruction), target))
        }
        Part::Receiver(_) => fingerprint(found.parent.map(|owner| graph[owner].class)),
        Part::Function(_) | Part::Parameter(_) | Part::Block(_) => 0,
    };
    fingerprint((found.class, what, ty))
}

/// What sets a node apart that has few operands or none.
fn role(graph: &Graph, node: NodeId) -> u64 {
    let (ir, found) = (graph.ir, &graph[node]);
    match (found.class, found.part) {
        (_, Part::Function(function)) => fingerprint(&ir.function(function).stages),
        (Class::Parameter, _) => found.position.into(),
        (Class::Global, part) => {
            let decorations = part.value(ir).into_iter().flat_map(|value| ir.decorations(value));
            sum(decorations.map(|decoration| {
                let operands = decoration.operands.iter();
                let operands = operands.map(|&operand| graph.declarations.constant(operand));
                fingerprint((decoration.word, operands.collect::<SmallVec<[_; 2]>>()))
            }))
        }
        // Whether it leaves its own control or one further out.
        (Class::Terminator, Part::Instruction(instruction)) => {
            let own = ir.block_of(instruction).and_then(|it| ir.control_of(Target::Block(it)));
            let mut edges = ir.edges(instruction).iter();
            edges.any(|&edge| ir.control_of(ir.target(edge)) != own).into()
        }
        _ => 0,
    }
}

/// A fingerprint of several that does not depend on their order.
fn sum(prints: impl Iterator<Item = u64>) -> u64 {
    prints.fold(0, u64::wrapping_add)
}

fn combine(graph: &Graph, node: NodeId, seed: u64, of: impl Fn(NodeId) -> u64) -> u64 {
    let operands = graph[node].operands.iter().map(|&operand| of(graph.resolve(operand)));
    match graph[node].class {
        Class::Constant => seed,
        Class::Receiver => fingerprint((seed, sum(operands), graph[node].parent.map(&of))),
        _ => fingerprint((seed, operands.collect::<SmallVec<[_; 8]>>())),
    }
}

/// One pass in the order of the text. What does not come earlier counts as it is in `last`.
fn deepen(graph: &Graph, seeds: &Prints, last: &Prints) -> Prints {
    let mut prints: Prints = table(graph.nodes.len());
    for node in graph.nodes.keys() {
        let is_done = |other| other < node && graph[other].class != Class::Function;
        let of = |other| if is_done(other) { prints[other] } else { last[other] };
        prints[node] = combine(graph, node, seeds[node], of);
    }
    add_contents(graph, &mut prints, |_| true);
    prints
}

/// Variables of one type differ only in what is done with them.
fn with_uses(graph: &Graph, mut seeds: Prints, deep: &Prints) -> Prints {
    for (user, found) in &graph.nodes {
        for &operand in &found.operands {
            if matches!(graph[operand].class, Class::Variable | Class::Global) {
                seeds[operand] = seeds[operand].wrapping_add(deep[user]);
            }
        }
    }
    seeds
}

/// Adds to a terminator what it passes, and to each node that `holds` its children.
fn add_contents(graph: &Graph, prints: &mut Prints, holds: impl Fn(Class) -> bool) {
    let own = prints.clone();
    for receiver in graph.nodes.values().filter(|found| found.alias.is_none()) {
        for (&source, &input) in receiver.sources.iter().zip(&receiver.operands) {
            prints[source] = prints[source].wrapping_add(own[graph.resolve(input)]);
        }
    }
    for (node, found) in graph.nodes.iter().rev().filter(|(_, found)| holds(found.class)) {
        if !found.children.is_empty() {
            let children = found.children.iter().filter(|&&child| graph[child].alias.is_none());
            prints[node] = fingerprint((prints[node], sum(children.map(|&child| prints[child]))));
        }
    }
}
