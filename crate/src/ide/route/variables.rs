//! The routes of a variable that `promote-vars` has turned into values, and of each of those.

use super::words::clipped;
use super::{Router, Selected, Side, block_name, count};
use crate::dataflow::Way;
use crate::ir::{InstructionId, OperandId, Source, Subject, Target, ValueId};
use crate::passes::promote::{Held, Promotion, Transfer, Variable};
use crate::text::Span;
use crate::{Place, Role, Step};

impl<'a> Router<'a> {
    fn promotion(&self) -> &'a Promotion {
        &self.correspondence.built.report.promotion
    }

    pub(super) fn transfer(&self, at: InstructionId) -> Option<(&'a Variable, &'a Transfer)> {
        self.facts.promoted.transfer(self.promotion(), at)
    }

    /// The route of a promoted variable, or of a pointer into it.
    pub(super) fn variable(&mut self, subject: Subject, pointer: ValueId) -> Option<()> {
        let variable = self.facts.promoted.variable(self.promotion(), pointer);
        let variable = variable.filter(|_| !self.facts.promoted.holds(pointer))?;
        let (name, own) = (self.name(subject), self.spoken(variable.pointer));
        let text = match name == own {
            true => format!("{name} is declared"),
            false => format!("{name} points into {own}"),
        };
        self.step(Side::Onwards, Role::Definition, text, self.correspondence.definition(subject));
        for store in &variable.stores {
            self.promoted_step(Side::Onwards, store.instruction);
        }
        let way = variable.whole_way(self.ir);
        self.hops(Side::Onwards, &way, None);
        for load in &variable.loads {
            self.promoted_step(Side::Onwards, load.instruction);
        }
        let (stores, loads) =
            (count(variable.stores.len(), "store"), count(variable.loads.len(), "load"));
        let travels = match way.arguments() {
            0 => String::new(),
            edges => format!(", and travels on {}", count(edges, "edge")),
        };
        self.say(format!("{own} has {stores} and {loads}{travels}."));
        self.say("Select a load for the stores that reach it.".into());
        Some(())
    }

    /// The route of a result, a parameter or an insert that holds a promoted variable.
    pub(super) fn held(&mut self, value: ValueId) -> Option<()> {
        let variable = self.facts.promoted.variable(self.promotion(), value)?;
        let (name, own) = (self.printed(value), self.spoken(variable.pointer));
        let (when, assembly) = match (self.ir.as_receiver(value), self.ir.source(value)) {
            (Some((target, _)), _) => {
                let when = if let Target::After(_) = target { "after" } else { "at the start of" };
                let block = block_name(self.correspondence, target);
                (format!("{when} {block}"), self.label_span(value, target))
            }
            (None, Source::Result(store, _)) => {
                let (variable, transfer) = self.transfer(store)?;
                let when = format!("after the store to {}", self.part(variable, transfer));
                (when, self.correspondence.origin_span(store))
            }
            (None, _) => return None,
        };
        let text = format!("{name} is what {own} holds {when}");
        self.route.title = name;
        self.set_type(value);
        self.say(format!("{text}."));
        let place = self.correspondence.place(self.value_span(value), assembly);
        self.step(Side::Onwards, Role::Definition, text, place);
        self.origins(value);
        self.go_on(value, self.onwards_of(&[value]));
        Some(())
    }

    /// The store or the initializer that an argument of a promoted variable passes, as an origin.
    pub(super) fn stored_origin(&mut self, argument: OperandId) -> Option<()> {
        let (variable, held) = self.facts.promoted.held(self.promotion(), argument)?;
        match held {
            Held::Stored(store) => {
                self.promoted_step(Side::Origins, variable.stores[store].instruction)
            }
            Held::Initial => self.initializer(variable.pointer, variable.initializer, None),
            Held::Unreached => {}
            Held::Merged(_) => return None,
        }
        Some(())
    }

    /// The step of a load or a store of a promoted variable.
    pub(super) fn promoted_step(&mut self, side: Side, instruction: InstructionId) {
        let Some((variable, transfer)) = self.transfer(instruction) else { return };
        let part = self.part(variable, transfer);
        let (role, text, selected) = if transfer.is_store {
            let module = &self.correspondence.checked.module;
            let stored = self.aliases().stored(instruction).map(|id| clipped(module.name(id)));
            let text =
                format!("OpStore writes {} to {part}", stored.as_deref().unwrap_or("a value"));
            (Role::Store, text, Some(Selected::Write(instruction)))
        } else {
            let there =
                transfer.replacement.map(|it| format!(", which is {} there", self.printed(it)));
            let text =
                format!("{} reads {part}{}", self.describe(instruction), there.unwrap_or_default());
            (Role::Load, text, Selected::of_value(self.correspondence, self.facts, transfer.value))
        };
        let route = selected.and_then(|selected| selected.id(self.correspondence, self.facts));
        self.add(side, Step { role, text, place: self.shown_place(transfer), edge: None, route });
    }

    /// Where the IR shows a load or a store. For one that was removed, that is the value that it
    /// moved: where a load's is first used and where a store's is made. A constant is made nowhere,
    /// so that is where it is first used too.
    pub(super) fn shown_place(&self, transfer: &Transfer) -> Place {
        let used = self.facts.first_use(self.correspondence, transfer);
        let used = used.map_or(Span::default(), |operand| self.operand_span(operand));
        let made = self.value_span(transfer.replacement.unwrap_or(transfer.value));
        let own = self.instruction_span(transfer.instruction);
        let spans = if transfer.is_store { [own, made, used] } else { [own, used, made] };
        let shown = spans.into_iter().find(|span| span.end > 0).unwrap_or_default();
        self.correspondence.place(shown, self.correspondence.origin_span(transfer.instruction))
    }

    /// The exits by which some stores, and perhaps the initializer, come to some loads.
    pub(super) fn way_between(
        &self,
        selected: InstructionId,
        stores: &[InstructionId],
        initializer: bool,
        loads: &[InstructionId],
    ) -> Way {
        let promoted = &self.facts.promoted;
        promoted.way(self.ir, self.promotion(), selected, (stores, initializer), loads)
    }

    /// Such as `%v.x`, or `%lights[2].color`.
    fn part(&self, variable: &Variable, transfer: &Transfer) -> String {
        let path = transfer.path.iter().copied().map(Some);
        clipped(&(self.spoken(variable.pointer) + &self.ir.component_name(variable.ty, path)))
    }
}
