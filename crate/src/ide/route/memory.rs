//! The routes of pointers, of reads and of writes: what touches some memory, and which reaches which.

use rustc_hash::FxHashSet;

use super::{Router, Selected, Side, count};
use crate::dataflow::{Access, Flow, Place, Root, Way};
use crate::ir::{InstructionId, Kind, Module, OperandId, Operation, Source, Subject, ValueId};
use crate::passes::promote::{Obstacle, Reason};
use crate::{Role, Step};

const COARSE: &str =
    "Too many parts of it are written to tell them apart, so some of these may not reach.";

impl Router<'_> {
    /// The rest of a pointer's route: all that is done with it, or with a pointer made from it.
    pub(super) fn pointer(&mut self, pointer: ValueId, onwards: &Way) -> Option<()> {
        let (ir, pointers) = (self.ir, &self.facts.dataflow.pointers);
        let place = pointers.place(ir, pointer)?;
        let is_root = place.root.pointer() == Some(pointer);
        self.call_arguments(pointer);
        let mut operands = pointers.uses(ir, pointer);
        let mut way = Way::onwards(ir, operands.iter().copied());
        way.add_copies(ir, onwards.hops.keys().copied());
        self.hops(Side::Onwards, &way, None);
        operands.retain(|&it| ir.edge_of(it).is_none() && self.operand_span(it).end > 0);
        let own: FxHashSet<_> = operands.iter().copied().collect();
        let others = pointers.accesses(place.region).iter().filter(|access| {
            is_root && !own.contains(&access.operand) && pointers.may_alias(place, access)
        });
        operands.extend(others.map(|access| access.operand));
        self.sort(&mut operands);
        let (mut writes, mut reads) = (0, 0);
        for operand in operands {
            let Some(access) = pointers.access(ir, operand) else {
                self.pointer_use(operand);
                continue;
            };
            (writes, reads) =
                (writes + usize::from(access.writes), reads + usize::from(access.reads));
            let role = if access.writes { Role::Store } else { Role::Load };
            self.access_step(Side::Onwards, role, &access, place);
            self.arrow(self.value_span(access.pointer), self.operand_span(operand), role);
        }
        let (name, touches) = (
            self.spoken(pointer),
            format!("{} and {}", count(writes, "write"), count(reads, "read")),
        );
        match place.root {
            Root::Variable(_) if is_root => {
                self.say(format!("{name} has {touches} in this module."))
            }
            Root::Parameter(_) if is_root => {
                self.say(format!("{name} points into its caller's memory, and has {touches}."));
            }
            Root::Unknown => self.say(format!("{name} has {touches} through it.")),
            _ => {
                let target = self.place_name(place, pointer);
                self.say(format!("{name} points at {target}, and has {touches}."));
            }
        }
        if self.why_it_stays(place.root) == Some(false) && is_root {
            self.say("Select a load for the stores that reach it.".into());
            self.say("Follow variables (promote-vars) to see it travel through the exits.".into());
        }
        Some(())
    }

    /// What each call passes for a parameter, as origins.
    fn call_arguments(&mut self, parameter: ValueId) {
        let Source::FunctionParameter(function, position) = self.ir.source(parameter) else {
            return;
        };
        for &call in self.facts.dataflow.flow.calls(function) {
            let Some(&argument) = self.ir.operands(call).get(position as usize + 1) else {
                continue;
            };
            let text =
                format!("{} passes {}", self.describe(call), self.spoken(self.ir.value(argument)));
            self.step(Side::Origins, Role::Origin, text, self.correspondence.operand(argument));
            self.arrow(self.operand_span(argument), self.value_span(parameter), Role::Origin);
        }
    }

    /// The step of an operand that holds a pointer, and neither reads nor writes through it.
    fn pointer_use(&mut self, operand: OperandId) {
        let (ir, correspondence, call) = (self.ir, self.correspondence, self.ir.user(operand));
        let Some((callee, parameter)) = ir.callee(call).zip(Flow::parameter(ir, operand)) else {
            return self.use_step(operand);
        };
        let (callee, pointer) = (self.spoken(ir.function_value(callee)), ir.value(operand));
        let text = format!("{} passes {} to {callee}", self.describe(call), self.spoken(pointer));
        self.step(Side::Onwards, Role::Exit, text, correspondence.operand(operand));
        self.arrow(self.value_span(pointer), self.operand_span(operand), Role::Exit);
        self.arrow(self.operand_span(operand), self.value_span(parameter), Role::Arrival);
        if let Some(subject) = correspondence.built.subject(parameter) {
            let text = format!("{callee} has it as {}", self.name(subject));
            self.step(Side::Onwards, Role::Arrival, text, correspondence.definition(subject));
        }
    }

    /// Such as "OpStore writes %x to %buf.a". One that is perhaps not of `about` says so.
    fn access_text(&self, access: &Access, about: &Place) -> String {
        let (ir, user) = (self.ir, self.ir.user(access.operand));
        let place = self.facts.dataflow.pointers.place_of(access);
        let (what, target) = (self.describe(user), self.place_name(place, access.pointer));
        let stored = ir
            .operand_value(user, 1)
            .filter(|_| ir.kind(user) == Kind::Operation(Operation::Store));
        let text = match (stored, access.reads, access.writes) {
            _ if access.is_guessed => format!("{what} may read and write {target}"),
            (Some(stored), ..) => format!("{what} writes {} to {target}", self.spoken(stored)),
            (_, true, true) => format!("{what} reads and writes {target}"),
            (_, _, true) => format!("{what} writes {target}"),
            _ => format!("{what} reads {target}"),
        };
        match about.root.pointer().filter(|_| place.root == Root::Unknown) {
            Some(root) => format!("{text}, which may be {}", self.spoken(root)),
            None => text,
        }
    }

    fn access_step(&mut self, side: Side, role: Role, access: &Access, about: &Place) {
        let user = self.ir.user(access.operand);
        let result = self.ir.results(user).first().filter(|_| role == Role::Load);
        let selected = match result {
            Some(&result) => Selected::of_value(self.correspondence, self.facts, result),
            None => self.is_write(user).then_some(Selected::Write(user)),
        };
        let route = selected.and_then(|selected| selected.id(self.correspondence, self.facts));
        let (text, place) =
            (self.access_text(access, about), self.correspondence.instruction(user));
        self.add(side, Step { role, text, place, edge: None, route });
    }

    /// The name of the memory that an operand is stored to, if it is the value of a store.
    pub(super) fn stored_to(&self, operand: OperandId) -> Option<String> {
        let (ir, store) = (self.ir, self.ir.user(operand));
        let is_stored =
            ir.kind(store) == Kind::Operation(Operation::Store) && ir.position(operand) == 1;
        let pointer = ir.operand_value(store, 0).filter(|_| is_stored)?;
        Some(self.place_name(self.facts.dataflow.pointers.place(ir, pointer)?, pointer))
    }

    fn is_write(&self, instruction: InstructionId) -> bool {
        let accesses = self.facts.dataflow.pointers.accesses_by(self.ir, instruction);
        accesses.iter().any(|access| access.writes)
    }

    /// The definition and the origins of a value that is read from memory.
    pub(super) fn read(&mut self, subject: Subject, value: ValueId, is_own: bool) -> Option<()> {
        let promoted = if let Subject::Id(id) = subject { self.facts.loads.get(&id) } else { None };
        let instruction = match (promoted, self.ir.source(value)) {
            (Some(&load), _) => load,
            (None, Source::Result(instruction, _)) if is_own => instruction,
            _ => return None,
        };
        let (ir, dataflow) = self.facts.with_memory(self.correspondence, instruction)?;
        let accesses = dataflow.pointers.accesses_by(ir, instruction);
        let access = accesses.iter().find(|access| access.reads && !access.is_guessed)?;
        let name = self.name(subject);
        let part = self.place_name(dataflow.pointers.place_of(access), access.pointer);
        let mut place = self.correspondence.definition(subject);
        let mut text = format!("{name} loads {part}");
        if let Some((_, load)) = self.transfer(instruction).filter(|_| !is_own) {
            text += &format!(", which is {} here", self.printed(value));
            place.ir = self.shown_place(load).ir;
        }
        self.step(Side::Onwards, Role::Definition, text, place);
        self.writes_before(instruction, access, format!("{name} loads {part}"))
    }

    /// Lists the writes that reach a read, and the way from them. `lead` starts the sentence.
    fn writes_before(&mut self, read: InstructionId, access: &Access, lead: String) -> Option<()> {
        let (ir, dataflow) = self.facts.with_memory(self.correspondence, read)?;
        let (pointers, mut memory) = (&dataflow.pointers, dataflow.memory(ir));
        let place = pointers.place_of(access);
        let reaching = memory.reaching(read, place);
        let is_promoted = self.transfer(read).is_some();
        let mut steps: Vec<_> = reaching.writes.iter().chain(&reaching.calls).copied().collect();
        steps.sort_by_key(|&step| self.correspondence.origin(step));
        for step in steps {
            if is_promoted {
                self.promoted_step(Side::Origins, step);
                continue;
            }
            let accesses = pointers.accesses_by(ir, step);
            let write = accesses.iter().filter(|write| write.writes);
            match write.min_by_key(|write| pointers.place_of(write).region != place.region) {
                Some(write) => self.access_step(Side::Origins, Role::Store, write, place),
                None => self.call_step(step),
            }
            self.arrow(self.instruction_span(step), self.instruction_span(read), Role::Store);
        }
        let writes = count(reaching.writes.len(), if is_promoted { "store" } else { "write" });
        self.say(format!("{lead}, and can see {writes}."));
        self.initial(ir, &reaching.initial, access);
        let way = self.way_between(read, &reaching.writes, !reaching.initial.is_empty(), &[read]);
        self.hops(Side::Origins, &way, None);
        let listed: FxHashSet<_> = reaching.writes.iter().copied().collect();
        let is_other = |other: &&Access| {
            other.writes
                && !listed.contains(&ir.user(other.operand))
                && pointers.may_overlap(ir, place, pointers.place_of(other))
        };
        let others = pointers.accesses(place.region).iter().filter(is_other).count();
        if others > 0 && place.is_shared(ir) {
            let others = count(others, "more write");
            self.say(format!("Other invocations share this memory, and may have run {others}."));
        }
        if memory.is_coarse() {
            self.say(COARSE.into());
        }
        self.why_it_stays(place.root);
        Some(())
    }

    fn call_step(&mut self, call: InstructionId) {
        let callee = self.ir.operand_value(call, 0).map(|callee| self.spoken(callee));
        let text = format!(
            "{} runs {}, which may write it",
            self.describe(call),
            callee.unwrap_or_default()
        );
        self.step(Side::Origins, Role::Exit, text, self.correspondence.instruction(call));
    }

    /// The origins of what a read may see from before any write: one for each root.
    fn initial(&mut self, ir: &Module, parts: &[Place], read: &Access) {
        for parts in parts.chunk_by(|one, other| one.root == other.root) {
            let Some(root) = parts[0].root.pointer() else {
                self.say("It can read memory from outside this module.".into());
                continue;
            };
            let mut names: Vec<_> =
                parts.iter().take(4).map(|part| self.place_name(part, read.pointer)).collect();
            names.extend((parts.len() > 4).then(|| "more".into()));
            let names = names.join(", ");
            let initializer = match ir.source(root) {
                Source::Result(declaration, _) => ir.operand_value(declaration, 0),
                _ => None,
            };
            match initializer.filter(|&it| !self.is_undef(it) || !parts[0].is_supplied(ir)) {
                Some(initializer) => {
                    self.initializer(root, initializer, Some(&names));
                    let what = if self.is_undef(initializer) { "" } else { "the initializer " };
                    self.say(format!("It can read {what}{}.", self.spoken(initializer)));
                }
                None => {
                    let Some(subject) = self.correspondence.built.subject(root) else { continue };
                    let text = format!("{names} comes from outside this module");
                    self.step(
                        Side::Origins,
                        Role::Origin,
                        text,
                        self.correspondence.definition(subject),
                    );
                    self.say("It can read what is supplied from outside.".into());
                }
            }
        }
    }

    /// The origin that is a variable's initializer, or `undef`, for some parts or for all of it.
    pub(super) fn initializer(&mut self, variable: ValueId, value: ValueId, parts: Option<&str>) {
        let Some(subject) = self.correspondence.built.subject(variable) else { return };
        let (role, what) = match self.is_undef(value) {
            true => (Role::Undef, "undef".into()),
            false => (Role::Origin, format!("the initializer {}", self.spoken(value))),
        };
        let text = format!(
            "{what}, on a path that does not write {}",
            parts.unwrap_or(&self.name(subject))
        );
        let route = Some(self.correspondence.name(subject).into());
        let place = self.correspondence.definition(subject);
        self.add(Side::Origins, Step { role, text, place, edge: None, route });
    }

    /// The route of an instruction that writes memory: the reads that it reaches.
    pub(super) fn write(&mut self, instruction: InstructionId) -> Option<()> {
        let (ir, dataflow) = self.facts.with_memory(self.correspondence, instruction)?;
        let (pointers, mut memory) = (&dataflow.pointers, dataflow.memory(ir));
        let accesses = pointers.accesses_by(ir, instruction);
        let access = accesses.iter().find(|access| access.writes)?;
        let (place, is_promoted) =
            (pointers.place_of(access), self.transfer(instruction).is_some());
        let line = self.correspondence.instruction(instruction).assembly.line;
        self.route.title =
            format!("{} on line {line}", self.opcode(self.correspondence.origin(instruction)));
        match is_promoted {
            true => self.promoted_step(Side::Onwards, instruction),
            false => self.access_step(Side::Onwards, Role::Store, access, place),
        }
        let definition = self.route.steps.first_mut()?;
        (definition.role, definition.route) = (Role::Definition, None);
        let (text, reads) = (definition.text.clone(), memory.reached(instruction, place));
        self.say(format!(
            "{text}, and reaches {}.",
            count(reads.len(), if is_promoted { "load" } else { "read" })
        ));
        let loads: Vec<_> = reads.iter().map(|read| ir.user(read.operand)).collect();
        self.hops(
            Side::Onwards,
            &self.way_between(instruction, &[instruction], false, &loads),
            None,
        );
        for (read, load) in reads.into_iter().zip(loads) {
            if is_promoted {
                self.promoted_step(Side::Onwards, load);
            } else {
                self.access_step(Side::Onwards, Role::Load, read, place);
                self.arrow(
                    self.instruction_span(instruction),
                    self.instruction_span(load),
                    Role::Load,
                );
            }
        }
        if place.is_shared(ir) {
            self.say("It is shared, so other invocations may read it too.".into());
        }
        if memory.is_coarse() {
            self.say(COARSE.into());
        }
        match accesses.iter().find(|access| access.reads && !access.is_guessed) {
            Some(read) => {
                let part = self.place_name(pointers.place_of(read), read.pointer);
                self.writes_before(instruction, read, format!("It reads {part}"))?;
            }
            None => _ = self.why_it_stays(place.root),
        }
        Some(())
    }

    /// Says why a function or private variable stays in memory, and gives whether it does. None for
    /// any other root.
    fn why_it_stays(&mut self, root: Root) -> Option<bool> {
        let (Root::Variable(pointer), ir) = (root, self.ir) else { return None };
        let Source::Result(declaration, _) = ir.source(pointer) else { return None };
        ir.block_of(declaration)?;
        let is_costly =
            self.correspondence.built.report.promotion.too_costly.contains(&declaration);
        let Obstacle { reason, at } = match self.facts.survey(ir).variable(declaration) {
            Err(obstacle) => obstacle,
            Ok(_) if is_costly => Obstacle { reason: Reason::TooCostly, at: declaration },
            Ok(_) => return Some(false),
        };
        let (line, what) = (self.correspondence.instruction(at).assembly.line, self.describe(at));
        let why = match reason {
            Reason::OtherSpace => return None,
            Reason::Call => {
                format!("it is passed to {} on line {line}", self.spoken(ir.operand_value(at, 0)?))
            }
            Reason::RunTimeIndex => format!("it is indexed by a run-time value on line {line}"),
            Reason::Volatile => format!("it is volatile, by line {line}"),
            Reason::Escapes => format!("its address goes into {what} on line {line}"),
            Reason::HoldsAddress => {
                format!("it holds the address of another variable on line {line}")
            }
            Reason::Mistyped => format!("a type or an index on line {line} does not fit it"),
            Reason::Shared => format!(
                "it is private, and line {line} touches it outside one entry point's own function"
            ),
            Reason::NeverRead => {
                "it is private and nothing reads it, so there is nothing to follow".into()
            }
            Reason::Unseen => "it is private, and code that is not shown here may touch it".into(),
            Reason::TooCostly => "too many exits would have to carry it".into(),
        };
        self.say(format!("{} stays in memory: {why}.", self.spoken(pointer)));
        Some(true)
    }
}
