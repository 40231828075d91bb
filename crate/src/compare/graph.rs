//! A module as the graph that is matched: all that it means, and nothing of how it is laid out.
//!
//! Left out are debug information, the values that propagation carried, and the instructions that
//! the reader added. The code after a flat guard stands in the arm that goes on, so the tree does
//! not depend on which arm is the larger.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::declarations::Declarations;
use crate::ir::{
    Added, BlockId, BlockRole, ControlId, ControlKind, Effect, Event, FunctionId, InstructionId,
    Kind, Merge, Module, Operation, Source, Target, Terminator, TypeId, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::{Decoration, Op, SetFamily};

/// Each round finds the needless phis of one more level of loops. Those that are left only show as changes.
const ROUNDS_OF_ALIASES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(u32);
entity_impl!(NodeId, "node");

pub(super) const ROOT: NodeId = NodeId(0);

/// Something of a module that can have a partner in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Constant(ValueId),
    Function(FunctionId),
    /// Of a function.
    Parameter(ValueId),
    Block(BlockId),
    /// An operation, a control or a terminator.
    Instruction(InstructionId),
    /// A phi, or a state of a promoted variable.
    Receiver(ValueId),
}

impl Part {
    /// The value that it is or makes.
    pub fn value(self, ir: &Module) -> Option<ValueId> {
        match self {
            Self::Constant(value) | Self::Parameter(value) | Self::Receiver(value) => Some(value),
            Self::Function(function) => Some(ir.function_value(function)),
            Self::Instruction(instruction) => match ir.kind(instruction) {
                Kind::Operation(_) => (ir.results(instruction).first().copied())
                    .filter(|&it| ir.type_of(it) != TypeId::VOID || ir.origins.id(it).is_some()),
                Kind::Control(_) | Kind::Terminator(_) => None,
            },
            Self::Block(_) => None,
        }
    }
}

/// Only nodes of one class are matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Constant,
    Function,
    Parameter,
    Block,
    /// An instruction of the root block.
    Global,
    Variable,
    Operation,
    If,
    Loop,
    Switch,
    Scope,
    Terminator,
    Receiver,
}

impl Class {
    pub fn is_control(self) -> bool {
        matches!(self, Self::If | Self::Loop | Self::Switch | Self::Scope)
    }
}

pub(super) struct Node {
    pub part: Part,
    pub class: Class,
    /// It comes before its children and its receivers. The root and the constants have none.
    pub parent: PackedOption<NodeId>,
    /// Among its parent's children or receivers.
    pub position: u32,
    pub children: Vec<NodeId>,
    /// Its results if it is a control, or else its parameters.
    pub receivers: Vec<NodeId>,
    /// For a receiver, what each edge brings.
    pub operands: SmallVec<[NodeId; 4]>,
    /// For a receiver, where each of those edges starts, ascending.
    pub sources: SmallVec<[NodeId; 4]>,
    /// The controls and blocks whose receivers its edges lead to.
    pub targets: SmallVec<[NodeId; 4]>,
    /// What it is only another name for: a copy is, and so is a phi whose inputs are all one value.
    pub alias: PackedOption<NodeId>,
}

pub(super) struct Graph<'a> {
    pub ir: &'a Module,
    pub nodes: PrimaryMap<NodeId, Node>,
    pub declarations: Declarations,
    values: SecondaryMap<ValueId, PackedOption<NodeId>>,
    instructions: SecondaryMap<InstructionId, PackedOption<NodeId>>,
    blocks: SecondaryMap<BlockId, PackedOption<NodeId>>,
    /// By fingerprint, so that equal constants are one node.
    pub constants: FxHashMap<u64, NodeId>,
    /// The instructions that a path from the start of their function reaches.
    live: EntitySet<InstructionId>,
}

impl std::ops::Index<NodeId> for Graph<'_> {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }
}

impl<'a> Graph<'a> {
    pub fn new(ir: &'a Module) -> Self {
        let mut graph = Self {
            ir,
            nodes: PrimaryMap::with_capacity(ir.instructions.len()),
            declarations: Declarations::new(ir),
            values: SecondaryMap::new(),
            instructions: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
            constants: FxHashMap::default(),
            live: EntitySet::new(),
        };
        graph.add_tree(BlockId::ROOT, None);
        for function in ir.functions() {
            let node = graph.add(Part::Function(function), Class::Function, Some(ROOT));
            for &parameter in ir.function_parameters(function) {
                graph.add(Part::Parameter(parameter), Class::Parameter, Some(node));
            }
            if let Some(body) = ir.body(function) {
                graph.add_tree(body, Some(node));
            }
        }
        graph.nodes.keys().for_each(|node| graph.connect(node));
        graph.find_aliases();
        graph
    }

    pub fn of_value(&self, value: ValueId) -> Option<NodeId> {
        self.values[self.ir.original(self.ir.referent(value))].expand()
    }

    pub fn of_part(&self, part: Part) -> Option<NodeId> {
        match part {
            Part::Instruction(instruction) => self.instructions[instruction].expand(),
            Part::Block(block) => self.blocks[block].expand(),
            _ => self.of_value(part.value(self.ir)?),
        }
    }

