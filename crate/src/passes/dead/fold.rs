//! Takes out the code that cannot run, and the controls and receivers that have no choice left.
//!
//! One walk finds the edges that can be taken, and hands on each value that arrives alone, so a
//! constant decides every branch that it reaches. The tree is changed after the walk.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::ir::{
    BlockId, BlockRole, Constant, ControlId, ControlKind, Decorations, EdgeId, Event,
    InstructionId, Kind, Module, Scopes, Source, Target, Terminator, Type, ValueId,
};
use crate::passes::scopes;
use crate::spirv::{Decoration, Op};

/// Gives whether it changed anything.
pub(super) fn run(ir: &mut Module) -> bool {
    let (scopes, mut has_changed) = (Scopes::new(ir), false);
    for function in ir.functions() {
        let Some(body) = ir.body(function) else { continue };
        let (taken, live, forwarded, dead, plans) = Default::default();
        let mut fold =
            Fold { ir, scopes: &scopes, taken, live, forwarded, dead, plans, has_changed: false };
        fold.walk(body);
        if fold.finish(body) {
            (ir.function_mut(function).is_restructured, has_changed) = (true, true);
        }
    }
    has_changed
}

struct Fold<'a> {
    ir: &'a mut Module,
    scopes: &'a Scopes,
    taken: FxHashSet<EdgeId>,
    /// The blocks that can run.
    live: FxHashSet<BlockId>,
    /// The receivers that have given way to their one value.
    forwarded: EntitySet<ValueId>,
    dead: Vec<InstructionId>,
    /// The controls that become scopes, and the blocks that each then runs.
    plans: Vec<(ControlId, Vec<BlockId>)>,
    has_changed: bool,
}

impl Fold<'_> {
    fn walk(&mut self, body: BlockId) {
        // For each open block, whether its next instruction can run.
        let mut is_running = Vec::new();
        for event in self.ir.walk_with_hidden(body).collect::<Vec<_>>() {
            match event {
                Event::Enter(block) => {
                    let is_entered =
                        is_running.last().is_none_or(|&around| around && self.enter(block));
                    self.live.extend(is_entered.then_some(block));
                    is_running.push(is_entered);
                }
                Event::Instruction(it) if is_running.last() == Some(&true) => self.take_edges(it),
                Event::Instruction(instruction) => self.dead.push(instruction),
                Event::Leave(_) => _ = is_running.pop(),
                Event::Close(control) => {
                    if let Some(is_running @ true) = is_running.last_mut() {
                        *is_running = self.close(control);
                    }
                }
            }
        }
    }

    /// Whether a block of a control that runs can run too.
    fn enter(&mut self, block: BlockId) -> bool {
        let (ir, target) = (&*self.ir, Target::Block(block));
        let Some(control) = ir.control_of(target) else { return true };
        let condition = || truth(ir, ir.operand_value(ir.control_instruction(control), 0)?);
        let is_later = |&edge| self.scopes.time(ir.origin(edge)) > self.scopes.arrival(target);
        match ir.role(block) {
            BlockRole::True => condition() != Some(false),
            BlockRole::False => condition() != Some(true),
            BlockRole::Case if ir.incoming(target).iter().any(is_later) => true,
            BlockRole::Case | BlockRole::Continuing => self.arrive(target),
            _ => ir.blocks(control)[0] == block || self.is_reached(target),
        }
    }

    fn take_edges(&mut self, instruction: InstructionId) {
        let (ir, edges) = (&*self.ir, self.ir.edges(instruction));
        match ir.kind(instruction) {
            Kind::Terminator(Terminator::BreakIf)
                if let Some(leaves) =
                    ir.operand_value(instruction, 0).and_then(|it| truth(ir, it)) =>
            {
                let (target, arguments) = (
                    ir.target(edges[usize::from(leaves)]),
                    ir.argument_values(edges[usize::from(leaves)]),
                );
                self.taken.insert(self.ir.build_before(instruction).jump_with(target, &arguments));
                self.dead.push(instruction);
            }
            Kind::Control(switch) if let Some((edge, case)) = self.chosen_case(switch) => {
                self.taken.insert(edge);
                self.plans.push((switch, vec![case]));
            }
            _ => self.taken.extend(edges),
        }
    }

    /// The case that a switch always takes, and its edge, unless that case falls through.
    fn chosen_case(&self, switch: ControlId) -> Option<(EdgeId, BlockId)> {
        let (ir, instruction) = (&*self.ir, self.ir.control_instruction(switch));
        let cases =
            Some(ir.blocks(switch)).filter(|_| ir.control_kind(switch) == ControlKind::Switch)?;
        let case = if let [only] = *cases {
            only
        } else {
            let selector = ir.integer(ir.operand_value(instruction, 0)?)?;
            let is_named = |case: &&BlockId| {
                ir.selectors(**case).0.iter().any(|&it| ir.integer(it) == Some(selector))
            };
            *cases.iter().find(is_named).or(cases.iter().find(|&&case| ir.selectors(case).1))?
        };
        let mut falls = cases
            .iter()
            .flat_map(|&it| ir.incoming(Target::Block(it)))
            .filter(|&&it| ir.origin(it) != instruction);
        if falls.any(|&edge| {
            self.scopes.encloses(case, self.scopes.time(ir.origin(edge)))
                || self.scopes.time(ir.origin(edge)) > self.scopes.arrival(ir.target(edge))
        }) {
            return None;
        }
        Some((
            *ir.edges(instruction).iter().find(|&&edge| ir.target(edge) == Target::Block(case))?,
            case,
        ))
    }

    /// Whether anything comes after a control that runs.
    fn close(&mut self, control: ControlId) -> bool {
        let blocks = self.ir.blocks(control).to_vec();
        let live: Vec<_> =
            blocks.iter().copied().filter(|block| self.live.contains(block)).collect();
        if let Some(looped) = self.ir.as_loop(control) {
            let (ir, body) = (&*self.ir, Target::Block(looped.body));
            let is_back = |&edge: &EdgeId| {
                let time = self.scopes.time(ir.origin(edge));
                // A `next_iteration` that stands for a `break_if` is too new to have a time.
                self.taken.contains(&edge)
                    && !(blocks[0] != looped.body && self.scopes.encloses(blocks[0], time))
            };
            if !ir.incoming(body).iter().any(is_back) {
                self.plans.push((control, live));
            }
            self.arrive(body);
        } else if self.ir.control_kind(control) == ControlKind::If && live.len() == 1 {
            self.plans.push((control, live));
        }
        self.arrive(Target::After(control))
    }

    fn is_reached(&self, target: Target) -> bool {
        self.ir.incoming(target).iter().any(|edge| self.taken.contains(edge))
    }

    /// Replaces each receiver that gets only one value. Gives whether any edge leads there.
    fn arrive(&mut self, target: Target) -> bool {
        for receiver in self.ir.receivers(target).to_vec() {
            let ir = &*self.ir;
            let taken = ir
                .inputs(receiver)
                .filter(|&it| ir.edge_of(it).is_some_and(|edge| self.taken.contains(&edge)));
            let mut values = taken.map(|input| ir.value(input)).filter(|&value| value != receiver);
            let only = values.next().filter(move |&first| values.all(|value| value == first));
            // A scope keeps the decoration that its one value lacks. A case has no place for it.
            let is_case =
                matches!(target, Target::Block(block) if ir.role(block) == BlockRole::Case);
            if let Some(only) =
                only.filter(|_| is_case || !ir.decorations(receiver).has(Decoration::NonUniform))
            {
                self.ir.replace_value(receiver, only);
                self.forwarded.insert(receiver);
            }
        }
        self.is_reached(target)
    }

    /// Changes the tree, and gives whether there was anything to change.
    fn finish(mut self, body: BlockId) -> bool {
        let ir = &mut *self.ir;
        for target in ir.walk(body).filter_map(Event::target).collect::<Vec<_>>() {
            self.has_changed |= ir.receivers(target).iter().any(|&it| self.forwarded.contains(it));
            ir.retain_receivers(target, |receiver| !self.forwarded.contains(receiver));
        }
        // Code that is no more than `unreachable` already may stay, with its labels.
        let is_code = |&it: &InstructionId| {
            !ir.is_hidden(it) && ir.kind(it) != Kind::Terminator(Terminator::Unreachable)
        };
        if self.dead.iter().any(is_code) {
            let blocks: Vec<_> = self.dead.iter().filter_map(|&it| ir.block_of(it)).collect();
            ir.remove_instructions(self.dead);
            for block in blocks {
                if ir.terminator(block).is_none() {
                    ir.build_in(block).unreachable();
                }
            }
            self.has_changed = true;
        }
        for (control, blocks) in &self.plans {
            scopes::replace_control(ir, *control, blocks);
        }
        ir.remove_instructions(
            self.plans.iter().map(|&(it, _)| ir.control_instruction(it)).collect::<Vec<_>>(),
        );
        let closed = ir
            .walk(body)
            .filter_map(|event| if let Event::Close(it) = event { Some(it) } else { None });
        for scope in
            closed.filter(|&it| ir.control_kind(it) == ControlKind::Scope).collect::<Vec<_>>()
        {
            scopes::nest_early_exits(ir, scope);
            self.has_changed |= scopes::dissolve(ir, scope);
        }
        self.has_changed || !self.plans.is_empty()
    }
}

