//! "Why this value?": the store, the input or the operation that a value came from.
//!
//! One replay finds the instruction that made the value, whatever exits, calls and copies have
//! passed it on since. If that is a load, a search back from there finds the last write.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::held::is_variable;
use super::recording::{Moment, Recording, STEPS_AT_ONCE, Search, Task};
use super::setup::Setup;
use super::spell::brief;
use super::taken::label;
use super::{Explanation, Ingredient};
use crate::Role;
use crate::ir::{
    EdgeId, InstructionId, Kind, Module, Operation, Source, Terminator, Type, ValueId,
};
use crate::print::spell_value;
use crate::run::{Machine, Mask, Observer, Port};
use crate::text::Escaped;
use crate::trace::Naming;

pub(super) struct Inquiry {
    setup: Rc<Setup>,
    recording: Recording,
    value: ValueId,
    until: u64,
    walker: Moment,
    makers: Makers,
    /// Such as "%sum = 3", once the replay has found it.
    subject: String,
    read: Option<(Read, Search)>,
}

/// The memory that a lane read at a step.
#[derive(Clone)]
struct Read {
    pointer: ValueId,
    addresses: Rc<FxHashSet<u64>>,
    is_shared: bool,
    /// The workgroup that owns it, unless it is a buffer.
    workgroup: Option<[u32; 3]>,
    lane: usize,
}

impl Read {
    /// The lane that wrote any of it in the latest step.
    fn writer(&self, ir: &Module, Moment { machine, tally }: &Moment) -> Option<usize> {
        let latest =
            tally.latest.filter(|_| self.workgroup.is_none_or(|own| own == tally.workgroup))?;
        let pointer = match ir.kind(latest) {
            Kind::Operation(Operation::Call) => None,
            Kind::Operation(Operation::Var) => ir.results(latest).first().copied(),
            _ => ir
                .pointer_uses(latest)
                .find(|(_, used)| used.writes)
                .map(|(operand, _)| ir.value(operand)),
        }?;
        let may_write = |&lane: &usize| {
            if self.is_shared { !machine.helpers().contains(lane) } else { lane == self.lane }
        };
        let overlaps = |&lane: &usize| {
            machine.addresses(pointer, lane).iter().any(|at| self.addresses.contains(at))
        };
        tally.active.lanes().filter(may_write).filter(overlaps).last()
    }
}

impl Task for Inquiry {
    type Answer = Explanation;

    fn advance(&mut self) -> Option<Explanation> {
        if let Some((read, search)) = &mut self.read {
            let (found, read) = (search.advance()?, read.clone());
            return Some(match found {
                Some(step) => self.written(&read, step),
                None => self.unwritten(&read),
            });
        }
        if self.walker.has_reached(self.until) {
            return self.made();
        }
        let steps = STEPS_AT_ONCE.min(self.until - self.walker.step());
        self.walker.advance(self.setup.ir(), steps, &mut self.makers);
        None
    }
}

impl Inquiry {
    pub fn new(
        setup: &Rc<Setup>,
        recording: &Recording,
        value: ValueId,
        until: u64,
        lane: usize,
    ) -> Self {
        Self {
            setup: setup.clone(),
            recording: recording.clone(),
            value,
            until,
            walker: recording.before(0).clone(),
            makers: Makers {
                setup: setup.clone(),
                lane,
                made: FxHashMap::default(),
                returning: None,
            },
            subject: String::new(),
            read: None,
        }
    }

