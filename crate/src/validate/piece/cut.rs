//! Cuts a piece into functions and blocks. Where a gap may hide a label or a terminator, and what
//! is shown needs one, it is taken to.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use crate::spirv::{Id, InstructionIndex, Module, Op, StorageClass};
use crate::validate::placement::{is_line, is_merge, is_terminator, may_stand_in_module, meant_op};

/// A function that has a gap. Positions are those of the module's instructions.
#[derive(Default)]
pub(super) struct Body {
    pub start: usize,
    /// The position of its OpFunctionEnd, or of where that belongs.
    pub end: usize,
    pub has_definition: bool,
    pub lacks_end: bool,
    /// Whether blocks may come before the first that is shown.
    pub lacks_entry: bool,
    /// The blocks that are shown in whole or in part, in order, and then the unseen ones.
    pub nodes: Vec<Node>,
    pub shown: usize,
    /// The first block, if it is an unseen one.
    pub entry: Option<usize>,
}

#[derive(Default)]
pub(super) struct Node {
    pub label: Option<Id>,
    /// Whether its OpLabel is shown.
    pub has_label: bool,
    pub range: Range<usize>,
    pub phi: Option<InstructionIndex>,
    pub merge: Option<InstructionIndex>,
    pub terminator: Option<InstructionIndex>,
    /// Whether its terminator is unseen, so that it may branch anywhere.
    pub is_open: bool,
    pub targets: Vec<usize>,
}

pub(super) fn bodies(module: &Module) -> Vec<Body> {
    let mut cutter =
        Cutter { module, at: 0, parents: FxHashSet::default(), with_phis: FxHashSet::default() };
    cutter.list_parents();
    let (mut bodies, mut floor) = (Vec::new(), 0);
    while cutter.at < module.instructions.len() {
        let start = cutter.at;
        if cutter.op(start) == Some(Op::Function)
            || (cutter.belongs_in_function(start) && module.has_gap_in(floor..start + 1))
        {
            let body = cutter.body();
            floor = cutter.at;
            if !body.has_definition || module.has_gap_in(start + 1..body.end + 1) {
                bodies.push(body);
            }
        } else {
            cutter.at += 1;
        }
    }
    bodies
}

/// The labels that a phi names.
pub(super) fn parents(module: &Module, phi: InstructionIndex) -> impl Iterator<Item = Id> {
    module.arguments(phi).iter().skip(1).step_by(2).filter_map(|operand| operand.id())
}

/// The labels that a terminator branches to.
pub(super) fn targets(module: &Module, terminator: InstructionIndex) -> impl Iterator<Item = Id> {
    let skipped = match module[terminator].op {
        Some(Op::Branch) => 0,
        Some(Op::BranchConditional | Op::Switch) => 1,
        _ => usize::MAX,
    };
    module.arguments(terminator).iter().skip(skipped).filter_map(|operand| operand.id())
}

struct Cutter<'a> {
    module: &'a Module,
    at: usize,
    /// Each label, with each parent that the phi just below it names.
    parents: FxHashSet<(Id, Id)>,
    with_phis: FxHashSet<Id>,
}

