//! A run as the page looks at it: recorded once, then visited at any step and in any lane.
//!
//! A run is deterministic, so nothing of its history is kept but a few checkpoints, and each
//! question replays what it needs. Whatever can take long is a [`Task`], done a little at a time.

mod answers;
mod cause;
mod counts;
mod held;
mod motion;
mod picture;
mod ports;
mod recording;
mod setup;
mod spell;
mod taken;
mod tally;
mod translated;
mod values;

#[cfg(test)]
mod tests;

use std::rc::Rc;

use cranelift_entity::EntityRef;

pub use self::answers::*;
use self::counts::Counts;
pub use self::motion::Motion;
pub use self::picture::Colouring;
pub use self::recording::Task;
use self::recording::{Moment, Recording, STEPS_AT_ONCE};
use self::setup::Setup;
use super::Analysis;
use crate::diagnostic::Findings;
use crate::ir::{Stage, ValueId};
use crate::run::{self, RunOptions};

pub struct Session {
    setup: Rc<Setup>,
    recording: Recording,
    counts: Counts,
    /// The moment that was last looked at.
    now: Moment,
}

impl Analysis {
    /// What a run's `entry` may be.
    pub fn entries(&self) -> Vec<String> {
        self.runnable().map_or(Vec::new(), run::entries)
    }
}

impl Session {
    /// Gets ready to run, as a pixel of the picture if one is given. The error says why not.
    pub fn new(
        analysis: Rc<Analysis>,
        options: RunOptions,
        pixel: Option<[u32; 2]>,
    ) -> Result<Self, String> {
        let setup = Rc::new(Setup::new(analysis, options, pixel)?);
        let now = Moment::new(setup.machine().map_err(|fault| fault.message)?);
        Ok(Self { recording: Recording::new(&now), setup, counts: Counts::default(), now })
    }

    /// Runs a little further. True once the run has ended.
    pub fn record(&mut self) -> bool {
        self.recording.extend(self.setup.ir(), STEPS_AT_ONCE, &mut self.counts)
    }

    pub fn steps(&self) -> u64 {
        self.recording.end.step()
    }

    /// The run, as far as it has been recorded.
    pub fn summary(&self) -> RunSummary {
        let (setup, machine) = (&self.setup, &self.recording.end.machine);
        let mut findings = Findings::default();
        machine.faults().iter().for_each(|fault| findings.add(fault.finding(setup.ir())));
        let (forms, inputs, outputs) = ports::describe(setup, machine);
        let is_fragment = setup.program.stage == Some(Stage::Fragment);
        RunSummary {
            entry: setup.program.entry.clone(),
            has_workgroups: setup.program.has_workgroups(),
            takes_workgroup_size: setup.program.takes_workgroup_size(),
            lanes: machine.lanes() as u32,
            steps: self.steps(),
            has_ended: machine.has_ended(),
            lane: setup.lane as u32,
            discarded: machine.discarded().contains(setup.lane),
            diagnostics: findings.locate(&setup.analysis.checked.lines),
            left_out: setup.left_out.clone(),
            forms,
            inputs,
            outputs,
            counts: self.counts.describe(setup.correspondence()),
            picture: is_fragment.then(|| picture::choices(setup)),
        }
    }

    /// Goes to just after a step, and tells what a lane holds there.
    pub fn seek(&mut self, step: u64, lane: usize) -> Standing {
        self.recording.seek(self.setup.ir(), &mut self.now, step);
        values::standing(&self.setup, &self.now, self.lane(lane))
    }

    /// Finds the step that a motion leads to, if there is one. `from` may be past the end.
    pub fn find(
        &self,
        from: u64,
        motion: Motion,
        backwards: bool,
        lane: usize,
    ) -> impl Task<Answer = Option<u64>> + use<> {
        let mut start = self.now.clone();
        self.recording.seek(self.setup.ir(), &mut start, from);
        let test = motion.test(&self.setup, &start, self.lane(lane));
        match backwards {
            true => self.recording.search_back(&self.setup, from.min(self.steps() + 1), test),
            false => self.recording.search_on(&self.setup, start, test),
        }
    }

    /// Follows a route through the workgroup that was last looked at.
    pub fn taken(&self, id: &str, lane: usize) -> Option<impl Task<Answer = Taken> + use<>> {
        taken::follow(&self.setup, &self.recording, self.now.tally.workgroup, id, self.lane(lane))
    }

    /// What a lane holds for an id, at the step that was last looked at.
    pub fn held(&self, id: &str, lane: usize) -> Option<Held> {
        let (_, value) = self.setup.named(id)?;
        let held = self.now.held(self.setup.ir(), value, self.lane(lane));
        let is_unshown =
            held.is_none() && self.now.tally.has(self.setup.ir(), value, self.lane(lane));
        (!is_unshown)
            .then(|| Held { handle: value.index() as u32, text: held.as_ref().map(spell::exact) })
    }

    /// Finds where the value that a lane holds just after a step came from.
    pub fn cause(
        &self,
        handle: u32,
        step: u64,
        lane: usize,
    ) -> impl Task<Answer = Explanation> + use<> {
        let (value, step) = (ValueId::new(handle as usize), step.min(self.steps()));
        cause::Inquiry::new(&self.setup, &self.recording, value, step, self.lane(lane))
    }

    pub fn picture(&self, colouring: Colouring) -> impl Task<Answer = Pixels> + use<> {
        picture::Painter::new(&self.setup, colouring)
    }

    fn lane(&self, wanted: usize) -> usize {
        wanted.min(self.now.machine.lanes() - 1)
    }
}
