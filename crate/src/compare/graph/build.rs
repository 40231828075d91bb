//! Makes the graph of a module: first a node for each part, and then their operands and targets.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Class, Graph, Node, NodeId, Part, ROOT};
use crate::compare::declarations::Declarations;
use crate::ir::{
    Added, BlockId, BlockRole, ControlId, ControlKind, Event, InstructionId, Kind, Merge, Module,
    Operation, Target, Terminator, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::{Op, SetFamily};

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
}
