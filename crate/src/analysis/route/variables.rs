//! The routes of a promoted variable, its loads and its stores: which reaches which, and by what way.

use super::values::Hops;
use super::{Router, count};
use crate::analysis::Role;
use crate::ir::{EdgeId, InstructionId, ValueId};
use crate::passes::promote::{Touch, Variable};
use crate::reader::Subject;
use crate::text::Span;
use crate::trace::id_of;

impl<'a> Router<'a> {
    fn variables(&self) -> &'a [Variable] {
        &self.joined.built.report.promotion.variables
    }

    /// The route of a promoted variable, of a pointer into one, or of a load from one.
    pub(super) fn promoted(&mut self, subject: Subject, value: ValueId) -> Option<()> {
        let provenance = &self.joined.built.provenance;
        for variable in self.variables() {
            if let Some(load) = variable
                .loads
                .iter()
                .find(|load| id_of(provenance, load.value).map(Subject::Id) == Some(subject))
            {
                self.promoted_load(subject, value, variable, load);
                return Some(());
            }
            if variable.pointer == value
                || variable.chains.iter().any(|&chain| self.ir.results(chain) == [value])
            {
                self.promoted_variable(subject, variable);
                return Some(());
            }
        }
        None
    }

    fn promoted_variable(&mut self, subject: Subject, variable: &Variable) {
        let (name, own) = (self.joined.name(subject), self.spoken(variable.pointer));
        let text = if name == own {
            format!("{name} is declared")
        } else {
            format!("{name} points into {own}")
        };
        self.step(Role::Definition, text, self.joined.definition(subject), None);
        for store in &variable.stores {
            self.step(
                Role::Store,
                self.store_text(variable, store),
                self.joined.instruction(store.instruction),
                None,
            );
        }
        let carriers = self.carriers(variable, &|_| true);
        let edges: usize = carriers.values().map(|(_, arguments)| arguments.len()).sum();
        self.hops(carriers);
        variable.loads.iter().for_each(|load| self.load_step(variable, load));
        let (stores, loads) =
            (count(variable.stores.len(), "store"), count(variable.loads.len(), "load"));
        self.route.summary = format!(
            "{own} is followed as values: it has {stores} and {loads}, and travels on {}. Select a load for the stores that reach it.",
            count(edges, "edge")
        );
    }

    fn promoted_load(
        &mut self,
        subject: Subject,
        value: ValueId,
        variable: &Variable,
        load: &Touch,
    ) {
        let (joined, reach) = (self.joined, variable.stores_reaching(self.ir, load));
        let (name, part) = (joined.name(subject), self.part(variable, load));
        let text = match load.replacement {
            Some(_) => format!("{name} loads {part}, which is {} here", self.printed(value)),
            None => format!("{name} loads {part}"),
        };
        self.step(Role::Definition, text, joined.definition(subject), None);
        for store in reach.touches.iter().map(|&store| &variable.stores[store]) {
            let place =
                joined.place(self.stored_span(store), joined.origin_span(store.instruction));
            self.origin(Role::Store, self.store_text(variable, store), place, None);
        }
        let initial = if self.is_undef(variable.initializer) {
            "undef".into()
        } else {
            format!("its initializer {}", self.spoken(variable.initializer))
        };
        if let Some(declared) =
            joined.built.subject(variable.pointer).filter(|_| reach.sees_initializer)
        {
            let role = if self.is_undef(variable.initializer) { Role::Undef } else { Role::Origin };
            self.origin(
                role,
                format!("{initial}, on a path that does not store all of {part}"),
                joined.definition(declared),
                None,
            );
        }
        self.hops(self.carriers(variable, &|edge| reach.edges.contains(edge)));
        let (onwards, uses) = self.follow(subject, value, load.replacement.is_none());
        self.hops(onwards);
        self.uses(uses);
        let stores = count(reach.touches.len(), "store");
        let besides =
            if reach.sees_initializer { format!(" It can read {initial}.") } else { String::new() };
        self.route.summary = format!("{name} loads {part}, and can see {stores}.{besides}");
    }

    pub(super) fn promoted_store(&mut self, instruction: InstructionId) -> Option<()> {
        let (variable, store) = self.variables().iter().find_map(|variable| {
            Some((variable, variable.stores.iter().find(|store| store.instruction == instruction)?))
        })?;
        let (reach, text) =
            (variable.loads_reached(self.ir, store), self.store_text(variable, store));
        self.route.summary =
            format!("This {text}, and reaches {}.", count(reach.touches.len(), "load"));
        let place =
            self.joined.place(self.stored_span(store), self.joined.origin_span(instruction));
        self.step(Role::Definition, text, place, None);
        self.hops(self.carriers(variable, &|edge| reach.edges.contains(edge)));
        reach.touches.iter().for_each(|&load| self.load_step(variable, &variable.loads[load]));
        Some(())
    }

    /// The arguments that carry a variable, on the edges that `is_taken` accepts.
    fn carriers(&self, variable: &Variable, is_taken: &dyn Fn(EdgeId) -> bool) -> Hops {
        let hops = variable.values.iter().filter_map(|&receiver| {
            let (target, position) = self.ir.as_receiver(receiver)?;
            let edges = self.ir.incoming(target).iter().filter(|&&edge| is_taken(edge));
            let arguments: Vec<_> = edges.map(|&edge| self.ir.arguments(edge)[position]).collect();
            (!arguments.is_empty()).then_some((receiver, (0, arguments)))
        });
        hops.collect()
    }

    fn load_step(&mut self, variable: &Variable, load: &Touch) {
        let reads = load
            .replacement
            .map_or(String::new(), |value| format!(", which is {} there", self.printed(value)));
        let text = format!(
            "{} reads {}{reads}",
            self.describe(load.instruction),
            self.part(variable, load)
        );
        self.step(Role::Load, text, self.joined.instruction(load.instruction), None);
    }

    fn store_text(&self, variable: &Variable, store: &Touch) -> String {
        let module = &self.joined.checked.module;
        let stored =
            self.joined.origin(store.instruction).and_then(|index| module.id_argument(index, 1));
        format!(
            "OpStore writes {} to {}",
            stored.map_or("a value", |id| module.name(id)),
            self.part(variable, store)
        )
    }

    /// What is left of a store in the IR: its insert, or else the definition of what it stores.
    fn stored_span(&self, store: &Touch) -> Span {
        let insert = self.joined.shown.printed.instructions[store.instruction];
        if insert.end > 0 { insert } else { self.value_span(store.value) }
    }

    /// Such as `%v.x`, or `%lights[2].color`.
    fn part(&self, variable: &Variable, touch: &Touch) -> String {
        self.spoken(variable.pointer) + &self.ir.component_name(variable.ty, &touch.path)
    }
}
