//! Runs both sides of one trial, and says what it shows.

use super::outcome::Outcome;
use super::rounding;
use super::symptom::{self, Symptom};
use super::trial::Trial;
use crate::compare::{AFTER, BEFORE, Matching, Side};
use crate::run::{Fault, Observer};

/// A side runs on if it takes this many times the other's steps, and is still not done.
const LONGER: u64 = 16;

/// Why a trial shows nothing.
#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    /// The side has an instruction that is not modelled, or is past a limit.
    CannotRun(Side, Fault),
    /// The earlier side has undefined behaviour.
    Undefined(Fault),
    /// The earlier side leaves all its outputs undefined.
    NoResult,
    /// The runs were stopped after this many steps.
    TooLong(u64),
    /// The outputs differ by no more than rounding, an infinity or a NaN can explain.
    Rounding,
}

pub(super) enum Finding {
    Agree,
    Differ(Catch),
    Nothing(Obstacle),
}

/// A trial that shows a difference.
pub(super) struct Catch {
    pub trial: Trial,
    pub symptom: Symptom,
    /// What each side took.
    pub steps: [u64; 2],
    pub work: [u64; 2],
    pub effort: Effort,
}

/// How much an examination may cost.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The work after which a run is stopped.
    pub limit: u64,
    /// The work that one side is allowed once the other has ended.
    pub patience: u64,
    /// Whether the earlier side may be the one that runs on. On wild inputs it may only be in a long
    /// loop whose result nothing uses.
    pub doubts_earlier: bool,
    /// Of [`rounding::sift`].
    pub rounds: u64,
}

/// Adds to `work` what it took.
pub(super) fn examine(
    matching: &Matching,
    trial: &Trial,
    effort: Effort,
    observers: &mut [impl Observer; 2],
    work: &mut u64,
) -> Finding {
    let mut run = |side: Side, limit: u64| {
        let outcome = trial.run(side, limit, &mut observers[side]);
        *work += outcome.work;
        match (&outcome.error, &outcome.undefined) {
            (Some(fault), _) => Err(Obstacle::CannotRun(side, fault.clone())),
            (_, Some(fault)) if side == BEFORE => Err(Obstacle::Undefined(fault.clone())),
            _ => Ok(outcome),
        }
    };
    let mut run_both = || {
        let before = run(BEFORE, effort.limit)?;
        if before.has_ended {
            let limit = effort.patience.max(before.work.saturating_mul(4 * LONGER));
            return Ok([before, run(AFTER, limit)?]);
        }
        let after = effort.doubts_earlier.then(|| run(AFTER, effort.limit)).transpose()?;
        match after.filter(|after| after.has_ended) {
            Some(after) => Ok([run(BEFORE, effort.patience.max(effort.limit))?, after]),
            None => Err(Obstacle::TooLong(before.steps)),
        }
    };
    let outcomes = match run_both() {
        Ok(outcomes) => outcomes,
        Err(obstacle) => return Finding::Nothing(obstacle),
    };
    let steps = outcomes.each_ref().map(|outcome| outcome.steps);
    let mut symptoms = match outcomes.iter().position(|outcome| !outcome.has_ended) {
        Some(side) if steps[side] > LONGER * (steps[1 - side] + 64) => vec![Symptom::RunsOn(side)],
        Some(side) => return Finding::Nothing(Obstacle::TooLong(steps[side])),
        None => symptom::of(trial, &outcomes),
    };
    if symptoms.is_empty() {
        let Outcome { outputs, is_discarded, .. } = &outcomes[BEFORE];
        let has_result =
            outputs.is_empty() || *is_discarded || outputs.iter().any(|it| it.cell.defined);
        return if has_result { Finding::Agree } else { Finding::Nothing(Obstacle::NoResult) };
    }
    *work += rounding::sift(matching, trial, &outcomes, &mut symptoms, effort.rounds);
    match symptoms.into_iter().next() {
        Some(symptom) => {
            let work = outcomes.map(|outcome| outcome.work);
            Finding::Differ(Catch { trial: trial.clone(), symptom, steps, work, effort })
        }
        None => Finding::Nothing(Obstacle::Rounding),
    }
}
