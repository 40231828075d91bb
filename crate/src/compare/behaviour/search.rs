//! Looks for inputs on which one entry point of two modules differs.
//!
//! It starts with a few seeds. Then it changes the inputs that did something new: in turn at random,
//! and with an aim at a branch that was not taken. It stops when that has long found nothing new.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::examine::{Catch, Effort, Finding, Obstacle, examine};
use super::mutate::{ATTEMPTS, Mutator};
use super::probe::{self, Aim, Probe};
use super::rounding::ROUNDS;
use super::trial::{Subject, Trial};
use crate::compare::{AFTER, BEFORE, Side};
use crate::ir::Stage;
use crate::limits;
use crate::run::{Fault, RunOptions};

/// How many trials come straight from seeds, before any is changed.
const SEEDS: u32 = 4;
/// After so many trials in a row that did nothing new, the search ends.
const IDLE: u32 = 96;
/// So many trials must count before [`Budget::usual`] ends the search.
const FEWEST: u32 = 12;
/// How many trials are kept to be changed.
const KEPT: usize = 64;
const LENGTHS: [usize; 3] = [0, 256, 4096];
/// The work of lowering one instruction.
const LOWERING: u64 = 256;

/// The work that one run may take, and what one side may take once the other has ended.
const RUN: u64 = 1 << 26;
pub(super) const PATIENCE: u64 = 1 << 27;
/// No run of changed inputs is stopped before this much.
pub(super) const BRIEF: u64 = 1 << 19;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The work after which the search ends: if enough trials have counted and one has reached an
    /// edit, and in any case.
    pub usual: u64,
    pub most: u64,
    /// If there is a number of trials to make, nothing else ends the search.
    pub trials: Option<u32>,
}

/// What came of the trials that showed no difference.
#[derive(Default)]
pub(crate) struct Tally {
    pub agreed: u32,
    /// The first obstacle of each kind, and how many trials met that kind.
    pub obstacles: Vec<(Obstacle, u32)>,
}

impl Tally {
    pub(super) fn pass_over(&mut self, obstacle: Obstacle) {
        let kind = std::mem::discriminant(&obstacle);
        match self.obstacles.iter_mut().find(|(known, _)| std::mem::discriminant(known) == kind) {
            Some((_, count)) => *count += 1,
            None => self.obstacles.push((obstacle, 1)),
        }
    }
}

/// An aim, the trial that gave it, and how often it has been followed.
struct Lead {
    side: Side,
    aim: Aim,
    parent: usize,
    attempt: u32,
}

pub(super) struct Search<'a, 'm> {
    subject: &'a Subject<'m>,
    options: &'a RunOptions,
    probes: &'a mut [Probe<'m>; 2],
    tally: &'a mut Tally,
    mutator: Mutator,
    /// The first trial, and those that did something new.
    kept: Vec<Trial>,
    leads: VecDeque<Lead>,
    /// Both sides mostly have the same aims.
    followed: FxHashSet<[u64; 2]>,
    catch: Option<Catch>,
    trials: u32,
    agreed: u32,
    undefined: u32,
    idle: u32,
    work: u64,
    /// The most that a trial took which ended.
    longest: u64,
}

