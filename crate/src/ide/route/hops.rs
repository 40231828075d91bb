//! The steps of a way through edges: each exit, and each arrival at a result or a parameter.

use super::words::clipped;
use super::{Router, Side, block_name};
use crate::dataflow::Way;
use crate::ir::{OperandId, Target, ValueId};
use crate::sort::SharedSort;
use crate::text::Span;
use crate::{Edge, Role, Step};

impl Router<'_> {
    /// Tells a way's hops in the order in which the value takes them. The arrival as `end` is left
    /// to the route's definition.
    pub(super) fn hops(&mut self, side: Side, way: &Way, end: Option<ValueId>) {
        let (ir, scopes) = (self.ir, &self.facts.dataflow.flow.scopes);
        let mut hops: Vec<_> = (way.hops.iter())
            .filter_map(|(&receiver, hop)| Some((receiver, ir.as_receiver(receiver)?.0, hop)))
            .collect();
        hops.shared_sort_by_key(|&(receiver, target, hop)| match side {
            Side::Origins => (u32::from(Some(receiver) == end), scopes.arrival(target)),
            Side::Onwards => (hop.distance, scopes.arrival(target)),
        });
        for (receiver, target, hop) in hops {
            let mut arguments = hop.arguments.clone();
            arguments.retain(|&argument| self.told.insert(argument));
            self.sort(&mut arguments);
            arguments.iter().for_each(|&argument| self.exit(side, argument, receiver, target));
            if !arguments.is_empty() && Some(receiver) != end {
                self.arrival(side, receiver, target);
            }
        }
    }

    fn exit(&mut self, side: Side, argument: OperandId, receiver: ValueId, target: Target) {
        if !self.route.is_whole {
            return;
        }
        let (ir, correspondence, passed) = (self.ir, self.correspondence, self.ir.value(argument));
        let edge = ir.edge_of(argument).and_then(|edge| correspondence.edge(edge));
        let by = edge.as_ref().map_or(String::new(), |Edge { from, to }| {
            format!(", by {} → {}", clipped(from), clipped(to))
        });
        let carrier = self.way_out(ir.user(argument), Some(target));
        let towards = if let Target::After(_) = target { "out of" } else { "to" };
        let (value, block) = (self.printed(passed), block_name(correspondence, target));
        let text = format!("{carrier} carries {value} {towards} {block}{by}");
        let place = correspondence.exit(argument);
        self.add(side, Step { role: Role::Exit, text, place, edge, route: None });
        self.arrow(self.value_span(passed), self.operand_span(argument), Role::Exit);
        self.arrow(self.operand_span(argument), self.value_span(receiver), Role::Arrival);
    }

    fn arrival(&mut self, side: Side, receiver: ValueId, target: Target) {
        let (name, role) = (self.printed(receiver), self.receiver_name(target));
        let phi = self.correspondence.built.merged_subject(receiver).filter(|&it| self.is_phi(it));
        let text = match phi.map(|phi| self.name(phi)) {
            Some(phi) if phi == name => format!("It arrives as the phi {phi}, {role}"),
            Some(phi) => format!("It arrives as {name}, {role}, for the phi {phi}"),
            None => format!("It arrives as {name}, {role}"),
        };
        let assembly = match phi {
            Some(phi) => self.correspondence.definition_span(phi),
            None => self.label_span(receiver, target),
        };
        let place = self.correspondence.place(self.value_span(receiver), assembly);
        self.step(side, Role::Arrival, text, place);
    }

    /// Where the assembly has a receiver that is no phi: at the label that its edges lead to.
    pub(super) fn label_span(&self, receiver: ValueId, target: Target) -> Span {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let label = ir.incoming(target).iter().find_map(|&edge| ir.origins.edges[edge]);
        let own =
            || correspondence.built.subject(receiver).map(|it| correspondence.definition_span(it));
        let label = label.map(|(_, to)| correspondence.checked.module.result_span(to));
        label.or_else(own).unwrap_or_default()
    }
}