    /// None if the answer takes a search.
    fn made(&mut self) -> Option<Explanation> {
        let (setup, lane) = (self.setup.clone(), self.makers.lane);
        let ir = setup.ir();
        self.subject = self.name(self.value);
        if !self.walker.tally.has(ir, self.value, lane) {
            return Some(self.cause(Role::Undef, "has no value yet in this lane", false));
        }
        if let Some(held) = self.walker.held(ir, self.value, lane) {
            self.subject += &format!(" = {}", brief(&held));
        }
        if is_variable(ir, self.value) {
            return self.look_for_write(self.value, true);
        }
        let (value, step) = self.makers.of(self.value);
        let (Some(step), Source::Result(maker, _)) = (step, ir.source(value)) else {
            return Some(match setup.program.ports.iter().find(|port| port.variable == value) {
                Some(port) => self.cause(Role::Origin, &format!("is {}", input(port, "")), false),
                None => self.cause(
                    Role::Origin,
                    &format!("is the constant {}", self.name(value)),
                    false,
                ),
            });
        };
        self.recording.seek(ir, &mut self.walker, step);
        let read = ir.pointer_uses(maker).find(|(_, used)| used.reads && !used.writes);
        if let Some((pointer, _)) = read {
            return self.look_for_write(ir.value(pointer), false);
        }
        let made =
            if value == self.value { String::new() } else { format!(" as {}", self.name(value)) };
        let mut cause =
            self.cause(Role::Definition, &format!("was made{made} by {}", label(ir, maker)), true);
        cause.operands = self.ingredients(maker, lane);
        Some(cause)
    }

    /// `is_now` if the latest step may itself be the write.
    fn look_for_write(&mut self, pointer: ValueId, is_now: bool) -> Option<Explanation> {
        let (Moment { machine, tally }, lane) = (&self.walker, self.makers.lane);
        let addresses = machine.addresses(pointer, lane);
        let Some(&first) = addresses.first() else {
            return Some(self.cause(Role::Undef, "was read from outside any variable", !is_now));
        };
        let is_shared = machine.is_shared(first);
        let workgroup = (!is_shared || machine.port_at(first).is_none()).then_some(tally.workgroup);
        let read = Read {
            pointer,
            addresses: Rc::new(addresses.into_iter().collect()),
            is_shared,
            workgroup,
            lane,
        };
        if is_now && read.writer(self.setup.ir(), &self.walker).is_some() {
            return Some(self.written(&read, self.walker.step()));
        }
        let wanted = read.clone();
        let test =
            Box::new(move |ir: &Module, moment: &Moment| wanted.writer(ir, moment).is_some());
        self.read = Some((read, self.recording.search_back(&self.setup, self.walker.step(), test)));
        None
    }

    fn written(&mut self, read: &Read, step: u64) -> Explanation {
        let ir = self.setup.ir();
        let workgroup = self.walker.tally.workgroup;
        self.recording.seek(ir, &mut self.walker, step);
        let lane = read.writer(ir, &self.walker).unwrap_or(read.lane);
        let write = self.walker.tally.latest.expect("a step has an instruction");
        let by = match (lane == read.lane, workgroup == self.walker.tally.workgroup) {
            (true, true) => String::new(),
            (false, true) => format!(" in lane {lane}"),
            (_, false) => format!(" in lane {lane} of an earlier workgroup"),
        };
        let operands = self.ingredients(write, lane);
        let (role, told) = match ir.kind(write) {
            Kind::Operation(Operation::Var) if ir.operands(write).is_empty() => {
                (Role::Undef, "is from a variable that nothing had been stored to".into())
            }
            Kind::Operation(Operation::Var) => (Role::Store, "is a variable's initializer".into()),
            _ => (Role::Store, format!("was last written by {}{by}", label(ir, write))),
        };
        Explanation { lane: lane as u32, operands, ..self.cause(role, &told, true) }
    }

    fn unwritten(&self, read: &Read) -> Explanation {
        let (ir, machine) = (self.setup.ir(), &self.walker.machine);
        let port = read.addresses.iter().min().and_then(|&first| machine.port_at(first));
        let is_load = !is_variable(ir, self.value);
        match port.filter(|port| port.is_input) {
            Some(port) => {
                let path = self.walker.path(ir, read.pointer, read.lane);
                let path = path
                    .filter(|(root, _)| *root == port.variable)
                    .map_or(String::new(), |(_, path)| path);
                self.cause(Role::Origin, &format!("is {}", input(port, &path)), is_load)
            }
            None => self.cause(Role::Origin, "is what its variable held at the start", is_load),
        }
    }