impl<'a, 'm> Search<'a, 'm> {
    pub fn new(
        subject: &'a Subject<'m>,
        options: &'a RunOptions,
        probes: &'a mut [Probe<'m>; 2],
        tally: &'a mut Tally,
    ) -> Self {
        let mutator = Mutator::new(subject.matching, options.seed);
        let (kept, leads, followed, catch, [trials, agreed, undefined, idle], [work, longest]) =
            Default::default();
        Self {
            subject,
            options,
            probes,
            tally,
            mutator,
            kept,
            leads,
            followed,
            catch,
            trials,
            agreed,
            undefined,
            idle,
            work,
            longest,
        }
    }

    /// Also gives the work that it took.
    pub fn run(mut self, budget: Budget) -> (Option<Catch>, u64) {
        match self.prepare(self.options.clone(), true) {
            Ok(first) => self.kept.push(first),
            Err((side, fault)) => {
                self.tally.pass_over(Obstacle::CannotRun(side, fault));
                return (None, self.work);
            }
        }
        let first = self.kept[0].clone();
        let has_slots = first.setup.slots.iter().any(|slot| !slot.is_given);
        let has_constants = first.setup.specializable().count() > first.setup.specialized().count();
        self.attempt(first, true);
        while (has_slots || has_constants) && !self.is_done(budget) {
            if self.trials < SEEDS
                || self.trials.is_multiple_of(16)
                || has_constants && self.trials.is_multiple_of(4)
            {
                self.try_seed(has_constants);
            } else if self.trials.is_multiple_of(2) || !self.try_lead() {
                let parent = self.mutator.choose(&self.kept);
                let trial = self.mutator.scatter(parent);
                self.attempt(trial, false);
            }
        }
        (self.catch, self.work)
    }

    fn is_done(&self, Budget { usual, most, trials }: Budget) -> bool {
        let is_tried = || {
            let targets = self.subject.targets;
            targets.is_empty() || targets.iter().any(|target| probe::has_run(self.probes, target))
        };
        let is_spent = self.work > most || self.work > usual && self.agreed >= FEWEST && is_tried();
        let is_idle = self.idle >= IDLE && self.leads.is_empty() || self.idle >= 4 * IDLE;
        self.catch.as_ref().is_some_and(|catch| catch.symptom.is_plain())
            || trials.map_or(is_spent || is_idle, |trials| self.trials >= trials)
    }

    fn prepare(&mut self, options: RunOptions, lowers: bool) -> Result<Trial, (Side, Fault)> {
        let mut program = |side: Side| match self.kept.first().filter(|_| !lowers) {
            Some(first) => Ok(first.setup.programs[side].clone()),
            None => {
                self.work +=
                    LOWERING * self.subject.matching.module(side).instructions.len() as u64;
                self.subject.lower(side, &options).map_err(|fault| (side, fault))
            }
        };
        let programs = [program(BEFORE)?, program(AFTER)?];
        // A shader may take for granted that its arrays are longer than a run makes them.
        let lengths = if self.undefined > self.agreed { &LENGTHS[..] } else { &[0] };
        let length = lengths[self.trials as usize % lengths.len()];
        Trial::new(self.subject, programs, options, length)
    }

    /// Unless the user has settled them, it also varies the workgroups.
    fn try_seed(&mut self, has_constants: bool) {
        let mut options = self.options.clone();
        options.seed = options.seed.wrapping_add(self.trials);
        let stage = self.kept[0].setup.programs[BEFORE].stage;
        if stage.is_some_and(Stage::has_workgroups)
            && options.inputs.is_empty()
            && [options.workgroups, options.workgroup_size] == [[1; 3]; 2]
            && self.trials > 1
        {
            options.workgroups = *self.mutator.choose(&[[1; 3], [2, 1, 1], [3, 2, 1], [2, 2, 2]]);
            if stage == Some(Stage::Kernel) {
                options.workgroup_size = *self.mutator.choose(&[[1; 3], [4, 1, 1], [2, 2, 1]]);
            }
        }
        let specializes = has_constants && self.trials > 1;
        if specializes {
            self.mutator.specialize(&self.kept[0].setup, &mut options);
        }
        match self.prepare(options, specializes) {
            Ok(trial) => _ = self.attempt(trial, !specializes),
            Err(_) => (self.trials, self.idle) = (self.trials + 1, self.idle + 1),
        }
    }

    /// False if there is none.
    fn try_lead(&mut self) -> bool {
        while let Some(lead @ Lead { side, aim, parent, attempt }) = self.leads.pop_front() {
            if self.probes[side].has_reached(aim.goal) {
                continue;
            }
            let start = self.kept[parent].clone();
            let Some((mut trial, moved)) = self.mutator.follow(&start, aim, attempt) else {
                self.work += start.cells.len() as u64;
                return true;
            };
            if attempt + 1 < ATTEMPTS {
                self.leads.push_back(Lead { attempt: attempt + 1, ..lead });
            }
            let aims = self.attempt(trial.clone(), false);
            // If the one input that moved has moved the value, the line through the two runs leads on.
            if let Some(slot) = moved
                && let Some(now) = aims[side].iter().find(|now| now.goal == aim.goal)
            {
                let [gap, next_gap] = [aim, *now].map(|aim| aim.wanted - aim.found);
                let (from, to) = (start.number(slot), trial.number(slot));
                if gap != next_gap {
                    trial.set(slot, from + (to - from) * gap / (gap - next_gap));
                    self.attempt(trial, false);
                }
            }
            return true;
        }
        false
    }

    /// A trial is tame if its inputs are small, or the user's. Gives each side's aims.
    fn attempt(&mut self, trial: Trial, is_tame: bool) -> [Vec<Aim>; 2] {
        let limit = match self.options.max_steps {
            Some(_) if is_tame => u64::MAX,
            None if self.trials == 0 && !self.options.inputs.is_empty() => limits::RUN_WORK,
            None if is_tame => RUN,
            _ => (8 * self.longest).clamp(BRIEF, RUN),
        };
        let effort = Effort { limit, patience: PATIENCE, doubts_earlier: is_tame, rounds: ROUNDS };
        let start = self.work;
        let finding = examine(self.subject.matching, &trial, effort, self.probes, &mut self.work);
        let agrees = matches!(finding, Finding::Agree);
        let [(was_new, earlier), (is_new, later)] =
            self.probes.each_mut().map(|it| it.end_run(agrees));
        (self.trials, self.idle) =
            (self.trials + 1, if was_new || is_new { 0 } else { self.idle + 1 });
        match finding {
            Finding::Agree => {
                (self.agreed, self.tally.agreed) = (self.agreed + 1, self.tally.agreed + 1);
                if is_tame {
                    self.longest = self.longest.max(self.work - start);
                }
                if was_new || is_new {
                    self.keep(trial, [&earlier, &later]);
                }
            }
            Finding::Differ(catch) if self.catch.is_none() || catch.symptom.is_plain() => {
                self.catch = Some(catch);
            }
            Finding::Differ(_) => {}
            Finding::Nothing(obstacle) => {
                self.undefined += u32::from(matches!(obstacle, Obstacle::Undefined(_)));
                self.tally.pass_over(obstacle);
            }
        }
        [earlier, later]
    }

    fn keep(&mut self, trial: Trial, aims: [&[Aim]; 2]) {
        let parent = if self.kept.len() < KEPT {
            self.kept.push(trial);
            self.kept.len() - 1
        } else {
            // The leads of the trial that goes stay, as guesses for the one that comes.
            let parent = 1 + self.trials as usize % (KEPT - 1);
            self.kept[parent] = trial;
            parent
        };
        for side in [AFTER, BEFORE] {
            for &aim in aims[side] {
                if self.followed.insert([aim.found, aim.wanted].map(f64::to_bits)) {
                    self.leads.push_back(Lead { side, aim, parent, attempt: 0 });
                }
            }
        }
    }
}