/// What a condition always is: a constant, a comparison of two, or the negation of either.
fn truth(ir: &Module, condition: ValueId) -> Option<bool> {
    let made =
        |value| if let Source::Result(made, _) = ir.source(value) { Some(made) } else { None };
    let negation = made(condition).filter(|&it| ir.op(it) == Some(Op::LogicalNot));
    let inner = negation.map_or(Some(condition), |it| ir.spirv_operand(it, 0))?;
    let holds = match ir.constant(inner) {
        Some(&Constant::Bool(holds)) => holds,
        _ => compare(ir, made(inner)?)?,
    };
    Some(holds != negation.is_some())
}

fn compare(ir: &Module, comparison: InstructionId) -> Option<bool> {
    use Op::*;
    let [left, right] = ir.spirv_operands(comparison)[..] else { return None };
    let Type::Int { width: width @ 1..=64, .. } = ir[ir.type_of(left)] else { return None };
    let (left, right) = (ir.integer(left)?, ir.integer(right)?);
    let signed = |bits: u64| (bits << (64 - width)).cast_signed();
    let (unsigned, signed) = (left.cmp(&right), signed(left).cmp(&signed(right)));
    Some(match ir.op(comparison)? {
        IEqual => unsigned.is_eq(),
        INotEqual => unsigned.is_ne(),
        ULessThan => unsigned.is_lt(),
        ULessThanEqual => unsigned.is_le(),
        UGreaterThan => unsigned.is_gt(),
        UGreaterThanEqual => unsigned.is_ge(),
        SLessThan => signed.is_lt(),
        SLessThanEqual => signed.is_le(),
        SGreaterThan => signed.is_gt(),
        SGreaterThanEqual => signed.is_ge(),
        _ => return None,
    })
}
