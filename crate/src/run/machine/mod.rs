//! One run of a program: how it starts, and how its workgroups and their threads take turns.

mod faults;
mod step;
mod vary;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::builtins::Grid;
use super::codes::{BAD_INPUT, RUN_TOO_LARGE};
use super::fault::Fault;
use super::lanes::{Active, Mask, Masks};
use super::options::{RunOptions, is_subgroup_size};
use super::program::Program;
use super::races::Races;
use super::scalar::Cell;
use super::state::State;
use super::threads::{Thread, Threads};
use super::value::Value;
use crate::ir::{BlockId, InstructionId, Stage};
use crate::limits;

type Inputs = BTreeMap<String, Value>;

/// What a step costs besides its rows, in the unit of [`State::work`].
const OVERHEAD: u64 = 32;

/// A clone is a checkpoint. It shares the buffers until one of the two writes.
#[derive(Clone)]
pub(crate) struct Machine {
    pub(super) program: Rc<Program>,
    pub(super) inputs: Rc<Inputs>,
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
        Self::for_workgroup(program, options, None)
    }

    /// As [`Self::new`], for inputs of the shape that [`Program::inputs`] gives, which need no check.
    pub fn on_whole_inputs(program: &Rc<Program>, mut options: RunOptions) -> Result<Self, Fault> {
        let inputs = std::mem::take(&mut options.inputs);
        Self::for_workgroup(program, &options, Some(inputs))
    }

    fn for_workgroup(
        program: &Rc<Program>,
        options: &RunOptions,
        inputs: Option<Inputs>,
    ) -> Result<Self, Fault> {
        if program.stage == Some(Stage::Fragment) {
            return Self::start(program, options, inputs, 4, (1..4).collect());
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
        Self::start(program, options, inputs, lanes as usize, Mask::NONE)
    }

    /// In a fragment shader each four lanes are a quad, row by row. All quads start with the same
    /// inputs, until [`Self::vary`] gives them their own.
    pub fn with_lanes(
        program: &Rc<Program>,
        options: &RunOptions,
        lanes: usize,
        helpers: Mask,
    ) -> Result<Self, Fault> {
        Self::start(program, options, None, lanes, helpers)
    }

    fn start(
        program: &Rc<Program>,
        options: &RunOptions,
        inputs: Option<Inputs>,
        lanes: usize,
        helpers: Mask,
    ) -> Result<Self, Fault> {
        if !is_subgroup_size(options.subgroup_size) || options.workgroups.contains(&0) {
            let message =
                "a run needs a workgroup, and a subgroup size that is a power of two up to 128";
            return Err(Fault::new(BAD_INPUT, message.into()));
        }
        let inputs = inputs.map_or_else(|| program.inputs(options), Ok)?;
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
        machine.step_across_quads(options.slope);
        machine.restart();
        Ok(machine)
    }

    /// For a caller to whom only the outputs matter: a race has the same outcome in every run.
    pub fn ignoring_races(mut self) -> Self {
        self.state.races = None;
        self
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
}
