//! Watches runs for what none has done before, and for what would take the next one further.

use std::cmp::Ordering;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries;
use crate::ir::{
    BlockId, BlockRole, EdgeId, FunctionId, InstructionId, Kind, Module, Target, Terminator,
    ValueId,
};
use crate::run::{Machine, Mask, Observer};
use crate::sort::SharedSort;
use crate::spirv::Op;

/// How often one run is watched at one comparison, and in how many lanes.
const LOOKS: u8 = 16;
const LANES: usize = 4;
/// How many cases of one switch a run aims at.
const CASES: usize = 64;

/// Something that a run can do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    /// Take an arm of an `if`.
    Arm(BlockId),
    /// Take an edge of a `switch` or a `break_if`.
    Edge(EdgeId),
    /// Compare two numbers that are in this order. Equal ones tell `<` from `<=`.
    Order(InstructionId, Term, Ordering),
}

/// A comparison's place in a condition of several terms. `a == 1 && b == 2` holds only if `b` is 2
/// while the first term is true, so each outcome of the earlier terms has goals of its own.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Term {
    /// Each component of a vector is a term.
    component: u8,
    /// The truth that all earlier terms have, if they have one.
    earlier: Option<bool>,
}

/// A goal that would have been reached, had a value been `wanted` where it was `found`.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub goal: Goal,
    pub found: f64,
    pub wanted: f64,
    /// Where in the run it was found.
    pub step: u64,
    pub lane: usize,
}

impl Aim {
    pub fn gap(self) -> f64 {
        self.wanted - self.found
    }

    /// What two aims share if the same change of inputs would do for both.
    pub fn change(self) -> ([u64; 2], Term) {
        let term = if let Goal::Order(_, term, _) = self.goal { term } else { Term::default() };
        ([self.found, self.wanted].map(f64::to_bits), term)
    }
}

pub(super) struct Probe<'a> {
    ir: &'a Module,
    reached: FxHashSet<Goal>,
    /// What the present run is the first to reach.
    new: Vec<Goal>,
    aims: Vec<Aim>,
    /// How many more times the present run is watched at each comparison and switch.
    looks: SecondaryMap<InstructionId, u8>,
    watched: Vec<InstructionId>,
    /// For a later operand of an `and`, an `or` or a select, the first.
    earlier: FxHashMap<ValueId, ValueId>,
    branches: EntitySet<EdgeId>,
    /// The instructions that have run, and those that the present run is the first to reach.
    run: EntitySet<InstructionId>,
    newly_run: Vec<InstructionId>,
}

impl<'a> Probe<'a> {
    pub fn new(ir: &'a Module) -> Self {
        let (reached, new, aims, looks, watched, earlier, branches, run, newly_run) =
            Default::default();
        let mut probe =
            Self { ir, reached, new, aims, looks, watched, earlier, branches, run, newly_run };
        let bodies = ir.functions().filter_map(|function| ir.body(function));
        for instruction in bodies.flat_map(|body| ir.nested_instructions(body)) {
            if ir.op(instruction).is_some_and(|op| is_comparison(op) || op == Op::Switch) {
                probe.watched.push(instruction);
            }
            if let Some(Op::LogicalAnd | Op::LogicalOr | Op::Select) = ir.op(instruction)
                && let [first, later @ ..] = &ir.spirv_operands(instruction)[..]
            {
                probe.earlier.extend(later.iter().map(|&later| (later, *first)));
            }
            edges_of_branch(ir, instruction).iter().for_each(|&it| _ = probe.branches.insert(it));
        }
        probe.end_run(false);
        probe
    }

    pub fn has_reached(&self, goal: Goal) -> bool {
        self.reached.contains(&goal)
    }

    /// Gives whether the run did anything new, and its aims. One that does not count is forgotten.
    pub fn end_run(&mut self, counts: bool) -> (bool, Vec<Aim>) {
        self.watched.iter().for_each(|&instruction| self.looks[instruction] = LOOKS);
        self.newly_run.drain(..).filter(|_| !counts).for_each(|it| _ = self.run.remove(it));
        let is_new = counts && !self.new.is_empty();
        self.new.drain(..).filter(|_| !counts).for_each(|goal| _ = self.reached.remove(&goal));
        (is_new, std::mem::take(&mut self.aims))
    }

    /// How many ways out of their branches were taken in these functions, and how many there are.
    pub fn coverage(&self, functions: impl Iterator<Item = FunctionId>) -> [usize; 2] {
        let (ir, mut counts) = (self.ir, [0; 2]);
        let bodies = functions.filter_map(|function| ir.body(function));
        for instruction in bodies.flat_map(|body| ir.nested_instructions(body)) {
            let blocks =
                if let Kind::Control(it) = ir.kind(instruction) { ir.blocks(it) } else { &[] };
            let arms = blocks.iter().filter(|&&block| is_arm(ir, block)).map(|&it| Goal::Arm(it));
            for goal in
                arms.chain(edges_of_branch(ir, instruction).iter().map(|&it| Goal::Edge(it)))
            {
                counts[0] += usize::from(self.has_reached(goal));
                counts[1] += 1;
            }
        }
        counts
    }

