//! Makes the inputs of a difference as few and as plain as it can, within a budget.

use std::mem::discriminant;

use super::examine::{Catch, Effort, Finding, examine};
use super::search::BRIEF;
use super::symptom::{NOTICEABLE, Symptom};
use super::trial::{Subject, Trial};
use crate::compare::{AFTER, BEFORE};
use crate::run::{Cell, RunOptions};

const WORK: u64 = 1 << 28;
/// So many inputs are each given a rounder number.
const ROUNDED: usize = 48;

/// What the user has given in `options` stays.
pub(super) fn shrink(subject: &Subject, options: &RunOptions, catch: Catch) -> Catch {
    let thorough = catch.effort;
    let doubts_earlier = matches!(catch.symptom, Symptom::RunsOn(BEFORE));
    let limit = if doubts_earlier { 64 * catch.work[AFTER] } else { 4 * catch.work[BEFORE] };
    let hasty = Effort { limit: limit.max(BRIEF), patience: BRIEF, doubts_earlier, rounds: 1 };
    // Haste can end at what only rounding brings, so its result is examined again.
    for effort in [hasty, Effort { rounds: thorough.rounds, ..hasty }] {
        let mut shrinker =
            Shrinker { subject, catch: &catch, effort, best: catch.trial.clone(), work: 0 };
        shrinker.simplify_setup(options);
        shrinker.zero();
        shrinker.round();
        shrinker.zero();
        shrinker.effort = thorough;
        let trial = shrinker.best.clone();
        if let Some(shrunk) = shrinker.shows(&trial) {
            return shrunk;
        }
    }
    catch
}

struct Shrinker<'a> {
    subject: &'a Subject<'a>,
    catch: &'a Catch,
    effort: Effort,
    best: Trial,
    work: u64,
}

impl Shrinker<'_> {
    /// A symptom of the same kind as the first, and no fainter.
    fn shows(&mut self, trial: &Trial) -> Option<Catch> {
        let found =
            examine(self.subject.matching, trial, self.effort, &mut [(), ()], &mut self.work);
        let Finding::Differ(catch) = found else { return None };
        let (first, symptom) = (&self.catch.symptom, &catch.symptom);
        let will_do = discriminant(symptom) == discriminant(first)
            && symptom.is_plain() >= first.is_plain()
            && symptom.is_finite() >= first.is_finite()
            && symptom.size() >= first.size().min(NOTICEABLE);
        will_do.then_some(catch)
    }

    fn take(&mut self, trial: Trial) -> bool {
        let is_taken = self.work < WORK && self.shows(&trial).is_some();
        if is_taken {
            self.best = trial;
        }
        is_taken
    }

    fn simplify_setup(&mut self, given: &RunOptions) {
        let setup = self.best.setup.clone();
        if self.best.slope != given.slope {
            self.take(Trial { slope: given.slope, ..self.best.clone() });
        }
        self.change_options(|options| options.workgroups = given.workgroups);
        self.change_options(|options| options.workgroup_size = given.workgroup_size);
        self.change_options(|options| options.inputs = given.inputs.clone());
        for (port, _) in setup.specialized().filter(|(it, _)| !given.inputs.contains_key(&it.key)) {
            self.change_options(|options| _ = options.inputs.remove(&port.key));
        }
    }

    fn change_options(&mut self, change: impl Fn(&mut RunOptions)) {
        let old = &self.best.setup.options;
        let mut new = old.clone();
        change(&mut new);
        let is_same = (new.workgroups, new.workgroup_size, &new.inputs)
            == (old.workgroups, old.workgroup_size, &old.inputs);
        if !is_same
            && self.work < WORK
            && let [Ok(before), Ok(after)] =
                [BEFORE, AFTER].map(|side| self.subject.lower(side, &new))
            && let Ok(mut trial) =
                Trial::new(self.subject, [before, after], new, self.best.setup.length)
        {
            trial.adopt(&self.best);
            self.take(trial);
        }
    }

    /// The slots that may change and are not zero.
    fn open(&self) -> Vec<usize> {
        let Trial { setup, cells, .. } = &self.best;
        (0..cells.len())
            .filter(|&at| !setup.slots[at].is_given && cells[at] != Cell::ZERO)
            .collect()
    }

    /// Tries all at once, and halves what fails. Later scalars go first, so that the first stay.
    fn zero(&mut self) {
        let open = self.open();
        let mut ranges = vec![&open[..]];
        while let Some(range) = ranges.pop().filter(|range| !range.is_empty() && self.work < WORK) {
            let mut trial = self.best.clone();
            range.iter().for_each(|&at| trial.cells[at] = Cell::ZERO);
            if !self.take(trial) && range.len() > 1 {
                ranges.extend(<[_; 2]>::from(range.split_at(range.len() / 2)));
            }
        }
    }

    fn round(&mut self) {
        for at in self.open().into_iter().take(ROUNDED) {
            let old = self.best.number(at);
            let plainer = [1.0, 2.0, -1.0, 3.0, 0.5, old.round(), (10.0 * old).round() / 10.0];
            let scalar = self.best.setup.slots[at].scalar;
            for number in plainer.into_iter().filter(|&it| scalar.is_float() || it >= 1.0) {
                let mut trial = self.best.clone();
                trial.set(at, number);
                if trial.cells[at] == self.best.cells[at] || self.take(trial) {
                    break;
                }
            }
        }
    }
}
