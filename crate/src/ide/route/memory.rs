//! The routes of reads and of writes: which reaches which.

use rustc_hash::FxHashSet;

use super::{Router, Selected, Side, count};
use crate::dataflow::{Access, Place, Root};
use crate::ir::{InstructionId, Kind, Module, OperandId, Operation, Source, Subject, ValueId};
use crate::sort::SharedSort;
use crate::{Role, Step};

const COARSE: &str =
    "Too many parts of it are written to tell them apart, so some of these may not reach.";

const UNKNOWN_SOURCE: &str =
    "The pointer's target is not known, so it may see any of these writes, or none.";
const UNKNOWN_TARGET: &str =
    "The pointer's target is not known, so it may reach any of these reads, or none.";

impl Router<'_> {
    /// The root of `about`, if an access only may be to that.
    pub(super) fn perhaps(&self, access: &Access, about: &Place) -> Option<ValueId> {
        let is_unsure = match (self.facts.dataflow.pointers.place_of(access).root, about.root) {
            (Root::Variable(one), Root::Variable(other)) => one != other,
            (root, _) => root == Root::Unknown,
        };
        about.root.pointer().filter(|_| is_unsure)
    }

    /// Such as "OpStore writes %x to %buf.a".
    fn access_text(&self, access: &Access, perhaps: Option<ValueId>) -> String {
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
        match perhaps {
            Some(root) => format!("{text}, which may be {}", self.spoken(root)),
            None => text,
        }
    }

    pub(super) fn access_step(
        &mut self,
        side: Side,
        role: Role,
        access: &Access,
        perhaps: Option<ValueId>,
    ) {
        let user = self.ir.user(access.operand);
        let result = self.ir.results(user).first().filter(|_| role == Role::Load);
        let selected = match result {
            Some(&result) => Selected::of_value(self.correspondence, self.facts, result),
            None => self.is_write(user).then_some(Selected::Write(user)),
        };
        let route = selected.and_then(|selected| selected.id(self.correspondence, self.facts));
        let (text, place) =
            (self.access_text(access, perhaps), self.correspondence.instruction(user));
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
        steps.shared_sort_by_key(|&step| self.correspondence.origin(step));
        for step in steps {
            if is_promoted {
                self.promoted_step(Side::Origins, step);
                continue;
            }
            let accesses = pointers.accesses_by(ir, step);
            let write = accesses.iter().filter(|write| write.writes);
            match write.min_by_key(|write| pointers.place_of(write).region != place.region) {
                Some(write) => {
                    self.access_step(Side::Origins, Role::Store, write, self.perhaps(write, place))
                }
                None => self.call_step(step),
            }
            self.arrow(self.instruction_span(step), self.instruction_span(read), Role::Store);
        }
        let writes = count(reaching.writes.len(), if is_promoted { "store" } else { "write" });
        self.say(format!("{lead}, and can see {writes}."));
        if place.root == Root::Unknown {
            self.say(UNKNOWN_SOURCE.into());
        }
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
            let Some(root) = parts[0].root.pointer() else { continue };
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
        self.route.title = self.title_of(instruction);
        match is_promoted {
            true => self.promoted_step(Side::Onwards, instruction),
            false => self.access_step(Side::Onwards, Role::Store, access, None),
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
                self.access_step(Side::Onwards, Role::Load, read, self.perhaps(read, place));
                self.arrow(
                    self.instruction_span(instruction),
                    self.instruction_span(load),
                    Role::Load,
                );
            }
        }
        if place.root == Root::Unknown {
            self.say(UNKNOWN_TARGET.into());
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
}
