//! Edits of the tree's shape: removing and moving controls, edges, receivers and functions.
//!
//! Each takes many things at once, so that a pass stays linear. A value that one of them removes
//! must have no use left, but for hidden ones.

use cranelift_entity::EntityList;
use rustc_hash::FxHashSet;

use super::storage::Definition;
use super::{
    BlockId, BlockRole, Code, EdgeId, Event, FunctionId, InstructionId, Kind, Module, Source,
    Target, Terminator, ValueId,
};
use crate::spirv::Op;

impl Module {
    /// Removes instructions of any kind, with their edges and all that is nested in them.
    pub(crate) fn remove_instructions(&mut self, tops: impl IntoIterator<Item = InstructionId>) {
        let mut targets = FxHashSet::default();
        for top in tops {
            if self.block_of(top).is_none() {
                continue;
            }
            for instruction in self.subtree(top) {
                for edge in self.edges(instruction).to_vec() {
                    targets.insert(self.target(edge));
                    self.retain_arguments(edge, |_| false);
                }
                self.instructions[instruction].edges.clear(&mut self.edge_lists);
                self.clear_operands(instruction);
                self.detach(instruction);
            }
        }
        for target in targets {
            let mut edges = self.incoming(target).to_vec();
            edges.retain(|&edge| self.block_of(self.origin(edge)).is_some());
            self.set_incoming(target, &edges);
        }
    }

    /// An instruction and all that is nested in it, the hidden ones too.
    pub(crate) fn subtree(&self, top: InstructionId) -> Vec<InstructionId> {
        let Kind::Control(control) = self.kind(top) else { return vec![top] };
        let events = self.blocks(control).iter().flat_map(|&block| self.walk_with_hidden(block));
        std::iter::once(top).chain(events.filter_map(Event::instruction)).collect()
    }

    /// Removes a function, and the entry points that start at it.
    pub(crate) fn remove_function(&mut self, function: FunctionId) {
        if let Some(body) = self.functions[function].body.take() {
            self.remove_instructions(self.all_instructions(body).collect::<Vec<_>>());
        }
        self.functions[function].is_removed = true;
        if self.is_entry_point(function) {
            self.header.entry_points.retain(|entry_point| entry_point.function != function);
        }
    }

    /// Removes the receivers that `keep` is false of, and what each edge passes to them.
    pub(crate) fn retain_receivers(&mut self, target: Target, keep: impl Fn(ValueId) -> bool) {
        let mut receivers = self.receivers(target).to_vec();
        let is_kept: Vec<_> = receivers.iter().map(|&receiver| keep(receiver)).collect();
        if is_kept.contains(&false) {
            for edge in self.incoming(target).to_vec() {
                self.retain_arguments(edge, |position| is_kept.get(position) != Some(&false));
            }
            receivers.retain(|&receiver| keep(receiver));
            self.set_receivers(target, &receivers);
        }
    }

    /// Hands all of a target's receivers to one that has none. The edges stay as they are.
    pub(crate) fn move_receivers(&mut self, from: Target, to: Target) {
        let receivers = self.receivers(from).to_vec();
        self.set_receivers(from, &[]);
        self.set_receivers(to, &receivers);
    }

    /// Gives `to` a new receiver for each of `from`'s, which stands for the same.
    pub(crate) fn copy_receivers(&mut self, from: Target, to: Target) -> Vec<ValueId> {
        let originals = self.receivers(from).to_vec();
        let copies = originals.into_iter().map(|original| {
            let copy = self.add_receiver(to, self.type_of(original));
            self.inherit(copy, original);
            copy
        });
        copies.collect()
    }

    /// Makes the edges into `from` that `moves` is true of lead to `to`, with the same arguments.
    /// None of them may be a `break_if`'s or a switch's own.
    pub(crate) fn redirect(
        &mut self,
        from: Target,
        to: Target,
        moves: impl Fn(&Self, EdgeId) -> bool,
    ) {
        let (moved, kept): (Vec<_>, Vec<_>) =
            self.incoming(from).iter().partition(|&&edge| moves(self, edge));
        self.set_incoming(from, &kept);
        self.set_incoming(to, &[self.incoming(to), &moved].concat());
        for edge in moved {
            self.edges[edge].target = to;
            let (terminator, kind) = (self.origin(edge), self.terminator_for(to));
            self.instructions[terminator].kind = Kind::Terminator(kind);
        }
    }

