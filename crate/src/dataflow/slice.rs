//! All that a value depends on, or all that it affects.
//!
//! A slice may hold what cannot matter, and misses nothing that can, as long as loops end and no
//! two invocations race for a buffer that is not coherent.

use cranelift_entity::EntitySet;

use super::dependence::{Dependences, Node, Question, Search, Site};
use super::{Dataflow, Index, Place, Region, Root};
use crate::Direction;
use crate::ir::{AddressSpace, Effect, FunctionId, InstructionId, Module, Source, Stage, ValueId};
use crate::sort::SharedSort;
use crate::spirv::Op;

/// What a slice starts from.
#[derive(Clone, Debug)]
pub(crate) enum Criterion {
    /// The component of a value at some indices. For a pointer, that of what its memory holds:
    /// in the end for an output, and at any time for another variable. For a function, its result.
    Value(ValueId, Vec<Index>),
    /// What an instruction writes, at some indices into that, and whether it does.
    Write(InstructionId, Vec<Index>),
    /// Whether an instruction runs.
    Runs(InstructionId),
}

/// Where a slice meets the world outside the module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Port {
    /// An input, an output, or part of a buffer; or an image or a sampler.
    Memory(Place),
    /// A specialization constant, or a parameter of a function that the module does not call.
    Value(ValueId),
    /// What such a function returns.
    Result(FunctionId),
    /// An instruction that discards the invocation, or whose effect cannot be followed further.
    Instruction(InstructionId),
}

#[derive(Default)]
pub(crate) struct Slice {
    /// Those of which some component is in it.
    pub values: EntitySet<ValueId>,
    /// Those that make, write, pass or decide something in it.
    pub instructions: EntitySet<InstructionId>,
    /// The inputs that it reads, or the outputs that it affects, in order.
    pub ports: Vec<Port>,
    /// False if a limit was met, so that it may hold more than it would.
    pub is_exact: bool,
}

impl Slice {
    pub fn new(ir: &Module, dataflow: &Dataflow, criteria: &[Criterion], way: Direction) -> Self {
        Slicer::new(ir, dataflow, Question::Slice).slice(criteria, way)
    }

    /// A backward slice that can run alone. With each instruction it has the definitions of all its
    /// own operands, the controls around it and the calls that lead to it. With each receiver it has
    /// every live edge's terminator and argument. Other terminators, results of controls and
    /// parameters of blocks are in it only if they matter.
    pub fn executable(ir: &Module, dataflow: &Dataflow, criteria: &[Criterion]) -> Self {
        Slicer::new(ir, dataflow, Question::Extraction).slice(criteria, Direction::Backward)
    }
}

struct Slicer<'a> {
    ir: &'a Module,
    dataflow: &'a Dataflow,
    all: Dependences<'a>,
}

impl<'a> Slicer<'a> {
    fn new(ir: &'a Module, dataflow: &'a Dataflow, question: Question) -> Self {
        Self { ir, dataflow, all: Dependences::new(ir, dataflow, question) }
    }

    fn slice(mut self, criteria: &[Criterion], direction: Direction) -> Slice {
        let (ir, is_backward) = (self.ir, direction == Direction::Backward);
        let mut ports = if is_backward { Vec::new() } else { self.outputs() };
        let mut starts = Vec::new();
        if is_backward {
            criteria.iter().for_each(|criterion| starts.extend(self.made_from(criterion)));
        }
        let mut slice = Slice { is_exact: self.all.finish(), ..Slice::default() };
        if is_backward {
            ports = self.inputs();
        } else {
            criteria.iter().for_each(|criterion| starts.extend(self.held_by(criterion)));
        }
        let mut search = Search::new(&self.all.graph, direction);
        search.run(starts);
        for site in search.reached(0).map(|node| self.all.graph.site(node)) {
            if let Site::Value(value) = site {
                slice.values.insert(value);
            }
            slice.instructions.extend(site.instruction(ir));
        }
        // The terminators that carry something in it.
        for receiver in slice.values.iter() {
            let carrying = ir.inputs(receiver).filter(|&it| slice.values.contains(ir.value(it)));
            slice.instructions.extend(carrying.map(|argument| ir.user(argument)));
        }
        for function in ir.functions() {
            let exits = self.dataflow.flow.returns(function).iter().copied();
            let is_carried = |exit| {
                ir.operand_value(exit, 0)
                    .is_some_and(|it| ir.constant(it).is_none() && slice.values.contains(it))
            };
            if !is_backward
                || self.all.results(function).into_iter().any(|it| search.has_reached(it))
            {
                slice
                    .instructions
                    .extend(exits.filter(|&exit| is_carried(exit)).collect::<Vec<_>>());
            }
        }
        let reached = ports.into_iter().filter(|&(_, node)| search.has_reached(node));
        slice.ports = reached.map(|(port, _)| port).collect();
        slice.ports.shared_sort();
        slice.ports.dedup();
        slice
    }

