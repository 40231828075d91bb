//! Tells a slice: its summary, its inputs or outputs, and its instructions.

mod component;
mod criteria;
mod lines;
mod ports;

use std::cmp::Reverse;

use cranelift_entity::EntitySet;

use self::component::Component;
use super::{Router, Selected, Side, clipped, count, is_nameless_block};
use crate::dataflow::{Place, Port, Slice};
use crate::ide::SliceOutline;
use crate::ir::{InstructionId, Kind, Subject, TypeId};
use crate::passes::promote::{Held, Variable};
use crate::sort::SharedSort;
use crate::spirv::{Op, StorageClass};
use crate::{Direction, Role, Route};

const COARSE: &str =
    "The module is too intricate to follow in full, so some of this may not matter.";
const RACES: &str =
    "Other invocations' writes to a buffer count only if it is coherent, or a barrier orders them.";

/// How many inputs or outputs the summary names.
const MOST_NAMED: usize = 4;

/// A slice that has been worked out, and has its title, its summary and its ports in the route.
pub(super) struct Sliced {
    slice: Slice,
    direction: Direction,
    component: Component,
    /// The loads and stores in it that `promote-vars` has removed.
    removed: Vec<InstructionId>,
    /// What programs call its inputs or outputs.
    names: Vec<String>,
}

