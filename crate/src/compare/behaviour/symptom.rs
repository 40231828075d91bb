//! How the two outcomes of a trial differ.

use rustc_hash::FxHashMap;

use super::outcome::{Outcome, Output};
use super::trial::{Trial, convert};
use crate::compare::{AFTER, BEFORE, Side};
use crate::run::{Cell, Fault, Scalar};
use crate::sort::SharedSort;

#[derive(Clone, Debug)]
pub(crate) enum Symptom {
    /// One scalar of an output.
    Output { address: u64, scalar: Scalar, cells: [Cell; 2] },
    /// Only this side discards the fragment.
    Discard(Side),
    /// This side is still running long after the other has ended.
    RunsOn(Side),
    /// Only the later side has undefined behaviour.
    Undefined(Fault),
}

impl Symptom {
    /// Whether anyone would see it on any driver. The search prefers those.
    pub(super) fn is_plain(&self) -> bool {
        match self {
            Self::Output { cells, .. } => cells[AFTER].defined,
            Self::Discard(_) | Self::RunsOn(AFTER) => true,
            Self::RunsOn(_) | Self::Undefined(_) => false,
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        let Self::Output { scalar, cells, .. } = self else { return true };
        cells.iter().all(|cell| scalar.number(cell.bits).is_finite())
    }

    /// How far the two numbers are apart, where 1 is as far as from zero.
    pub(super) fn size(&self) -> f64 {
        match *self {
            Self::Output { scalar, cells, .. } if scalar.is_float() && cells[AFTER].defined => {
                let [was, now] = cells.map(|cell| scalar.number(cell.bits));
                ((was - now).abs() / was.abs().max(now.abs()).max(0.1)).min(1.0)
            }
            _ => 1.0,
        }
    }
}

/// Whether `now` will do for `was`. Anything will for what was undefined, and a float may be off by
/// what a few roundings bring.
pub(super) fn agree(scalar: Scalar, was: Cell, now: Cell) -> bool {
    if !was.defined || was == now {
        return true;
    }
    let (one, other) = (scalar.number(was.bits), scalar.number(now.bits));
    let slack = match scalar.width() {
        64 => 1e-12,
        32 => 1e-5,
        _ => 4e-3,
    };
    let is_near = (one - other).abs() <= slack * one.abs().min(other.abs()).max(0.1);
    now.defined && scalar.is_float() && (is_near || one.is_nan() && other.is_nan())
}

/// The symptoms of two runs that have ended, the plainest first.
pub(super) fn of(trial: &Trial, outcomes: &[Outcome; 2]) -> Vec<Symptom> {
    if outcomes[BEFORE].is_discarded != outcomes[AFTER].is_discarded {
        return vec![Symptom::Discard(usize::from(outcomes[AFTER].is_discarded))];
    }
    let mut symptoms = Vec::new();
    for_each_pair(trial, outcomes, |was, now| {
        let Output { address, scalar, cell, .. } = was;
        let cells = [cell, convert(now.cell, now.scalar, scalar)];
        if !agree(scalar, cells[BEFORE], cells[AFTER]) {
            symptoms.push(Symptom::Output { address, scalar, cells });
        }
    });
    symptoms.extend(outcomes[AFTER].undefined.clone().map(Symptom::Undefined));
    symptoms.shared_sort_by_key(|symptom| {
        (!symptom.is_plain(), !symptom.is_finite(), symptom.size() < NOTICEABLE)
    });
    symptoms
}

/// A [size](Symptom::size) that shows in the first digits.
pub(super) const NOTICEABLE: f64 = 0.01;

/// Memory that one side does not declare stays there as it was given.
fn for_each_pair(trial: &Trial, outcomes: &[Outcome; 2], mut visit: impl FnMut(Output, Output)) {
    let lists = outcomes.each_ref().map(|outcome| &outcome.outputs);
    let addresses = |side: Side| lists[side].iter().map(|output| output.address);
    if addresses(BEFORE).eq(addresses(AFTER)) {
        return lists[BEFORE].iter().zip(lists[AFTER]).for_each(|(&was, &now)| visit(was, now));
    }
    let by_address = |outputs: &[Output]| -> FxHashMap<u64, Output> {
        outputs.iter().map(|&output| (output.address, output)).collect()
    };
    let ends = lists.map(|list| by_address(list));
    let starts = [BEFORE, AFTER].map(|side| {
        by_address(&trial.start(side).map_or(Vec::new(), |machine| trial.outputs(side, &machine)))
    });
    let untouched = |side: Side, output: Output| {
        let start = starts[side].get(&output.address).filter(|_| output.is_memory);
        start.copied().unwrap_or(Output { cell: Cell::UNDEFINED, ..output })
    };
    for &was in lists[BEFORE] {
        visit(was, ends[AFTER].get(&was.address).copied().unwrap_or(untouched(BEFORE, was)));
    }
    for &now in lists[AFTER].iter().filter(|now| !ends[BEFORE].contains_key(&now.address)) {
        visit(untouched(AFTER, now), now);
    }
}