    fn memory_at(&self, pointer: ValueId, path: &[Index]) -> Option<Place> {
        Some(self.dataflow.pointers.place(self.ir, pointer)?.element(path.iter().copied()))
    }

    /// Where a backward slice starts.
    fn made_from(&mut self, criterion: &Criterion) -> Vec<Node> {
        let (ir, pointers) = (self.ir, &self.dataflow.pointers);
        match *criterion {
            Criterion::Runs(instruction) => Vec::from_iter(self.all.runs(instruction)),
            Criterion::Value(value, _) if let Source::Function(function) = ir.source(value) => {
                self.all.results(function)
            }
            Criterion::Value(value, ref path) => {
                let Some(place) = self.memory_at(value, path) else {
                    return self.all.element(value, path).into_vec();
                };
                let mut nodes = Vec::from_iter(self.all.value(value));
                for part in self.all.parts(&place) {
                    nodes.push(self.contents(&part));
                }
                if place.space(ir) == Some(AddressSpace::Out) {
                    let emits = |&&it: &&InstructionId| {
                        matches!(ir.op(it), Some(Op::EmitVertex | Op::EmitStreamVertex))
                    };
                    let emitting = self.all.special.iter().filter(emits);
                    nodes.extend(emitting.filter_map(|&it| self.all.runs(it)));
                }
                if is_output(ir, &place) && self.is_written(&place) {
                    nodes
                        .extend(self.all.discards.clone().into_iter().map(|it| self.all.whole(it)));
                } else if place.is_supplied(ir) || !is_output(ir, &place) {
                    nodes.extend(self.all.parts(&place).iter().map(|part| self.all.initial(part)));
                }
                nodes
            }
            Criterion::Write(instruction, ref path) => {
                let accesses = pointers.accesses_by(ir, instruction);
                match accesses.iter().find(|access| access.writes) {
                    Some(write) => {
                        let place = pointers.place_of(write).element(path.iter().copied());
                        self.all
                            .parts(&place)
                            .iter()
                            .map(|part| self.all.put(instruction, part))
                            .collect()
                    }
                    None => vec![self.all.whole(instruction)],
                }
            }
        }
    }

    /// Where a forward slice starts.
    fn held_by(&mut self, criterion: &Criterion) -> Vec<Node> {
        match *criterion {
            Criterion::Runs(instruction) => Vec::from_iter(self.all.runs(instruction)),
            Criterion::Value(value, _)
                if let Source::Function(function) = self.ir.source(value) =>
            {
                self.all.results(function)
            }
            Criterion::Write(instruction, ref path) => self.all.left_by(instruction, path),
            Criterion::Value(value, ref path) => match self.memory_at(value, path) {
                Some(place) if self.is_root(value) => self.all.ever_held(&place),
                Some(_) => Vec::from_iter(self.all.value(value)),
                None => self.all.element(value, path).into_vec(),
            },
        }
    }

    fn is_root(&self, pointer: ValueId) -> bool {
        self.memory_at(pointer, &[]).is_some_and(|place| place.root.pointer() == Some(pointer))
    }

    fn is_written(&self, place: &Place) -> bool {
        place.space(self.ir) == Some(AddressSpace::Handle) && self.all.has_written_texels(place)
            || self.dataflow.pointers.is_written(place.region)
    }

    /// A node for what is left in memory. The last write wins only where one invocation makes one
    /// set of outputs. Elsewhere every write counts, and so does what a path leaves as it was.
    fn contents(&mut self, place: &Place) -> Node {
        let (ir, node) = (self.ir, self.all.graph.add(Site::None));
        let (entries, space) = (ir.entry_points(), place.space(ir));
        if space == Some(AddressSpace::Handle) {
            self.all.read_texels(node, Some(place));
            return node;
        }
        let owners: Vec<_> = match place.root.pointer().map(|root| ir.source(root)) {
            Some(Source::FunctionParameter(function, _)) => vec![function],
            _ if is_output(ir, place) => entries.iter().map(|entry| entry.function).collect(),
            _ => Vec::new(),
        };
        let is_last = space == Some(AddressSpace::Out)
            && !owners.is_empty()
            && entries.iter().all(|it| matches!(it.stage, Stage::Vertex | Stage::Fragment));
        for &function in &owners {
            let left = match is_last || !self.is_called_from_outside(function) {
                true => Some(self.all.left_at_return(function, place)),
                false => self.all.may_keep(function, place).then(|| self.all.initial(place)),
            };
            self.all.graph.uses(node, left);
        }
        if !is_last {
            let written = self.all.written(place);
            self.all.graph.uses(node, [written]);
        }
        node
    }

