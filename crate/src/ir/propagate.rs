//! Carries values out of the controls that define them.
//!
//! Runs once the tree is built and the passes are done. Afterwards every operand is visible where
//! it is used. It adds results, parameters and arguments, and no instruction.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Time;
use super::{BlockId, BlockRole, Dominance, Event, Module, OperandId, Scopes, Target, ValueId};
use crate::limits;
use crate::sort::SharedSort;

/// The terminators of a module would need more than two million arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooManyArguments {
    /// Where the value that passed the limit was to arrive.
    pub target: Target,
}

impl fmt::Display for TooManyArguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&limits::too_many_arguments())
    }
}

impl std::error::Error for TooManyArguments {}

impl Module {
    /// Makes every operand visible. A value that is used outside the control that defines it
    /// becomes a result of that control, passed on every exit. A use that its definition cannot
    /// reach, which takes dead code, becomes `undef`.
    ///
    /// # Errors
    ///
    /// If that takes too many arguments. The module is then only partly done.
    pub fn propagate(&mut self) -> Result<(), TooManyArguments> {
        let scopes = Scopes::new(self);
        let mut hidden = Vec::new();
        for (operand, data) in &self.operands {
            let time = scopes.time(data.user);
            // The arena also has the hidden operands, and those that a pass took out.
            if !scopes.is_visible(self, data.value, time) && self.is_in_use(operand) {
                hidden.push(operand);
            }
        }
        hidden.shared_sort_by_key(|&operand| {
            // An instruction's edges were made in the order of the text, after its operands.
            (scopes.time(self.user(operand)), self.edge_of(operand))
        });
        // The last is taken first, so each new argument is settled before the next use in the text.
        hidden.reverse();
        let mut propagation =
            Propagation { module: self, scopes, hidden, receivers: FxHashMap::default() };
        while let Some(operand) = propagation.hidden.pop() {
            propagation.bring_to(operand)?;
        }
        Ok(())
    }

    /// Undoes propagation: a receiver that only carries a value gives way to that value. One that
    /// gets different values from the edges that can be taken stays, as a phi.
    pub(crate) fn withdraw(&mut self) {
        if self.carried.values().all(|original| original.is_none()) {
            return;
        }
        let dominance = Dominance::new(self);
        for target in self.walk_all().filter_map(Event::target).collect::<Vec<_>>() {
            let mut withdrawn = FxHashSet::default();
            for receiver in self.receivers(target).to_vec() {
                let Some(original) = self.carried[receiver].take() else { continue };
                let taken = self.inputs(receiver).filter(|&it| dominance.reaches(self.user(it)));
                let inputs: Vec<_> = taken.map(|input| self.value(input)).collect();
                let first = inputs.first().copied().unwrap_or(original);
                if inputs.iter().all(|&input| input == first) {
                    self.replace_all_uses_with(receiver, first);
                    withdrawn.insert(receiver);
                } else {
                    self.origins.inherit(receiver, original);
                }
            }
            self.retain_receivers(target, |receiver| !withdrawn.contains(&receiver));
        }
    }
}

struct Propagation<'a> {
    module: &'a mut Module,
    scopes: Scopes,
    /// The operands whose value is not visible.
    hidden: Vec<OperandId>,
    /// There is one receiver for each value and target, however many uses.
    receivers: FxHashMap<(ValueId, Target), ValueId>,
}

impl Propagation<'_> {
    fn bring_to(&mut self, operand: OperandId) -> Result<(), TooManyArguments> {
        let value = self.module.value(operand);
        let visible = match self.last_stop(value, self.scopes.time(self.module.user(operand))) {
            Some(target) => self.carry_to(value, target)?,
            None => self.module.undef(self.module.type_of(value)),
        };
        self.module.repoint(operand, visible);
        Ok(())
    }

    /// Where `value` has to arrive to be seen at `time`: after the outermost control that encloses
    /// the definition and not the use, or in a continuing block. None if no path leads there.
    fn last_stop(&self, value: ValueId, time: Time) -> Option<Target> {
        let (module, scopes) = (&*self.module, &self.scopes);
        let (block, _) = scopes.definition(module, value)?;
        let owner = |block: BlockId| module.control_of(Target::Block(block));
        let is_left = |block| {
            owner(block).is_some_and(|control| scopes.arrival(Target::After(control)) < time)
        };
        if !is_left(block) {
            return None;
        }
        let outermost = scopes.outermost(block, is_left);
        let (after, around) = (Target::After(owner(outermost)?), scopes.parent(outermost)?);
        match module.role(around) {
            _ if scopes.encloses(around, time) => Some(after),
            BlockRole::Initializer => Some(after),
            BlockRole::Body => {
                module.block_with_role(owner(around)?, BlockRole::Continuing).map(Target::Block)
            }
            _ => None,
        }
    }

    /// Gives `target` a receiver that holds `value`, passed on every edge that leads there.
    fn carry_to(&mut self, value: ValueId, target: Target) -> Result<ValueId, TooManyArguments> {
        if let Some(&receiver) = self.receivers.get(&(value, target)) {
            return Ok(receiver);
        }
        let edges = self.module.incoming(target).len();
        if self.module.argument_count() + edges > limits::ARGUMENTS {
            return Err(TooManyArguments { target });
        }
        let receiver = self.module.add_receiver(target, self.module.type_of(value));
        self.receivers.insert((value, target), receiver);
        self.module.carried[receiver] = self.module.original(value).into();
        for position in 0..edges {
            let edge = self.module.incoming(target)[position];
            let argument = self.module.add_argument(edge, value);
            if !self.scopes.is_visible(
                self.module,
                value,
                self.scopes.time(self.module.origin(edge)),
            ) {
                self.hidden.push(argument);
            }
        }
        Ok(receiver)
    }
}
