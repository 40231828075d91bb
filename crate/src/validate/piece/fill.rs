//! Spells what a piece lacks as instructions: its functions, labels and terminators.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::cut::{Body, Node};
use crate::spirv::grammar::Enumeration;
use crate::spirv::splice::{MadeUp, Part};
use crate::spirv::{Id, InstructionIndex, Module, Op};

pub(super) fn made_up(module: &mut Module, bodies: &mut [Body]) -> Vec<MadeUp> {
    let mut filler = Filler::new(module);
    bodies.iter_mut().for_each(|body| filler.body(body));
    filler.added
}

struct Filler<'a> {
    module: &'a mut Module,
    names: FxHashSet<String>,
    /// An id that nothing defines. It stands for any type or condition.
    unknown: Option<Id>,
    blocks: usize,
    functions: usize,
    added: Vec<MadeUp>,
}

impl<'a> Filler<'a> {
    fn new(module: &'a mut Module) -> Self {
        let names = module.ids.keys().map(|id| module.name(id));
        let names = names.filter(|name| name.starts_with("%unseen") || name.starts_with("%piece"));
        let names = names.map(String::from).collect();
        Self { module, names, unknown: None, blocks: 0, functions: 0, added: Vec::new() }
    }

    fn new_id(&mut self, stem: &str, number: usize) -> Id {
        let mut name = if number == 0 { format!("%{stem}") } else { format!("%{stem}_{number}") };
        while self.names.contains(&name) {
            name.push('_');
        }
        self.module.make_up_id(&name)
    }

    fn unknown(&mut self) -> Id {
        let id = self.unknown.unwrap_or_else(|| self.new_id("unseen", 0));
        *self.unknown.insert(id)
    }

    /// Adds an instruction that leads up to the one at `before`.
    fn open(&mut self, before: usize, op: Op, operands: Vec<Part>) {
        let offset = self.module[InstructionIndex::new(before)].span.start;
        self.added.push(MadeUp { before, offset, op, operands });
    }

    /// Adds an instruction that follows on from the one above `before`.
    fn close(&mut self, before: usize, op: Op, operands: Vec<Part>) {
        let offset = self.module[InstructionIndex::new(before - 1)].span.end;
        self.added.push(MadeUp { before, offset, op, operands });
    }

    fn body(&mut self, body: &mut Body) {
        let unnamed = body.nodes.iter_mut().filter(|node| node.label.is_none() && !node.has_label);
        for node in unnamed {
            self.blocks += 1;
            node.label = Some(self.new_id("unseen", self.blocks));
        }
        if !body.has_definition {
            let (function, ty) = (self.new_id("piece", self.functions), self.unknown());
            self.functions += 1;
            let control = Part::None(Enumeration::FUNCTION_CONTROL);
            let operands = vec![Part::Type(ty), Part::Result(function), control, Part::Id(ty)];
            self.open(body.start, Op::Function, operands);
        }
        let label = |node: &Node| node.label.into_iter().map(Part::Result).collect();
        if let Some(entry) = body.entry.map(|entry| &body.nodes[entry]) {
            let (op, operands) = self.terminator(body, entry);
            self.open(body.nodes[0].range.start, Op::Label, label(entry));
            self.open(body.nodes[0].range.start, op, operands);
        }
        for (at, node) in body.nodes.iter().enumerate().filter(|&(at, _)| Some(at) != body.entry) {
            let end = if at < body.shown { node.range.end } else { body.end };
            if at >= body.shown {
                self.close(end, Op::Label, label(node));
            } else if !node.has_label {
                self.open(node.range.start, Op::Label, label(node));
            }
            if node.is_open {
                let (op, operands) = self.terminator(body, node);
                self.close(end, op, operands);
            }
        }
        if body.lacks_end {
            self.close(body.end, Op::FunctionEnd, Vec::new());
        }
    }

    fn terminator(&mut self, body: &Body, node: &Node) -> (Op, Vec<Part>) {
        let targets = node.targets.iter().filter_map(|&target| body.nodes[target].label);
        match targets.map(Part::Id).collect::<Vec<_>>()[..] {
            [] => (Op::Unreachable, Vec::new()),
            [only] => (Op::Branch, vec![only]),
            [first, second] => {
                (Op::BranchConditional, vec![Part::Id(self.unknown()), first, second])
            }
            [default, ref cases @ ..] => {
                let cases = (0..).zip(cases).flat_map(|(case, &target)| [Part::Case(case), target]);
                (Op::Switch, [Part::Id(self.unknown()), default].into_iter().chain(cases).collect())
            }
        }
    }
}
