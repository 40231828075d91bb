//! The record of each promoted variable, which routes and traces read after the pass.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Event, Identity, InstructionId, Module, OperandId, TypeId, ValueId};

#[derive(Default)]
pub(crate) struct Promotion {
    pub has_run: bool,
    pub variables: Vec<Variable>,
    /// The declarations that stay only because of the limit on arguments, in the order of the text.
    pub too_costly: Vec<InstructionId>,
}

impl Promotion {
    /// Takes account of another pass, which may have removed or copied what holds a variable.
    pub fn follow_edits(&mut self, ir: &Module) {
        let mut holders = FxHashMap::default();
        for variable in &mut self.variables {
            variable
                .values
                .retain(|&value| ir.is_present(value) && ir.as_receiver(value).is_none());
            for load in &mut variable.loads {
                load.replacement = load.replacement.map(|value| ir.origins.heir(value));
            }
            for store in &mut variable.stores {
                store.value = ir.origins.heir(store.value);
            }
            if let Some(Identity::Is(subject)) = ir.origins.values[variable.pointer] {
                holders.insert(subject, &mut variable.values);
            }
        }
        for &receiver in ir.walk_all().filter_map(Event::target).flat_map(|it| ir.receivers(it)) {
            if let Some(Identity::Holds(subject)) = ir.origins.values[receiver]
                && let Some(values) = holders.get_mut(&subject)
            {
                values.push(receiver);
            }
        }
    }
}

/// A variable that can be promoted, or has been.
pub(crate) struct Variable {
    pub declaration: InstructionId,
    pub pointer: ValueId,
    pub ty: TypeId,
    /// What it holds before any store.
    pub initializer: ValueId,
    /// In the order of the text.
    pub stores: Vec<Transfer>,
    pub loads: Vec<Transfer>,
    /// The instructions that make pointers into it.
    pub chains: Vec<InstructionId>,
    /// How many passes ran before the one that took it.
    pub pass: usize,
    /// The receivers and inserts that hold it now.
    pub values: Vec<ValueId>,
    /// The arguments that carry it, and the operands of inserts and extracts that have all of it.
    pub operands: Vec<(OperandId, Held)>,
}

/// What a promoted variable holds at some point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Held {
    Initial,
    /// No path leads there.
    Unreached,
    /// What it does after the store at this position among its own.
    Stored(usize),
    /// A receiver, where edges bring different values.
    Merged(ValueId),
}

/// A load or a store.
pub(crate) struct Transfer {
    pub instruction: InstructionId,
    pub is_store: bool,
    /// The indices of the component. Empty for the whole variable.
    pub path: SmallVec<[u32; 4]>,
    /// The value that is stored, or the load's result.
    pub value: ValueId,
    /// What stands for the result of a load that was removed.
    pub replacement: Option<ValueId>,
    /// What a load reads, or what a store that has become an insert adds to.
    pub before: Option<Held>,
}