    /// Turns a `ret` into the terminator that leads to `target`, which keeps its origin.
    pub(crate) fn turn_into_jump(
        &mut self,
        ret: InstructionId,
        target: Target,
        passes_value: bool,
    ) {
        let returned =
            self.operands(ret).first().map(|&it| (self.value(it), self.origins.operands[it]));
        self.clear_operands(ret);
        let kind = Kind::Terminator(self.terminator_for(target));
        (self.instructions[ret].kind, self.instructions[ret].code) = (kind, Code::Unstated);
        let edge = self.add_edge(ret, target);
        if let Some((value, mention)) = returned.filter(|_| passes_value) {
            let argument = self.add_argument(edge, value);
            self.origins.operands[argument] = mention;
        }
    }

    /// Turns a variable's initializer into a store just after it. Analyses and SPIR-V take an
    /// initializer to hold once for each call, which is not so where a loop may stand round it.
    pub(crate) fn store_initializer(&mut self, variable: InstructionId) {
        let mut operands = self.spirv_operands(variable);
        let position = if self.op(variable) == Some(Op::Variable) { 1 } else { 2 };
        if let (Some(&initial), Some(next), &[pointer]) =
            (operands.get(position), self.instruction_after(variable), self.results(variable))
        {
            let mention = self.origins.operands[self.stated(variable)[position]];
            operands.truncate(position);
            self.restate(variable, self.code(variable), &operands);
            let store = self.build_before(next).spirv(Op::Store, None, &[pointer, initial]);
            let (stored, index) =
                (self.stated(store)[1], self.origins.instructions[variable].index);
            (self.origins.operands[stored], self.origins.instructions[store].index) =
                (mention, index);
        }
    }

    /// Moves instructions into `block`, before `next` or else to its end.
    pub(crate) fn move_instructions(
        &mut self,
        instructions: &[InstructionId],
        block: BlockId,
        next: Option<InstructionId>,
    ) {
        for &instruction in instructions {
            self.detach(instruction);
            self.attach(instruction, block, next);
        }
    }

    /// Moves all of a block's instructions into another, before `next` or else to its end.
    pub(crate) fn move_contents(
        &mut self,
        from: BlockId,
        to: BlockId,
        next: Option<InstructionId>,
    ) {
        self.move_instructions(&self.all_instructions(from).collect::<Vec<_>>(), to, next);
    }

    pub(super) fn terminator_for(&self, target: Target) -> Terminator {
        match target {
            Target::After(_) => Terminator::Exit,
            Target::Block(block) => match self.role(block) {
                BlockRole::Continuing => Terminator::Continue,
                BlockRole::Case => Terminator::Fallthrough,
                _ => Terminator::NextIteration,
            },
        }
    }

    fn retain_arguments(&mut self, edge: EdgeId, keep: impl Fn(usize) -> bool) {
        let arguments = self.arguments(edge).to_vec();
        self.edges[edge].arguments.clear(&mut self.operand_lists);
        for (position, argument) in arguments.into_iter().enumerate() {
            if keep(position) {
                let at = self.edges[edge].arguments.push(argument, &mut self.operand_lists);
                self.operands[argument].position = at as u32;
            } else {
                self.unlink(argument);
                self.argument_count -= 1;
            }
        }
    }

    fn set_incoming(&mut self, target: Target, edges: &[EdgeId]) {
        let list = match target {
            Target::After(control) => &mut self.controls[control].exits,
            Target::Block(block) => &mut self.blocks[block].incoming,
        };
        list.clear(&mut self.edge_lists);
        *list = EntityList::from_slice(edges, &mut self.edge_lists);
    }

    fn set_receivers(&mut self, target: Target, receivers: &[ValueId]) {
        for (position, &receiver) in (0..).zip(receivers) {
            self.values[receiver].definition = Definition::Made(match target {
                Target::After(control) => {
                    Source::Result(self.control_instruction(control), position)
                }
                Target::Block(block) => Source::BlockParameter(block, position),
            });
        }
        let list = match target {
            Target::After(control) => {
                &mut self.instructions[self.controls[control].instruction].results
            }
            Target::Block(block) => &mut self.blocks[block].parameters,
        };
        list.clear(&mut self.value_lists);
        *list = EntityList::from_slice(receivers, &mut self.value_lists);
    }
}
