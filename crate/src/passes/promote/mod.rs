//! `promote-vars`: a variable whose address does not escape becomes values.
//!
//! Its stores travel as arguments, results and parameters, as phis do. The work is in three steps:
//! [`survey`] finds a variable's loads and stores, [`states`] finds what each load sees, and
//! [`rewrite`] changes the IR. Running the pass again changes nothing.

mod rewrite;
mod states;
mod survey;

use cranelift_entity::PrimaryMap;

use smallvec::SmallVec;

pub(crate) use survey::{Obstacle, Reason, Survey};

use self::states::{State, StateId, States};
use crate::ir::{InstructionId, Module, Scopes, TooManyArguments, TypeId, ValueId};

#[derive(Default)]
pub(crate) struct Promotion {
    pub has_run: bool,
    pub variables: Vec<Variable>,
}

/// A variable that can be promoted, or has been.
pub(crate) struct Variable {
    declaration: InstructionId,
    pub pointer: ValueId,
    pub ty: TypeId,
    /// What it holds before any store.
    pub initializer: ValueId,
    /// In the order of the text.
    pub stores: Vec<Transfer>,
    pub loads: Vec<Transfer>,
    /// The instructions that make pointers into it.
    pub chains: Vec<InstructionId>,
    /// The receivers and inserts that hold it now.
    pub values: Vec<ValueId>,
    states: PrimaryMap<StateId, State>,
}

/// A load or a store.
pub(crate) struct Transfer {
    pub instruction: InstructionId,
    /// The indices of the component. Empty for the whole variable.
    pub path: SmallVec<[u32; 4]>,
    /// The value that is stored, or the load's result.
    pub value: ValueId,
    /// What stands for the result of a load that was removed.
    pub replacement: Option<ValueId>,
    /// The state that a load reads, or that a store makes if anything reads it.
    state: Option<StateId>,
}

pub(super) fn run(module: &mut Module, promotion: &mut Promotion) -> Result<(), TooManyArguments> {
    let scopes = Scopes::new(module);
    let (survey, mut states) = (Survey::new(module, &scopes), States::new(module, &scopes));
    let mut variables = Vec::new();
    for mut variable in survey.promotable() {
        states.find(&mut variable)?;
        variables.push(variable);
    }
    rewrite::rewrite(module, &mut variables)?;
    promotion.variables.append(&mut variables);
    promotion.has_run = true;
    Ok(())
}