    fn is_called_from_outside(&self, function: FunctionId) -> bool {
        self.dataflow.flow.calls(function).is_empty() || self.ir.is_entry_point(function)
    }

    fn inputs(&mut self) -> Vec<(Port, Node)> {
        let ir = self.ir;
        let is_input = |place: &Place| match place.root {
            Root::Parameter(_) => true,
            Root::Variable(_) => place.is_supplied(ir),
            Root::Unknown => place.is_supplied(ir) && self.dataflow.pointers.is_open(place.region),
        };
        let memory = self.all.initial.iter().filter(|(place, _)| is_input(place));
        let mut inputs: Vec<_> =
            memory.map(|(place, &node)| (Port::Memory(place.clone()), node)).collect();
        let is_outside = |&value: &ValueId| match ir.source(value) {
            Source::FunctionParameter(function, _) => {
                self.is_called_from_outside(function) && self.memory_at(value, &[]).is_none()
            }
            Source::Result(instruction, _) => {
                matches!(
                    ir.op(instruction),
                    Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
                )
            }
            _ => false,
        };
        for value in ir.values.keys().filter(is_outside).collect::<Vec<_>>() {
            inputs.extend(self.all.value(value).into_iter().map(|node| (Port::Value(value), node)));
        }
        for instruction in self.all.special.clone() {
            if self.is_opaque(instruction) && ir.op(instruction) != Some(Op::ImageWrite) {
                inputs.push((Port::Instruction(instruction), self.all.whole(instruction)));
            }
        }
        inputs
    }

    /// Whether an instruction deals with the world outside in a way that is not known here.
    fn is_opaque(&self, instruction: InstructionId) -> bool {
        use Op::*;
        let ir = self.ir;
        let name = ir.opcode(instruction).and_then(|opcode| opcode.name).unwrap_or_default();
        let is_known = matches!(
            ir.op(instruction),
            Some(
                Load | Store
                    | CopyMemory
                    | CopyMemorySized
                    | MemoryBarrier
                    | DemoteToHelperInvocation
            )
        ) || name.starts_with("Atomic")
            || ir.convergence(instruction).is_some()
            || ir.op(instruction) == Some(ImageWrite) && self.all.image(instruction).is_some();
        ir.effect(instruction) == Effect::Other && !is_known
    }

    /// The variables that an image may be, which a function may only know as its parameter.
    fn images(&self, image: &Place) -> Vec<Place> {
        let variables = self.dataflow.pointers.variables(image.region);
        if matches!(image.root, Root::Variable(_)) || variables.is_empty() {
            return vec![image.clone()];
        }
        variables.iter().map(|&it| Place::whole(Root::Variable(it), image.region)).collect()
    }

    fn outputs(&mut self) -> Vec<(Port, Node)> {
        let (ir, pointers, mut outputs) = (self.ir, &self.dataflow.pointers, Vec::new());
        let mut outermost = EntitySet::new();
        outermost.extend(ir.functions().filter(|&it| self.is_called_from_outside(it)));
        let may_have_outputs = |&region: &Region| {
            is_output(ir, &Place::whole(Root::Unknown, region))
                || pointers.accesses(region).iter().any(|it| is_output(ir, pointers.place_of(it)))
        };
        let mut places: Vec<_> =
            (self.all.memory.writes(pointers.regions().filter(may_have_outputs)))
                .filter(|&(function, place)| outermost.contains(function) && is_output(ir, place))
                .map(|(_, place)| place.clone())
                .collect();
        for function in outermost.iter() {
            outputs.extend(
                self.all.results(function).into_iter().map(|it| (Port::Result(function), it)),
            );
        }
        for instruction in self.all.special.clone() {
            if self.is_opaque(instruction) {
                outputs.push((Port::Instruction(instruction), self.all.whole(instruction)));
            } else if ir.op(instruction) == Some(Op::ImageWrite)
                && let Some(image) = self.all.image(instruction)
            {
                let write = self.all.whole(instruction);
                outputs.extend(self.images(image).into_iter().map(|it| (Port::Memory(it), write)));
            }
        }
        for instruction in self.all.discards.clone() {
            outputs.push((Port::Instruction(instruction), self.all.whole(instruction)));
        }
        places.shared_sort();
        places.dedup();
        for place in places {
            for part in self.all.parts(&place) {
                let node = self.contents(&part);
                outputs.push((Port::Memory(part), node));
            }
        }
        outputs
    }
}

/// Whether the world outside sees what is written to a place.
fn is_output(ir: &Module, place: &Place) -> bool {
    use AddressSpace::*;
    !matches!(place.space(ir), Some(Function | Private | Workgroup))
        || matches!(place.root, Root::Parameter(_))
}