impl Router<'_> {
    /// Of a component of what is selected, such as `.x`. The error says why there is no such.
    pub(super) fn slice(
        &mut self,
        selected: Selected,
        component: &str,
        direction: Direction,
    ) -> Result<Sliced, String> {
        let (component, criteria) =
            self.component_of(selected, &self.route.title, component, direction)?;
        let ir = self.ir;
        let slice = Slice::new(ir, &self.facts.dataflow, &criteria, direction);
        let suffix = component.spell(ir);
        self.route.id += &suffix;
        self.route.title = match (selected, suffix.strip_prefix('.')) {
            (Selected::Subject(subject), Some(member))
                if ir.origins.value(subject).is_some_and(|it| is_nameless_block(ir, it)) =>
            {
                member.into()
            }
            _ => format!("{}{suffix}", self.route.title),
        };
        let is_typed = component.ty != TypeId::VOID && !component.is_swizzle();
        self.route.type_name = is_typed.then(|| self.type_name(component.ty));
        let removed = self.removed_transfers(&slice, selected, direction);
        let names = self.ports(&slice, direction);
        let sliced = Sliced { slice, direction, component, removed, names };
        self.sum_up_slice(&sliced);
        Ok(sliced)
    }

    /// The loads and stores by which the assembly moves what the IR passes on directly.
    fn removed_transfers(
        &self,
        slice: &Slice,
        selected: Selected,
        direction: Direction,
    ) -> Vec<InstructionId> {
        let (ir, facts, promotion) =
            (self.ir, self.facts, &self.correspondence.built.report.promotion);
        let is_removed = |it: &InstructionId| ir.block_of(*it).is_none();
        if direction == Direction::Forward || promotion.variables.is_empty() {
            let transfers =
                promotion.variables.iter().flat_map(|it| it.stores.iter().chain(&it.loads));
            let moved =
                transfers.filter(|it| slice.values.contains(it.replacement.unwrap_or(it.value)));
            return moved.map(|it| it.instruction).filter(is_removed).collect();
        }
        let load_of = |id| facts.loads.get(&id).copied();
        let store_of = |(variable, held): (&Variable, Held)| match held {
            Held::Stored(store) => Some(variable.stores[store].instruction),
            _ => None,
        };
        let operands =
            slice.instructions.iter().flat_map(|instruction| ir.all_operands(instruction));
        let operands = operands
            .filter(|&it| slice.values.contains(ir.receiver_of(it).unwrap_or(ir.value(it))));
        let mut work: Vec<_> = operands
            .flat_map(|it| {
                [
                    self.correspondence.mentioned(it).and_then(load_of),
                    facts.promoted.held(promotion, it).and_then(store_of),
                ]
            })
            .flatten()
            .collect();
        work.extend(match selected {
            Selected::Subject(Subject::Id(id)) => load_of(id),
            Selected::Write(write) => Some(write),
            _ => None,
        });
        let mut found = EntitySet::new();
        while let Some(instruction) = work.pop() {
            let Some((variable, transfer)) = self.transfer(instruction) else { continue };
            if found.insert(instruction) {
                work.extend(match transfer.is_store {
                    true => self.aliases().stored(instruction).and_then(load_of),
                    false => transfer.before.and_then(|held| store_of((variable, held))),
                });
            }
        }
        found.iter().filter(is_removed).collect()
    }

    fn sum_up_slice(&mut self, Sliced { slice, direction, names, .. }: &Sliced) {
        let (ir, title) = (self.ir, clipped(&self.route.title));
        let (verb, noun) = match direction {
            Direction::Backward => ("depends on", "input"),
            Direction::Forward => ("affects", "output"),
        };
        let names: Vec<_> = names.iter().map(|name| ports::in_a_sentence(name)).collect();
        let listed = match &names[..] {
            [] => format!("no {noun}"),
            [only] => only.clone(),
            [first @ .., last] if names.len() <= MOST_NAMED => {
                format!("{} and {last}", first.join(", "))
            }
            _ => count(names.len(), noun),
        };
        self.say(format!("{title} {verb} {listed}."));
        let inside = || slice.instructions.iter().filter(|&it| ir.op(it) != Some(Op::Variable));
        let is_branch = |it: &InstructionId| {
            ir.op(*it).is_some_and(|op| matches!(op, Op::BranchConditional | Op::Switch))
        };
        let (all, branches) =
            (count(inside().count(), "instruction"), inside().filter(is_branch).count());
        self.say(match branches {
            0 => format!("Its slice has {all}."),
            1 => format!("Its slice has {all}, of which 1 is a branch."),
            _ => format!("Its slice has {all}, of which {branches} are branches."),
        });
        let is_raced = |port: &Port| {
            let pointers = &self.facts.dataflow.pointers;
            let is_buffer = |place: &Place| {
                use StorageClass::*;
                let class = ir.storage_class(ir.type_of(place.region.pointer()));
                matches!(
                    class,
                    Some(Uniform | StorageBuffer | PhysicalStorageBuffer | CrossWorkgroup)
                )
            };
            matches!(port, Port::Memory(place) if is_buffer(place) && pointers.is_written(place.region))
        };
        if *direction == Direction::Backward && slice.ports.iter().any(is_raced) {
            self.say(RACES.into());
        }
        if !slice.is_exact {
            self.say(COARSE.into());
        }
    }

    /// Adds each instruction as a step, in the order of the assembly, and names the ports.
    pub(super) fn list_slice(&mut self, Sliced { slice, direction, removed, names, .. }: Sliced) {
        let (ir, correspondence) = (self.ir, self.correspondence);
        match direction {
            Direction::Backward => self.route.inputs = Some(names),
            Direction::Forward => self.route.outputs = Some(names),
        }
        let mut instructions: Vec<_> = slice.instructions.iter().chain(removed).collect();
        instructions.retain(|&it| ir.op(it) != Some(Op::Variable));
        if correspondence.shown.printed.is_compact {
            self.keep_outermost(&mut instructions);
        }
        instructions.shared_sort_by_key(|&it| correspondence.origin(it));
        for instruction in instructions {
            if ir.block_of(instruction).is_none() {
                self.promoted_step(Side::Onwards, instruction);
                continue;
            }
            let role = match (ir.kind(instruction), ir.op(instruction)) {
                (Kind::Terminator(_), _) => Role::Exit,
                (_, Some(Op::Load)) => Role::Load,
                (_, Some(Op::Store | Op::CopyMemory)) => Role::Store,
                _ => Role::Use,
            };
            let printed = self.instruction_span(instruction).of(&correspondence.shown.printed.text);
            let text = match printed.trim_matches([' ', '{']) {
                "" => self.describe(instruction),
                printed => clipped(printed),
            };
            self.step(Side::Onwards, role, text, correspondence.instruction(instruction));
        }
    }

    /// Leaves out the instructions that the text of another holds, and those that a brace implies.
    fn keep_outermost(&self, instructions: &mut Vec<InstructionId>) {
        let (text, mut end) = (&self.correspondence.shown.printed.text, 0);
        let span = |&instruction: &InstructionId| self.instruction_span(instruction);
        let origin = |&instruction: &InstructionId| self.correspondence.origin(instruction);
        instructions.shared_sort_by_key(|it| (span(it).start, Reverse((span(it).end, origin(it)))));
        instructions.retain(|it| {
            let (span, is_inside) = (span(it), span(it).end <= end);
            end = end.max(span.end);
            span.is_empty() || !is_inside && span.of(text) != "}"
        });
    }

    /// What the page shows of a slice. The route has its definition.
    pub(super) fn outline_slice(mut self, sliced: &Sliced) -> SliceOutline {
        let (assembly, ir) = (self.assembly_lines(sliced), self.ir_lines(&sliced.slice));
        let (component, components) =
            (sliced.component.spell(self.ir), sliced.component.choices(self.ir));
        let ports = std::mem::take(&mut self.route.origins);
        let Route { title, type_name, summary, .. } = self.route;
        SliceOutline { title, type_name, summary, component, components, ports, assembly, ir }
    }
}
