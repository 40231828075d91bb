//! Which components of its operands each component of an operation's result is made from.

use smallvec::SmallVec;

use super::components::{Path, is_within, may_meet};
use super::{Dependences, Hub, Node, Nodes, Question, Site, Tie};
use crate::dataflow::Index;
use crate::dataflow::lanes::{self, Spread};
use crate::ir::{Convergence, Effect, FunctionId, InstructionId, Module, Type, TypeId, ValueId};
use crate::spirv::{GlslStd450Op, Op, SetFamily, grammar};

impl Dependences<'_> {
    pub(super) fn operation(&mut self, instruction: InstructionId) {
        let (ir, op) = (self.ir, self.ir.op(instruction));
        let result = ir.results(instruction).first().copied();
        let (effect, convergence) = (ir.effect(instruction), ir.convergence(instruction));
        if let Some(callee) = ir.callee(instruction).filter(|&callee| ir.body(callee).is_some()) {
            return self.call(instruction, callee);
        }
        let is_plain = convergence.is_none() && effect != Effect::Other;
        if !(is_plain && (effect == Effect::Pure || matches!(op, Some(Op::Load | Op::Store)))) {
            self.special.extend(self.flow.is_live(instruction).then_some(instruction));
        }
        match (op, result) {
            (Some(Op::Variable | Op::UntypedVariableKHR), _) => {}
            (Some(Op::Load), Some(result)) if is_plain => self.load(instruction, result),
            (Some(Op::ArrayLength), Some(result)) => self.measure(instruction, result),
            (Some(Op::Store), _) if self.question == Question::Uniformity => {}
            (_, Some(result))
                if effect == Effect::Pure && convergence != Some(Convergence::Group) =>
            {
                self.compute(instruction, result)
            }
            // It gives all lanes of its group the same, whatever they give it.
            _ if self.question == Question::Uniformity
                && lanes::of_operation(ir, instruction) != Spread::AsOperands =>
            {
                if effect != Effect::Pure {
                    let whole = self.whole(instruction);
                    self.touch_memory(whole, instruction);
                }
            }
            (_, Some(result)) if effect == Effect::Pure => self.exchange(instruction, result),
            _ => {
                if op == Some(Op::DemoteToHelperInvocation) && self.flow.is_live(instruction) {
                    self.discards.push(instruction);
                }
                let whole = self.whole(instruction);
                self.touch_memory(whole, instruction);
                for node in result.map(|result| self.value(result)).into_iter().flatten() {
                    self.graph.uses(node, [whole]);
                }
            }
        }
    }

    /// A subgroup operation depends on which lanes run it, and goes by component through its value.
    fn exchange(&mut self, instruction: InstructionId, result: ValueId) {
        let (ir, nodes, rest) = (self.ir, self.value(result), self.effect(instruction));
        let operands = || ir.stated(instruction).iter().map(|&operand| ir.value(operand));
        let exchanged = operands().position(|value| ir.type_of(value) == ir.type_of(result));
        for (position, value) in operands().enumerate() {
            let taken = self.value(value);
            match exchanged == Some(position) {
                true => nodes.into_iter().zip(taken).for_each(|(a, b)| self.graph.uses(a, [b])),
                false => self.graph.uses(rest, taken),
            }
        }
        nodes.into_iter().for_each(|node| self.graph.uses(node, [rest]));
    }

    fn call(&mut self, call: InstructionId, callee: FunctionId) {
        let ir = self.ir;
        let Some(body) = ir.body(callee).filter(|_| self.flow.is_live(call)) else { return };
        let (passed, returned) = self.ties_of(call, callee);
        let (start, runs) = (self.hub(Hub::Start(body)), self.graph.add(Site::Instruction(call)));
        self.graph.uses(runs, self.runs(call));
        self.graph.tie(start, passed, runs);
        let arguments = ir.stated(call).iter().skip(1).map(|&operand| ir.value(operand));
        for (&parameter, argument) in ir.function_parameters(callee).iter().zip(arguments) {
            let argument = self.value(argument);
            for (component, node) in (0..).zip(self.value(parameter)) {
                let given = self.graph.add(Site::Instruction(call));
                self.graph.uses(given, [argument.at(component)]);
                self.graph.tie(node, passed, given);
            }
        }
        if let Some(&result) =
            ir.results(call).first().filter(|&&it| ir.type_of(it) != TypeId::VOID)
        {
            for (component, node) in (0..).zip(self.value(result)) {
                let inner = self.result(callee, component);
                self.graph.tie(node, returned, inner);
            }
        }
    }

    /// The operand at a position of SPIR-V's. One that is hidden is not propagated, so it stands
    /// for a shown copy of it.
    fn operand(&self, instruction: InstructionId, position: usize) -> Option<ValueId> {
        let (ir, operand) = (self.ir, *self.ir.stated(instruction).get(position)?);
        let value = ir.value(operand);
        let shown = ir.operand_value(instruction, 0).filter(|_| ir.is_hidden_operand(operand));
        Some(shown.filter(|&shown| ir.original(shown) == value).unwrap_or(value))
    }

    pub(super) fn use_operands(&mut self, node: Node, instruction: InstructionId) {
        let ir = self.ir;
        for value in ir.stated(instruction).iter().map(|&operand| ir.value(operand)) {
            if ir.type_of(value) != TypeId::VOID {
                let nodes = self.value(value);
                self.graph.uses(node, nodes);
            }
        }
    }

    /// Makes each component a copy of a value's own.
    pub(super) fn copy(&mut self, nodes: Nodes, value: ValueId) {
        let copied = self.value(value);
        for (component, node) in (0..).zip(nodes) {
            self.graph.tie(node, Tie::Copies, copied.at(component));
        }
    }

    fn compute(&mut self, instruction: InstructionId, result: ValueId) {
        let (ir, nodes) = (self.ir, self.value(result));
        if self
            .rearrange(instruction, result)
            .or_else(|| self.multiply(instruction, result))
            .is_some()
        {
            return;
        }
        if nodes.len == 1 || !is_componentwise(ir, instruction) {
            let all = match nodes.len {
                1 => nodes.first,
                _ => self.graph.add(Site::Value(result)),
            };
            self.use_operands(all, instruction);
            nodes
                .into_iter()
                .filter(|&node| node != all)
                .for_each(|node| self.graph.uses(node, [all]));
            return;
        }
        // The two members of a struct, such as a sum and its carry, each go by component.
        let is_pair = matches!(ir[ir.type_of(result)], Type::Struct(_))
            && ir.op(instruction) != Some(Op::Select);
        let members = 1 + u32::from(is_pair);
        for &operand in ir.stated(instruction) {
            let taken = self.value(ir.value(operand));
            for (component, node) in (0..).zip(nodes) {
                match members * taken.len == nodes.len {
                    true => self.graph.uses(node, [taken.at(component)]),
                    false => self.graph.uses(node, taken),
                }
            }
        }
    }

    /// The operations that move components and change none. None for any other.
    fn rearrange(&mut self, instruction: InstructionId, result: ValueId) -> Option<()> {
        use Op::*;
        let (ir, nodes, op) = (self.ir, self.value(result), self.ir.op(instruction)?);
        let operands = || ir.stated(instruction).iter().map(|&operand| ir.value(operand));
        let path = |from| -> Path {
            operands().skip(from).map(|it| ir.word(it).map_or(Index::Any, Index::At)).collect()
        };
        match op {
            CopyObject | CopyLogical => self.copy(nodes, operands().next()?),
            CompositeExtract | VectorExtractDynamic => {
                let (whole, path) = (operands().next()?, path(1));
                let paths = self.components.paths(ir, ir.type_of(whole));
                let parts = self.value(whole).into_iter().zip(paths.iter());
                for (at, (part, own)) in (0..).zip(parts.filter(|(_, own)| may_meet(own, &path))) {
                    match is_within(own, &path) {
                        true => self.graph.tie(nodes.at(at), Tie::Copies, part),
                        false if own.len() >= path.len() => self.graph.uses(nodes.at(at), [part]),
                        false => nodes.into_iter().for_each(|node| self.graph.uses(node, [part])),
                    }
                }
                if op == VectorExtractDynamic {
                    let index = self.value(operands().nth(1)?);
                    self.graph.uses(nodes.first, index);
                }
            }
            CompositeInsert | VectorInsertDynamic => {
                let (first, second) =
                    (self.value(operands().next()?), self.value(operands().nth(1)?));
                let (object, whole) =
                    if op == CompositeInsert { (first, second) } else { (second, first) };
                let index = operands()
                    .nth(2)
                    .filter(|_| op == VectorInsertDynamic)
                    .map(|it| self.value(it));
                let (path, paths, mut next) =
                    (path(2), self.components.paths(ir, ir.type_of(result)), 0..);
                for ((at, node), own) in (0..).zip(nodes).zip(paths.iter()) {
                    if !may_meet(own, &path) {
                        self.graph.tie(node, Tie::Copies, whole.at(at));
                    } else if is_within(own, &path) {
                        self.graph.tie(node, Tie::Copies, object.at(next.next()?));
                    } else if own.len() >= path.len() {
                        self.graph.uses(node, [whole.at(at), object.at(next.next()?)]);
                        self.graph.uses(node, index.into_iter().flatten());
                    } else {
                        self.graph.uses(node, object.into_iter().chain([whole.at(at)]));
                        self.graph.uses(node, index.into_iter().flatten());
                    }
                }
            }
            VectorShuffle => {
                let vectors = [self.operand(instruction, 0)?, self.operand(instruction, 1)?];
                let count = ir.element_count(ir.type_of(vectors[0]))? as u32;
                let is_exact = nodes.len as usize == operands().len() - 2
                    && vectors.iter().all(|&it| self.components.width(ir.type_of(it)) > 1);
                let vectors = vectors.map(|vector| self.value(vector));
                for (at, literal) in (0..).zip(operands().skip(2)) {
                    let taken = match ir.word(literal)? {
                        // The component is undefined.
                        u32::MAX => continue,
                        chosen if chosen < count => vectors[0].at(chosen),
                        chosen => vectors[1].at(chosen - count),
                    };
                    self.graph.tie(
                        nodes.at(at),
                        if is_exact { Tie::Copies } else { Tie::Uses },
                        taken,
                    );
                }
            }
            CompositeConstruct | ConstantComposite | SpecConstantComposite => {
                let parts: SmallVec<[Nodes; 4]> = operands().map(|part| self.value(part)).collect();
                let is_exact = parts.iter().map(|part| part.len).sum::<u32>() == nodes.len;
                for (at, part) in (0..).zip(parts.into_iter().flatten()) {
                    self.graph.tie(
                        nodes.at(at),
                        if is_exact { Tie::Copies } else { Tie::Uses },
                        part,
                    );
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The operations on rows and columns. None for any other.
    fn multiply(&mut self, instruction: InstructionId, result: ValueId) -> Option<()> {
        use Op::*;
        let (ir, op) = (self.ir, self.ir.op(instruction));
        let is_cross =
            ir.extended(instruction) == Some((SetFamily::Glsl, GlslStd450Op::Cross as u32));
        if !is_cross
            && !matches!(
                op?,
                Transpose
                    | OuterProduct
                    | VectorTimesMatrix
                    | MatrixTimesVector
                    | MatrixTimesMatrix
            )
        {
            return None;
        }
        let (left, paths) =
            (ir.spirv_operand(instruction, 0)?, self.components.paths(ir, ir.type_of(result)));
        let right = ir.spirv_operand(instruction, 1).unwrap_or(left);
        for (node, path) in self.value(result).into_iter().zip(paths.iter()) {
            let taken: &[(ValueId, &[Index])] = match (op, &path[..]) {
                (Some(Transpose), &[column, row]) => &[(left, &[row, column])],
                (Some(OuterProduct), &[column, row]) => &[(left, &[row]), (right, &[column])],
                (Some(VectorTimesMatrix), &[column]) => &[(left, &[]), (right, &[column])],
                (Some(MatrixTimesVector), &[row]) => &[(left, &[Index::Any, row]), (right, &[])],
                (Some(MatrixTimesMatrix), &[column, row]) => {
                    &[(left, &[Index::Any, row]), (right, &[column])]
                }
                (None, &[Index::At(at)]) => {
                    let (next, last) = (Index::At((at + 1) % 3), Index::At((at + 2) % 3));
                    &[(left, &[next]), (left, &[last]), (right, &[next]), (right, &[last])]
                }
                _ => &[(left, &[]), (right, &[])],
            };
            for &(value, path) in taken {
                let parts = self.element(value, path);
                self.graph.uses(node, parts);
            }
        }
        Some(())
    }
}

/// Whether each component of a result is made from that component alone of each operand as wide.
fn is_componentwise(ir: &Module, instruction: InstructionId) -> bool {
    use Op::*;
    match (ir.op(instruction), ir.extended(instruction)) {
        (Some(IAddCarry | ISubBorrow | UMulExtended | SMulExtended), _) => true,
        (Some(op), _) => {
            [(ConvertFToU, Bitcast), (SNegate, MatrixTimesScalar), (IsNan, FwidthCoarse)]
                .iter()
                .any(|&(first, last)| (first as u32..=last as u32).contains(&(op as u32)))
        }
        (_, Some((SetFamily::Glsl, number))) => GlslStd450Op::from_u32(number).is_some_and(|op| {
            use GlslStd450Op::*;
            !matches!(op, MatrixInverse | Cross | Normalize | FaceForward | Reflect | Refract)
        }),
        (_, Some((SetFamily::OpenCl, number))) => {
            let entry = grammar::InstructionSet::imported_as("OpenCL.std").instruction(number);
            entry.is_some_and(|entry| {
                !matches!(
                    entry.name(),
                    "cross" | "normalize" | "fast_normalize" | "shuffle" | "shuffle2"
                )
            })
        }
        _ => false,
    }
}
