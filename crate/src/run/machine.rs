//! One run of a program, step by step.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::access::ENDLESS;
use super::action::Action;
use super::builtins::Grid;
use super::codes::{BAD_INPUT, CANNOT_RUN, RUN_TOO_LARGE, TOO_MANY_STEPS, UNDEFINED_BEHAVIOUR};
use super::fault::{Fault, Turn, Undefined};
use super::lanes::{Active, Mask, Masks};
use super::observer::Observer;
use super::options::{RunOptions, is_subgroup_size};
use super::program::{Flow, Port, Program, Role, Step, Switch, Way};
use super::races::Races;
use super::scalar::{Cell, Scalar};
use super::shape::Form;
use super::state::{Site, State};
use super::threads::{Thread, Threads};
use super::value::Value;
use crate::ir::{BlockId, FunctionId, InstructionId, Stage, ValueId};
use crate::limits;
use crate::spirv::BuiltIn;

/// What a step costs besides its rows, in the unit of [`State::work`].
const OVERHEAD: u64 = 32;

/// A clone is a checkpoint. It shares the buffers until one of the two writes.
#[derive(Clone)]
pub(crate) struct Machine {
    pub(super) program: Rc<Program>,
    pub(super) inputs: Rc<BTreeMap<String, Value>>,
    pub(super) state: State,
    pub(super) grid: Grid,
    pub(super) thread: Thread,
    others: Threads,
    /// How many lanes a thread has.
    thread_size: usize,
    /// The lanes in each slot.
    waiting: Masks,
    /// The block that the next step starts.
    entered: Option<BlockId>,
    all: Mask,
    first_helpers: Mask,
    pub(super) helpers: Mask,
    pub(super) discarded: Mask,
    pub(super) steps: u64,
    max_steps: Option<u64>,
    pub(super) faults: Vec<Fault>,
    warned: FxHashSet<InstructionId>,
    pub(super) has_ended: bool,
}

impl Machine {
    /// A fragment runs in the first lane of a quad, and the other three are its helpers.
    pub fn new(program: &Rc<Program>, options: &RunOptions) -> Result<Self, Fault> {
        if program.stage == Some(Stage::Fragment) {
            return Self::fragments(program, options, 4, (1..4).collect());
        }
        let size = Grid::new(program, options).size;
        let lanes = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        if !(1..=limits::LANES as u64).contains(&lanes) {
            let ([x, y, z], limit) = (size, limits::LANES);
            let message = format!(
                "a workgroup of {x} × {y} × {z} cannot be run: it must have 1 to {limit} invocations"
            );
            return Err(Fault::new(RUN_TOO_LARGE, message));
        }
        Self::fragments(program, options, lanes as usize, Mask::NONE)
    }

    /// Each four lanes are a quad, row by row. All start with the same inputs, but for the step of
    /// `FragCoord` across a quad, until [`Self::vary`] gives them their own.
    pub fn fragments(
        program: &Rc<Program>,
        options: &RunOptions,
        lanes: usize,
        helpers: Mask,
    ) -> Result<Self, Fault> {
        if !is_subgroup_size(options.subgroup_size) || options.workgroups.contains(&0) {
            let message =
                "a run needs a workgroup, and a subgroup size that is a power of two up to 128";
            return Err(Fault::new(BAD_INPUT, message.into()));
        }
        let inputs = program.inputs(options)?;
        let memory = program.memory.spread(lanes, program.registers.rows())?;
        let mut state = State::new(
            program.registers.spread(lanes),
            memory,
            lanes,
            options.subgroup_size as usize,
        );
        for port in program.ports.iter().filter(|port| port.is_input && port.settled.is_none()) {
            state.write(&program.shapes, port.shape, port.address, &inputs[&port.key])?;
        }
        let mut machine = Self {
            program: Rc::clone(program),
            inputs: Rc::new(inputs),
            state,
            grid: Grid::new(program, options),
            thread: Thread { active: Active::new((0..1).collect()), ..Thread::default() },
            others: Threads::default(),
            // A quad stays together.
            thread_size: if program.runs_by_subgroup() {
                lanes.min(options.subgroup_size.max(4) as usize)
            } else {
                lanes
            },
            waiting: Masks::new(program.slots as usize, lanes),
            entered: None,
            all: (0..lanes).collect(),
            first_helpers: helpers,
            helpers: Mask::NONE,
            discarded: Mask::NONE,
            steps: 0,
            max_steps: options.max_steps,
            faults: Vec::new(),
            warned: FxHashSet::default(),
            has_ended: false,
        };
        machine.perform(&program.setup);
        machine.state.races = (machine.grid.size != [1; 3]).then(Races::default);
        machine.step_across_quads();
        machine.restart();
        Ok(machine)
    }

