//! The states that one piece of memory goes through in one function: SSA form, made on demand.
//!
//! A state is made only when an instruction, or a state that one needs, asks for it. The search
//! skips every control that holds no write. So a control gets a state of its own only where the
//! memory changes inside it and is read afterwards.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Flow;
use crate::ir::{
    Added, BlockId, BlockRole, ControlId, ControlKind, EdgeId, InstructionId, Module, Target, Time,
    ValueId,
};
use crate::limits;
use crate::sort::SharedSort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StateId(u32);
entity_impl!(StateId);

impl StateId {
    pub const ENTRY: Self = Self(0);
    pub const UNREACHED: Self = Self(1);
}

#[derive(Clone, Debug)]
pub(crate) enum State {
    /// As it was when the function began.
    Entry,
    /// Where no path leads.
    Unreached,
    /// After a write. One that may leave something as it was has a state before it.
    Written { instruction: InstructionId, before: Option<StateId> },
    /// Where edges meet. The input with no edge enters a loop that has no initializer.
    Merged { target: Target, inputs: Vec<(Option<EdgeId>, StateId)> },
}

impl State {
    /// The states that this one keeps something of.
    pub fn inputs(&self) -> impl Iterator<Item = StateId> {
        let (before, inputs) = match self {
            Self::Written { before, .. } => (*before, &[][..]),
            Self::Merged { inputs, .. } => (None, &inputs[..]),
            Self::Entry | Self::Unreached => (None, &[][..]),
        };
        before.into_iter().chain(inputs.iter().map(|&(_, input)| input))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub instruction: InstructionId,
    /// Whether it surely leaves nothing of what was there.
    pub replaces: bool,
}

struct Timed {
    write: Write,
    time: Time,
    state: Option<StateId>,
}

/// The edges that take an irreducible cycle's `selector` to one `case` of its switch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Choice {
    selector: ValueId,
    case: BlockId,
}

/// What a state still lacks.
enum Pending {
    Before(InstructionId),
    Inputs(Target, Option<Choice>),
}

pub(crate) struct History<'a> {
    ir: &'a Module,
    flow: &'a Flow,
    /// In the order of the text, one for each instruction.
    writes: Vec<Timed>,
    pub states: PrimaryMap<StateId, State>,
    /// The state at each target where it is known.
    merges: FxHashMap<(Target, Option<Choice>), StateId>,
    pending: VecDeque<(StateId, Pending)>,
    follows_selectors: bool,
    /// How many writes and edges have been looked at.
    pub cost: usize,
}

impl<'a> History<'a> {
    /// The writes are all in one function, in any order.
    pub fn new(ir: &'a Module, flow: &'a Flow, writes: impl Iterator<Item = Write>) -> Self {
        let timed =
            |write: Write| Timed { write, time: flow.scopes.time(write.instruction), state: None };
        let mut writes: Vec<_> = writes.map(timed).collect();
        let cost = writes.len();
        writes.shared_sort_by_key(|timed| (timed.time, !timed.write.replaces));
        writes.dedup_by_key(|timed| timed.time);
        let states = [State::Entry, State::Unreached].into_iter().collect();
        let (merges, pending) = Default::default();
        Self { ir, flow, writes, states, merges, pending, follows_selectors: false, cost }
    }

    /// The loop of an irreducible cycle merges paths that no run takes. This keeps them apart, so
    /// that one target may have a state for each entry of the cycle.
    pub fn following_selectors(self) -> Self {
        Self { follows_selectors: true, ..self }
    }

    /// The state just before an instruction, with all the states that it is made from.
    pub fn before(&mut self, instruction: InstructionId) -> StateId {
        let state = self.find(instruction);
        while let Some((state, pending)) = self.pending.pop_front() {
            self.states[state] = match pending {
                Pending::Before(instruction) => {
                    State::Written { instruction, before: Some(self.find(instruction)) }
                }
                Pending::Inputs(target, choice) => {
                    State::Merged { target, inputs: self.inputs(target, choice) }
                }
            };
        }
        state
    }

    fn find(&mut self, instruction: InstructionId) -> StateId {
        if !self.flow.is_live(instruction) {
            return StateId::UNREACHED;
        }
        if self.writes.is_empty() {
            return StateId::ENTRY;
        }
        let mut climbed = Vec::new();
        let state = self.climb(instruction, &mut climbed);
        self.cost += climbed.len() + 1;
        self.merges.extend(climbed.into_iter().map(|block| ((Target::Block(block), None), state)));
        state
    }

