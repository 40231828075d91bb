//! What each component of each value depends on: through operands, memory, calls and branches.
//!
//! One walk of the module makes a [`Graph`]. A slice is a search of it from a value, and
//! uniformity is a search of it from all that differs between lanes. A loop is assumed to end.

mod components;
mod control;
mod graph;
mod memory;
mod operations;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use self::components::Components;
use self::control::Goal;
pub(crate) use self::graph::Site;
use self::graph::Tie;
pub(super) use self::graph::{Graph, Node, Search};
use super::{Dataflow, Flow, Index, Memory, Place, Pointers, Region, Version};
use crate::ir::{BlockId, ControlId, FunctionId, InstructionId, Module, Source, Target, ValueId};
use crate::sort::SharedSort;
use crate::table::table;
use crate::{Direction, limits};

/// The most components of a type: at first, and in modules that would have too many in all.
const WIDTHS: [u32; 3] = [256, 4, 1];

/// How far to look for whether all edges bring a merge the same thing.
const MOST_COPIES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    /// A store or an exit depends on all that decides whether it runs.
    Slice,
    /// As for a slice, and each instruction is needed as a whole, where it stands.
    Extraction,
    /// Only lanes that run an instruction together are compared. So a store depends on no branch,
    /// and a merge only on those that send lanes to it by different edges or at different times.
    Uniformity,
}

/// The nodes of a value's components.
#[derive(Clone, Copy)]
pub(super) struct Nodes {
    first: Node,
    len: u32,
}

impl Nodes {
    /// Counts on round and round, so that a scalar or one element stands for each of a composite's.
    #[inline]
    fn at(self, component: u32) -> Node {
        let at = if component < self.len { component } else { component % self.len };
        Node::new(self.first.index() + at as usize)
    }
}

impl IntoIterator for Nodes {
    type Item = Node;
    type IntoIter = std::iter::Map<Range<usize>, fn(usize) -> Node>;

    fn into_iter(self) -> Self::IntoIter {
        (self.first.index()..self.first.index() + self.len as usize).map(Node::new)
    }
}

/// A node that joins others, and is made when it is first asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Hub {
    /// Which edge leads to a goal.
    Arrival(Goal),
    /// Whether a block starts.
    Start(BlockId),
    /// Whether a call of a function ends the invocation.
    Ends(FunctionId),
    /// A component of what a function returns.
    Result(FunctionId, u32),
    /// The texels of an image, or of those whose variable is not known.
    Texels(Option<Region>),
    AllTexels,
    /// Whether the invocation has been made a helper.
    Demoted,
}

pub(super) struct Dependences<'a> {
    ir: &'a Module,
    flow: &'a Flow,
    pointers: &'a Pointers,
    pub memory: Memory<'a>,
    question: Question,
    pub graph: Graph,
    components: Components,
    values: SecondaryMap<ValueId, PackedOption<Node>>,
    /// Whether each instruction runs.
    runs: SecondaryMap<InstructionId, PackedOption<Node>>,
    wholes: SecondaryMap<InstructionId, PackedOption<Node>>,
    hubs: FxHashMap<Hub, Node>,
    /// Those from `followed` on have no edges yet.
    versions: IndexMap<Version, Node, FxBuildHasher>,
    followed: usize,
    /// What a callee leaves in memory, by the versions at its `ret`s.
    returned: FxHashMap<Vec<Version>, Node>,
    /// What memory holds before the module runs.
    pub initial: IndexMap<Place, Node, FxBuildHasher>,
    /// All that is written to a place, and those of these that have no edges yet.
    written: FxHashMap<Place, Node>,
    unwritten: Vec<(Node, Place)>,
    /// What single writes put into places, apart from any version.
    puts: Vec<(Place, Node)>,
    /// The steps that it takes to look at the accesses for those.
    looked_at: usize,
    /// For each control, what sends lanes to one of its blocks or another, or round again.
    pub choices: Vec<(ControlId, Node)>,
    /// The nodes that take one of several edges' values, and are yet to depend on which.
    merges: Vec<(Node, Goal)>,
    /// Each instruction that ends the invocation or makes it a helper.
    pub discards: Vec<InstructionId>,
    /// The live instructions that do more than compute, load or store, or that need other lanes.
    pub special: Vec<InstructionId>,
    is_coarse: bool,
}

