//! Writes a function from its graph.

use cranelift_entity::SecondaryMap;

use super::graph::{Edge, End, Graph, Node, NodeId};
use super::output::{Section, Words, Writer};
use crate::ir::{FunctionId, InstructionId, ValueId};
use crate::sort::SharedSort;
use crate::spirv::{InstructionIndex, Op};

/// The id of each node that is written.
type Labels = SecondaryMap<NodeId, u32>;

impl Writer<'_> {
    pub fn function(&mut self, function: FunctionId, graph: Option<&Graph>) {
        let (ir, data) = (self.ir, self.ir.function(function));
        let (value, parameters) = (ir.function_value(function), ir.function_parameters(function));
        let id = self.reserve(value);
        self.location = None;
        self.locate(self.origin_of_value(value));
        if let Some(ty) = data.graph_type {
            let ty = self.type_id(ty);
            self.emit(Section::Functions, Op::GraphARM, &[ty, id]);
        } else {
            let [result, ty] =
                [ir.return_type(function), ir.type_of(value)].map(|ty| self.type_id(ty));
            self.emit(Section::Functions, Op::Function, &[result, id, data.control, ty]);
        }
        self.remark_value(value, id);
        for &parameter in parameters {
            let words = [self.type_id(ir.type_of(parameter)), self.reserve(parameter)];
            self.locate(self.origin_of_value(parameter));
            self.emit(Section::Functions, Op::FunctionParameter, &words);
            self.remark_value(parameter, words[1]);
            self.places[parameter] = 1;
        }
        if let Some(graph) = graph {
            self.blocks(graph, data.graph_type.is_none());
        }
        if data.graph_type.is_none() {
            self.emit(Section::Functions, Op::FunctionEnd, &[]);
        }
        self.place = 0;
    }

    fn blocks(&mut self, graph: &Graph, has_labels: bool) {
        let (ir, mut labels) = (self.ir, Labels::new());
        let mut parents: SecondaryMap<NodeId, Vec<(NodeId, &Edge)>> = SecondaryMap::new();
        for (place, &id) in (1..).zip(&graph.order) {
            let node = &graph.nodes[id];
            let hoisted = if id == NodeId::ENTRY { &graph.hoisted[..] } else { &[] };
            let results = hoisted.iter().chain(&node.instructions).flat_map(|&it| ir.results(it));
            for &value in results.chain(&node.phis).chain(&node.label) {
                self.places[value] = place;
            }
            labels[id] = match node.label {
                Some(label) => self.reserve(label),
                None if has_labels => self.number(None),
                None => 0,
            };
            for edge in node.edges.iter().filter(|edge| !edge.arguments.is_empty()) {
                if parents[edge.to].last().is_none_or(|&(parent, _)| parent != id) {
                    parents[edge.to].push((id, edge));
                }
            }
        }
        let mut stubs = Vec::new();
        for (place, &id) in (1..).zip(&graph.order) {
            let node = &graph.nodes[id];
            if has_labels {
                self.emit(Section::Functions, Op::Label, &[labels[id]]);
                self.location = None;
            }
            node.label.into_iter().for_each(|label| self.remark_value(label, labels[id]));
            // A phi's inputs may come from any block.
            self.place = u32::MAX;
            for (position, &phi) in node.phis.iter().enumerate() {
                let inputs = parents[id]
                    .iter()
                    .map(|(parent, edge)| (ir.value(edge.arguments[position]), labels[*parent]));
                self.phi(phi, inputs);
            }
            self.place = place;
            if id == NodeId::ENTRY {
                graph.hoisted.iter().for_each(|&variable| self.instruction(variable));
            }
            node.instructions.iter().for_each(|&instruction| self.instruction(instruction));
            self.locate(self.origin_of_end(graph, node));
            self.merge(node, &labels, &mut stubs);
            self.terminator(node, &labels);
        }
        stubs.shared_sort();
        stubs.dedup();
        for label in stubs {
            self.emit(Section::Functions, Op::Label, &[label]);
            self.emit(Section::Functions, Op::Unreachable, &[]);
        }
    }

    fn phi(&mut self, phi: ValueId, inputs: impl Iterator<Item = (ValueId, u32)>) {
        let ty = self.ir.type_of(phi);
        if self.ir.forbids_phi(ty) {
            self.fail("an image or a sampler would need a phi, which SPIR-V forbids".into());
        }
        let mut words = Words::from_slice(&[self.type_id(ty), self.reserve(phi)]);
        words.extend(inputs.flat_map(|(value, parent)| [self.id(value), parent]));
        if let Some(origin) = self.origin_of_value(phi) {
            self.locate(Some(origin));
        }
        self.emit(Section::Functions, Op::Phi, &words);
        self.remark_value(phi, words[1]);
    }

    fn instruction(&mut self, instruction: InstructionId) {
        self.blaming(instruction, |writer| {
            let Some((opcode, words)) = writer.encode(instruction) else { return };
            writer.locate(writer.ir.origins.instructions[instruction].index.expand());
            writer.emit_opcode(Section::Functions, opcode, &words);
            writer.remark_result(instruction);
        });
    }

    /// Puts the line of an instruction of the module in force.
    #[inline]
    fn locate(&mut self, origin: Option<InstructionIndex>) {
        let Some(location) = origin.map(|index| self.ir.origins.location(index)) else { return };
        if std::mem::replace(&mut self.location, location) != location {
            let words = location.map(|it| [self.id(it.file), it.line, it.column]);
            let op = if location.is_some() { Op::Line } else { Op::NoLine };
            self.emit(Section::Functions, op, words.as_ref().map_or(&[], |words| words));
        }
    }

    /// Most OpBranches have no instruction in the tree, so theirs is found from the block's label.
    fn origin_of_end(&self, graph: &Graph, node: &Node) -> Option<InstructionIndex> {
        let origins = &self.ir.origins;
        match (&node.end, node.label) {
            _ if origins.locations.is_empty() => None,
            (End::Branch, Some(label)) if graph.is_as_read => {
                let module = &origins.assembly.as_ref()?.module;
                let later = self.origin_of_value(label)?.as_u32()..module.instructions.len() as u32;
                later.map(InstructionIndex::from_u32).find(|&index| {
                    matches!(module[index].op, Some(Op::Branch | Op::BranchConditional))
                })
            }
            _ => origins.instructions[node.last?].index.expand(),
        }
    }

    /// A hint may name a block that nothing leads to. Its label goes into `stubs`.
    fn merge(&mut self, node: &Node, labels: &Labels, stubs: &mut Vec<u32>) {
        let (ir, mut words) = (self.ir, Words::new());
        if let Some(merge) = node.merge {
            words.extend(
                [Some(merge.block), merge.continue_target]
                    .into_iter()
                    .flatten()
                    .map(|it| labels[it]),
            );
            let hints = &ir.controls[merge.control].hints;
            hints.iter().for_each(|&hint| self.literal(hint, &mut words));
            words.extend(hints.is_empty().then_some(0));
            let op =
                if merge.continue_target.is_some() { Op::LoopMerge } else { Op::SelectionMerge };
            return self.emit(Section::Functions, op, &words);
        }
        let Some(hint) = node.hint else { return };
        let (op, label_count) = match (ir.op(hint), &node.end) {
            (Some(op @ Op::LoopMerge), End::Branch | End::Conditional(_)) => (op, 2),
            (Some(op @ Op::SelectionMerge), End::Conditional(_) | End::Switch { .. }) => (op, 1),
            _ => return,
        };
        for (position, operand) in ir.spirv_operands(hint).into_iter().enumerate() {
            let label = ir.referent(operand);
            match ir.constant(label) {
                None => words.push(self.reserve(label)),
                Some(_) => self.operand(operand, &mut words),
            }
            stubs.extend(
                (position < label_count && self.places[label] == 0).then(|| words[position]),
            );
        }
        self.emit(Section::Functions, op, &words);
    }

    /// The IR takes a terminator whose opcode is not known to leave its function, which is no
    /// longer safe to write if one of its words is a label.
    fn leave(&mut self, terminator: InstructionId) {
        let ir = self.ir;
        if let (None, Some(assembly)) = (ir.op(terminator), &ir.origins.assembly) {
            let (mut words, module) = (Words::new(), &assembly.module);
            ir.spirv_operands(terminator).into_iter().for_each(|it| self.operand(it, &mut words));
            let mut labels =
                module.ids.keys().filter(|&id| module.defining_op(id) == Some(Op::Label));
            if labels.any(|label| words.contains(&self.numbers[label])) {
                let message =
                    "this opcode is not known, and may branch to a block that the IR leaves out";
                self.blaming(terminator, |writer| writer.fail(message.into()));
            }
        }
        self.instruction(terminator);
    }

    fn terminator(&mut self, node: &Node, labels: &Labels) {
        let (ir, mut words) = (self.ir, Words::new());
        let label = |position: usize| labels[node.edges[position].to];
        let op = match node.end {
            End::Leave => return node.last.into_iter().for_each(|last| self.leave(last)),
            End::Branch => {
                words.push(label(0));
                Op::Branch
            }
            End::Conditional(condition) => {
                words.extend([self.id(ir.value(condition)), label(0), label(1)]);
                let weights = node.last.map_or(&[][..], |last| &ir.stated(last)[1..]);
                weights.iter().for_each(|&weight| self.literal(ir.value(weight), &mut words));
                Op::BranchConditional
            }
            End::Scope(selector) => {
                words.extend([self.id(selector), label(0)]);
                Op::Switch
            }
            End::Switch { selector, ref literals } => {
                words.extend([self.id(ir.value(selector)), label(0)]);
                for (key, position) in
                    literals.iter().filter_map(|&(it, at)| Some((ir.constant_key(it)?, at)))
                {
                    self.typed_literal(key, &mut words);
                    words.push(label(position));
                }
                Op::Switch
            }
        };
        self.emit(Section::Functions, op, &words);
    }
}