    /// Goes out from an instruction to the nearest write or merge. Lists the blocks that start in
    /// that state.
    fn climb(&mut self, mut instruction: InstructionId, climbed: &mut Vec<BlockId>) -> StateId {
        let (ir, scopes) = (self.ir, &self.flow.scopes);
        let owner = |block: BlockId| ir.control_of(Target::Block(block));
        while let Some(block) = ir.block_of(instruction) {
            let time = scopes.time(instruction);
            let last = self.writes_before(time).checked_sub(1);
            if let Some(last) = last.filter(|&last| scopes.encloses(block, self.writes[last].time))
            {
                let holder = ir.block_of(self.writes[last].write.instruction);
                let control = holder.filter(|&holder| holder != block).and_then(|holder| {
                    owner(scopes.outermost(holder, |inner| !scopes.encloses(inner, time)))
                });
                return match control {
                    Some(control) => self.merged(Target::After(control), None),
                    None => self.written(last),
                };
            }
            let is_unchanged =
                |block| owner(block).is_some_and(|control| !self.changes_in(control));
            let block =
                if is_unchanged(block) { scopes.outermost(block, is_unchanged) } else { block };
            let (Some(control), start) = (owner(block), Target::Block(block)) else { break };
            let edges_meet = match ir.control_kind(control) {
                ControlKind::Loop => ir.role(block) != BlockRole::Initializer,
                _ => ir.incoming(start).len() > 1,
            };
            if edges_meet && self.changes_in(control) || self.merges.contains_key(&(start, None)) {
                return self.merged(start, None);
            }
            climbed.push(block);
            instruction = ir.control_instruction(control);
            if let Some(state) = self.dispatched(instruction, block) {
                return state;
            }
        }
        StateId::ENTRY
    }

    fn writes_before(&self, time: Time) -> usize {
        self.writes.partition_point(|write| write.time < time)
    }

    fn changes_in(&self, control: ControlId) -> bool {
        let scopes = &self.flow.scopes;
        let first = self.writes_before(scopes.time(self.ir.control_instruction(control)));
        let first = self.writes.get(first);
        first.is_some_and(|write| scopes.control_encloses(self.ir, control, write.time))
    }

    fn written(&mut self, position: usize) -> StateId {
        let Timed { write: Write { instruction, replaces }, state, .. } =
            &mut self.writes[position];
        *state.get_or_insert_with(|| {
            let state =
                self.states.push(State::Written { instruction: *instruction, before: None });
            self.pending.extend((!*replaces).then_some((state, Pending::Before(*instruction))));
            state
        })
    }

    fn merged(&mut self, target: Target, choice: Option<Choice>) -> StateId {
        *self.merges.entry((target, choice)).or_insert_with(|| {
            let state = self.states.push(State::Merged { target, inputs: Vec::new() });
            self.pending.push_back((state, Pending::Inputs(target, choice)));
            state
        })
    }

    fn inputs(&mut self, target: Target, choice: Option<Choice>) -> Vec<(Option<EdgeId>, StateId)> {
        let ir = self.ir;
        self.cost += ir.incoming(target).len();
        let mut inputs: Vec<_> = (ir.incoming(target).iter())
            .filter_map(|&edge| Some((Some(edge), self.along(edge, choice)?)))
            .collect();
        let looped = ir.control_of(target).and_then(|control| ir.as_loop(control));
        if let Some(looped) = looped.filter(|looped| target == Target::Block(looped.body))
            && ir.blocks(looped.control)[0] == looped.body
        {
            inputs.push((None, self.find(ir.control_instruction(looped.control))));
        }
        inputs
    }

    /// The state on an edge. None if the edge chooses another case.
    fn along(&mut self, edge: EdgeId, choice: Option<Choice>) -> Option<StateId> {
        let (ir, from) = (self.ir, self.ir.origin(edge));
        let Some(Choice { selector, case }) = choice else { return Some(self.find(from)) };
        let passed = ir.value(ir.arguments(edge)[ir.as_receiver(selector)?.1]);
        if ir.integer(passed).is_none() {
            return Some(self.chosen(passed, case, from).unwrap_or_else(|| self.find(from)));
        }
        let (own, is_default) = ir.selectors(case);
        let cases = ir.blocks(ir.control_of(Target::Block(case))?);
        let is_listed = || cases.iter().any(|&other| ir.selectors(other).0.contains(&passed));
        self.cost += if is_default { cases.len() } else { 0 };
        (own.contains(&passed) || is_default && !is_listed()).then(|| self.find(from))
    }