    /// `is_here` if it happened in the step that the walker is at.
    fn cause(&self, role: Role, told: &str, is_here: bool) -> Explanation {
        let latest = self.walker.tally.latest.filter(|_| is_here);
        Explanation {
            role,
            text: format!("{} {told}", self.subject),
            step: latest.map(|_| self.walker.step()),
            lane: self.makers.lane as u32,
            line: latest
                .map(|latest| self.setup.correspondence().instruction(latest).assembly.line),
            operands: Vec::new(),
        }
    }

    fn ingredients(&self, user: InstructionId, lane: usize) -> Vec<Ingredient> {
        let (ir, mut seen) = (self.setup.ir(), FxHashSet::default());
        let operands = ir.operands(user).iter().map(|&operand| ir.value(operand));
        let is_data = |&value: &ValueId| !matches!(ir[ir.type_of(value)], Type::Pointer { .. });
        let ingredient = |value: ValueId| {
            let handle = ir.constant(value).is_none().then_some(value.index() as u32);
            Some(Ingredient {
                value: brief(&self.walker.held(ir, value, lane)?),
                name: self.name(value),
                handle,
            })
        };
        operands
            .filter(is_data)
            .filter(|&value| seen.insert(value))
            .filter_map(ingredient)
            .take(16)
            .collect()
    }

    fn name(&self, value: ValueId) -> String {
        let correspondence = self.setup.correspondence();
        let (checked, built) = (correspondence.checked, correspondence.built);
        match built.subject(value) {
            Some(subject) => correspondence.name(subject).into(),
            None => spell_value(
                &built.ir,
                &Naming::new(checked, built, self.setup.analysis.options.names),
                value,
            ),
        }
    }
}

fn input(port: &Port, path: &str) -> String {
    match port.name.as_deref().filter(|name| !name.is_empty()) {
        Some(name) => format!("the input {}{path}", Escaped(name)),
        None if path.is_empty() => format!("the input {}", port.key),
        None => format!("the input {} of {}", path.trim_start_matches('.'), port.key),
    }
}

/// A value that an operation made, and the step. One that was there from the start has no step.
type Made = (ValueId, Option<u64>);

/// Knows, for each value of one lane, which value it is a copy of.
struct Makers {
    setup: Rc<Setup>,
    lane: usize,
    made: FxHashMap<ValueId, Made>,
    returning: Option<Made>,
}

impl Makers {
    fn of(&self, value: ValueId) -> Made {
        self.made.get(&value).copied().unwrap_or((value, None))
    }

    fn pass(&mut self, from: impl Iterator<Item = ValueId>, to: &[ValueId]) {
        let passed: Vec<_> = from.map(|value| self.of(value)).collect();
        self.made.extend(to.iter().copied().zip(passed));
    }
}

impl Observer for Makers {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        if !lanes.contains(self.lane) {
            return;
        }
        let setup = self.setup.clone();
        let ir = setup.ir();
        let (mut operands, results) = (
            ir.operands(instruction).iter().map(|&operand| ir.value(operand)),
            ir.results(instruction),
        );
        match (ir.kind(instruction), ir.callee(instruction)) {
            (_, Some(callee)) => self.pass(operands.skip(1), ir.function_parameters(callee)),
            (Kind::Operation(Operation::Let), _) => self.pass(operands, results),
            (Kind::Operation(_), _) => self
                .made
                .extend(results.iter().map(|&result| (result, (result, Some(machine.steps()))))),
            (Kind::Terminator(Terminator::Return), _) => {
                self.returning = operands.next().map(|value| self.of(value))
            }
            _ => {}
        }
    }

    fn edge(&mut self, _: &Machine, edge: EdgeId, lanes: &Mask) {
        if lanes.contains(self.lane) {
            let setup = self.setup.clone();
            let ir = setup.ir();
            self.pass(
                ir.arguments(edge).iter().map(|&argument| ir.value(argument)),
                ir.receivers(ir.target(edge)),
            );
        }
    }

    fn returned(&mut self, _: &Machine, call: InstructionId, lanes: &Mask) {
        let result =
            self.setup.ir().results(call).first().copied().filter(|_| lanes.contains(self.lane));
        self.made.extend(result.zip(self.returning));
    }
}
