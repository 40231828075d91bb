//! Ids that the IR has no value of their own for: constants, phis with one edge, and the loads
//! that `promote-vars` has removed. Each is another name for a value that other ids name too, so
//! its route takes only the operands that got that value by way of it.

use rustc_hash::FxHashMap;

use super::Facts;
use crate::ir::{InstructionId, OperandId, Subject};
use crate::passes::promote::{Held, Variable};
use crate::spirv::{Id, Op};
use crate::trace::Correspondence;

#[derive(Clone, Copy)]
pub(in crate::ide) struct Aliases<'a> {
    pub correspondence: Correspondence<'a>,
    pub facts: &'a Facts,
}

impl Aliases<'_> {
    /// The id that an operand has its value from: the one that the assembly has there, or that was
    /// stored to the variable that it carries.
    pub fn spelt(self, operand: OperandId) -> Option<Id> {
        let built = self.correspondence.built;
        match self.facts.promoted.held(&built.report.promotion, operand) {
            Some((variable, held)) => self.held(variable, held),
            None => self.correspondence.mentioned(operand),
        }
    }

    /// The id that an OpStore stores, or an OpVariable's initializer.
    pub fn stored(self, instruction: InstructionId) -> Option<Id> {
        self.correspondence.checked.module.id_argument(self.correspondence.origin(instruction)?, 1)
    }

    fn held(self, variable: &Variable, held: Held) -> Option<Id> {
        match held {
            Held::Initial => self.stored(variable.declaration),
            Held::Stored(store) if variable.stores[store].path.is_empty() => {
                self.stored(variable.stores[store].instruction)
            }
            _ => None,
        }
    }

    /// The id that this one is another name for.
    fn earlier(self, id: Id) -> Option<Id> {
        let Correspondence { checked, built, .. } = self.correspondence;
        if let Some(&load) = self.facts.loads.get(&id) {
            let (variable, load) = self.facts.promoted.transfer(&built.report.promotion, load)?;
            return self.held(variable, load.before.filter(|_| load.replacement.is_some())?);
        }
        let value_of = |id| built.ir.origins.value(Subject::Id(id));
        let (module, value) = (&checked.module, value_of(id)?);
        let phi = module.definition(id).filter(|&index| module[index].op == Some(Op::Phi))?;
        let inputs = module.arguments(phi).iter().step_by(2).filter_map(|operand| operand.id());
        let mut same = inputs.filter(|&input| value_of(input) == Some(value));
        same.next().filter(|_| built.ir.origins.id(value) != Some(id))
    }

    /// The first name of an operand's value.
    pub fn first(self, operand: OperandId) -> Option<Id> {
        let most = self.correspondence.checked.module.ids.len();
        std::iter::successors(self.spelt(operand), |&id| self.earlier(id)).take(most).last()
    }

    /// A test of whether an id is `first`, or has its value by way of that.
    pub fn descends_from(self, first: Id) -> impl FnMut(Option<Id>) -> bool {
        let mut known = FxHashMap::from_iter([(first, true)]);
        move |mut next| {
            let mut chain = Vec::new();
            while let Some(id) = next.filter(|id| !known.contains_key(id)) {
                known.insert(id, false);
                chain.push(id);
                next = self.earlier(id);
            }
            let descends = next.is_some_and(|id| known[&id]);
            known.extend(chain.into_iter().map(|id| (id, descends)));
            descends
        }
    }
}