    /// For a caller to whom only the outputs matter: a race has the same outcome in every run.
    pub fn ignoring_races(mut self) -> Self {
        self.state.races = None;
        self
    }

    fn step_across_quads(&mut self) {
        let program = Rc::clone(&self.program);
        let is_position = |port: &&Port| port.role == Role::BuiltIn(BuiltIn::FragCoord);
        for port in program.ports.iter().filter(is_position) {
            let scalar = program.shapes[port.shape].scalar;
            for axis in 0..2 {
                let first =
                    self.state.cell(Site::Address(port.address + u64::from(axis)), 0, scalar);
                self.vary(port, axis, |lane| scalar.number(first.bits) + (lane >> axis & 1) as f64);
            }
        }
    }

    /// Gives each lane its own number for one scalar of a stage's input.
    pub fn vary(&mut self, port: &Port, component: u32, number: impl Fn(usize) -> f64) {
        let Some(leaf) = self.program.shapes.leaf(port.shape, component.into()) else { return };
        let State { memory, registers, lanes, .. } = &mut self.state;
        for lane in 0..*lanes {
            let cell = Cell::of(leaf.scalar.nearest(number(lane)));
            memory.write(registers, lane, port.address + leaf.offset, leaf.scalar, cell);
        }
    }

    /// Changes each scalar that these lanes last computed for a vector, a matrix or a number.
    pub fn alter(
        &mut self,
        value: ValueId,
        lanes: &Mask,
        mut change: impl FnMut(Scalar, Cell) -> Cell,
    ) {
        let Some((register, _)) = self.program.values[value] else { return };
        let is_mixed = |shape| matches!(self.program.shapes[shape].form, Form::Struct(_));
        if self.program.shape_of(value).is_some_and(is_mixed) {
            return;
        }
        for (row, lane) in
            register.rows().flat_map(|row| lanes.lanes().map(move |lane| (row, lane)))
        {
            let cell = change(register.scalar, self.state.registers.get(row, lane));
            self.state.registers.set(row, lane, cell);
        }
    }

    /// Goes back to the first step, with the inputs and the buffers as they are now.
    pub fn restart(&mut self) {
        (self.steps, self.state.work, self.grid.workgroup) = (0, 0, [0; 3]);
        (self.helpers, self.discarded, self.has_ended) = (self.first_helpers, Mask::NONE, false);
        self.waiting = Masks::new(self.program.slots as usize, self.state.lanes);
        self.faults.clear();
        self.warned.clear();
        let program = Rc::clone(&self.program);
        self.start_workgroup(&program);
        self.settle(&program, &mut ());
    }

