//! Gives the values in each copy of a function names of their own, such as `%sum_2nd`, so that
//! each has its own route. The function itself, or the call that takes its body, is the first.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::ir::{Copies, FunctionId, Identity, Instance, Module, Subject};
use crate::sort::SharedSort;

pub(super) struct Instances {
    copies: SecondaryMap<FunctionId, u32>,
    taken: FxHashSet<String>,
}

impl Instances {
    pub fn new(ir: &Module) -> Self {
        let modules = ir.origins.assembly.iter().map(|assembly| &assembly.module);
        let ids = modules.flat_map(|module| module.ids.keys().map(|id| module.name(id)));
        let names = ids.chain(ir.origins.instances.iter().map(|instance| &instance.name[..]));
        let taken =
            names.filter(|name| ["st", "nd", "rd", "th", "_"].iter().any(|it| name.ends_with(it)));
        Self { copies: SecondaryMap::with_default(1), taken: taken.map(String::from).collect() }
    }

    /// `first` is the number of instructions that there were before this copy was made.
    pub fn name(&mut self, ir: &mut Module, function: FunctionId, copies: &Copies, first: usize) {
        self.copies[function] += 1;
        let (number, origins) = (self.copies[function], &mut ir.origins);
        for instruction in ir.instructions.keys().skip(first) {
            origins.copies[instruction] = number;
        }
        let Some(assembly) = origins.assembly.clone() else { return };
        let mut pairs: Vec<_> =
            copies.values.iter().map(|(&original, &copy)| (original, copy)).collect();
        pairs.shared_sort();
        for (original, value) in pairs {
            // A parameter's entry is its argument, which is no copy of it.
            if let Some(Identity::Is(subject)) = origins.values[original]
                && origins.values[value] == Some(Identity::Holds(subject))
                && let Some(id) = origins.id_of(subject)
            {
                let mut name = format!("{}_{}", assembly.module.name(id), ordinal(number));
                while self.taken.contains(&name) {
                    name.push('_');
                }
                origins.values[value] =
                    Some(Identity::Is(Subject::Instance(origins.instances.len() as u32)));
                origins.instances.push(Instance { name, id, value });
            }
        }
    }
}

fn ordinal(number: u32) -> String {
    let ending = match (number % 10, number % 100 / 10) {
        (_, 1) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}
