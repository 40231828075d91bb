//! Gives each state of a variable a value, and takes the variable out of the IR.
//!
//! A load or store of a component turns into an extract or an insert in place, so it keeps its
//! handle and, with that, its name and its link to the assembly.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::survey::is_local_address;
use super::variables::{Held, Transfer, Variable};
use crate::dataflow::{State, StateId};
use crate::ir::{EdgeId, Kind, Module, Operation, Target, ValueId};
use crate::spirv::{Decoration, Op};

/// What stands for the result of each load of a whole variable, which may be another such result.
type Replacements = SecondaryMap<ValueId, PackedOption<ValueId>>;

/// What each state of a variable is, and the value that it has.
type Values = SecondaryMap<StateId, Option<(Held, ValueId)>>;

pub(super) fn rewrite(module: &mut Module, plans: Vec<Plan>) -> Vec<Variable> {
    let mut replacements = Replacements::new();
    let mut variables = Vec::new();
    for mut plan in plans {
        let values = make_values(module, &mut plan);
        connect(module, &mut plan, &values);
        let Plan { mut variable, same, loads, .. } = plan;
        for (load, state) in variable.loads.iter_mut().zip(loads) {
            let Some((held, whole)) = values[same[state]] else { continue };
            load.before = Some(held);
            if load.path.is_empty() {
                replacements[load.value] = whole.into();
            } else {
                turn_into_extract(module, load, whole);
                variable.operands.push((module.stated(load.instruction)[0], held));
            }
        }
        let stores = variable.stores.iter().filter(|store| store.before.is_none());
        let stores = stores.map(|store| store.instruction);
        for instruction in
            stores.chain(variable.chains.iter().copied()).chain([variable.declaration])
        {
            module.remove_operation(instruction);
        }
        variables.push(variable);
    }
    let loads = variables.iter_mut().flat_map(|variable| &mut variable.loads);
    for load in loads.filter(|load| load.path.is_empty()) {
        let value = resolve(&mut replacements, load.value);
        replace_load(module, load, value);
    }
    for store in variables.iter_mut().flat_map(|variable| &mut variable.stores) {
        // A load that has stayed as a `let` is still what was stored.
        store.value = module.origins.replacements[store.value].expand().unwrap_or(store.value);
    }
    variables
}

fn make_values(module: &mut Module, plan: &mut Plan) -> Values {
    let (variable, mut values, mut made) = (&plan.variable, Values::new(), Vec::new());
    let stores = variable.stores.iter().enumerate();
    let positions: FxHashMap<_, _> = stores.map(|(at, store)| (store.instruction, at)).collect();
    for (id, state) in plan.needed() {
        values[id] = Some(match *state {
            State::Entry => (Held::Initial, variable.initializer),
            State::Unreached => (Held::Unreached, module.undef(variable.ty)),
            State::Written { instruction, before: None } => {
                let store = positions[&instruction];
                (Held::Stored(store), variable.stores[store].value)
            }
            State::Written { instruction, .. } => {
                let insert = module.add_result(instruction, variable.ty);
                made.push(insert);
                (Held::Stored(positions[&instruction]), insert)
            }
            State::Merged { target, .. } => {
                let receiver = module.add_receiver(target, variable.ty);
                made.push(receiver);
                (Held::Merged(receiver), receiver)
            }
        });
    }
    made.iter().for_each(|&value| module.origins.inherit(value, variable.pointer));
    plan.variable.values = made;
    values
}

/// Gives each insert its operands, and each edge to a merge its argument.
fn connect(module: &mut Module, Plan { variable, states, same, .. }: &mut Plan, values: &Values) {
    let value = |state: StateId| values[same[state]].expect("a state that is needed has a value");
    for (id, state) in states.iter().filter(|&(id, _)| same[id] == id) {
        match (state, value(id).0) {
            (&State::Written { before: Some(before), .. }, Held::Stored(store)) => {
                let (store, (held, whole)) = (&mut variable.stores[store], value(before));
                turn_into_insert(module, store, whole);
                store.before = Some(held);
                variable.operands.push((module.stated(store.instruction)[1], held));
            }
            (State::Merged { target, inputs }, _) => {
                for &(edge, input) in inputs {
                    let (held, passed) = value(input);
                    let edge = edge.unwrap_or_else(|| entry_edge(module, *target));
                    variable.operands.push((module.add_argument(edge, passed), held));
                }
            }
            _ => {}
        }
    }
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
