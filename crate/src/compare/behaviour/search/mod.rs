//! Looks for inputs on which one entry point of two modules differs.
//!
//! It starts with a few seeds. Then it changes the inputs that did something new: in turn at random,
//! and with an aim at a branch that was not taken. It stops when that has long found nothing new.

mod leads;

use self::leads::Leads;
use super::examine::{Catch, Effort, Finding, Obstacle, examine};
use super::mutate::Mutator;
use super::probe::{self, Aim, Probe};
use super::rounding::ROUNDS;
use super::trial::{Subject, Trial};
use crate::compare::{AFTER, BEFORE, Side};
use crate::limits;
use crate::run::{Fault, RunOptions};

/// How many trials come straight from seeds, before any is changed.
const SEEDS: u32 = 4;
/// After those, one in so many does.
const RESEED: u32 = 16;
/// After so many trials in a row that did nothing new, the search ends.
const IDLE: u32 = 96;
/// So many trials must count before [`Budget::usual`] ends the search.
const FEWEST: u32 = 12;
/// The lengths of runtime arrays that are tried, where most runs are undefined.
const LENGTHS: [usize; 3] = [0, 256, 4096];
/// The work of lowering one instruction.
const LOWERING: u64 = 256;
/// The workgroups of the one large dispatch, for what only a late invocation does.
const WIDE: [u32; 3] = [16, 2, 1];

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

pub(super) struct Search<'a, 'm> {
    subject: &'a Subject<'m>,
    options: &'a RunOptions,
    probes: &'a mut [Probe<'m>; 2],
    tally: &'a mut Tally,
    mutator: Mutator,
    /// The first trial, and those that did something new.
    kept: Vec<Trial>,
    leads: Leads,
    budget: Budget,
    catch: Option<Catch>,
    trials: u32,
    agreed: u32,
    undefined: u32,
    idle: u32,
    work: u64,
    /// The most that a trial took which ended.
    longest: u64,
    first_work: u64,
}

impl<'a, 'm> Search<'a, 'm> {
    pub fn new(
        subject: &'a Subject<'m>,
        options: &'a RunOptions,
        probes: &'a mut [Probe<'m>; 2],
        tally: &'a mut Tally,
        budget: Budget,
    ) -> Self {
        Self {
            subject,
            options,
            probes,
            tally,
            budget,
            mutator: Mutator::new(subject.matching, options.seed),
            kept: Vec::new(),
            leads: Leads::default(),
            catch: None,
            trials: 0,
            agreed: 0,
            undefined: 0,
            idle: 0,
            work: 0,
            longest: 0,
            first_work: 0,
        }
    }

    /// Also gives the work that it took.
    pub fn run(mut self) -> (Option<Catch>, u64) {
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
        let start = self.work;
        self.attempt(first, true);
        self.first_work = self.work - start;
        for round in 1.. {
            if !(has_slots || has_constants) || self.is_done() {
                break;
            }
            if round < SEEDS || round % RESEED == 0 || has_constants && round % 4 == 0 {
                self.try_seed(round, has_constants);
            } else if round % 2 == 0 || !self.try_lead() {
                let parent = self.mutator.choose(&self.kept);
                let mut trial = self.mutator.scatter(parent);
                if self.undefined > 8 * self.agreed && round % 4 == 2 {
                    self.mutator.clear_some(&mut trial);
                }
                self.attempt(trial, false);
            }
        }
        (self.catch, self.work)
    }

    fn is_done(&self) -> bool {
        let Budget { usual, most, trials } = self.budget;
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
        Trial::new(self.subject, programs, options, self.length())
    }

    /// The fewest elements of the next seed's runtime arrays. A shader may take for granted that
    /// they are longer than a run makes them.
    fn length(&self) -> usize {
        let lengths = if self.undefined > self.agreed { &LENGTHS[..] } else { &[0] };
        lengths[self.trials as usize % lengths.len()]
    }

    /// Unless the user has settled them, it also varies the workgroups. Long arrays make a run
    /// long, so they get only one.
    fn try_seed(&mut self, round: u32, has_constants: bool) {
        let mut options = self.options.clone();
        options.seed = options.seed.wrapping_add(round);
        let program = &self.kept[0].setup.programs[BEFORE];
        let is_open = program.has_workgroups()
            && self.length() == 0
            && options.inputs.is_empty()
            && [options.workgroups, options.workgroup_size] == [[1; 3]; 2];
        let wide_work = self.first_work.saturating_mul(WIDE.iter().product::<u32>().into());
        let is_wide = is_open
            && round == 2 * RESEED
            && self.undefined <= self.agreed
            && wide_work < self.budget.usual / 4;
        if is_open && round > 1 {
            options.workgroups = *self.mutator.choose(&[[1; 3], [2, 1, 1], [3, 2, 1], [2, 2, 2]]);
            if program.takes_workgroup_size() {
                options.workgroup_size = *self.mutator.choose(&[[1; 3], [4, 1, 1], [2, 2, 1]]);
            }
        }
        if is_wide {
            options.workgroups = WIDE;
        }
        let specializes = has_constants && round > 1;
        if specializes {
            self.mutator.specialize(&self.kept[0].setup, &mut options);
        }
        let longest = self.longest;
        match self.prepare(options, specializes) {
            Ok(trial) => _ = self.attempt(trial, !specializes),
            Err(_) => (self.trials, self.idle) = (self.trials + 1, self.idle + 1),
        }
        if is_wide {
            // The runs that follow get no more time for it.
            self.longest = longest;
        }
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
                // Lanes run in step, so a barrier that is lost shows only as a race.
                if (was_new || is_new || self.agreed == 1)
                    && trial.setup.programs[BEFORE].has_barriers
                    && !(trial.finds_races || self.is_done())
                {
                    self.attempt(Trial { finds_races: true, ..trial.clone() }, false);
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
}
