//! Gives each state of a variable a value, and takes the variable out of the IR.
//!
//! A load or store of a component turns into an extract or an insert in place, so it keeps its
//! handle and, with that, its name and its link to the assembly.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::states::{State, StateId};
use super::survey::is_local_address;
use super::{Transfer, Variable};
use crate::ir::{EdgeId, Kind, Module, Operation, Target, TooManyArguments, ValueId};
use crate::limits;
use crate::spirv::{Decoration, Op};

/// What stands for the result of each load of a whole variable, which may be another such result.
type Replacements = SecondaryMap<ValueId, PackedOption<ValueId>>;

pub(super) fn rewrite(
    module: &mut Module,
    variables: &mut [Variable],
) -> Result<(), TooManyArguments> {
    let mut replacements = Replacements::new();
    for variable in variables.iter_mut() {
        let values = make_values(module, variable);
        connect(module, variable, &values)?;
        for load in &variable.loads {
            let Some(whole) = load.state.and_then(|state| values[state].expand()) else { continue };
            if load.path.is_empty() {
                replacements[load.value] = whole.into();
            } else {
                turn_into_extract(module, load, whole);
            }
        }
        let is_insert = |store: &&Transfer| store.state.is_some() && !store.path.is_empty();
        let stores =
            variable.stores.iter().filter(|store| !is_insert(store)).map(|store| store.instruction);
        for instruction in
            stores.chain(variable.chains.iter().copied()).chain([variable.declaration])
        {
            module.remove_operation(instruction);
        }
    }
    for load in variables
        .iter_mut()
        .flat_map(|variable| &mut variable.loads)
        .filter(|load| load.path.is_empty())
    {
        let value = resolve(&mut replacements, load.value);
        replace_load(module, load, value);
    }
    for variable in variables {
        variable
            .stores
            .iter_mut()
            .for_each(|store| store.value = resolve(&mut replacements, store.value));
    }
    Ok(())
}

fn make_values(
    module: &mut Module,
    variable: &mut Variable,
) -> SecondaryMap<StateId, PackedOption<ValueId>> {
    let mut values: SecondaryMap<StateId, PackedOption<ValueId>> = SecondaryMap::new();
    for (id, state) in &variable.states {
        match *state {
            State::Initial => values[id] = variable.initializer.into(),
            State::Unreached => values[id] = module.undef(variable.ty).into(),
            State::Stored { store, before: None } => {
                values[id] = variable.stores[store].value.into()
            }
            State::Stored { store, .. } => {
                values[id] =
                    module.add_result(variable.stores[store].instruction, variable.ty).into();
                variable.values.extend(values[id].expand());
            }
            State::Merged { target, .. } => {
                values[id] = module.add_receiver(target, variable.ty).into();
                variable.values.extend(values[id].expand());
            }
            State::Same(_) => {}
        }
    }
    for (id, state) in &variable.states {
        if let State::Same(other) = *state {
            values[id] = values[other];
        }
    }
    variable.values.iter().for_each(|&value| module.origins.inherit(value, variable.pointer));
    values
}

/// Gives each insert its operands, and each edge to a merge its argument.
fn connect(
    module: &mut Module,
    variable: &mut Variable,
    values: &SecondaryMap<StateId, PackedOption<ValueId>>,
) -> Result<(), TooManyArguments> {
    for state in variable.states.values_mut() {
        match state {
            &mut State::Stored { store, before: Some(before) } => {
                turn_into_insert(module, &variable.stores[store], values[before].unwrap());
            }
            State::Merged { target, inputs } => {
                for (edge, input) in inputs {
                    let edge = *edge.get_or_insert_with(|| entry_edge(module, *target));
                    module.add_argument(edge, values[*input].unwrap());
                }
                if module.argument_count() > limits::ARGUMENTS {
                    return Err(TooManyArguments { target: *target });
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn entry_edge(module: &mut Module, body: Target) -> EdgeId {
    let looped = module.control_of(body).and_then(|control| module.as_loop(control));
    module.entry_edge(looped.expect("only a loop's body has an input with no edge"))
}

fn turn_into_extract(module: &mut Module, load: &Transfer, whole: ValueId) {
    let indices = load.path.iter().map(|&index| module.u32(index));
    let operands: Vec<_> = std::iter::once(whole).chain(indices).collect();
    module.restate(load.instruction, Op::CompositeExtract.into(), &operands);
}

fn turn_into_insert(module: &mut Module, store: &Transfer, whole: ValueId) {
    let indices = store.path.iter().map(|&index| module.number(index.into()));
    let operands: Vec<_> = [store.value, whole].into_iter().chain(indices).collect();
    module.restate(store.instruction, Op::CompositeInsert.into(), &operands);
}

/// A loaded index of another variable becomes a `let` even if it is constant. The module indexes
/// that variable at run time, so it stays, and it must not look otherwise to a second run.
/// So does a load with a decoration such as NonUniform, which holds for its own uses only.
fn replace_load(module: &mut Module, load: &mut Transfer, value: ValueId) {
    let is_index = |user| {
        let base = module.operand_value(user, 0).filter(|&base| is_local_address(module, base));
        module.kind(user) == Kind::Operation(Operation::Access) && base.is_some()
    };
    let is_constant_index = module.integer(value).is_some()
        && module.uses(load.value).any(|operand| is_index(module.user(operand)));
    let mut decorations = module.decorations(load.value).iter();
    if is_constant_index || decorations.any(|found| !found.is(Decoration::RelaxedPrecision)) {
        return module.restate(load.instruction, Op::CopyObject.into(), &[value]);
    }
    module.replace_value(load.value, value);
    module.remove_operation(load.instruction);
    load.replacement = Some(value);
}

/// Follows replacements to their end, and points every step of the way there.
fn resolve(replacements: &mut Replacements, mut value: ValueId) -> ValueId {
    let end = std::iter::successors(Some(value), |&value| replacements[value].expand())
        .last()
        .unwrap_or(value);
    while value != end {
        value = std::mem::replace(&mut replacements[value], end.into()).unwrap();
    }
    end
}
