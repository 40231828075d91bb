//! What the checks share: where findings go, what each id is, and what earlier faults put in doubt.

use std::collections::VecDeque;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;

use super::capabilities::Capabilities;
use super::home::Home;
use super::kinds::{self, Kind};
use crate::cfg::{BlockId, Digraph, Edge, Function};
use crate::diagnostic::{Code, Finding, Findings};
use crate::limits;
use crate::spirv::{Id, InstructionIndex, Module, Op};
use crate::text::Span;

/// The state of the checks on one module.
pub(super) struct Checker<'a> {
    pub module: &'a Module,
    pub capabilities: Capabilities,
    pub homes: SecondaryMap<InstructionIndex, Home>,
    pub kinds: SecondaryMap<Id, Kind>,
    pub faulty: FxHashSet<(InstructionIndex, u32)>,
    findings: &'a mut Findings,
    /// The ids whose misuse has been reported, each with the function that misused it.
    misused: FxHashSet<(Id, Option<InstructionIndex>)>,
    searches: usize,
}

impl<'a> Checker<'a> {
    pub fn new(
        module: &'a Module,
        capabilities: Capabilities,
        homes: SecondaryMap<InstructionIndex, Home>,
        findings: &'a mut Findings,
    ) -> Self {
        let kinds = kinds::classify(module, &homes);
        let (faulty, misused) = Default::default();
        Self { module, capabilities, homes, kinds, faulty, findings, misused, searches: 0 }
    }

    pub fn report(&mut self, finding: Finding) {
        self.findings.add(finding);
    }

    pub fn is_full(&self) -> bool {
        self.findings.is_full()
    }

    pub fn name(&self, id: Id) -> &'a str {
        self.module.short_name(id)
    }

    /// Marks an argument as faulty, and gives its span.
    pub fn mark(&mut self, index: InstructionIndex, position: usize) -> Span {
        self.faulty.insert((index, position as u32));
        self.module.arguments(index)[position].span
    }

    /// Whether this is the first misuse of `id` in the function of `user`. Later ones are the same
    /// fault again.
    pub fn first_misuse(&mut self, id: Id, user: InstructionIndex) -> bool {
        self.misused.insert((id, self.homes[user].function()))
    }

    /// Adds the definition of `id` to a finding, as a related place.
    pub fn with_definition(&self, finding: Finding, id: Id) -> Finding {
        let Some(definition) = self.module.definition(id) else { return finding };
        let message = format!("{} is defined here", self.name(id));
        finding.related(self.module.result_span(definition), message)
    }

    /// The opcode that declares `id`, if it is certainly a type.
    pub fn type_op(&self, id: Id) -> Option<Op> {
        self.module.defining_op(id).filter(|_| self.kinds[id] == Kind::Type)
    }

    /// The type of `id`, if it is certainly a value of a certain type.
    pub fn value_type(&self, id: Id) -> Option<Id> {
        let known = |&ty: &Id| self.kinds[id] == Kind::Value && self.kinds[ty] == Kind::Type;
        self.module.type_of(id).filter(known)
    }

    /// The block that `id` labels, if it is a block of `function`.
    pub fn block(&self, function: &Function, id: Id) -> Option<BlockId> {
        let home = self.homes[self.module.definition(id)?];
        home.block().filter(|_| {
            self.kinds[id] == Kind::Label && home.function() == Some(function.definition)
        })
    }
}

/// What the faults found so far leave uncertain about a function's graph.
#[derive(Default)]
pub(super) struct Doubts {
    /// Blocks that may be meant to branch elsewhere.
    pub sources: FxHashSet<BlockId>,
    /// Edges that an error is about.
    pub edges: FxHashSet<Edge>,
    /// Blocks that may be meant to head another construct than they do.
    pub headers: FxHashSet<BlockId>,
    /// Conditional branches that lack their merge instruction.
    pub forks: FxHashSet<BlockId>,
}

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.headers.is_empty() && self.forks.is_empty()
    }
}

/// The state of the checks on one function, whose edges have been resolved.
pub(super) struct FunctionChecker<'a, 'b> {
    pub shared: &'b mut Checker<'a>,
    pub module: &'a Module,
    pub function: &'b Function,
    /// Each block's predecessors in the order of the text, once each. Empty for a single block.
    predecessors: Digraph,
    pub doubts: Doubts,
}

impl<'a, 'b> FunctionChecker<'a, 'b> {
    pub fn new(shared: &'b mut Checker<'a>, function: &'b Function, doubts: Doubts) -> Self {
        let predecessors = match function.blocks.len() {
            0 | 1 => Digraph::default(),
            _ => function.successors.reversed_without_repeats(),
        };
        Self { module: shared.module, shared, function, predecessors, doubts }
    }

