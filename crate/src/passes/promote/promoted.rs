//! Finds what `promote-vars` has made of an instruction or a value, and the way between a store
//! and a load.

use rustc_hash::{FxHashMap, FxHashSet};

use super::variables::{Held, Promotion, Transfer, Variable};
use crate::dataflow::Way;
use crate::ir::{InstructionId, Module, OperandId, ValueId};

/// An index of a [`Promotion`]. Variables go by their positions in that.
#[derive(Default)]
pub(crate) struct Promoted {
    /// Each pointer into a variable, and each value that holds it, which is marked.
    values: FxHashMap<ValueId, (usize, bool)>,
    /// Each load and store, which is marked, with its position among those.
    transfers: FxHashMap<InstructionId, (usize, bool, usize)>,
    operands: FxHashMap<OperandId, (usize, Held)>,
    /// The stores that were removed, by what they store.
    stores: FxHashMap<ValueId, Vec<InstructionId>>,
}

impl Promoted {
    pub fn new(ir: &Module, promotion: &Promotion) -> Self {
        let mut index = Self::default();
        for (at, variable) in promotion.variables.iter().enumerate() {
            let chains = variable.chains.iter().map(|&chain| ir.results(chain)[0]);
            index.values.extend(chains.chain([variable.pointer]).map(|it| (it, (at, false))));
            index.values.extend(variable.values.iter().map(|&value| (value, (at, true))));
            index.operands.extend(variable.operands.iter().map(|&(it, held)| (it, (at, held))));
            for transfers in [&variable.stores, &variable.loads] {
                for (position, transfer) in transfers.iter().enumerate() {
                    index.transfers.insert(transfer.instruction, (at, transfer.is_store, position));
                    if transfer.is_store && ir.block_of(transfer.instruction).is_none() {
                        index.stores.entry(transfer.value).or_default().push(transfer.instruction);
                    }
                }
            }
        }
        index
    }

    /// The variable that a value holds or points into.
    pub fn variable<'a>(&self, promotion: &'a Promotion, value: ValueId) -> Option<&'a Variable> {
        Some(&promotion.variables[self.values.get(&value)?.0])
    }

    /// Whether a value is a receiver or an insert that the pass has made.
    pub fn holds(&self, value: ValueId) -> bool {
        self.values.get(&value).is_some_and(|&(_, holds)| holds)
    }

    pub fn transfer<'a>(
        &self,
        promotion: &'a Promotion,
        instruction: InstructionId,
    ) -> Option<(&'a Variable, &'a Transfer)> {
        let &(variable, is_store, position) = self.transfers.get(&instruction)?;
        let variable = &promotion.variables[variable];
        Some((variable, &if is_store { &variable.stores } else { &variable.loads }[position]))
    }

    /// The variable that the pass has put into an operand, and what that holds there.
    pub fn held<'a>(
        &self,
        promotion: &'a Promotion,
        operand: OperandId,
    ) -> Option<(&'a Variable, Held)> {
        self.operands.get(&operand).map(|&(at, held)| (&promotion.variables[at], held))
    }

    pub fn stores_of(&self, value: ValueId) -> &[InstructionId] {
        self.stores.get(&value).map_or(&[], Vec::as_slice)
    }

    /// The arguments that carry a variable from some stores, and perhaps its initializer, to some
    /// loads. A store to all of the component that `selected` loads or stores ends a way.
    pub fn way(
        &self,
        ir: &Module,
        promotion: &Promotion,
        selected: InstructionId,
        (stores, initializer): (&[InstructionId], bool),
        loads: &[InstructionId],
    ) -> Way {
        let Some((variable, selected)) = self.transfer(promotion, selected) else {
            return Way::default();
        };
        let mut later = FxHashMap::<Held, Vec<(Held, Option<OperandId>)>>::default();
        let loads = loads.iter().filter_map(|&load| self.transfer(promotion, load)?.1.before);
        let (mut work, mut seen) = (Vec::from_iter(loads), FxHashSet::default());
        while let Some(held) = work.pop() {
            let mut link = |earlier, argument| {
                later.entry(earlier).or_default().push((held, argument));
                work.push(earlier);
            };
            match held {
                _ if !seen.insert(held) => {}
                // A later pass may have replaced a receiver, or put another on the way to it.
                Held::Merged(receiver)
                    if let Some(heir) = ir.origins.replacements[receiver].expand() =>
                {
                    link(Held::Merged(heir), None)
                }
                Held::Merged(receiver) => ir.inputs(receiver).for_each(|argument| {
                    let passed = Held::Merged(ir.original(ir.value(argument)));
                    link(self.operands.get(&argument).map_or(passed, |it| it.1), Some(argument))
                }),
                Held::Stored(store) if !selected.path.starts_with(&variable.stores[store].path) => {
                    variable.stores[store].before.into_iter().for_each(|it| link(it, None));
                }
                _ => {}
            }
        }
        let stores = stores.iter().filter_map(|store| self.transfers.get(store));
        work.extend(stores.map(|&(.., position)| Held::Stored(position)));
        work.extend(initializer.then_some(Held::Initial));
        let mut arguments = Vec::new();
        while let Some(held) = work.pop() {
            for (next, argument) in later.remove(&held).unwrap_or_default() {
                arguments.extend(argument);
                work.push(next);
            }
        }
        Way::of_arguments(ir, &arguments)
    }
}

impl Variable {
    /// Every argument that carries it.
    pub fn whole_way(&self, ir: &Module) -> Way {
        let arguments = self.values.iter().flat_map(|&value| ir.inputs(value));
        Way::of_arguments(ir, &arguments.collect::<Vec<_>>())
    }
}
