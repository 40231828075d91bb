//! Finds the state of a variable that each of its loads sees, without changing the IR.
//!
//! A state is made only when a load, or a state that a load needs, asks for it. The search skips
//! every control that holds no store. So a control gets a state of its own only where the variable
//! changes inside it and is read afterwards.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Variable;
use crate::ir::{
    BlockId, BlockRole, ControlId, ControlKind, EdgeId, Event, InstructionId, Module, Scopes,
    Target, Time, TooManyArguments,
};
use crate::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct StateId(u32);
entity_impl!(StateId, "state");

/// Merges that turn out to be needless take time too.
const MOST_INPUTS_TRIED: usize = 8 * limits::ARGUMENTS;

pub(super) const INITIAL: StateId = StateId(0);
pub(super) const UNREACHED: StateId = StateId(1);

pub(super) enum State {
    /// Before any store.
    Initial,
    /// Where no path leads.
    Unreached,
    /// After the store at this place among the variable's. A store to a component has a state before it.
    Stored { store: usize, before: Option<StateId> },
    /// Where edges meet. The input with no edge enters a loop that has no initializer yet.
    Merged { target: Target, inputs: Vec<(Option<EdgeId>, StateId)> },
    /// Edges meet, but all bring this state.
    Same(StateId),
}

pub(super) struct States<'a> {
    module: &'a Module,
    scopes: &'a Scopes,
    /// The instructions that a path from the start of their function reaches.
    live: EntitySet<InstructionId>,
    /// The inputs of all variables' merges so far, and of those that turned out to be needed.
    tried: usize,
    needed: usize,
}

impl<'a> States<'a> {
    pub fn new(module: &'a Module, scopes: &'a Scopes) -> Self {
        let (mut live, mut is_live) = (EntitySet::new(), true);
        for event in module.walk_all() {
            let has_live_edge = |target| {
                module.incoming(target).iter().any(|&edge| live.contains(module.origin(edge)))
            };
            match event {
                Event::Enter(block) => {
                    let control = module.control_of(Target::Block(block));
                    is_live = match module.role(block) {
                        BlockRole::Continuing => has_live_edge(Target::Block(block)),
                        _ => control.is_none_or(|control| {
                            live.contains(module.control_instruction(control))
                        }),
                    }
                }
                Event::Instruction(instruction) if is_live => _ = live.insert(instruction),
                Event::Close(control) => is_live = has_live_edge(Target::After(control)),
                Event::Instruction(_) | Event::Leave(_) => {}
            }
        }
        Self { module, scopes, live, tried: 0, needed: 0 }
    }

    /// Gives each of a variable's loads its state.
    pub fn find(&mut self, variable: &mut Variable) -> Result<(), TooManyArguments> {
        variable.states.extend([State::Initial, State::Unreached]);
        let times =
            variable.stores.iter().map(|store| self.scopes.time(store.instruction)).collect();
        let mut search = Search { states: self, variable, times, merges: FxHashMap::default() };
        for load in 0..search.variable.loads.len() {
            search.variable.loads[load].state =
                Some(search.before(search.variable.loads[load].instruction));
        }
        let mut next = 0;
        while next < search.variable.states.len() {
            search.complete(StateId(next as u32))?;
            next += 1;
        }
        search.drop_needless_merges();
        for state in variable.states.values() {
            if let State::Merged { target, inputs } = state {
                self.needed += inputs.len();
                if self.needed > limits::ARGUMENTS {
                    return Err(TooManyArguments { target: *target });
                }
            }
        }
        Ok(())
    }
}

struct Search<'a, 's> {
    states: &'a mut States<'s>,
    variable: &'a mut Variable,
    /// When each store happens, in order.
    times: Vec<Time>,
    /// The state at each target where it is known.
    merges: FxHashMap<Target, StateId>,
}

impl Search<'_, '_> {
    /// The state just before an instruction.
    fn before(&mut self, instruction: InstructionId) -> StateId {
        if !self.states.live.contains(instruction) {
            return UNREACHED;
        }
        let mut climbed = Vec::new();
        let state = self.climb(instruction, &mut climbed);
        self.merges.extend(climbed.into_iter().map(|block| (Target::Block(block), state)));
        state
    }

    /// Goes out from an instruction to the nearest store or merge. Lists the blocks that start in that state.
    fn climb(&mut self, mut instruction: InstructionId, climbed: &mut Vec<BlockId>) -> StateId {
        let (module, scopes) = (self.states.module, self.states.scopes);
        let owner = |block: BlockId| module.control_of(Target::Block(block));
        while let Some(block) = module.block_of(instruction) {
            let time = scopes.time(instruction);
            let last = self.times.partition_point(|&store| store < time).checked_sub(1);
            if let Some(store) = last.filter(|&store| scopes.encloses(block, self.times[store])) {
                let holder = module
                    .block_of(self.variable.stores[store].instruction)
                    .filter(|&holder| holder != block);
                let control = holder.and_then(|holder| {
                    owner(scopes.outermost(holder, |inner| !scopes.encloses(inner, time)))
                });
                return match control {
                    Some(control) => self.merged(Target::After(control)),
                    None => self.stored(store),
                };
            }
            let is_unchanged =
                |block| owner(block).is_some_and(|control| !self.changes_in(control));
            let block =
                if is_unchanged(block) { scopes.outermost(block, is_unchanged) } else { block };
            let Some(control) = owner(block) else { break };
            let edges_meet = match module.control_kind(control) {
                ControlKind::Loop => module.role(block) != BlockRole::Initializer,
                _ => module.incoming(Target::Block(block)).len() > 1,
            };
            if edges_meet && self.changes_in(control)
                || self.merges.contains_key(&Target::Block(block))
            {
                return self.merged(Target::Block(block));
            }
            climbed.push(block);
            instruction = module.control_instruction(control);
        }
        INITIAL
    }

