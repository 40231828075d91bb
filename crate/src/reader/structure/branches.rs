//! The rules for the instruction that ends a block: conditionals, switches and returns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Node;
use super::{Branch, Cursor, Done, Task, Tree};
use crate::cfg;
use crate::ir::{Added, Constant, ControlId, InstructionId, Mention, Target, TypeId, ValueId};
use crate::spirv::{InstructionIndex, Op};

impl Tree<'_, '_> {
    pub(super) fn branch(&mut self, node: Node, at: Cursor) -> Done {
        let index = self.terminator(node);
        let (joins, op) = (self.joins.after_branch(node), self.reader.spirv[index].op);
        let branch = |destination| Branch { from: node, destination };
        match (op, self.flow.destinations(node)) {
            (Some(Op::Switch | Op::Label), _) => self.switch(node, at),
            (Some(Op::BranchConditional), &[on_true, on_false]) => {
                self.conditional([on_true, on_false].map(branch), at)
            }
            (_, &[destination]) => {
                let at = self.wrap_in_scopes(joins, index, at);
                self.tasks.push(Task::Follow(branch(destination), at));
                Ok(())
            }
            _ => {
                self.leave_function(index, at);
                Ok(())
            }
        }
    }

    fn leave_function(&mut self, index: InstructionIndex, at: Cursor) {
        let count = self.reader.spirv.arguments(index).len();
        let reader = &mut *self.reader;
        let operands: Vec<_> =
            (0..count).map(|position| reader.argument(index, position)).collect();
        let mentions: Vec<_> = (0..count).map(|position| Mention::new(index, position)).collect();
        let (code, _) = reader.code(index);
        let instruction = reader.ir.build_in(at.block).leave(code, &operands);
        reader.record(instruction, index, &mentions);
    }

    #[inline(never)]
    fn conditional(&mut self, sides: [Branch; 2], at: Cursor) -> Done {
        let node = sides[0].from;
        let (index, joins) = (self.terminator(node), self.joins.after_branch(node));
        if joins.is_empty()
            && let Some(done) = self.break_if(sides, at)
        {
            return done;
        }
        let going_on = if joins.is_empty() { self.side_that_goes_on(sides) } else { None };
        let at = self.wrap_in_scopes(joins.get(1..).unwrap_or_default(), index, at);
        let condition = self.reader.argument(index, 0);
        let made = self.reader.ir.build_in(at.block).unchecked_if(condition, &[]);
        self.record_selection(made.control, node);
        let blocks = [made.on_true, made.on_false];
        if let Some(side) = going_on.filter(|_| at.goes_on) {
            self.flat_guard(made.control, sides[side], Cursor::plain(blocks[side]), at);
            self.tasks.push(Task::Follow(sides[1 - side], Cursor::plain(blocks[1 - side])));
            return Ok(());
        }
        self.join_after(made.control, joins.first().copied(), index, at);
        for side in [1, 0] {
            self.tasks.push(Task::Follow(
                sides[side],
                Cursor { block: blocks[side], goes_on: going_on == Some(side) },
            ));
        }
        Ok(())
    }

    /// In a branch with no join: the side that is not an open target or, if neither is, the one
    /// that dominates more blocks.
    fn side_that_goes_on(&self, sides: [Branch; 2]) -> Option<usize> {
        let size =
            |side: Branch| self.flow.dominators.size(self.flow.next(side.from, side.destination));
        match (sides.map(|side| self.open_target(side).is_some()), sides.map(size)) {
            ([true, true], _) => None,
            ([false, true], _) => Some(0),
            ([true, false], _) => Some(1),
            (_, [1, 1]) => None,
            _ if self.is_declared_loop_header(sides[0].from) => None,
            (_, [on_true, on_false]) => Some(usize::from(on_false >= on_true)),
        }
    }

    /// The side that goes on is an `exit_if`, and its code follows the `if`. So any number of
    /// breaks or early returns in a row nest two deep.
    fn flat_guard(&mut self, control: ControlId, going_on: Branch, inside: Cursor, after: Cursor) {
        self.jump(Target::After(control), going_on, inside);
        self.tasks.push(Task::Follow(going_on, after));
    }

