//! Runs two modules on the same inputs, to find out whether they compute the same.
//!
//! ```text
//! entries → search: trial → examine: outcome → symptom → rounding → shrink → cause
//! ```
//!
//! Every budget is counted in the interpreter's work and never in time, so a verdict is the same on
//! every machine.

mod cause;
mod entries;
mod examine;
mod leaves;
mod mutate;
mod outcome;
mod probe;
mod record;
mod rounding;
mod search;
mod shrink;
mod symptom;
mod trial;

pub(crate) use self::cause::{Culprit, Moment};
use self::examine::Catch;
pub(crate) use self::examine::Obstacle;
use self::probe::Probe;
pub(crate) use self::search::Tally;
use self::search::{Budget, Search};
pub(crate) use self::symptom::Symptom;
pub(crate) use self::trial::Setting;
use self::trial::Subject;
use super::{AFTER, BEFORE, Edit, Matching};
use crate::run::{Entry, RunOptions};

/// The work of a search among inputs that run, and of one that has found few such.
const USUAL_WORK: u64 = 1 << 25;
const MOST_WORK: u64 = 1 << 28;

pub(crate) enum Verdict {
    /// The two have no entry point in common.
    NoEntry,
    /// No entry point calls anything that changed.
    Unaffected,
    /// No trial showed a difference. Perhaps none could be made.
    Agreed(Evidence),
    Differed(Box<Counterexample>),
}

pub(crate) struct Evidence {
    pub tally: Tally,
    /// How many of the later module's branches were taken, and how many there are.
    pub branches: [usize; 2],
    /// How many of the edits no run reached.
    pub missed: usize,
    /// How many entry points had runs that agreed, and how many should have.
    pub entries: [usize; 2],
}

pub(crate) struct Counterexample {
    /// What repeats each side's run.
    pub options: [RunOptions; 2],
    /// The inputs that are not zero.
    pub settings: Vec<Setting>,
    pub symptom: Symptom,
    /// The key of the output that differs, and the name of the scalar in it.
    pub output: Option<(String, String)>,
    pub steps: [u64; 2],
    pub cause: Option<Culprit>,
}

/// The inputs of `options` go by their keys, and those that neither module has are left out.
/// `trials` is how many to make for each entry point, in place of the usual budget.
pub(crate) fn judge(
    matching: &Matching,
    edits: &[Edit],
    options: &RunOptions,
    trials: Option<u32>,
) -> Verdict {
    let mut pairs = entries::pairs(matching);
    if let Some(name) = &options.entry {
        pairs = chosen(matching, name, pairs).into_iter().collect();
    }
    if pairs.is_empty() {
        return Verdict::NoEntry;
    }
    entries::retain_affected(matching, edits, &mut pairs);
    if pairs.is_empty() {
        return Verdict::Unaffected;
    }
    let mut probes = [BEFORE, AFTER].map(|side| Probe::new(matching.module(side)));
    let targets = entries::targets(matching, edits);
    let (mut tally, mut work, mut agreeing) = (Tally::default(), 0, 0);
    let share = pairs.len().min(16) as u64;
    let budget = Budget { usual: USUAL_WORK / share, most: MOST_WORK / share, trials };
    for pair in &pairs {
        let entries = pair.each_ref().map(|entry| entry.name.clone());
        let subject = Subject { matching, entries, targets: &targets };
        let agreed = tally.agreed;
        let (catch, spent) = Search::new(&subject, options, &mut probes, &mut tally, budget).run();
        if let Some(catch) = catch {
            let catch = shrink::shrink(&subject, options, catch);
            return Verdict::Differed(Box::new(explain(matching, catch)));
        }
        agreeing += usize::from(tally.agreed > agreed);
        work += spent;
        if work > MOST_WORK && trials.is_none() {
            break;
        }
    }
    let functions = pairs.iter().map(|pair| pair[AFTER].function).collect();
    let branches = probes[AFTER].coverage(entries::called_from(matching.module(AFTER), functions));
    let missed = targets.iter().filter(|target| !probe::has_run(&probes, target)).count();
    Verdict::Agreed(Evidence { tally, branches, missed, entries: [agreeing, pairs.len()] })
}

/// Any function can be chosen, not only an entry point.
fn chosen(matching: &Matching, name: &str, pairs: Vec<[Entry; 2]>) -> Option<[Entry; 2]> {
    let choose = |side| Entry::choose(matching.module(side), Some(name)).ok();
    let known = pairs.into_iter().find(|pair| pair.iter().any(|entry| entry.name == name));
    known.or_else(|| Some([choose(BEFORE)?, choose(AFTER)?]))
}

fn explain(matching: &Matching, catch: Catch) -> Counterexample {
    let outputs = [BEFORE, AFTER].map(|side| {
        let Symptom::Output { address, .. } = catch.symptom else { return None };
        let (machine, mut found) = (catch.trial.start(side).ok()?, None);
        catch.trial.visit_outputs(side, &machine, &mut |port, leaf| {
            if leaf.address == address {
                found = Some((port.key.clone(), leaf.name()));
            }
        });
        found
    });
    let cause = cause::find(matching, &catch);
    let Catch { trial, symptom, steps, .. } = catch;
    Counterexample {
        options: [BEFORE, AFTER].map(|side| trial.tidy_options(side)),
        settings: trial.settings(),
        symptom,
        output: outputs.into_iter().flatten().next(),
        steps,
        cause,
    }
}