impl Cutter<'_> {
    fn op(&self, at: usize) -> Option<Op> {
        meant_op(self.module, InstructionIndex::new(at))
    }

    fn follows_gap(&self, at: usize) -> bool {
        self.module.has_gap_in(at..at + 1)
    }

    fn list_parents(&mut self) {
        let mut label = None;
        for (index, instruction) in &self.module.instructions {
            match (instruction.op, label.take()) {
                (Some(Op::Label), _) => label = instruction.result,
                (Some(Op::Phi), Some(label)) => {
                    self.with_phis.insert(label);
                    self.parents.extend(parents(self.module, index).map(|parent| (label, parent)));
                }
                (op, above) if is_line(op) => label = above,
                _ => {}
            }
        }
    }

    fn belongs_in_function(&self, at: usize) -> bool {
        let (module, index) = (self.module, InstructionIndex::new(at));
        self.op(at).filter(|_| !module[index].damaged).is_some_and(|op| match op {
            Op::Variable => module.arguments(index)[0].word() == StorageClass::Function as u32,
            _ => !may_stand_in_module(module, index, op),
        })
    }

    fn body(&mut self) -> Body {
        let has_definition = self.op(self.at) == Some(Op::Function);
        let mut body = Body { start: self.at, has_definition, ..Body::default() };
        self.at += usize::from(has_definition);
        let mut floor = self.at;
        loop {
            let may_be_cut = self.module.has_gap_in(floor..self.at + 1)
                || !has_definition && body.nodes.is_empty();
            match self.op(self.at) {
                _ if self.at == self.module.instructions.len() => break,
                Some(Op::Function | Op::FunctionEnd) => break,
                Some(Op::FunctionParameter) if may_be_cut && !body.nodes.is_empty() => break,
                Some(Op::FunctionParameter | Op::Line | Op::NoLine) => self.at += 1,
                op if op == Some(Op::Label) || may_be_cut => {
                    body.lacks_entry |= body.nodes.is_empty() && may_be_cut;
                    self.block(&mut body);
                    floor = self.at;
                }
                _ => self.at += 1,
            }
        }
        (body.end, body.shown) = (self.at, body.nodes.len());
        let has_end = self.op(self.at) == Some(Op::FunctionEnd);
        body.lacks_end = !has_end && (self.follows_gap(self.at) || !has_definition);
        self.at += usize::from(has_end);
        body
    }

    /// Takes at least one instruction.
    fn block(&mut self, body: &mut Body) {
        let (module, start) = (self.module, self.at);
        let has_label = self.op(start) == Some(Op::Label);
        let label = module[InstructionIndex::new(start)].result.filter(|_| has_label);
        let mut node = Node { label, has_label, ..Node::default() };
        // The first block of a function has no phis.
        let mut takes_phis = body.lacks_entry || !body.nodes.is_empty();
        // The block as it was at its last gap.
        let mut at_gap = None;
        self.at += usize::from(has_label);
        while self.at < module.instructions.len() {
            let (index, op) = (InstructionIndex::new(self.at), self.op(self.at));
            if self.at > start && self.follows_gap(self.at) {
                let starts_other = match op {
                    Some(Op::Phi) => {
                        !takes_phis || node.phi.is_some_and(|phi| !self.agree(phi, index))
                    }
                    Some(Op::FunctionParameter) => true,
                    Some(Op::BranchConditional) => false,
                    Some(Op::Branch) => {
                        node.merge.is_some_and(|merge| module[merge].op != Some(Op::LoopMerge))
                    }
                    Some(Op::Switch) => {
                        node.merge.is_some_and(|merge| module[merge].op == Some(Op::LoopMerge))
                    }
                    _ => node.merge.is_some(),
                };
                if starts_other {
                    break;
                }
                at_gap = Some((self.at, node.phi));
            }
            match op {
                Some(Op::Label | Op::Function | Op::FunctionEnd) => break,
                Some(Op::Phi) => node.phi = node.phi.or(module[index].op.and(Some(index))),
                _ => takes_phis &= is_line(op),
            }
            self.at += 1;
            if is_merge(module[index].op) {
                node.merge = Some(index);
            } else if op.is_some_and(is_terminator) {
                node.terminator = Some(index);
                break;
            }
        }
        if let Some((gap, phi)) = at_gap.filter(|_| self.ends_another_block(&node)) {
            // A merge instruction goes with its branch, and before a gap it would have ended the block.
            let gap = node.merge.map_or(gap, |merge| gap.min(merge.index()));
            if self.follows_gap(gap) && gap > start {
                (self.at, node.phi, node.merge, node.terminator) = (gap, phi, None, None);
            }
        }
        node.range = start..self.at;
        node.is_open = node.terminator.is_none() && self.follows_gap(self.at);
        body.nodes.push(node);
    }

    /// Whether two phis may be in one block.
    fn agree(&self, first: InstructionIndex, second: InstructionIndex) -> bool {
        let named: FxHashSet<_> = parents(self.module, second).collect();
        parents(self.module, first).any(|parent| named.contains(&parent))
    }

    /// Whether the terminator leads to a phi that knows its block by another label.
    fn ends_another_block(&self, node: &Node) -> bool {
        let (Some(label), Some(terminator)) = (node.label, node.terminator) else { return false };
        targets(self.module, terminator)
            .any(|to| self.with_phis.contains(&to) && !self.parents.contains(&(to, label)))
    }
}
