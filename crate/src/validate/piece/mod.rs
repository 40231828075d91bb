//! A piece of a module: blocks with no function round them, or with parts left out.
//!
//! [`complete`] makes up the least that turns a piece into whole functions, so that every later
//! stage takes it as it takes a module. What is made up has an empty span. [`judge`] then keeps
//! only the faults that hold whatever the unseen part is.

mod certain;
mod cut;
mod paths;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use self::cut::{Body, Node};
use super::ids;
use super::placement::is_line;
use crate::cfg::Program;
use crate::diagnostic::{Finding, Findings};
use crate::spirv::grammar::Enumeration;
use crate::spirv::splice::{MadeUp, Part};
use crate::spirv::{Id, InstructionIndex, Module, Op};
use crate::validate::codes;

/// Leaves a module alone unless it lacks something, at a place where something may be left out.
#[inline(never)]
pub(crate) fn complete(module: &mut Module) {
    let has_gaps = !module.gaps.is_empty();
    let has_model = module.instructions.values().any(|any| any.opcode == Op::MemoryModel as u16);
    if module.cut_short || (has_model && (!has_gaps || is_valid(module))) {
        return;
    }
    if !has_model {
        module.gaps.insert(0, 0);
        module.gaps.push(module.instructions.len());
    }
    widen_gaps(module);
    let mut bodies = cut::bodies(module);
    let mut taken = FxHashSet::default();
    bodies.iter_mut().for_each(|body| paths::connect(module, body, &mut taken));
    let mut writer = Writer::new(module);
    bodies.iter_mut().for_each(|body| writer.body(body));
    let added = writer.added;
    let lacks_definition = module.ids.values().any(|id| id.definition.is_none());
    module.is_piece = !added.is_empty() || (has_gaps && lacks_definition);
    if !added.is_empty() {
        module.splice(&added);
    }
}

/// Every line of a test's expectations ends in a gap, though together they may be a whole module.
fn is_valid(module: &Module) -> bool {
    let mut findings = Findings::default();
    super::check_all(module, true, &mut findings);
    findings.error_count() == 0
}

/// An OpLine may stand between blocks, so one that follows a gap does not end it.
fn widen_gaps(module: &mut Module) {
    let mut gaps = Vec::new();
    for &gap in &module.gaps {
        if gaps.last().is_none_or(|&last| last < gap) {
            let is_at_line = |&at: &usize| {
                is_line(module.instructions.get(InstructionIndex::new(at)).and_then(|any| any.op))
            };
            gaps.extend(std::iter::successors(Some(gap), |at| is_at_line(at).then_some(at + 1)));
        }
    }
    module.gaps = gaps;
}

/// `check` validates the module, with or without the rules of structured control flow.
#[inline(never)]
pub(super) fn judge(
    module: &Module,
    findings: &mut Findings,
    check: &dyn Fn(bool, &mut Findings) -> Program,
) -> Program {
    findings.add(ids::missing_from_piece(module));
    let mut program = keep_certain(module, findings, check);
    // An id whose declaration is not shown is no fault.
    let faults = findings.iter().filter(|finding| finding.code != codes::MISSING_DECLARATIONS);
    let spans: FxHashSet<_> =
        faults.map(|finding| finding.span).filter(|span| !span.is_empty()).collect();
    program.faulty.retain(|&(index, position)| {
        spans.contains(&module.arguments(index)[position as usize].span)
    });
    program
}

fn keep_certain(
    module: &Module,
    findings: &mut Findings,
    check: &dyn Fn(bool, &mut Findings) -> Program,
) -> Program {
    let mut found = Findings::default();
    let program = check(true, &mut found);
    let mut is_faulty = vec![false; program.functions.len()];
    for finding in found.iter() {
        let (function, finding) = certain::keep(module, &program, finding);
        if let Some(finding) = finding {
            function.into_iter().for_each(|function| is_faulty[function] = true);
            findings.add(finding);
        }
    }
    let is_misjudged = |at: &usize| !program.functions[*at].sound && !is_faulty[*at];
    if !program.structured || !(0..is_faulty.len()).any(|at| is_misjudged(&at)) {
        return program;
    }

    // The paths that were made up do not fit the constructs, but any graph has a tree.
    let mut unstructured = check(false, &mut Findings::default());
    let mut mended = (0..is_faulty.len()).filter(is_misjudged);
    let Some(first) = mended.find(|&at| unstructured.functions[at].sound) else { return program };
    let message = "too little is shown of the constructs round these blocks, so the IR and the \
                   graph follow the branches alone, and not the merge instructions";
    let span = module[program.functions[first].definition].span;
    findings.add(Finding::note(codes::CONSTRUCTS_NOT_SHOWN, span, message.into()));
    for (at, function) in unstructured.functions.iter_mut().enumerate() {
        function.sound &= program.functions[at].sound || !is_faulty[at];
    }
    unstructured
}

/// Spells what the bodies lack as instructions.
struct Writer<'a> {
    module: &'a mut Module,
    names: FxHashSet<String>,
    /// An id that nothing defines. It stands for any type or condition.
    unknown: Option<Id>,
    blocks: usize,
    functions: usize,
    added: Vec<MadeUp>,
}

impl<'a> Writer<'a> {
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
