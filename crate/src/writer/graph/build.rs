//! Makes the nodes of a function, in one walk of its tree.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{Edge, End, Graph, Merge, Node, NodeId};
use crate::ir::{
    self, Added, BlockId, BlockRole, ControlId, ControlKind, EdgeId, Event, FunctionId,
    InstructionId, Kind, Module, OperandId, Source, Target, Terminator, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::{Op, SetFamily};

/// DebugFunctionDefinition, which has to stand in the first block.
const FUNCTION_DEFINITION: u32 = 101;

pub(super) fn build(ir: &mut Module, function: FunctionId) -> Option<Graph> {
    let (body, zero) = (ir.body(function)?, ir.u32(0));
    let (ir, is_as_read) = (&*ir, !ir.function(function).is_restructured);
    let mut nodes = PrimaryMap::new();
    let current = nodes.push(Node { is_pinned: true, ..Node::default() });
    let graph = Graph { nodes, order: Vec::new(), hoisted: Vec::new(), is_as_read };
    let mut builder =
        Builder { ir, graph, current, targets: FxHashMap::default(), zero, has_code: false };
    for event in ir.walk_with_hidden(body) {
        match event {
            Event::Enter(block) => builder.enter(block),
            Event::Instruction(instruction) => match ir.kind(instruction) {
                Kind::Operation(_) => builder.operation(instruction),
                Kind::Control(control) => builder.control(control),
                Kind::Terminator(terminator) => builder.terminator(instruction, terminator),
            },
            Event::Close(control) => builder.current = builder.node(Target::After(control)),
            Event::Leave(_) => {}
        }
    }
    Some(builder.graph)
}

struct Builder<'a> {
    ir: &'a Module,
    graph: Graph,
    current: NodeId,
    targets: FxHashMap<Target, NodeId>,
    zero: ValueId,
    /// Whether the place for variables, at the start of the first block, has been passed.
    has_code: bool,
}