    fn start_workgroup(&mut self, program: &Program) {
        let lanes = self.state.lanes;
        for (&(builtin, register), lane) in
            program.builtins.iter().flat_map(|it| (0..lanes).map(move |lane| (it, lane)))
        {
            let numbers = self.grid.builtin(builtin, lane, lanes).unwrap_or_default();
            for (row, number) in register.rows().zip(numbers) {
                self.state.registers.set(row, lane, Cell::of(number & register.scalar.ones()));
            }
        }
        self.thread.active.set(&self.all);
        self.perform(&program.prologue);
        let weight = program.prologue.iter().map(|action| u64::from(action.weight())).sum::<u64>();
        self.state.work += (weight + OVERHEAD * program.builtins.len() as u64) * lanes as u64;
        let start = program.starts[program.function];
        self.waiting.add(start.slot, &self.all);
        self.others = Threads::new(lanes, self.thread_size, start.step);
        self.state.synchronize();
        self.next_thread(program);
    }

    /// Goes on with another thread, now that this one has ended or waits at a barrier.
    fn next_thread(&mut self, program: &Program) {
        if let Some(thread) = self.others.next_ready() {
            self.thread = thread;
        } else if let Some((next, arrived)) = self.others.release() {
            if let Some(barrier) = self.instruction_at(next - 1) {
                self.warn_of(
                    barrier,
                    self.all - arrived,
                    "not every invocation reaches this barrier",
                );
            }
            self.state.synchronize();
            self.next_thread(program);
        } else if self.grid.advance() {
            self.start_workgroup(program);
        } else {
            self.has_ended = true;
        }
    }

    pub fn finish(&mut self, observer: &mut impl Observer) {
        self.advance(u64::MAX, observer);
    }

    /// Takes at most this many steps. True once the run has ended.
    pub fn advance(&mut self, steps: u64, observer: &mut impl Observer) -> bool {
        let (program, pause) = (Rc::clone(&self.program), self.steps.saturating_add(steps));
        let max_steps = self.max_steps.unwrap_or(u64::MAX);
        let max_work = if self.max_steps.is_some() { ENDLESS } else { limits::RUN_WORK };
        while !self.has_ended && self.steps < pause {
            let Step::Instruction { instruction, weight, ref actions, ref flow } =
                program.steps[self.thread.next as usize]
            else {
                unreachable!("a machine rests at an instruction");
            };
            if self.steps >= max_steps || self.state.work >= max_work {
                self.give_up(&program, instruction);
                break;
            }
            if let Flow::Fail(fault) = flow {
                self.fail(Fault::clone(fault), instruction);
                break;
            }
            self.steps += 1;
            self.state.work += OVERHEAD + u64::from(weight) * self.thread_size as u64;
            if let Some(block) = self.entered.take() {
                observer.block(self, block, self.thread.active.mask());
            }
            if let Some((lane, undefined)) = self.perform(actions) {
                self.warn(instruction, lane, undefined);
            }
            observer.instruction(self, instruction, self.thread.active.mask());
            self.thread.next += 1;
            if !matches!(flow, Flow::Next) {
                self.follow(&program, instruction, flow, observer);
                self.settle(&program, observer);
            }
        }
        self.has_ended
    }

    /// Gives the first undefined behaviour, with its lane.
    fn perform(&mut self, actions: &[Action]) -> Option<(usize, Undefined)> {
        let mut turn = Turn { active: &self.thread.active, helpers: &self.helpers, found: None };
        actions.iter().for_each(|action| action.run(&mut self.state, &mut turn));
        turn.found
    }

    fn follow(
        &mut self,
        program: &Program,
        instruction: InstructionId,
        flow: &Flow,
        observer: &mut impl Observer,
    ) {
        match flow {
            Flow::Next | Flow::Fail(_) => {}
            Flow::Jump(way) => self.take(way, observer),
            Flow::Branch { condition, ways } => {
                self.check_decider(instruction, *condition);
                match self.state.registers.unanimous(*condition, &self.thread.active) {
                    Some(holds) => self.take(&ways[usize::from(!holds)], observer),
                    None => self.diverge(*condition, ways, observer),
                }
            }
            Flow::Switch(switch) => self.switch(instruction, switch, observer),
            Flow::Call { function, .. } => self.call(program, instruction, *function),
            Flow::Barrier => {
                self.others.wait(&mut self.thread);
                self.next_thread(program);
            }
            Flow::Demote | Flow::Kill => self.discard(*self.thread.active.mask()),
            Flow::Unreachable => {
                self.warn_of(
                    instruction,
                    *self.thread.active.mask(),
                    "this is reached, and is declared unreachable",
                );
            }
        }
    }

