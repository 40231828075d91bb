//! The route of a value: back to its origins and on to its uses, through any phis.

use rustc_hash::FxHashSet;

use super::{Aliases, Router, Selected, Side, block_name, count};
use crate::dataflow::Way;
use crate::ir::{
    Constant, Identity, Instance, InstructionId, OperandId, Source, Subject, Target, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::{Id, Op};
use crate::{Role, Step};

/// Where a value goes.
pub(super) struct Onwards {
    pub way: Way,
    /// The stores of it that `promote-vars` has removed.
    stores: Vec<InstructionId>,
}

impl<'a> Router<'a> {
    pub(super) fn aliases(&self) -> Aliases<'a> {
        Aliases { correspondence: self.correspondence, facts: self.facts }
    }

    pub(super) fn subject(&mut self, subject: Subject) -> Option<()> {
        let value = self.ir.origins.value(subject)?;
        self.set_type(value);
        if self.variable(subject, value).is_some() {
            return Some(());
        }
        if !self.ir.is_present(value) {
            let text = format!("{} is not in the IR: a pass has removed it", self.name(subject));
            self.say(format!("{text}."));
            self.step(
                Side::Onwards,
                Role::Definition,
                text,
                self.correspondence.definition(subject),
            );
            return Some(());
        }
        let is_own = self.ir.origins.values[value] == Some(Identity::Is(subject))
            && self.ir.constant(value).is_none();
        let onwards = match subject {
            Subject::Id(id) if !is_own => self.onwards_of_alias(id, value),
            _ => self.onwards_of(&self.with_holders(subject, value)),
        };
        if self.read(subject, value, is_own).is_none() {
            self.definition(subject, value, is_own);
        }
        if is_own {
            self.origins(value);
            self.call_arguments(value);
        }
        if is_own && self.pointer(value, &onwards.way).is_some() {
            return Some(());
        }
        self.go_on(value, onwards);
        self.other_instances(subject);
        Some(())
    }

    /// Says that an id stands for more than the value whose route this is.
    fn other_instances(&mut self, subject: Subject) {
        let origins = &self.ir.origins;
        let is_other =
            |it: &&Instance| Subject::Id(it.id) == subject && self.ir.is_present(it.value);
        let mut others = origins.instances.iter().filter(is_other);
        if let Some(next) = others.next() {
            let (copies, name) =
                (count(others.count() + 1, "further instance"), super::clipped(&next.name));
            self.say(format!("Inlining has made {copies} of it, such as {name}."));
        }
    }

    /// A phi of an irreducible cycle is several receivers.
    fn with_holders(&self, subject: Subject, value: ValueId) -> Vec<ValueId> {
        let holds = |receiver| self.ir.origins.values[receiver] == Some(Identity::Holds(subject));
        let passes = |receiver| receiver == value || holds(self.ir.original(receiver));
        let receivers = Way::back(self.ir, [value], passes).hops.into_keys();
        let others = receivers.filter(|&receiver| receiver != value && holds(receiver));
        [value].into_iter().chain(others).collect()
    }

    fn definition(&mut self, subject: Subject, value: ValueId, is_own: bool) {
        let (ir, correspondence, name) = (self.ir, self.correspondence, self.name(subject));
        let opcode = self.opcode(ir.origins.definition(&correspondence.checked.module, subject));
        let text = match (ir.source(value), ir.as_receiver(value)) {
            _ if !is_own && self.is_phi(subject) && !self.is_replaced(subject) => {
                format!("{name} is a phi with one edge, so it is just {}", self.spoken(value))
            }
            _ if !is_own => format!("{name} = {opcode} is {} in the IR", self.printed(value)),
            (_, Some((target, _))) if self.is_phi(subject) => {
                format!("The phi {name} is {}", self.receiver_name(target))
            }
            (_, Some((target, _))) if let Subject::Selector(_) = subject => {
                format!("{name} is added, as {}", self.receiver_name(target))
            }
            (_, Some((target, _))) => format!("{name} is {}", self.receiver_name(target)),
            (Source::FunctionParameter(function, _), _) => {
                format!("{name} is a parameter of {}", self.spoken(ir.function_value(function)))
            }
            _ => format!("{name} is made by {opcode}{}", self.enclosing(value).unwrap_or_default()),
        };
        self.step(Side::Onwards, Role::Definition, text, correspondence.definition(subject));
    }

    /// Whether a pass has put another value in the place of a subject's own.
    fn is_replaced(&self, subject: Subject) -> bool {
        let origins = &self.ir.origins;
        !matches!(subject, Subject::Id(id) if origins.ids[id].expand() == origins.value(subject))
    }

    fn enclosing(&self, value: ValueId) -> Option<String> {
        let Source::Result(instruction, _) = self.ir.source(value) else { return None };
        let block = Target::Block(self.ir.block_of(instruction)?);
        self.ir
            .control_of(block)
            .map(|_| format!(", in {}", block_name(self.correspondence, block)))
    }

    /// Lists what a phi can be, and every exit and phi on the way from there.
    pub(super) fn origins(&mut self, phi: ValueId) {
        let (ir, mut way) = (self.ir, Way::back(self.ir, [phi], |_| true));
        self.sort(&mut way.ends);
        let mut seen = FxHashSet::default();
        for &argument in &way.ends {
            let passed = ir.original(ir.value(argument));
            if self.stored_origin(argument).is_some()
                || self.is_padding(argument)
                || !seen.insert(passed)
            {
                continue;
            }
            let role = if self.is_undef(passed) { Role::Undef } else { Role::Origin };
            let (mut place, name) = (self.correspondence.operand(argument), self.spoken(passed));
            let mut text = format!("It can be {name}");
            if let Some(subject) = self.correspondence.built.subject(passed) {
                let module = &self.correspondence.checked.module;
                text += &format!(", from {}", self.opcode(ir.origins.definition(module, subject)));
                place = self.correspondence.definition(subject);
            }
            self.step(Side::Origins, role, text, place);
        }
        let origins = &mut self.route.origins;
        let mut listed = FxHashSet::default();
        origins.retain(|origin| origin.route.as_ref().is_none_or(|id| listed.insert(id.clone())));
        if !way.hops.is_empty() {
            let undefined = origins.iter().any(|origin| origin.role == Role::Undef);
            let undefined = if undefined { ", and may be undef" } else { "" };
            let origins = count(origins.len(), "origin");
            let (name, exits) = (self.spoken(phi), count(way.arguments(), "exit"));
            self.say(format!("{name} has {origins} by way of {exits}{undefined}."));
        }
        self.hops(Side::Origins, &way, Some(phi));
    }

    /// An irreducible cycle's edges pass `undef` for the phis of entries that they do not go to.
    fn is_padding(&self, argument: OperandId) -> bool {
        let receiver = self.ir.receiver_of(argument);
        self.is_undef(self.ir.value(argument))
            && self.correspondence.mentioned(argument).is_none()
            && receiver
                .and_then(|receiver| self.correspondence.built.subject(receiver))
                .is_some_and(|subject| self.is_phi(subject))
    }

    pub(super) fn is_undef(&self, value: ValueId) -> bool {
        self.ir.constant(value) == Some(&Constant::Undef)
    }

    pub(super) fn onwards_of(&self, values: &[ValueId]) -> Onwards {
        let ir = self.ir;
        // In dead code a copy may have no exit, or one that passes `undef`.
        let copies = values.iter().flat_map(|&value| self.facts.copies(value));
        let uses = values.iter().chain(copies.clone()).flat_map(|&value| ir.uses(value));
        let mut way = Way::onwards(ir, uses);
        way.add_copies(ir, copies.copied());
        let stores = values.iter().flat_map(|&value| self.facts.promoted.stores_of(value));
        Onwards { way, stores: stores.copied().collect() }
    }

    fn onwards_of_alias(&self, id: Id, value: ValueId) -> Onwards {
        let (ir, aliases) = (self.ir, self.aliases());
        let mut descends = aliases.descends_from(id);
        let holders = [value].into_iter().chain(self.facts.copies(value).iter().copied());
        let starts: Vec<_> = (holders.flat_map(|holder| ir.uses(holder)))
            .filter(|&operand| {
                self.operand_span(operand).end > 0 && descends(aliases.spelt(operand))
            })
            .collect();
        let mut way = Way::onwards(ir, starts.iter().copied());
        way.add_copies(ir, starts.iter().map(|&start| ir.value(start)));
        let stores = self.facts.promoted.stores_of(value).iter().copied();
        Onwards { way, stores: stores.filter(|&store| descends(aliases.stored(store))).collect() }
    }

    /// The steps after the definition, and what the summary says of them.
    pub(super) fn go_on(&mut self, value: ValueId, Onwards { mut way, stores }: Onwards) {
        way.ends.retain(|&operand| self.operand_span(operand).end > 0);
        let receivers = way.hops.keys().filter(|&&receiver| receiver != value);
        let later = receivers.flat_map(|&receiver| self.facts.promoted.stores_of(receiver));
        let mut later: Vec<_> = later.copied().collect();
        later.shared_sort_by_key(|&store| self.correspondence.origin(store));
        self.sum_up(value, &way, stores.len());
        stores.into_iter().for_each(|store| self.promoted_step(Side::Onwards, store));
        self.hops(Side::Onwards, &way, None);
        later.into_iter().for_each(|store| self.promoted_step(Side::Onwards, store));
        self.sort(&mut way.ends);
        way.ends.into_iter().for_each(|operand| self.use_step(operand));
    }

    pub(super) fn use_step(&mut self, operand: OperandId) {
        let (value, user) = (self.ir.value(operand), self.ir.user(operand));
        let (what, name) = (self.describe(user), self.printed(value));
        let (text, route) = match self.stored_to(operand) {
            Some(target) => {
                let route = Selected::Write(user).id(self.correspondence, self.facts);
                (format!("{what} writes {name} to {target}"), route)
            }
            None => (format!("{what} uses {name}"), None),
        };
        let place = self.correspondence.operand(operand);
        self.add(Side::Onwards, Step { role: Role::Use, text, place, edge: None, route });
        self.arrow(self.value_span(value), self.operand_span(operand), Role::Use);
    }

    /// "It" once the summary has named the value.
    fn it(&self) -> String {
        match self.route.summary.is_empty() {
            true => super::words::clipped(&self.route.title),
            false => "It".into(),
        }
    }

    fn sum_up(&mut self, value: ValueId, way: &Way, stores: usize) {
        let (built, said) = (self.correspondence.built, self.route.summary.len());
        self.why_it_is_carried(value, way);
        let nearest =
            way.hops.iter().filter(|&(&receiver, hop)| hop.distance == 0 && receiver != value);
        let mut merged = nearest.filter_map(|(&receiver, _)| built.merged_subject(receiver));
        if let Some(first) = merged.next() {
            let module = &self.correspondence.checked.module;
            let kind = match built.ir.origins.id_of(first).and_then(|id| module.defining_op(id)) {
                Some(Op::Phi) => "the phi",
                Some(Op::FunctionCall) => "the inlined call",
                _ => "the variable",
            };
            let others = if merged.any(|into| into != first) { " and others" } else { "" };
            self.say(format!("{} is passed to {kind} {}{others}.", self.it(), self.name(first)));
        }
        let uses = count(way.ends.len() + stores, "use");
        if !way.hops.is_empty() {
            if self.route.summary.len() == said {
                self.say(format!(
                    "{} goes on through {}.",
                    self.it(),
                    count(way.arguments(), "exit")
                ));
            }
        } else if self.told.is_empty() {
            self.say(format!("{} crosses no exit, and has {uses}.", self.it()));
        } else {
            self.say(format!("{} has {uses}.", self.it()));
        }
    }

    /// Such as "%sum is made inside loop_1 and used after it, so both exits carry it."
    fn why_it_is_carried(&mut self, value: ValueId, way: &Way) -> Option<()> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let copies =
            way.hops.iter().filter(|&(&copy, _)| copy != value && ir.original(copy) == value);
        let mut stops: Vec<_> = copies
            .filter_map(|(&copy, hop)| Some((copy, ir.as_receiver(copy)?.0, hop.arguments.len())))
            .collect();
        stops.shared_sort_by_key(|&(_, target, _)| self.facts.dataflow.flow.scopes.arrival(target));
        let &(last, target, _) = stops.last()?;
        let control = correspondence.control_name(target);
        let noun = match stops.iter().any(|(_, stop, _)| matches!(stop, Target::Block(_))) {
            false => "exit",
            true if stops.len() == 1 => "continue",
            true => "edge",
        };
        let carriers = match stops.iter().map(|(.., exits)| exits).sum::<usize>() {
            0 => {
                self.say(format!(
                    "{} is {} in code that no path reaches.",
                    self.it(),
                    self.printed(last)
                ));
                return Some(());
            }
            1 => format!("its one {noun} carries"),
            2 => format!("both {noun}s carry"),
            many => format!("{many} {noun}s carry"),
        };
        let inner = stops.iter().map(|&(_, stop, _)| correspondence.control_name(stop));
        let inner: Vec<_> = inner.filter(|&inner| inner != control).collect();
        let by = match inner.len() {
            0 => String::new(),
            1..=3 => format!(", by way of {}", inner.join(" and ")),
            many => format!(", by way of {many} inner controls"),
        };
        let (made, used) = match target {
            Target::After(_) => ("inside", "after it"),
            Target::Block(_) => ("deep in the body of", "in its continuing block"),
        };
        let (it, last) = (self.it(), self.printed(last));
        self.say(format!("{it} is made {made} {control} and used {used}, so {carriers} it{by}."));
        self.say(format!("It arrives as {last}."));
        Some(())
    }
}