impl Builder<'_> {
    fn node(&mut self, target: Target) -> NodeId {
        *self.targets.entry(target).or_insert_with(|| {
            self.graph
                .nodes
                .push(Node { phis: self.ir.receivers(target).into(), ..Node::default() })
        })
    }

    /// The node of a target that a merge instruction or an OpSwitch names. One that the module
    /// itself lacks is left to be bypassed, since the node after it was the module's.
    fn named_node(&mut self, target: Target) -> NodeId {
        let node = self.node(target);
        self.graph.nodes[node].is_pinned |=
            !self.graph.is_as_read && !self.ir.header.is_unstructured;
        node
    }

    fn declares_merge(&self, control: ControlId) -> Option<Target> {
        match self.ir.controls[control].merge {
            _ if self.ir.header.is_unstructured => None,
            ir::Merge::Own => Some(Target::After(control)),
            ir::Merge::After(scope) => Some(Target::After(scope)),
            ir::Merge::None => None,
        }
    }

    fn enter(&mut self, block: BlockId) {
        let Some(control) = self.ir.control_of(Target::Block(block)) else { return };
        let merge = self.declares_merge(control);
        match (self.ir.control_kind(control), self.ir.role(block)) {
            (_, BlockRole::Initializer) => {}
            (ControlKind::Scope, _) if merge.is_none() => {}
            (ControlKind::Loop, BlockRole::Body) if let Some(merge) = merge => {
                let continuing = self.ir.block_with_role(control, BlockRole::Continuing);
                let continue_target = continuing.map(|it| self.named_node(Target::Block(it)));
                let merge = Merge { control, block: self.named_node(merge), continue_target };
                self.current = self.node(Target::Block(block));
                self.graph.nodes[self.current].merge = Some(merge);
            }
            _ => self.current = self.node(Target::Block(block)),
        }
    }

    fn operation(&mut self, instruction: InstructionId) {
        let (ir, is_first) = (self.ir, self.current == NodeId::ENTRY);
        let node = &mut self.graph.nodes[self.current];
        let is_definition =
            ir.extended(instruction) == Some((SetFamily::DebugInfo, FUNCTION_DEFINITION));
        match ir.op(instruction) {
            Some(Op::Label) => {
                if node.label.is_some() || !node.instructions.is_empty() {
                    self.go_on_in_new_node();
                }
                self.graph.nodes[self.current].label = ir.results(instruction).first().copied();
            }
            Some(Op::LoopMerge | Op::SelectionMerge) => node.hint = Some(instruction),
            _ if ir.is_variable(instruction) && (self.has_code || !is_first) => {
                self.graph.hoisted.push(instruction)
            }
            _ if is_definition && !is_first => {
                self.graph.nodes[NodeId::ENTRY].instructions.push(instruction)
            }
            _ if is_added_negation(ir, instruction) => {}
            _ => {
                self.has_code |= !ir.is_hidden(instruction) && !ir.is_variable(instruction);
                node.instructions.push(instruction);
            }
        }
    }

    fn control(&mut self, control: ControlId) {
        let (ir, merge) = (self.ir, self.declares_merge(control));
        let (instruction, blocks) = (ir.control_instruction(control), ir.blocks(control));
        let end = match ir.control_kind(control) {
            ControlKind::Loop if ir.role(blocks[0]) == BlockRole::Initializer => return,
            ControlKind::Loop => {
                let edge = self.plain_edge(blocks[0]);
                return self.end(End::Branch, None, [edge]);
            }
            ControlKind::Scope if merge.is_none() => return,
            ControlKind::Scope => {
                self.named_node(Target::Block(blocks[0]));
                (End::Scope(self.zero), vec![self.plain_edge(blocks[0])])
            }
            ControlKind::If => {
                let edges = blocks.iter().map(|&block| self.plain_edge(block));
                (End::Conditional(ir.operands(instruction)[0]), edges.collect())
            }
            ControlKind::Switch => self.switch(control),
        };
        if let Some(merge) = merge {
            self.leave_loop_header();
            let block = self.named_node(merge);
            self.graph.nodes[self.current].merge =
                Some(Merge { control, block, continue_target: None });
        }
        self.end(end.0, Some(instruction), end.1);
    }

    fn switch(&mut self, control: ControlId) -> (End, Vec<Edge>) {
        let (ir, instruction) = (self.ir, self.ir.control_instruction(control));
        let mut own = ir.edges(instruction).to_vec();
        own.shared_sort_by_key(
            |&edge| !matches!(ir.target(edge), Target::Block(case) if ir.selectors(case).1),
        );
        let positions: FxHashMap<_, _> = own.iter().map(|&edge| ir.target(edge)).zip(0..).collect();
        let literals = ir.case_literals(control).into_iter();
        let literals = literals.map(|(literal, case)| (literal, positions[&Target::Block(case)]));
        let end =
            End::Switch { selector: ir.operands(instruction)[0], literals: literals.collect() };
        for &case in ir.blocks(control) {
            if ir.only_target(case) != Some(Target::After(control)) {
                self.named_node(Target::Block(case));
            }
        }
        (end, own.into_iter().map(|edge| self.edge(edge)).collect())
    }

    fn terminator(&mut self, instruction: InstructionId, terminator: Terminator) {
        let ir = self.ir;
        match *ir.edges(instruction) {
            [again, out] if terminator == Terminator::BreakIf => {
                let condition = ir.operands(instruction)[0];
                let (condition, edges) = match negated(ir, condition) {
                    Some(original) => (original, [again, out]),
                    None => (condition, [out, again]),
                };
                let edges = edges.map(|edge| self.edge(edge));
                self.end(End::Conditional(condition), Some(instruction), edges);
            }
            [edge] => {
                let edge = self.edge(edge);
                self.end(End::Branch, Some(instruction), [edge]);
            }
            _ => {
                self.leave_loop_header();
                self.end(End::Leave, Some(instruction), []);
            }
        }
    }

    fn edge(&mut self, edge: EdgeId) -> Edge {
        Edge { to: self.node(self.ir.target(edge)), arguments: self.ir.arguments(edge).into() }
    }

    fn plain_edge(&mut self, block: BlockId) -> Edge {
        Edge { to: self.node(Target::Block(block)), arguments: Vec::new() }
    }

    fn end(
        &mut self,
        end: End,
        last: Option<InstructionId>,
        edges: impl IntoIterator<Item = Edge>,
    ) {
        let node = &mut self.graph.nodes[self.current];
        (node.end, node.last, node.edges) = (end, last, edges.into_iter().collect());
    }

    /// A loop's header has its one merge instruction already, and has to end in a branch.
    fn leave_loop_header(&mut self) {
        if self.graph.nodes[self.current].merge.is_some() {
            self.go_on_in_new_node();
        }
    }

    fn go_on_in_new_node(&mut self) {
        let to = self.graph.nodes.push(Node::default());
        self.end(End::Branch, None, [Edge { to, arguments: Vec::new() }]);
        self.current = to;
    }
}

/// Whether it is the `not` that the reader put before a `break_if`, and has no other use.
fn is_added_negation(ir: &Module, instruction: InstructionId) -> bool {
    ir.origins.instructions[instruction].added == Some(Added::Negation)
        && (ir.results(instruction).iter().flat_map(|&result| ir.all_uses(result))).all(|operand| {
            ir.kind(ir.user(operand)) == Kind::Terminator(Terminator::BreakIf)
                && ir.edge_of(operand).is_none()
        })
}

/// The module's own condition, if a `break_if` has its negation.
fn negated(ir: &Module, condition: OperandId) -> Option<OperandId> {
    let Source::Result(made, _) = ir.source(ir.value(condition)) else { return None };
    is_added_negation(ir, made).then(|| ir.operands(made)[0])
}