    fn reach(&mut self, goal: Goal) {
        if self.reached.insert(goal) {
            self.new.push(goal);
        }
    }

    fn aim(&mut self, machine: &Machine, lane: usize, goal: Goal, found: f64, wanted: f64) {
        if !self.has_reached(goal) && found.is_finite() && wanted.is_finite() {
            self.aims.push(Aim { goal, found, wanted, step: machine.steps(), lane });
        }
    }

    fn compare(
        &mut self,
        machine: &Machine,
        at: InstructionId,
        lane: usize,
        aims: bool,
    ) -> Option<()> {
        let ir = self.ir;
        let mut values = [ir.spirv_operand(at, 0)?, ir.spirv_operand(at, 1)?];
        values.shared_sort_by_key(|&value| ir.constant(value).is_some());
        let (program, result) = (machine.program(), *ir.results(at).first()?);
        let is_float = program.shapes[program.shape_of(values[0])?].scalar.is_float();
        let truths = |value| machine.cells(value, lane).map(|cell| cell.bits != 0);
        let mut earlier = self.earlier.get(&result).and_then(|&first| truths(first).next());
        for (component, truth) in (0..4).zip(truths(result)) {
            let [found, other] = values.map(|it| number(machine, it, lane, component.into()));
            let (found, other, term) = (found?, other?, Term { component, earlier });
            self.reach(Goal::Order(at, term, found.partial_cmp(&other)?));
            // From the boundary itself a short step is enough, and it stays within a narrow range.
            let part = if found == other { 4096.0 } else { 4.0 };
            let step = if is_float { other.abs().max(1.0) / part } else { 1.0 };
            for order in
                [Ordering::Greater, Ordering::Less, Ordering::Equal].into_iter().filter(|_| aims)
            {
                let wanted = other + step * f64::from(order as i8);
                self.aim(machine, lane, Goal::Order(at, term, order), found, wanted);
            }
            earlier = Some(truth).filter(|_| component == 0 || earlier == Some(truth));
        }
        Some(())
    }

    fn switch(&mut self, machine: &Machine, at: InstructionId, lane: usize) -> Option<()> {
        let ir = self.ir;
        let found = number(machine, ir.operand_value(at, 0)?, lane, 0)?;
        let literal = |edge: EdgeId| {
            let Target::Block(case) = ir.target(edge) else { return None };
            Some(f64::from(ir.integer(*ir.selectors(case).0.first()?)? as i32))
        };
        let unused =
            ir.edges(at).iter().filter_map(|&edge| literal(edge)).fold(0.0, f64::max) + 1.0;
        let edges = ir.edges(at).iter().filter(|&&edge| !self.has_reached(Goal::Edge(edge)));
        for edge in edges.copied().take(CASES).collect::<Vec<_>>() {
            self.aim(machine, lane, Goal::Edge(edge), found, literal(edge).unwrap_or(unused));
        }
        Some(())
    }
}

impl Observer for Probe<'_> {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        if self.run.insert(instruction) {
            self.newly_run.push(instruction);
        }
        let looks = self.looks.get(instruction).copied().unwrap_or(0);
        if looks == 0 {
            return;
        }
        self.looks[instruction] -= 1;
        for (at, lane) in (*lanes - *machine.helpers()).lanes().take(LANES).enumerate() {
            let aims = looks == LOOKS && at == 0;
            match self.ir.op(instruction) {
                Some(Op::Switch) => _ = aims.then(|| self.switch(machine, instruction, lane)),
                _ => _ = self.compare(machine, instruction, lane, aims),
            }
        }
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        if self.branches.contains(edge) && !(*lanes - *machine.helpers()).is_empty() {
            self.reach(Goal::Edge(edge));
        }
    }

    fn block(&mut self, machine: &Machine, block: BlockId, lanes: &Mask) {
        if is_arm(self.ir, block) && !(*lanes - *machine.helpers()).is_empty() {
            self.reach(Goal::Arm(block));
        }
    }
}

pub(super) fn has_run(probes: &[Probe; 2], target: &entries::Target) -> bool {
    target.iter().any(|&(side, instruction)| probes[side].run.contains(instruction))
}

fn number(machine: &Machine, value: ValueId, lane: usize, component: usize) -> Option<f64> {
    let scalar = machine.program().shapes[machine.program().shape_of(value)?].scalar;
    let cell = machine.cells(value, lane).nth(component)?;
    cell.defined.then(|| scalar.number(cell.bits))
}

fn is_comparison(op: Op) -> bool {
    (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(op as u32))
}

fn is_arm(ir: &Module, block: BlockId) -> bool {
    matches!(ir.role(block), BlockRole::True | BlockRole::False)
}

/// The edges that a `switch` or a `break_if` chooses among.
pub(super) fn edges_of_branch(ir: &Module, instruction: InstructionId) -> &[EdgeId] {
    match (ir.kind(instruction), ir.edges(instruction)) {
        (Kind::Control(_) | Kind::Terminator(Terminator::BreakIf), edges @ [_, _, ..]) => edges,
        _ => &[],
    }
}
