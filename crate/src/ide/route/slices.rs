//! Tells a slice: its inputs or outputs, its instructions, and the lines of both texts that hold it.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use super::component::{Component, letters};
use super::{Router, Selected, Side, clipped, count};
use crate::dataflow::{Criterion, Index, Place, Port, Root, Slice};
use crate::ide::SliceOutline;
use crate::ir::{
    AddressSpace, BlockId, InstructionId, Kind, Owner, Source, Subject, Type, TypeId, ValueId,
};
use crate::passes::promote::{Held, Transfer, Variable};
use crate::print::{Line, identifier, spell_type};
use crate::sort::SharedSort;
use crate::spirv::{InstructionIndex, Op};
use crate::text::Escaped;
use crate::{Direction, Role, Route, Step};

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
        self.route.title += &suffix;
        let is_typed = component.ty != TypeId::VOID && !component.is_swizzle();
        self.route.type_name = is_typed.then(|| spell_type(ir, &self.naming, component.ty));
        let removed = self.removed_transfers(&slice, selected, direction);
        let names = self.ports(&slice, direction);
        let sliced = Sliced { slice, direction, component, removed, names };
        self.sum_up_slice(&sliced);
        Ok(sliced)
    }

    /// A component of what is selected, which the user calls `title`, and where its slice starts.
    pub(in crate::ide) fn component_of(
        &self,
        selected: Selected,
        title: &str,
        component: &str,
        direction: Direction,
    ) -> Result<(Component, Vec<Criterion>), String> {
        let (ir, title) = (self.ir, clipped(title));
        let ty =
            self.sliced_type(selected).ok_or_else(|| format!("{title} has no value in the IR"))?;
        let component = Component::parse(ir, ty, component).map_err(|(inner, rest)| {
            let known = clipped(&component[..component.len() - rest.len()]);
            let ty = clipped(&spell_type(ir, &self.naming, inner));
            format!("{title}{known} has no component {}: its type is {ty}", Escaped(&clipped(rest)))
        })?;
        let paths = component.paths().into_iter();
        let criteria = paths.flat_map(|path| self.criteria(selected, path, direction)).collect();
        Ok((component, criteria))
    }

    /// The type that components are chosen from. For a pointer, that is what it points at.
    fn sliced_type(&self, selected: Selected) -> Option<TypeId> {
        let ir = self.ir;
        let value = match selected {
            Selected::Subject(subject) => ir.origins.value(subject)?,
            Selected::Held(value) => value,
            Selected::Write(write) => match self.transfer(write) {
                Some((_, store)) => return Some(ir.type_of(store.value)),
                None => {
                    let accesses = self.facts.dataflow.pointers.accesses_by(ir, write);
                    accesses.iter().find(|access| access.writes)?.pointer
                }
            },
        };
        Some(match (ir.source(value), self.promoted_root(value)) {
            (Source::Function(_), _) => TypeId::VOID,
            (_, Some(variable)) if variable.pointer == value => variable.ty,
            _ => ir.pointee(ir.type_of(value)).unwrap_or(ir.type_of(value)),
        })
    }

    /// The promoted variable that a pointer was to, or into.
    fn promoted_root(&self, pointer: ValueId) -> Option<&Variable> {
        let (promoted, promotion) =
            (&self.facts.promoted, &self.correspondence.built.report.promotion);
        promoted.variable(promotion, pointer).filter(|_| !promoted.holds(pointer))
    }

    fn criteria(
        &self,
        selected: Selected,
        path: Vec<Index>,
        direction: Direction,
    ) -> Vec<Criterion> {
        let value = match selected {
            Selected::Subject(subject) => self.ir.origins.value(subject),
            Selected::Held(value) => Some(value),
            Selected::Write(write) => match self.transfer(write) {
                Some((_, store)) => Some(store.value),
                None => return vec![Criterion::Write(write, path)],
            },
        };
        let Some(value) = value else { return Vec::new() };
        let Some(variable) = self.promoted_root(value) else {
            return vec![Criterion::Value(value, path)];
        };
        let path = [self.path_into(variable, value), path].concat();
        let moved = |transfer: &Transfer| {
            let own = transfer.path.iter().zip(&path);
            let meets =
                own.into_iter().all(|(&own, index)| index.constant().is_none_or(|it| it == own));
            let rest = path.get(transfer.path.len()..).unwrap_or(&[]);
            meets.then(|| {
                Criterion::Value(transfer.replacement.unwrap_or(transfer.value), rest.into())
            })
        };
        let transfers =
            if direction == Direction::Backward { &variable.stores } else { &variable.loads };
        let held = variable.values.iter().map(|&held| Criterion::Value(held, path.clone()));
        transfers.iter().filter_map(moved).chain(held).collect()
    }

    /// The indices by which a pointer led into a variable before that was promoted.
    fn path_into(&self, variable: &Variable, pointer: ValueId) -> Vec<Index> {
        let transfer = variable
            .stores
            .iter()
            .chain(&variable.loads)
            .next()
            .filter(|_| pointer != variable.pointer);
        let before =
            transfer.and_then(|it| self.facts.with_memory(self.correspondence, it.instruction));
        let place = before.and_then(|(ir, dataflow)| dataflow.pointers.place(ir, pointer));
        place.map_or(Vec::new(), |place| place.path.to_vec())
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

    /// Lists the inputs or outputs as origins, and gives their names. The components of a vector or
    /// a matrix are told as one.
    fn ports(&mut self, slice: &Slice, direction: Direction) -> Vec<String> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let role = if direction == Direction::Backward { Role::Origin } else { Role::Store };
        let member = |port: &Port| match port {
            Port::Memory(place) => Port::Memory(self.member_of(place)),
            other => other.clone(),
        };
        let mut members: Vec<_> = slice.ports.iter().map(|port| (member(port), port)).collect();
        members.shared_sort();
        let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
        for parts in members.chunk_by(|one, other| one.0 == other.0) {
            let of_value =
                |value| (self.source_name(value), self.correspondence.built.subject(value));
            let ((name, subject), kind) = match parts[0].0 {
                Port::Memory(ref place) => match place.root.pointer() {
                    Some(root) => {
                        ((self.port_name(root, place), of_value(root).1), self.kind_of(place))
                    }
                    None => (
                        ("*".into(), of_value(place.region.pointer()).1),
                        "memory that a pointer leads to",
                    ),
                },
                Port::Value(value) if let Source::FunctionParameter(..) = ir.source(value) => {
                    (of_value(value), "a parameter")
                }
                Port::Value(value) => (of_value(value), "a specialization constant"),
                Port::Result(function) => {
                    (of_value(ir.function_value(function)), "a function's result")
                }
                Port::Instruction(instruction) => {
                    let (name, place) = (
                        self.opcode(correspondence.origin(instruction)),
                        correspondence.instruction(instruction),
                    );
                    self.step(
                        Side::Origins,
                        role,
                        format!("{} deals with the world outside", self.describe(instruction)),
                        place,
                    );
                    names.extend(seen.insert(name.clone()).then_some(name));
                    continue;
                }
            };
            let Some(subject) = subject else { continue };
            let text = format!(
                "{name}{}, {kind}",
                self.some_components(&parts[0].0, parts.iter().map(|it| it.1))
            );
            let route = Some(correspondence.name(subject).into());
            self.add(
                Side::Origins,
                Step { role, text, place: correspondence.definition(subject), edge: None, route },
            );
            names.extend(seen.insert(name.clone()).then_some(name));
        }
        names
    }

    /// A place without its indices into a vector or a matrix.
    fn member_of(&self, place: &Place) -> Place {
        let (ir, mut member) = (self.ir, place.clone());
        let mut ty = place.root.pointer().and_then(|root| ir.pointee(ir.type_of(root)));
        let outer = place.path.iter().take_while(|index| {
            let whole =
                ty.filter(|&ty| !matches!(ir[ty], Type::Vector { .. } | Type::Matrix { .. }));
            ty = whole.and_then(|whole| ir.element_type(whole, index.constant().map(u64::from)));
            whole.is_some()
        });
        member.path = outer.map(|&index| index.constant().map_or(Index::Any, Index::At)).collect();
        member
    }

    /// Such as `.xz`, if some ports are not all of a vector.
    fn some_components<'p>(&self, member: &Port, parts: impl Iterator<Item = &'p Port>) -> String {
        let Port::Memory(member) = member else { return String::new() };
        let Some(&Type::Vector { count: count @ ..=4, .. }) =
            member.ty(self.ir).map(|ty| &self.ir[ty])
        else {
            return String::new();
        };
        let component = |port: &Port| match port {
            Port::Memory(part) => part.path.get(member.path.len())?.constant(),
            _ => None,
        };
        let mut components = parts.map(component).collect::<Option<Vec<_>>>().unwrap_or_default();
        components.dedup();
        if components.len() < count as usize {
            letters(components.into_iter())
        } else {
            String::new()
        }
    }

    /// A value's OpName, or else its id without the `%`.
    fn source_name(&self, value: ValueId) -> String {
        match self.ir.name(value).filter(|name| !name.is_empty()) {
            Some(name) => clipped(&identifier(name)),
            None => self.spoken(value).trim_start_matches('%').into(),
        }
    }

    /// Such as `u.count`. The members of a block that has an empty name go by their own.
    fn port_name(&self, root: ValueId, place: &Place) -> String {
        let ir = self.ir;
        let path = place.path.iter().map(|index| index.constant());
        let member =
            ir.pointee(ir.type_of(root)).map_or(String::new(), |ty| ir.component_name(ty, path));
        match member.strip_prefix('.').filter(|_| super::is_nameless(ir, root)) {
            Some(own) => clipped(own),
            None => clipped(&(self.source_name(root) + &member)),
        }
    }

    fn kind_of(&self, place: &Place) -> &'static str {
        let ir = self.ir;
        let mut types = std::iter::successors(place.ty(ir), |&ty| ir.element_type(ty, None));
        match place.space(ir) {
            _ if matches!(place.root, Root::Parameter(_)) => "what a parameter points at",
            Some(AddressSpace::In) => "an input",
            Some(AddressSpace::Out) => "an output",
            Some(AddressSpace::Uniform) => "in a uniform buffer",
            Some(AddressSpace::Storage) => "in a storage buffer",
            Some(AddressSpace::Immediate) => "a push constant",
            Some(AddressSpace::Handle) => match types
                .find_map(|ty| ir.type_op(ty).filter(|_| matches!(ir[ty], Type::Opaque { .. })))
            {
                Some(Op::TypeSampler) => "a sampler",
                Some(Op::TypeImage | Op::TypeSampledImage) => "an image",
                _ => "a resource",
            },
            _ => "memory outside the module",
        }
    }

    fn sum_up_slice(&mut self, Sliced { slice, direction, names, .. }: &Sliced) {
        let (ir, title) = (self.ir, clipped(&self.route.title));
        let (verb, noun) = match direction {
            Direction::Backward => ("depends on", "input"),
            Direction::Forward => ("affects", "output"),
        };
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
            let is_buffer = |place: &Place| place.is_shared(ir) && place.is_writable(ir);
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
            let text = match printed.trim_end_matches([' ', '{']) {
                "" | "}" => self.describe(instruction),
                printed => clipped(printed),
            };
            self.step(Side::Onwards, role, text, correspondence.instruction(instruction));
        }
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

    /// The lines of the instructions, and of the frames of their controls and functions.
    fn ir_lines(&self, slice: &Slice) -> Vec<u32> {
        let (ir, flow, shown) = (self.ir, &self.facts.dataflow.flow, self.correspondence.shown);
        let mut holds = vec![false; shown.printed.lines.len() + 1];
        let (mut blocks, mut functions) = (EntitySet::<BlockId>::new(), EntitySet::new());
        for instruction in slice.instructions.iter() {
            let span = self.instruction_span(instruction);
            holds[if span.end > 0 { shown.lines.line(span.start) as usize } else { 0 }] = true;
            blocks.extend(ir.block_of(instruction));
            functions.extend(flow.function(instruction));
        }
        for value in slice.values.iter() {
            match ir.source(value) {
                Source::BlockParameter(block, _) => _ = blocks.insert(block),
                Source::FunctionParameter(function, _) => _ = functions.insert(function),
                _ => {}
            }
        }
        let has_control = |control| slice.instructions.contains(ir.control_instruction(control));
        let lines = (1..).zip(&shown.printed.lines).filter(|&(number, &line)| {
            holds[number as usize]
                || match line {
                    Line::Constant(value) => slice.values.contains(value),
                    Line::Function(function) | Line::FunctionEnd(function) => {
                        functions.contains(function)
                    }
                    Line::Block(block) | Line::BlockEnd(block) => match ir.owner(block) {
                        Owner::Control(control) => blocks.contains(block) || has_control(control),
                        Owner::Function(function) => functions.contains(function),
                        Owner::Module => blocks.contains(block),
                    },
                    Line::ControlEnd(control) => has_control(control),
                    Line::Source(instruction) => slice.instructions.contains(instruction),
                    Line::Blank | Line::Struct(_) | Line::Instruction(_) => false,
                }
        });
        lines.map(|(number, _)| number).collect()
    }

    /// The lines of the instructions and values, and of their labels, merges and functions.
    fn assembly_lines(&self, Sliced { slice, removed, .. }: &Sliced) -> Vec<u32> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let (module, mut held) =
            (&correspondence.checked.module, EntitySet::<InstructionIndex>::new());
        held.extend(
            slice
                .instructions
                .iter()
                .chain(removed.iter().copied())
                .filter_map(|it| correspondence.origin(it)),
        );
        for index in removed.iter().filter_map(|&it| correspondence.origin(it)) {
            held.extend(
                module.id_argument(index, 0).and_then(|pointer| module.definition(pointer)),
            );
        }
        let is_held =
            |id| ir.origins.ids[id].expand().is_some_and(|value| slice.values.contains(value));
        held.extend(
            module.ids.keys().filter(|&id| is_held(id)).filter_map(|id| module.definition(id)),
        );
        let (mut in_block, mut in_function, mut is_next_held) = (false, false, false);
        for (index, instruction) in module.instructions.iter().rev() {
            let is_held = held.contains(index)
                || match instruction.op {
                    Some(Op::Label) => in_block,
                    Some(Op::Function) => in_function,
                    Some(Op::SelectionMerge | Op::LoopMerge) => is_next_held,
                    _ => false,
                };
            in_block = (in_block || is_held) && instruction.op != Some(Op::Label);
            in_function = (in_function || is_held) && instruction.op != Some(Op::Function);
            is_next_held = is_held;
            held.extend(is_held.then_some(index));
        }
        let mut lines = correspondence
            .checked
            .lines
            .of_ascending(held.iter().map(|index| module[index].span.start));
        lines.dedup();
        lines
    }
}
