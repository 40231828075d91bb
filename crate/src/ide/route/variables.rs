//! The routes of a variable whose address does not escape, of its loads and of its stores: which
//! reaches which and, once it is promoted, on which edges it travels.

use super::reach::{Reach, Timeline};
use super::values::Hops;
use super::{Router, count};
use crate::ide::Role;
use crate::ir::Subject;
use crate::ir::{InstructionId, ValueId};
use crate::passes::promote::{Transfer, Variable};
use crate::text::Span;

const OFFER: &str = " Follow variables (promote-vars) to see it travel through the exits.";

impl<'a> Router<'a> {
    /// The route of such a variable, of a pointer into it, or of a load from it.
    pub(super) fn variable_or_load(&mut self, subject: Subject, value: ValueId) -> Option<()> {
        let is_subject = |made: ValueId| {
            self.correspondence.built.ir.origins.id(made).map(Subject::Id) == Some(subject)
        };
        let (variable, load) = self.variables.iter().find_map(|variable| {
            let is_chain = |&chain: &InstructionId| is_subject(self.ir.results(chain)[0]);
            let is_pointer = is_subject(variable.pointer)
                || (self.is_followed() && variable.chains.iter().any(is_chain));
            let load = variable.loads.iter().find(|load| is_subject(load.value));
            (is_pointer || load.is_some()).then_some((variable, load))
        })?;
        match load {
            Some(load) => self.load(subject, value, variable, load),
            None => self.variable(subject, variable),
        }
        Some(())
    }

    fn is_followed(&self) -> bool {
        self.correspondence.built.report.promotion.has_run
    }

    fn variable(&mut self, subject: Subject, variable: &Variable) {
        let (name, own) = (self.correspondence.name(subject), self.spoken(variable.pointer));
        let text = if name == own {
            format!("{name} is declared")
        } else {
            format!("{name} points into {own}")
        };
        self.step(Role::Definition, text, self.correspondence.definition(subject), None);
        for store in &variable.stores {
            self.step(
                Role::Store,
                self.store_text(variable, store),
                self.correspondence.instruction(store.instruction),
                None,
            );
        }
        let carriers = self.carriers(variable, None);
        let edges: usize = carriers.values().map(|(_, arguments)| arguments.len()).sum();
        self.hops(carriers);
        variable.loads.iter().for_each(|load| self.load_step(variable, load));
        let (stores, loads) =
            (count(variable.stores.len(), "store"), count(variable.loads.len(), "load"));
        let travels = if edges > 0 {
            format!(", and travels on {}", count(edges, "edge"))
        } else {
            String::new()
        };
        let offer = if self.is_followed() { "" } else { OFFER };
        self.route.summary = format!(
            "{own} has {stores} and {loads}{travels}. Select a load for the stores that reach it.{offer}"
        );
    }

    fn load(&mut self, subject: Subject, value: ValueId, variable: &'a Variable, load: &Transfer) {
        let (correspondence, reach) = (self.correspondence, self.reach(variable, load));
        let (name, part) = (correspondence.name(subject), self.part(variable, load));
        let here = load
            .replacement
            .map_or(String::new(), |_| format!(", which is {} here", self.printed(value)));
        self.step(
            Role::Definition,
            format!("{name} loads {part}{here}"),
            correspondence.definition(subject),
            None,
        );
        for store in &reach.touches {
            let place = correspondence
                .place(self.stored_span(store), correspondence.origin_span(store.instruction));
            self.origin(Role::Store, self.store_text(variable, store), place, None);
            self.link(store, load, Role::Store);
        }
        let (role, initial) = match self.is_undef(variable.initializer) {
            true => (Role::Undef, "undef".into()),
            false => {
                (Role::Origin, format!("the initializer {}", self.spoken(variable.initializer)))
            }
        };
        if let Some(declared) =
            correspondence.built.subject(variable.pointer).filter(|_| reach.sees_initializer)
        {
            self.origin(
                role,
                format!("{initial}, on a path that does not store all of {part}"),
                correspondence.definition(declared),
                None,
            );
        }
        // The way from the stores is part of where the load's value comes from.
        self.hops(self.carriers(variable, Some(&reach)));
        self.route.origins.extend(self.route.steps.drain(1..));
        let (onwards, uses) = self.follow(subject, value, load.replacement.is_none());
        self.hops(onwards);
        self.uses(uses);
        let besides =
            if reach.sees_initializer { format!(" It can read {initial}.") } else { String::new() };
        self.route.summary = format!(
            "{name} loads {part}, and can see {}.{besides}",
            count(reach.touches.len(), "store")
        );
    }