    pub fn report(&mut self, finding: Finding) {
        self.shared.report(finding);
    }

    pub fn name(&self, id: Id) -> &'a str {
        self.module.short_name(id)
    }

    /// Marks an argument as faulty, and gives its span.
    pub fn mark(&mut self, index: InstructionIndex, position: usize) -> Span {
        self.shared.mark(index, position)
    }

    /// Whether edges that were meant may be missing from the graph.
    pub fn has_lost_edges(&self) -> bool {
        !self.function.sound || !self.doubts.sources.is_empty()
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        if block == BlockId::ENTRY { &[] } else { self.predecessors.targets(block) }
    }

    pub fn label(&self, block: BlockId) -> &'a str {
        self.function.blocks[block].name(self.module)
    }

    pub fn label_span(&self, block: BlockId) -> Span {
        self.module.result_span(self.function.blocks[block].label)
    }

    pub fn terminator_op(&self, block: BlockId) -> Option<Op> {
        self.module[self.function.blocks[block].terminator?].op
    }

    pub fn terminator_span(&self, block: BlockId) -> Span {
        let block = &self.function.blocks[block];
        self.module[block.terminator.unwrap_or(block.label)].span
    }

    /// The span of a header's merge instruction.
    pub fn merge_span(&self, header: BlockId) -> Span {
        let block = &self.function.blocks[header];
        self.module[block.merge.map_or(block.label, |merge| merge.instruction)].span
    }

    /// The span of the operand by which `from` branches to `to`.
    pub fn edge_span(&self, from: BlockId, to: BlockId) -> Span {
        let label = self.function.blocks[to].id(self.module);
        // The search is as long as a switch, so it is not made for findings that are only counted.
        let mut targets = self.function.blocks[from].targets(self.module);
        let operand = (!self.shared.is_full()).then(|| targets.find(|(_, to)| to.id() == label));
        operand.flatten().map_or(self.terminator_span(from), |(_, operand)| operand.span)
    }

    /// An error about an edge, which is in doubt from now on. `rest` follows "%a branches to %b".
    pub fn bad_edge(&mut self, code: Code, (from, to): Edge, rest: &str) -> Finding {
        self.doubt_edge(from, to);
        let message = format!("{} branches to {}{rest}", self.label(from), self.label(to));
        Finding::error(code, self.edge_span(from, to), message)
            .edge(self.label(from), self.label(to))
    }

    pub fn doubt_edge(&mut self, from: BlockId, to: BlockId) {
        self.doubts.sources.insert(from);
        self.doubts.edges.insert((from, to));
    }

    /// A shortest path from the entry block to `goal` that misses `avoided`. A search may cross
    /// the whole function, so there are only as many as there can be findings.
    pub fn path(&mut self, graph: &Digraph, goal: BlockId, avoided: BlockId) -> Vec<BlockId> {
        self.shared.searches += 1;
        if self.shared.searches > limits::DIAGNOSTICS {
            return Vec::new();
        }
        let mut came_from = vec![None; graph.len()];
        let mut queue = VecDeque::from([BlockId::ENTRY]);
        while let Some(block) = queue.pop_front().filter(|&block| block != goal) {
            for &next in graph.targets(block) {
                if next != avoided && next != BlockId::ENTRY && came_from[next.index()].is_none() {
                    came_from[next.index()] = Some(block);
                    queue.push_back(next);
                }
            }
        }
        let mut path: Vec<_> =
            std::iter::successors(Some(goal), |block| came_from[block.index()]).collect();
        path.reverse();
        path
    }

    /// The branch on `path` that jumps over `block` in the text, which is most likely the fault.
    pub fn edge_past(&self, path: &[BlockId], block: BlockId) -> Option<Edge> {
        let &[from, to] = path.array_windows().find(|[_, to]| *to > block)?;
        self.function.successors.targets(from).contains(&to).then_some((from, to))
    }

    /// The end of a message that shows a path: ": %a -> %b". A long one keeps its two ends.
    pub fn show_path(&self, path: &[BlockId]) -> String {
        const FIRST: usize = 3;
        const LAST: usize = 12;
        let mut text = String::new();
        for (position, &block) in path.iter().enumerate() {
            if position < FIRST || position + LAST >= path.len() {
                text += if position == 0 { ": " } else { " -> " };
                text += self.label(block);
            } else if position == FIRST {
                text += " -> ...";
            }
        }
        text
    }
}