    /// The state at the start of a case, if `switch` chooses among the entries of a cycle.
    fn dispatched(&mut self, switch: InstructionId, case: BlockId) -> Option<StateId> {
        let ir = self.ir;
        let is_dispatch = self.follows_selectors
            && ir.origins.instructions[switch].added == Some(Added::Dispatch)
            && ir.incoming(Target::Block(case)).len() == 1
            && ir.role(case) == BlockRole::Case;
        self.chosen(ir.operand_value(switch, 0).filter(|_| is_dispatch)?, case, switch)
    }

    /// The state at `user` on the paths where `selector` chooses `case`, if nothing is written
    /// since the selector arrived. Entries times edges is quadratic, so it gives up in the end.
    fn chosen(&mut self, selector: ValueId, case: BlockId, user: InstructionId) -> Option<StateId> {
        let (selector, scopes) = (self.ir.original(selector), &self.flow.scopes);
        let (target, _) = self.ir.as_receiver(selector)?;
        let is_direct =
            self.writes_before(scopes.arrival(target)) == self.writes_before(scopes.time(user));
        (is_direct && self.cost < limits::ARGUMENTS)
            .then(|| self.merged(target, Some(Choice { selector, case })))
    }

    /// For each state, the one that can stand for it. A merge is needless if every edge brings the
    /// same state, and that was there before. This happens where the writes inside a control lie
    /// on paths that leave it another way.
    pub fn without_needless_merges(&self) -> PrimaryMap<StateId, StateId> {
        let mut same: PrimaryMap<StateId, StateId> = self.states.keys().collect();
        let mut readers: SecondaryMap<StateId, SmallVec<[StateId; 2]>> = SecondaryMap::new();
        let (mut queue, mut queued) = (VecDeque::new(), EntitySet::new());
        for (state, data) in self.states.iter().rev() {
            if let State::Merged { .. } = data {
                data.inputs().for_each(|input| readers[input].push(state));
                queue.push_back(state);
                queued.insert(state);
            }
        }
        while let Some(state) = queue.pop_front() {
            queued.remove(state);
            let Some(only) = self.only_input(state, &mut same) else { continue };
            same[state] = only;
            let mut affected = std::mem::take(&mut readers[state]);
            queue.extend(affected.iter().filter(|&&reader| queued.insert(reader)));
            if affected.len() > readers[only].len() {
                std::mem::swap(&mut affected, &mut readers[only]);
            }
            readers[only].extend(affected);
        }
        self.states.keys().for_each(|state| _ = resolve(&mut same, state));
        same
    }

    fn only_input(
        &self,
        state: StateId,
        same: &mut PrimaryMap<StateId, StateId>,
    ) -> Option<StateId> {
        let (ir, scopes) = (self.ir, &self.flow.scopes);
        let State::Merged { target, .. } = self.states[state] else { return None };
        if same[state] != state {
            return None;
        }
        let mut only = StateId::UNREACHED;
        for input in self.states[state].inputs() {
            let input = resolve(same, input);
            if ![state, only, StateId::UNREACHED].contains(&input)
                && std::mem::replace(&mut only, input) != StateId::UNREACHED
            {
                return None;
            }
        }
        let made = match self.states[only] {
            State::Written { instruction, .. } => {
                (ir.block_of(instruction)?, scopes.time(instruction))
            }
            State::Merged { target: earlier, .. } => {
                (ir.block_at(earlier)?, scopes.arrival(earlier))
            }
            State::Entry | State::Unreached => return Some(only),
        };
        scopes.sees(ir, made, scopes.arrival(target) + 1).then_some(only)
    }
}

/// Follows `same` to its end, and points every step of the way there.
fn resolve(same: &mut PrimaryMap<StateId, StateId>, mut state: StateId) -> StateId {
    let mut end = state;
    while same[end] != end {
        end = same[end];
    }
    while state != end {
        state = std::mem::replace(&mut same[state], end);
    }
    end
}