impl<'a> Dependences<'a> {
    /// More nodes may be asked for, until [`Self::finish`].
    pub fn new(ir: &'a Module, dataflow: &'a Dataflow, question: Question) -> Self {
        let (components, is_coarse) = match question {
            Question::Extraction => (Components::new(ir, 1), false),
            _ => affordable_components(ir),
        };
        let memory = dataflow.memory(ir);
        let mut all = Self {
            ir,
            flow: &dataflow.flow,
            pointers: &dataflow.pointers,
            memory: if question == Question::Uniformity { memory.with_barriers() } else { memory },
            question,
            graph: Graph::with_room(4 * ir.instructions.len()),
            components,
            values: table(ir.values.len()),
            runs: table(ir.instructions.len()),
            wholes: table(ir.instructions.len()),
            hubs: FxHashMap::default(),
            versions: IndexMap::default(),
            followed: 0,
            returned: FxHashMap::default(),
            initial: IndexMap::default(),
            written: FxHashMap::default(),
            unwritten: Vec::new(),
            puts: Vec::new(),
            looked_at: 0,
            choices: Vec::new(),
            merges: Vec::new(),
            discards: Vec::new(),
            special: Vec::new(),
            is_coarse,
        };
        ir.instructions(BlockId::ROOT).for_each(|instruction| all.operation(instruction));
        let mut functions: Vec<_> = ir.functions().collect();
        functions.shared_sort_by_key(|&function| dataflow.flow.rank(function));
        functions.into_iter().for_each(|function| all.function(function));
        all
    }

    /// Adds the edges that are left. False if a limit was met, so that there may be too many.
    pub fn finish(&mut self) -> bool {
        while !self.unwritten.is_empty() || self.followed < self.versions.len() {
            self.follow_writes();
            self.follow_versions();
        }
        for (node, goal) in std::mem::take(&mut self.merges) {
            if self.question == Question::Extraction || !self.is_same_by_every_edge(node, goal) {
                let arrival = self.hub(Hub::Arrival(goal));
                self.graph.uses(node, [arrival]);
            }
        }
        if self.question == Question::Extraction {
            self.need_whole_instructions();
        }
        let (ir, flow) = (self.ir, self.flow);
        let rank = |call| ir.callee(call).map_or(0, |callee| flow.rank(callee));
        self.graph.sum_up_calls(rank, limits::DEPENDENCES)
            && !self.is_coarse
            && !self.memory.is_coarse()
    }

    #[inline]
    pub fn value(&mut self, value: ValueId) -> Nodes {
        let len = self.components.width(self.ir.type_of(value));
        let first = self.values[value].expand().unwrap_or_else(|| {
            let first = self.graph.add(Site::Value(value));
            (1..len).for_each(|_| _ = self.graph.add(Site::Value(value)));
            self.values[value] = first.into();
            first
        });
        Nodes { first, len }
    }

    /// The components of a value that may lie on a path.
    pub fn element(&mut self, value: ValueId, path: &[Index]) -> SmallVec<[Node; 4]> {
        let (nodes, paths) =
            (self.value(value), self.components.paths(self.ir, self.ir.type_of(value)));
        let all = nodes.into_iter().zip(paths.iter());
        all.filter(|(_, own)| components::may_meet(own, path)).map(|(node, _)| node).collect()
    }

    /// The components of what a function returns.
    pub fn results(&self, function: FunctionId) -> Vec<Node> {
        (0..)
            .map_while(|component| self.hubs.get(&Hub::Result(function, component)).copied())
            .collect()
    }

    /// Whether an instruction runs. None in the root block.
    pub fn runs(&self, instruction: InstructionId) -> Option<Node> {
        self.runs[instruction].expand()
    }

    /// An instruction's node that depends on all that it takes and reads, and on whether it runs.
    pub fn whole(&mut self, instruction: InstructionId) -> Node {
        if let Some(known) = self.wholes[instruction].expand() {
            return known;
        }
        let node = self.effect(instruction);
        self.wholes[instruction] = node.into();
        self.use_operands(node, instruction);
        node
    }

