//! Finds the state of a variable that each of its loads sees, without changing the IR, and leaves
//! out the costliest variables if all together would pass the limit on arguments.

use std::collections::BTreeMap;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashSet;

use super::variables::Variable;
use crate::dataflow::{Flow, History, State, StateId, Write};
use crate::ir::{InstructionId, Module};
use crate::limits;
use crate::sort::SharedSort;

/// Merges that turn out to be needless take time too.
const MOST_STEPS: usize = 16 * limits::ARGUMENTS;

pub(super) struct Plan {
    pub variable: Variable,
    pub states: PrimaryMap<StateId, State>,
    /// The state that stands for each: itself, unless it is a needless merge.
    pub same: PrimaryMap<StateId, StateId>,
    /// The state that each load reads.
    pub loads: Vec<StateId>,
}

impl Plan {
    /// Adds the work that it took to `steps`.
    fn new(module: &Module, flow: &Flow, variable: Variable, steps: &mut usize) -> Self {
        let writes = (variable.stores.iter())
            .map(|store| Write { instruction: store.instruction, replaces: store.path.is_empty() });
        let mut history = History::new(module, flow, writes);
        let loads = variable.loads.iter().map(|load| history.before(load.instruction)).collect();
        *steps += history.cost;
        Self { variable, same: history.without_needless_merges(), states: history.states, loads }
    }

    pub fn needed(&self) -> impl Iterator<Item = (StateId, &State)> {
        self.states.iter().filter(|&(id, _)| self.same[id] == id)
    }

    fn arguments(&self) -> usize {
        let merges = self.needed().filter(|(_, state)| matches!(state, State::Merged { .. }));
        merges.map(|(_, state)| state.inputs().count()).sum()
    }
}

/// The plans that fit, and the declarations of the other variables, both in the order of the text.
pub(super) fn affordable(
    module: &Module,
    flow: &Flow,
    variables: Vec<Variable>,
    refused: &[InstructionId],
) -> (Vec<Plan>, Vec<InstructionId>) {
    let refused: FxHashSet<_> = refused.iter().copied().collect();
    let mut room = limits::ARGUMENTS.saturating_sub(module.argument_count());
    let (mut plans, mut left, mut arguments, mut steps) = (BTreeMap::new(), Vec::new(), 0, 0);
    let mut is_short = false;
    for variable in variables {
        if steps > MOST_STEPS || refused.contains(&variable.declaration) {
            left.push(variable.declaration);
            continue;
        }
        let time = flow.scopes.time(variable.declaration);
        let plan = Plan::new(module, flow, variable, &mut steps);
        arguments += plan.arguments();
        plans.insert((plan.arguments(), time), plan);
        // Once not all fit, half the room is kept for propagation, which comes after.
        if arguments > room && !is_short {
            (room, is_short) = (room / 2, true);
        }
        while arguments > room
            && let Some(((cost, _), plan)) = plans.pop_last()
        {
            arguments -= cost;
            left.push(plan.variable.declaration);
        }
    }
    let mut plans: Vec<_> = plans.into_values().collect();
    plans.shared_sort_by_key(|plan| flow.scopes.time(plan.variable.declaration));
    left.shared_sort_by_key(|&declaration| flow.scopes.time(declaration));
    (plans, left)
}