    fn call(&mut self, program: &Program, instruction: InstructionId, function: FunctionId) {
        if function == program.function || !self.thread.running.insert(function) {
            let message = "this call is recursive, and recursion is not modelled";
            return self.fail(Fault::new(CANNOT_RUN, message.into()), instruction);
        }
        self.thread.calls.push(self.thread.next - 1);
        self.waiting.add(program.starts[function].slot, self.thread.active.mask());
        self.thread.next = program.starts[function].step;
    }

    /// Once only helpers are left, nothing that they do can be seen.
    fn discard(&mut self, lanes: Mask) {
        self.discarded = self.discarded | (lanes - self.helpers);
        self.helpers = self.helpers | lanes;
        self.has_ended = self.helpers == self.all;
    }

    /// Sends the active lanes one way.
    #[inline(always)]
    fn take(&mut self, way: &Way, observer: &mut impl Observer) {
        if !way.moves.is_empty() {
            self.perform(&way.moves);
        }
        self.waiting.add(way.slot, self.thread.active.mask());
        if let Some(edge) = way.edge {
            observer.edge(self, edge, self.thread.active.mask());
        }
    }

    fn take_with(&mut self, way: &Way, lanes: &Mask, observer: &mut impl Observer) {
        if !lanes.is_empty() {
            self.thread.active.set(lanes);
            self.take(way, observer);
        }
    }

    #[inline(never)]
    fn diverge(&mut self, condition: u32, ways: &[Way; 2], observer: &mut impl Observer) {
        let chosen = self.state.registers.where_true(condition, &self.thread.active);
        let others = *self.thread.active.mask() - chosen;
        self.take_with(&ways[0], &chosen, observer);
        self.take_with(&ways[1], &others, observer);
    }

    #[inline(never)]
    fn switch(
        &mut self,
        instruction: InstructionId,
        switch: &Switch,
        observer: &mut impl Observer,
    ) {
        self.check_decider(instruction, switch.selector);
        let mut chosen = BTreeMap::<usize, Mask>::new();
        for lane in self.thread.active.lanes() {
            let case = switch.cases.get(&self.state.registers.get(switch.selector, lane).bits);
            chosen.entry(case.copied().unwrap_or(switch.default)).or_default().insert(lane);
        }
        self.state.work += switch.ways.len() as u64;
        chosen.iter().for_each(|(&way, lanes)| self.take_with(&switch.ways[way], lanes, observer));
    }

    fn check_decider(&mut self, instruction: InstructionId, row: u32) {
        let registers = &self.state.registers;
        if !registers.is_defined(row, &self.thread.active) {
            let lanes = self
                .thread
                .active
                .lanes()
                .filter(|&lane| !registers.get(row, lane).defined)
                .collect();
            self.warn_of(instruction, lanes, "an undefined value decides this branch");
        }
    }

    /// Goes on to the next instruction that has a lane, or to the end of the run.
    fn settle(&mut self, program: &Program, observer: &mut impl Observer) {
        while !self.has_ended {
            let step = &program.steps[self.thread.next as usize];
            if matches!(step, Step::Instruction { .. }) && !self.thread.active.is_empty() {
                return;
            }
            self.thread.next += 1;
            self.state.work += 1;
            match *step {
                Step::Instruction { .. } => {}
                Step::Enter { slot, block, skip } => {
                    self.thread.active.take(&mut self.waiting, slot, &self.thread.lanes);
                    if self.thread.active.is_empty() {
                        self.thread.next = skip
                    } else {
                        self.entered = block
                    }
                }
                Step::Repeat { ref slots, looped } => {
                    if slots.iter().any(|&slot| self.waiting.meets(slot, &self.thread.lanes)) {
                        *self.thread.iterations.entry(looped).or_default() += 1;
                        self.thread.next = program.loops[looped as usize].steps.start;
                    } else {
                        self.thread.iterations.remove(&looped);
                    }
                }
                Step::Leave { slot } => {
                    self.thread.active.take(&mut self.waiting, slot, &self.thread.lanes);
                    self.leave(program, observer);
                }
            }
        }
    }