    /// What a node is another name for, or else the node itself.
    pub fn resolve(&self, node: NodeId) -> NodeId {
        self[node].alias.expand().unwrap_or(node)
    }

    /// The node itself, or else the nearest around it, that is of a wanted class.
    pub fn enclosing(&self, node: NodeId, is_wanted: impl Fn(Class) -> bool) -> Option<NodeId> {
        let mut outwards = std::iter::successors(Some(node), |&it| self[it].parent.expand());
        outwards.find(|&it| is_wanted(self[it].class))
    }

    pub fn instruction(&self, node: NodeId) -> Option<InstructionId> {
        if let Part::Instruction(instruction) = self[node].part { Some(instruction) } else { None }
    }

    /// What the edge from `source` brings a receiver.
    pub fn input(&self, receiver: NodeId, source: NodeId) -> Option<NodeId> {
        let Node { sources, operands, .. } = &self[receiver];
        sources.binary_search(&source).ok().map(|at| operands[at])
    }

    /// The most that running a node can do.
    pub fn effect(&self, node: NodeId) -> Effect {
        match (self[node].class, self[node].part) {
            (Class::Operation, Part::Instruction(it)) if self.ir.is_hidden(it) => Effect::Pure,
            // It depends on which other lanes are still there.
            (Class::Operation, Part::Instruction(it)) if self.ir.convergence(it).is_some() => {
                self.ir.effect(it).max(Effect::Reads)
            }
            (Class::Operation, Part::Instruction(it)) => self.ir.effect(it),
            (class, _) if class.is_control() || class == Class::Terminator => Effect::Other,
            _ => Effect::Pure,
        }
    }

    /// Whether it is a `break_if` whose branch repeats the loop when its condition holds.
    pub fn repeats_if_true(&self, node: NodeId) -> bool {
        let condition = self.instruction(node).and_then(|it| self.ir.operand_value(it, 0));
        condition.is_some_and(|condition| self.negated(condition).is_some())
    }

    /// What a value negates, if it is the `not` that the reader puts before a `break_if`.
    fn negated(&self, value: ValueId) -> Option<ValueId> {
        let Source::Result(made, _) = self.ir.source(value) else { return None };
        let is_added = self.ir.origins.instructions[made].added == Some(Added::Negation);
        self.ir.operand_value(made, 0).filter(|_| is_added)
    }

    fn add(&mut self, part: Part, class: Class, parent: Option<NodeId>) -> NodeId {
        let node = self.nodes.next_key();
        let position = parent.map_or(0, |parent| {
            let list = match class {
                Class::Parameter | Class::Receiver => &mut self.nodes[parent].receivers,
                _ => &mut self.nodes[parent].children,
            };
            list.push(node);
            list.len() as u32 - 1
        });
        match part {
            Part::Instruction(instruction) => self.instructions[instruction] = node.into(),
            Part::Block(block) => self.blocks[block] = node.into(),
            _ => {}
        }
        if let Some(value) = part.value(self.ir) {
            self.values[value] = node.into();
        }
        let (children, receivers, operands, sources, targets, alias) = Default::default();
        let parent = parent.into();
        self.nodes.push(Node {
            part,
            class,
            parent,
            position,
            children,
            receivers,
            operands,
            sources,
            targets,
            alias,
        })
    }

    fn add_tree(&mut self, top: BlockId, owner: Option<NodeId>) {
        let ir = self.ir;
        // For each open block of the IR, the node that its next instruction goes into.
        let (mut open, mut is_live) = (Vec::new(), true);
        for event in ir.walk_with_hidden(top) {
            match event {
                Event::Enter(block) => {
                    let control = ir.control_of(Target::Block(block));
                    let control = control.map(|control| ir.control_instruction(control));
                    is_live = match ir.role(block) {
                        BlockRole::Continuing => self.is_reached(Target::Block(block)),
                        _ => control.is_none_or(|control| self.live.contains(control)),
                    };
                    let parent = control.map_or(owner, |it| self.instructions[it].expand());
                    open.push(self.add_block(block, parent));
                }
                Event::Instruction(instruction) => {
                    if is_live {
                        self.live.insert(instruction);
                    }
                    self.add_instruction(instruction, open[open.len() - 1]);
                }
                Event::Leave(_) => _ = open.pop(),
                Event::Close(control) => {
                    is_live = self.is_reached(Target::After(control));
                    self.add_receivers(Target::After(control));
                    if let Some((next, arm)) = open.last_mut().zip(self.arm_that_goes_on(control)) {
                        *next = self.blocks[arm].unwrap();
                    }
                }
            }
        }
    }

    fn is_reached(&self, target: Target) -> bool {
        self.ir.incoming(target).iter().any(|&edge| self.live.contains(self.ir.origin(edge)))
    }

    /// A loop has an initializer only if it has phis, so the loop itself stands for that block.
    fn add_block(&mut self, block: BlockId, parent: Option<NodeId>) -> NodeId {
        if let Some(looped) = parent.filter(|_| self.ir.role(block) == BlockRole::Initializer) {
            return looped;
        }
        let node = self.add(Part::Block(block), Class::Block, parent);
        self.add_receivers(Target::Block(block));
        node
    }