    /// A new node for something that an instruction does, if it runs.
    fn effect(&mut self, instruction: InstructionId) -> Node {
        let node = self.graph.add(Site::Instruction(instruction));
        if self.question != Question::Uniformity {
            self.graph.uses(node, self.runs(instruction));
        }
        node
    }

    fn hub(&mut self, hub: Hub) -> Node {
        *self.hubs.entry(hub).or_insert_with(|| self.graph.add(Site::None))
    }

    /// The ties into and out of a call. A function with one call needs nothing summed up.
    fn ties_of(&self, call: InstructionId, callee: FunctionId) -> (Tie, Tie) {
        match self.flow.calls(callee) {
            _ if self.flow.recurses(call, callee) => (Tie::Anywhere, Tie::Anywhere),
            [_] => (Tie::Uses, Tie::Uses),
            _ => (Tie::Passed(call), Tie::Returned(call)),
        }
    }

    /// Whether a merge only gets copies of one thing that was there before its edges parted.
    fn is_same_by_every_edge(&self, merge: Node, goal: Goal) -> bool {
        let (mut seen, mut next, mut only) = (SmallVec::<[Node; MOST_COPIES]>::new(), 0, None);
        seen.push(merge);
        while let Some(&node) = seen.get(next) {
            next += 1;
            if node != merge && self.is_made_before(node, goal) {
                if only.replace(node).is_some() {
                    return false;
                }
                continue;
            }
            let copied = self.graph.neighbours(node, Direction::Backward);
            let mut copied = copied.filter(|&(tie, _)| tie == Tie::Copies).peekable();
            if copied.peek().is_none() {
                return false;
            }
            for (_, earlier) in copied {
                if seen.len() == MOST_COPIES {
                    return false;
                } else if !seen.contains(&earlier) {
                    seen.push(earlier);
                }
            }
        }
        true
    }

    fn is_made_before(&self, node: Node, goal: Goal) -> bool {
        let (ir, scopes) = (self.ir, &self.flow.scopes);
        let made = match self.graph.site(node) {
            Site::Value(value) => scopes.definition(ir, value),
            Site::Instruction(it) => ir.block_of(it).map(|block| (block, scopes.time(it))),
            Site::Merge(target) => ir.block_at(target).map(|block| (block, scopes.arrival(target))),
            Site::None => None,
        };
        made.is_none_or(|made| match goal {
            Goal::Target(Target::After(control)) => {
                scopes.sees(ir, made, scopes.time(ir.control_instruction(control)))
            }
            Goal::Target(target) => scopes.sees(ir, made, scopes.arrival(target)),
            _ => scopes.parent(made.0).is_none(),
        })
    }

    fn need_whole_instructions(&mut self) {
        for node in self.graph.nodes() {
            // A call's arguments and the branches around it come with this.
            if let Some(instruction) = self.graph.site(node).instruction(self.ir) {
                let whole = self.whole(instruction);
                self.graph.uses(node, [whole]);
            }
        }
    }
}

impl Site {
    /// The instruction that it is part of. For a block's parameter, that is the block's control.
    pub fn instruction(self, ir: &Module) -> Option<InstructionId> {
        let control = |target| Some(ir.control_instruction(ir.control_of(target)?));
        match self {
            Self::Instruction(instruction) => Some(instruction),
            Self::Value(value) => match ir.source(value) {
                Source::Result(instruction, _) => Some(instruction),
                Source::BlockParameter(block, _) => control(Target::Block(block)),
                _ => None,
            },
            Self::Merge(_) | Self::None => None,
        }
    }
}

/// The finest components that the limit allows, and whether there are finer ones.
fn affordable_components(ir: &Module) -> (Components, bool) {
    let mut choices =
        WIDTHS.iter().map(|&widest| (Components::new(ir, widest), widest != WIDTHS[0]));
    let is_affordable = |(components, _): &(Components, bool)| {
        let width = |value| components.width(ir.type_of(value)) as usize - 1;
        let mentions = ir.values.keys().chain(ir.operands.keys().map(|operand| ir.value(operand)));
        mentions.map(width).fold(0, usize::saturating_add) <= limits::DEPENDENCES / 2
    };
    choices.find(is_affordable).expect("with one component to a type there is none to spare")
}