    /// The route of a store to such a variable.
    pub(super) fn store_to_variable(&mut self, instruction: InstructionId) -> Option<()> {
        let (variable, store) = self.variables.iter().find_map(|variable| {
            Some((variable, variable.stores.iter().find(|store| store.instruction == instruction)?))
        })?;
        let (reach, text) = (self.reach(variable, store), self.store_text(variable, store));
        self.route.summary =
            format!("This {text}, and reaches {}.", count(reach.touches.len(), "load"));
        let place = self
            .correspondence
            .place(self.stored_span(store), self.correspondence.origin_span(instruction));
        self.step(Role::Definition, text, place, None);
        self.hops(self.carriers(variable, Some(&reach)));
        for load in &reach.touches {
            self.load_step(variable, load);
            self.link(store, load, Role::Load);
        }
        Some(())
    }

    fn reach(&self, variable: &'a Variable, touch: &Transfer) -> Reach<'a> {
        Timeline::new(self.correspondence, variable)
            .map(|timeline| timeline.reach(touch))
            .unwrap_or_default()
    }

    /// An arrow from a store straight to a load, where no exit shows the way.
    fn link(&mut self, store: &Transfer, load: &Transfer, role: Role) {
        let instructions = &self.correspondence.shown.printed.instructions;
        if !self.is_followed() {
            self.arrow(instructions[store.instruction], instructions[load.instruction], role);
        }
    }

    /// The arguments that carry a promoted variable: all of them, or those on the ways of `reach`.
    fn carriers(&self, variable: &Variable, reach: Option<&Reach>) -> Hops {
        let (ir, built) = (self.ir, self.correspondence.built);
        let receivers = variable
            .values
            .iter()
            .filter_map(|&receiver| Some((receiver, ir.as_receiver(receiver)?)));
        let mut hops = Hops::default();
        // An edge that we added only hands on a receiver, so it comes second and follows that one.
        for is_added in [false, true] {
            for (receiver, (target, position)) in receivers.clone() {
                for &edge in ir
                    .incoming(target)
                    .iter()
                    .filter(|&&edge| built.ir.origins.edges[edge].is_none() == is_added)
                {
                    let argument = ir.arguments(edge)[position];
                    let is_taken = match built.ir.origins.edges[edge] {
                        Some(labels) => reach.is_none_or(|reach| reach.edges.contains(&labels)),
                        None => {
                            reach.is_none()
                                || hops.contains_key(&built.ir.original(ir.value(argument)))
                        }
                    };
                    if is_taken {
                        hops.entry(receiver).or_default().1.push(argument);
                    }
                }
            }
        }
        hops
    }

    fn load_step(&mut self, variable: &Variable, load: &Transfer) {
        let reads = load
            .replacement
            .map_or(String::new(), |value| format!(", which is {} there", self.printed(value)));
        let text = format!(
            "{} reads {}{reads}",
            self.describe(load.instruction),
            self.part(variable, load)
        );
        self.step(Role::Load, text, self.correspondence.instruction(load.instruction), None);
    }

    fn store_text(&self, variable: &Variable, store: &Transfer) -> String {
        let module = &self.correspondence.checked.module;
        let stored = self
            .correspondence
            .origin(store.instruction)
            .and_then(|index| module.id_argument(index, 1));
        format!(
            "OpStore writes {} to {}",
            stored.map_or("a value", |id| module.name(id)),
            self.part(variable, store)
        )
    }

    /// A store in the IR or, if it was removed, the definition of what it stores.
    fn stored_span(&self, store: &Transfer) -> Span {
        let own = self.correspondence.shown.printed.instructions[store.instruction];
        if own.end > 0 { own } else { self.value_span(store.value) }
    }

    /// Such as `%v.x`, or `%lights[2].color`.
    fn part(&self, variable: &Variable, touch: &Transfer) -> String {
        self.spoken(variable.pointer) + &self.ir.component_name(variable.ty, &touch.path)
    }
}