    fn add_receivers(&mut self, target: Target) {
        let (ir, owner) = (self.ir, self.of_target(target));
        for &value in ir.receivers(target).iter().filter(|&&value| ir.original(value) == value) {
            self.add(Part::Receiver(value), Class::Receiver, owner);
        }
    }

    fn of_target(&self, target: Target) -> Option<NodeId> {
        match target {
            Target::After(control) => self.instructions[self.ir.control_instruction(control)],
            Target::Block(block) => self.blocks[block],
        }
        .expand()
    }

    fn add_instruction(&mut self, instruction: InstructionId, parent: NodeId) {
        let ir = self.ir;
        let class = match ir.kind(instruction) {
            _ if self.is_left_out(instruction) => return,
            Kind::Terminator(_) if self.only_hands_on(instruction, parent) => {
                return self.instructions[instruction] = parent.into();
            }
            Kind::Terminator(_) => Class::Terminator,
            Kind::Operation(_) if parent == ROOT => Class::Global,
            Kind::Operation(Operation::Var) => Class::Variable,
            Kind::Operation(_) => Class::Operation,
            Kind::Control(control) => match ir.control_kind(control) {
                ControlKind::If => Class::If,
                ControlKind::Loop => Class::Loop,
                ControlKind::Switch => Class::Switch,
                ControlKind::Scope => Class::Scope,
            },
        };
        self.add(Part::Instruction(instruction), class, Some(parent));
    }

    fn is_left_out(&self, instruction: InstructionId) -> bool {
        use Op::*;
        let ir = self.ir;
        matches!(ir.origins.instructions[instruction].added, Some(Added::Negation | Added::NoJoin))
            || matches!(ir.extended(instruction), Some((SetFamily::DebugInfo, _)))
            || matches!(
                ir.op(instruction),
                Some(Label | Source | SourceContinued | SourceExtension | ModuleProcessed)
            )
    }

    /// Whether a terminator ends a loop's initializer, or is the exit of a flat guard.
    fn only_hands_on(&self, terminator: InstructionId, parent: NodeId) -> bool {
        let ir = self.ir;
        let exited = ir.edges(terminator).first().and_then(|&edge| ir.control_of(ir.target(edge)));
        let arm = exited.and_then(|control| self.arm_that_goes_on(control));
        self[parent].class == Class::Loop || arm.is_some() && arm == ir.block_of(terminator)
    }

    /// The arm of a flat guard whose code follows the `if`.
    fn arm_that_goes_on(&self, control: ControlId) -> Option<BlockId> {
        let ir = self.ir;
        let &[exit] = ir.exits(control) else { return None };
        let is_guard = ir.control_kind(control) == ControlKind::If
            && ir.controls[control].merge == Merge::None
            && ir.kind(ir.origin(exit)) == Kind::Terminator(Terminator::Exit);
        ir.block_of(ir.origin(exit)).filter(|arm| is_guard && ir.blocks(control).contains(arm))
    }

    /// Runs once all nodes are there, since an operand or a target may come later.
    fn connect(&mut self, node: NodeId) {
        let ir = self.ir;
        match self[node].part {
            Part::Instruction(instruction) => {
                let operands = match ir.kind(instruction) {
                    // What else these state are weights and selectors.
                    Kind::Control(_) | Kind::Terminator(Terminator::BreakIf) => {
                        ir.operands(instruction)
                    }
                    _ => ir.stated(instruction),
                };
                self.nodes[node].operands =
                    operands.iter().map(|&operand| self.operand(ir.value(operand))).collect();
                let targets = ir.edges(instruction).iter().map(|&edge| ir.target(edge));
                self.nodes[node].targets = match self[node].class {
                    Class::Loop => self[node].children.iter().copied().take(1).collect(),
                    _ => targets.filter_map(|target| self.of_target(target)).collect(),
                };
            }
            Part::Receiver(value) => {
                let mut inputs: SmallVec<[_; 4]> = SmallVec::new();
                for argument in ir.inputs(value) {
                    let from = ir.user(argument);
                    let source = self.instructions[from].expand();
                    if let Some(source) = source.filter(|_| self.live.contains(from)) {
                        inputs.push((source, self.operand(ir.value(argument))));
                    }
                }
                inputs.shared_sort();
                (self.nodes[node].sources, self.nodes[node].operands) = inputs.into_iter().unzip();
            }
            _ => {}
        }
    }

    fn operand(&mut self, value: ValueId) -> NodeId {
        let value = self.negated(value).unwrap_or(value);
        self.of_value(value).unwrap_or_else(|| {
            let fingerprint = self.declarations.constant(value);
            let known = self.constants.get(&fingerprint).copied();
            let node =
                known.unwrap_or_else(|| self.add(Part::Constant(value), Class::Constant, None));
            self.constants.insert(fingerprint, node);
            self.values[value] = node.into();
            node
        })
    }

    /// Afterwards no alias leads to another.
    fn find_aliases(&mut self) {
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
