//! The route of a value: forwards to its uses and backwards to its origins, through any phis.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Router, count};
use crate::Edge;
use crate::ide::Role;
use crate::ir::{Constant, OperandId, Source, Target, ValueId};
use crate::ir::{Identity, Subject};

/// The arguments that pass a value on, by their receiver, and how many phis lie before each receiver.
pub(super) type Hops = IndexMap<ValueId, (u32, Vec<OperandId>), FxBuildHasher>;

impl Router<'_> {
    pub(super) fn value(&mut self, subject: Subject, value: ValueId) {
        let is_own = self.definition(subject, value);
        let (hops, uses) = self.follow(subject, value, is_own);
        let origins = if is_own { self.origins(value) } else { 0 };
        self.route.summary = self.summary(subject, value, &hops, uses.len(), origins);
        self.hops(hops);
        self.uses(uses);
    }

    /// The first step. False if the id is only another name for a value.
    pub(super) fn definition(&mut self, subject: Subject, value: ValueId) -> bool {
        let (correspondence, name) = (self.correspondence, self.correspondence.name(subject));
        let is_own = correspondence.built.ir.origins.values[value] == Some(Identity::Is(subject))
            && self.ir.constant(value).is_none();
        let opcode = self.opcode(
            correspondence.built.ir.origins.definition(&correspondence.checked.module, subject),
        );
        let text = match (self.ir.source(value), self.ir.as_receiver(value)) {
            _ if !is_own && self.is_phi(subject) => {
                format!("{name} is a phi with one edge, so it is just {}", self.spoken(value))
            }
            _ if !is_own => format!("{name} = {opcode} is {} in the IR", self.printed(value)),
            (_, Some((target, _))) if !self.is_phi(subject) => {
                format!("{name} is added, as a parameter of {}", self.block_name(target))
            }
            (_, Some((target @ Target::After(_), _))) => {
                format!("The phi {name} is a result of {}", self.block_name(target))
            }
            (_, Some((target, _))) => {
                format!("The phi {name} is a parameter of {}", self.block_name(target))
            }
            (Source::FunctionParameter(function, _), _) => format!(
                "{name} is a parameter of {}",
                self.spoken(self.ir.function_value(function))
            ),
            _ => format!(
                "{name} is made by {opcode}{}",
                self.enclosing(value).map_or(String::new(), |block| format!(", in {block}"))
            ),
        };
        self.step(Role::Definition, text, correspondence.definition(subject), None);
        is_own
    }

    fn enclosing(&self, value: ValueId) -> Option<String> {
        let Source::Result(instruction, _) = self.ir.source(value) else { return None };
        let block = Target::Block(self.ir.block_of(instruction)?);
        self.ir.control_of(block).map(|_| self.block_name(block))
    }

    /// Every argument that passes `value` or what it arrives as, and every other use of those. An id
    /// that is only another name for `value` starts from the operands that spell it.
    pub(super) fn follow(
        &self,
        subject: Subject,
        value: ValueId,
        is_own: bool,
    ) -> (Hops, Vec<OperandId>) {
        let (built, ir) = (self.correspondence.built, self.ir);
        let mut work: Vec<_> = match subject {
            Subject::Id(id) if !is_own => {
                let operands = built
                    .ir
                    .origins
                    .operands
                    .keys()
                    .filter(|&operand| self.correspondence.mentioned(operand) == Some(id));
                operands
                    .filter(|&operand| self.operand_span(operand).end > 0)
                    .map(|operand| (0, operand))
                    .collect()
            }
            _ => ir.uses(value).map(|operand| (0, operand)).collect(),
        };
        let (mut hops, mut uses, mut next) = (Hops::default(), Vec::new(), 0);
        let mut seen: FxHashSet<_> = work.iter().map(|&(_, operand)| operand).collect();
        while let Some(&(phis, operand)) = work.get(next) {
            next += 1;
            let Some(receiver) = ir.receiver_of(operand) else {
                uses.push(operand);
                continue;
            };
            let (_, arguments) = hops.entry(receiver).or_insert_with(|| {
                let phis_after = phis + u32::from(built.ir.carried[receiver].is_none());
                work.extend(
                    ir.uses(receiver)
                        .filter(|&later| seen.insert(later))
                        .map(|later| (phis_after, later)),
                );
                (phis, Vec::new())
            });
            arguments.push(operand);
        }
        (hops, uses)
    }

    /// Tells hops in the order in which the value takes them: inner controls end first.
    pub(super) fn hops(&mut self, hops: Hops) {
        let mut hops: Vec<_> = hops.into_iter().collect();
        hops.iter_mut().for_each(|(_, (_, arguments))| self.sort(arguments));
        hops.sort_by_key(|(_, (phis, arguments))| {
            (*phis, arguments.last().map(|&last| self.operand_span(last).start))
        });
        for (receiver, (_, arguments)) in hops {
            self.hop(&arguments, receiver);
        }
    }

    pub(super) fn uses(&mut self, mut uses: Vec<OperandId>) {
        self.sort(&mut uses);
        for operand in uses {
            let value = self.ir.value(operand);
            let text =
                format!("{} uses {}", self.describe(self.ir.user(operand)), self.printed(value));
            self.step(Role::Use, text, self.correspondence.operand(operand), None);
            self.arrow(self.value_span(value), self.operand_span(operand), Role::Use);
        }
    }

    pub(super) fn sort(&self, operands: &mut Vec<OperandId>) {
        operands.sort_by_key(|&operand| self.operand_span(operand).start);
    }

    /// Lists what a phi can be, each with the edge that it comes by. Gives how many there are.
    fn origins(&mut self, phi: ValueId) -> usize {
        let (correspondence, ir) = (self.correspondence, self.ir);
        let (mut work, mut seen, mut found) = (vec![phi], FxHashSet::from_iter([phi]), Vec::new());
        while let Some(receiver) = work.pop() {
            for argument in ir.inputs(receiver) {
                let passed = correspondence.built.ir.original(ir.value(argument));
                // An irreducible cycle's edges pass `undef` for the phis of entries that they do not go to.
                let is_padding =
                    self.is_undef(passed) && correspondence.mentioned(argument).is_none();
                if ir.as_receiver(passed).is_some() {
                    work.extend(seen.insert(passed).then_some(passed));
                } else if !is_padding
                    || correspondence
                        .built
                        .subject(receiver)
                        .is_some_and(|subject| !self.is_phi(subject))
                {
                    found.push(argument);
                }
            }
        }
        self.sort(&mut found);
        for &argument in &found {
            let passed = correspondence.built.ir.original(ir.value(argument));
            let edge = ir.edge_of(argument).and_then(|edge| correspondence.edge(edge));
            let by = edge
                .as_ref()
                .map_or(String::new(), |Edge { from, to }| format!(" by {from} → {to}"));
            let receiver = ir.receiver_of(argument).unwrap_or(phi);
            let through = if receiver == phi {
                String::new()
            } else {
                format!(", through {}", self.printed(receiver))
            };
            let role = if self.is_undef(passed) { Role::Undef } else { Role::Origin };
            self.origin(
                role,
                format!("{} comes{by}{through}", self.spoken(passed)),
                correspondence.operand(argument),
                edge,
            );
            self.arrow(self.operand_span(argument), self.value_span(receiver), role);
        }
        found.len()
    }

    pub(super) fn is_undef(&self, value: ValueId) -> bool {
        self.ir.constant(value) == Some(&Constant::Undef)
    }

    fn summary(
        &self,
        subject: Subject,
        value: ValueId,
        hops: &Hops,
        uses: usize,
        origins: usize,
    ) -> String {
        let (built, name) = (self.correspondence.built, self.correspondence.name(subject));
        let mut sentences = Vec::new();
        if origins > 0 {
            let undefined = self.route.origins.iter().any(|origin| origin.role == Role::Undef);
            sentences.push(format!(
                "{name} has {}{}.",
                count(origins, "origin"),
                if undefined { ", and may be undef" } else { "" }
            ));
        }
        let it = |sentences: &[String]| if sentences.is_empty() { name } else { "It" };
        sentences.extend(self.why_it_is_carried(it(&sentences), value, hops));
        let mut merged = hops
            .iter()
            .filter(|(_, (phis, _))| *phis == 0)
            .filter_map(|(&receiver, _)| built.merged_subject(receiver));
        if let Some(first) = merged.find(|&into| into != subject) {
            let kind = if self.is_phi(first) { "the phi" } else { "the variable" };
            let others = if merged.any(|into| into != first && into != subject) {
                " and others"
            } else {
                ""
            };
            sentences.push(format!(
                "{} is passed to {kind} {}{others}.",
                it(&sentences),
                self.correspondence.name(first)
            ));
        }
        if hops.is_empty() {
            sentences.push(format!(
                "{} crosses no exit, and has {}.",
                it(&sentences),
                count(uses, "use")
            ));
        } else if sentences.is_empty() {
            sentences.push(format!(
                "{name} travels on {}.",
                count(hops.values().map(|(_, exits)| exits.len()).sum(), "edge")
            ));
        }
        sentences.join(" ")
    }

    /// Such as "%sum is made inside loop_1 and used after it, so both exits carry it."
    fn why_it_is_carried(&self, name: &str, value: ValueId, hops: &Hops) -> Option<String> {
        let carried = hops.iter().filter(|(copy, _)| {
            self.correspondence.built.ir.carried[**copy].expand() == Some(value)
        });
        let mut stops: Vec<_> = carried
            .filter_map(|(&copy, (_, exits))| Some((copy, self.ir.as_receiver(copy)?.0, exits)))
            .collect();
        stops.sort_by_key(|(.., exits)| {
            exits.iter().map(|&exit| self.operand_span(exit).start).max()
        });
        let &(last, target, _) = stops.last()?;
        let (control, leaves) =
            (self.correspondence.control_name(target), matches!(target, Target::After(_)));
        let continues =
            stops.iter().filter(|(_, stop, _)| matches!(stop, Target::Block(_))).count();
        let noun = if continues == 0 {
            "exit"
        } else if stops.len() == 1 {
            "continue"
        } else {
            "edge"
        };
        let carriers = match stops.iter().map(|(.., exits)| exits.len()).sum() {
            1 => format!("its one {noun} carries"),
            2 => format!("both {noun}s carry"),
            many => format!("{many} {noun}s carry"),
        };
        let inner: Vec<_> = stops
            .iter()
            .map(|&(_, stop, _)| self.correspondence.control_name(stop))
            .filter(|&inner| inner != control)
            .collect();
        let way = match inner.len() {
            0 => String::new(),
            1..=3 => format!(", by way of {}", inner.join(" and ")),
            many => format!(", by way of {many} inner controls"),
        };
        let (made, used) = if leaves {
            ("inside", "after it")
        } else {
            ("deep in the body of", "in its continuing block")
        };
        Some(format!(
            "{name} is made {made} {control} and used {used}, so {carriers} it{way}. It arrives as {}.",
            self.printed(last)
        ))
    }
}