    /// A switch has one case for each distinct target. It also ends the header of an irreducible cycle.
    #[inline(never)]
    fn switch(&mut self, node: Node, at: Cursor) -> Done {
        let (index, destinations) = (self.terminator(node), self.flow.destinations(node));
        let (fallen_into, joins) =
            self.joins.after_branch(node).split_at(self.cases_reached_by_fallthrough(node));
        let at = self.wrap_in_scopes(joins.get(1..).unwrap_or_default(), index, at);
        let selector = self.selector_of(node).unwrap_or_else(|| self.reader.argument(index, 0));
        let control = self.reader.ir.build_in(at.block).unchecked_switch(selector);
        self.record_selection(control, node);
        self.join_after(control, joins.first().copied(), index, at);

        let fallen_into: FxHashSet<_> = fallen_into.iter().collect();
        let mut literals = self.case_literals(node, self.reader.ir.type_of(selector));
        let first_task = self.tasks.len();
        for (position, &destination) in destinations.iter().enumerate() {
            let branch = Branch { from: node, destination };
            let (block, edge) = self.reader.ir.add_case(
                control,
                &literals.remove(&destination).unwrap_or_default(),
                position == 0,
            );
            self.record_edge(edge, branch);
            if fallen_into.contains(&destination) {
                self.open_join(destination, Target::Block(block));
                self.pass_phi_inputs(edge, branch)?;
                self.tasks.push(Task::Join(
                    destination,
                    Target::Block(block),
                    Cursor::plain(block),
                ));
            } else {
                self.tasks.push(Task::Follow(branch, Cursor::plain(block)));
            }
        }
        self.tasks[first_task..].reverse();
        Ok(())
    }

    /// How many of a switch's joins are cases with parameters: the leading ones that it targets
    /// itself, short of the last join.
    fn cases_reached_by_fallthrough(&self, node: Node) -> usize {
        let Some((_, earlier @ [_, ..])) = self.joins.after_branch(node).split_last() else {
            return 0;
        };
        let targets: FxHashSet<_> = self.flow.destinations(node).iter().collect();
        earlier.iter().take_while(|join| targets.contains(join)).count()
    }

    fn case_literals(&mut self, node: Node, ty: TypeId) -> FxHashMap<cfg::BlockId, Vec<ValueId>> {
        let (module, ir) = (self.reader.spirv, &mut self.reader.ir);
        let mut literals: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut add = |destination, ty, bits| {
            literals.entry(destination).or_default().push(ir.add_constant(ty, Constant::Bits(bits)))
        };
        match self.flow.function.blocks.get(node).and_then(|block| block.terminator) {
            Some(index) => {
                let numbers =
                    module.arguments(index).iter().skip(2).filter(|operand| operand.id().is_none());
                let destinations = self.flow.function.successors.targets(node).iter().skip(1);
                destinations
                    .zip(numbers)
                    .for_each(|(&destination, number)| add(destination, ty, module.bits(number)));
            }
            None => self
                .flow
                .destinations(node)
                .iter()
                .zip(0..)
                .skip(1)
                .for_each(|(&entry, number)| add(entry, ty, number)),
        }
        literals
    }

    fn record_selection(&mut self, control: ControlId, node: Node) {
        let (instruction, index) =
            (self.reader.ir.control_instruction(control), self.terminator(node));
        if self.flow.cycle(node).is_some() {
            return self.record(instruction, index, Some(Added::Dispatch));
        }
        self.record(instruction, index, None);
        self.mention_first_operand(instruction, index);
        self.declare_merge(
            control,
            self.flow.merge(node).filter(|it| it.continue_target.is_none()),
        );
        self.state_literals(instruction, index);
    }

    /// Keeps a branch's weights, or the order of a switch's literals.
    pub(super) fn state_literals(&mut self, instruction: InstructionId, index: InstructionIndex) {
        let (module, ir) = (self.reader.spirv, &mut self.reader.ir);
        let selector = ir.type_of(ir.value(ir.operands(instruction)[0]));
        let literals = module.arguments(index).iter().filter(|operand| operand.id().is_none());
        let literals: Vec<_> = literals
            .map(|literal| match module[index].op {
                Some(Op::Switch) => ir.add_constant(selector, Constant::Bits(module.bits(literal))),
                _ => ir.number(literal.word().into()),
            })
            .collect();
        if !literals.is_empty() {
            ir.state_more(instruction, &literals);
        }
    }

    pub(super) fn mention_first_operand(
        &mut self,
        instruction: InstructionId,
        index: InstructionIndex,
    ) {
        let ir = &mut self.reader.ir;
        let first = ir.operands(instruction)[0];
        ir.origins.operands[first] = Mention::new(index, 0);
    }
}