    fn leave(&mut self, program: &Program, observer: &mut impl Observer) {
        let Some(call) = self.thread.calls.pop() else { return self.next_thread(program) };
        self.thread.next = call + 1;
        let Step::Instruction { instruction, flow: Flow::Call { function, after }, .. } =
            &program.steps[call as usize]
        else {
            unreachable!("only a call is returned to");
        };
        self.thread.running.remove(*function);
        if !self.thread.active.is_empty() {
            self.perform(after);
            observer.returned(self, *instruction, self.thread.active.mask());
        }
    }

    fn fail(&mut self, fault: Fault, instruction: InstructionId) {
        self.faults.push(Fault { instruction: Some(instruction), ..fault });
        self.has_ended = true;
    }

    /// Of the loops that the run is in, it names the one that has gone round most often.
    fn give_up(&mut self, program: &Program, instruction: InstructionId) {
        let places: BTreeSet<_> =
            self.thread.calls.iter().copied().chain([self.thread.next]).collect();
        let iterations = |looped| self.thread.iterations.get(&looped).copied().unwrap_or(0);
        let around = program.loops.iter().zip((0..).map(iterations));
        let around =
            around.filter(|(looped, _)| places.range(looped.steps.clone()).next().is_some());
        let (place, instruction) = match around.max_by_key(|&(_, iterations)| iterations) {
            Some((looped, iterations)) => {
                (format!("in iteration {} of {}", iterations + 1, looped.name), looped.instruction)
            }
            None => ("here".into(), instruction),
        };
        let message = format!(
            "the run has not ended after {} steps, and is {place}; maxSteps sets the limit",
            self.steps
        );
        self.fail(Fault::new(TOO_MANY_STEPS, message), instruction);
    }

    fn warn_of(&mut self, instruction: InstructionId, lanes: Mask, text: &'static str) {
        if let Some(lane) = (lanes - self.helpers).lanes().next() {
            self.warn(instruction, lane, Undefined::Other(text));
        }
    }

    #[cold]
    fn warn(&mut self, instruction: InstructionId, lane: usize, undefined: Undefined) {
        if !self.warned.insert(instruction) {
            return;
        }
        let outside = |address| match &*self.state.memory.object(address).0.name {
            "" => "through a pointer that points at nothing".into(),
            name => format!("out of bounds in {name}"),
        };
        let mut message = match undefined {
            Undefined::Read { address } => {
                format!("this reads {}, and gets zero", outside(address))
            }
            Undefined::Write { address } => {
                format!("this writes {}, and is dropped", outside(address))
            }
            Undefined::Race { address } => {
                let name = &self.state.memory.object(address).0.name;
                format!(
                    "this races with another invocation in {name}: both touch one place and one writes it, with no barrier between"
                )
            }
            Undefined::Other(text) => text.into(),
        };
        if self.grid.extents() != [1; 3] {
            let [x, y, z] = self
                .grid
                .builtin(BuiltIn::GlobalInvocationId, lane, 1)
                .map_or([0; 3], |[x, y, z, _]| [x, y, z]);
            message += &format!(" (first in invocation {x}, {y}, {z})");
        }
        self.faults.push(Fault {
            code: UNDEFINED_BEHAVIOUR,
            message,
            instruction: Some(instruction),
        });
    }
}
