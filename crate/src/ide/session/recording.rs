//! Checkpoints of a run, from which any step is reached again.
//!
//! When there are too many, or they are too large, every other one goes. So the memory is bounded,
//! and a step back costs a fixed share of the run.

use std::rc::Rc;

use super::setup::Setup;
use super::tally::Tally;
use crate::ir::Module;
use crate::limits;
use crate::run::{Machine, Observer};

/// A few milliseconds' worth, even with every lane active.
pub(super) const STEPS_AT_ONCE: u64 = 128;
const FIRST_INTERVAL: u64 = 8 * STEPS_AT_ONCE;

/// Work that its caller can pause or give up.
pub trait Task {
    type Answer;

    /// Does a little more, and gives the answer once there is one.
    fn advance(&mut self) -> Option<Self::Answer>;

    fn finish(mut self) -> Self::Answer
    where
        Self: Sized,
    {
        loop {
            if let Some(answer) = self.advance() {
                return answer;
            }
        }
    }
}

/// A run, just after one of its steps.
#[derive(Clone)]
pub(super) struct Moment {
    pub machine: Machine,
    pub tally: Tally,
}

impl Moment {
    pub fn new(machine: Machine) -> Self {
        Self { machine, tally: Tally::default() }
    }

    pub fn step(&self) -> u64 {
        self.machine.steps()
    }

    /// True once the run has ended.
    pub fn advance(&mut self, ir: &Module, steps: u64, observer: impl Observer) -> bool {
        self.machine.advance(steps, &mut (self.tally.observer(ir), observer))
    }

    pub fn has_reached(&self, step: u64) -> bool {
        self.step() >= step || self.machine.has_ended()
    }
}

#[derive(Clone)]
pub(super) struct Recording {
    /// The start, and then one after each interval.
    pub checkpoints: Vec<Rc<Moment>>,
    interval: u64,
    pub end: Rc<Moment>,
}

impl Recording {
    pub fn new(start: &Moment) -> Self {
        let start = Rc::new(start.clone());
        Self { checkpoints: vec![start.clone()], interval: FIRST_INTERVAL, end: start }
    }

    pub fn extend(&mut self, ir: &Module, steps: u64, observer: impl Observer) -> bool {
        let has_ended = Rc::make_mut(&mut self.end).advance(ir, steps, observer);
        if self.end.step() >= self.interval * self.checkpoints.len() as u64 {
            self.checkpoints.push(self.end.clone());
            let bytes =
                self.checkpoints.iter().map(|kept| kept.machine.bytes() + kept.tally.bytes());
            if self.checkpoints.len() > limits::CHECKPOINTS
                || bytes.sum::<u64>() > limits::CHECKPOINT_BYTES
            {
                self.checkpoints = self.checkpoints.iter().step_by(2).cloned().collect();
                self.interval *= 2;
            }
        }
        has_ended
    }

    /// The latest kept moment that is not past a step.
    pub fn before(&self, step: u64) -> &Moment {
        let mut kept = self.checkpoints.iter().chain([&self.end]);
        kept.rfind(|moment| moment.step() <= step).unwrap_or(&self.checkpoints[0])
    }

    pub fn seek(&self, ir: &Module, moment: &mut Moment, step: u64) {
        let (step, kept) = (step.min(self.end.step()), self.before(step));
        if !(kept.step()..=step).contains(&moment.step()) || step == self.end.step() {
            moment.clone_from(kept);
        }
        if moment.step() < step {
            moment.advance(ir, step - moment.step(), ());
        }
    }

    /// Looks among the steps after a moment.
    pub fn search_on(&self, setup: &Rc<Setup>, from: Moment, test: Test) -> Search {
        Search {
            setup: setup.clone(),
            recording: self.clone(),
            start: from.step(),
            walker: from,
            until: self.end.step(),
            backwards: false,
            test,
            found: None,
        }
    }

    /// Looks among the steps before one.
    pub fn search_back(&self, setup: &Rc<Setup>, from: u64, test: Test) -> Search {
        let walker = self.before(from.saturating_sub(2)).clone();
        Search {
            until: from.saturating_sub(1),
            backwards: true,
            ..self.search_on(setup, walker, test)
        }
    }
}

pub(super) type Test = Box<dyn Fn(&Module, &Moment) -> bool>;

/// Looks for the nearest step that passes a test. Backwards, it replays one interval after another.
pub(super) struct Search {
    setup: Rc<Setup>,
    recording: Recording,
    walker: Moment,
    /// The stretch that is being replayed.
    start: u64,
    until: u64,
    backwards: bool,
    test: Test,
    found: Option<u64>,
}

impl Task for Search {
    type Answer = Option<u64>;

    fn advance(&mut self) -> Option<Option<u64>> {
        let ir = self.setup.ir();
        for _ in 0..STEPS_AT_ONCE {
            if self.walker.has_reached(self.until) {
                if self.found.is_some() || !self.backwards || self.start == 0 {
                    return Some(self.found);
                }
                self.walker.clone_from(self.recording.before(self.start - 1));
                (self.start, self.until) = (self.walker.step(), self.start);
            }
            self.walker.advance(ir, 1, ());
            if (self.test)(ir, &self.walker) {
                self.found = Some(self.walker.step());
                if !self.backwards {
                    return Some(self.found);
                }
            }
        }
        None
    }
}