    fn changes_in(&self, control: ControlId) -> bool {
        let (module, scopes) = (self.states.module, self.states.scopes);
        let start = scopes.time(module.control_instruction(control));
        let first = self.times.get(self.times.partition_point(|&store| store < start));
        first.is_some_and(|&store| scopes.control_encloses(module, control, store))
    }

    fn stored(&mut self, store: usize) -> StateId {
        let Variable { stores, states, .. } = self.variable;
        *stores[store]
            .state
            .get_or_insert_with(|| states.push(State::Stored { store, before: None }))
    }

    fn merged(&mut self, target: Target) -> StateId {
        *self.merges.entry(target).or_insert_with(|| {
            self.variable.states.push(State::Merged { target, inputs: Vec::new() })
        })
    }

    /// Finds the states that a state is made from.
    fn complete(&mut self, state: StateId) -> Result<(), TooManyArguments> {
        let module = self.states.module;
        match self.variable.states[state] {
            State::Stored { store, .. } if !self.variable.stores[store].path.is_empty() => {
                let before = Some(self.before(self.variable.stores[store].instruction));
                self.variable.states[state] = State::Stored { store, before };
            }
            State::Merged { target, .. } => {
                let edges = module.incoming(target).iter();
                let mut inputs: Vec<_> =
                    edges.map(|&edge| (Some(edge), self.before(module.origin(edge)))).collect();
                let looped = module.control_of(target).and_then(|control| module.as_loop(control));
                if let Some(looped) = looped.filter(|looped| target == Target::Block(looped.body))
                    && module.blocks(looped.control)[0] == looped.body
                {
                    inputs.push((None, self.before(module.control_instruction(looped.control))));
                }
                self.states.tried += inputs.len();
                if self.states.tried > MOST_INPUTS_TRIED {
                    return Err(TooManyArguments { target });
                }
                self.variable.states[state] = State::Merged { target, inputs };
            }
            _ => {}
        }
        Ok(())
    }

    /// A merge is needless if every edge brings the same state, and that was there before. This
    /// happens where the stores inside a control lie on paths that leave it another way.
    fn drop_needless_merges(&mut self) {
        let mut readers: SecondaryMap<StateId, SmallVec<[StateId; 2]>> = SecondaryMap::new();
        let (mut queue, mut queued) = (VecDeque::new(), EntitySet::new());
        for (state, data) in self.variable.states.iter().rev() {
            if let State::Merged { inputs, .. } = data {
                inputs.iter().for_each(|&(_, input)| readers[input].push(state));
                queue.push_back(state);
                queued.insert(state);
            }
        }
        while let Some(state) = queue.pop_front() {
            queued.remove(state);
            let Some(only) = self.only_input(state) else { continue };
            self.variable.states[state] = State::Same(only);
            let mut affected = std::mem::take(&mut readers[state]);
            queue.extend(affected.iter().filter(|&&reader| queued.insert(reader)));
            if affected.len() > readers[only].len() {
                std::mem::swap(&mut affected, &mut readers[only]);
            }
            readers[only].extend(affected);
        }
        for state in self.variable.states.keys() {
            self.resolve(state);
        }
    }

    fn only_input(&mut self, state: StateId) -> Option<StateId> {
        let (module, scopes) = (self.states.module, self.states.scopes);
        let State::Merged { target, ref inputs } = self.variable.states[state] else { return None };
        let mut only = UNREACHED;
        for position in 0..inputs.len() {
            let State::Merged { inputs, .. } = &self.variable.states[state] else { break };
            let input = self.resolve(inputs[position].1);
            if ![state, only, UNREACHED].contains(&input)
                && std::mem::replace(&mut only, input) != UNREACHED
            {
                return None;
            }
        }
        let made = match self.variable.states[only] {
            State::Stored { store, .. } => {
                (module.block_of(self.variable.stores[store].instruction)?, self.times[store])
            }
            State::Merged { target: earlier, .. } => {
                (module.block_at(earlier)?, scopes.arrival(earlier))
            }
            _ => return Some(only),
        };
        scopes.sees(module, made, scopes.arrival(target) + 1).then_some(only)
    }

    /// Follows `Same` to its end, and points every step of the way there.
    fn resolve(&mut self, mut state: StateId) -> StateId {
        let mut end = state;
        while let State::Same(next) = self.variable.states[end] {
            end = next;
        }
        while let State::Same(next) = &mut self.variable.states[state] {
            state = std::mem::replace(next, end);
        }
        end
    }
}
