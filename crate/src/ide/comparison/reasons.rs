//! What a verdict of "same" rests on, and why one is unknown.

use super::speaker::Speaker;
use crate::Behaviour;
use crate::compare::{AFTER, BEFORE, Evidence, Obstacle};
use crate::ide::route::count;

pub(super) fn of(speakers: &[Speaker; 2], evidence: &Evidence) -> (Behaviour, String) {
    let Evidence { tally, branches: [taken, branches], missed, entries: [agreeing, entries] } =
        evidence;
    let first = tally.obstacles.first();
    let is_rounding = |(obstacle, _): &&(Obstacle, u32)| matches!(obstacle, Obstacle::Rounding);
    let rounded = tally.obstacles.iter().find(is_rounding);
    // Outputs that differ more often than not are no evidence of sameness.
    if let Some((obstacle, _)) =
        rounded.filter(|it| it.1 > tally.agreed).or(first.filter(|_| tally.agreed == 0))
    {
        return (Behaviour::Unknown, unknown(speakers, obstacle));
    }
    let mut reason = count(tally.agreed as usize, "run");
    reason += &match branches {
        0 => " agreed".into(),
        _ => format!(" took {taken} of {branches} branches"),
    };
    if agreeing < entries {
        reason += &format!(", in {agreeing} of {entries} entry points");
    }
    if *missed > 0 {
        reason += &format!(", but missed {}", count(*missed, "change"));
    }
    // That some made-up inputs are of no use is the rule, and shows in the count of branches.
    for (obstacle, count) in &tally.obstacles {
        match obstacle {
            Obstacle::CannotRun(..) => reason += &format!("; {count} more could not be run"),
            Obstacle::Rounding => reason += &format!("; {count} more differed within rounding"),
            Obstacle::Undefined(_) | Obstacle::NoResult | Obstacle::TooLong(_) => {}
        }
    }
    (Behaviour::Same, reason)
}

fn unknown(speakers: &[Speaker; 2], obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::CannotRun(_, fault) if fault.instruction.is_none() => fault.message.clone(),
        Obstacle::CannotRun(AFTER, fault) => {
            format!("it cannot be run {}", speakers[AFTER].fault(fault))
        }
        Obstacle::CannotRun(_, fault) => {
            format!("the earlier stage cannot be run {}", speakers[BEFORE].fault(fault))
        }
        Obstacle::Undefined(fault) => format!(
            "no usable inputs were found: the earlier stage has undefined behaviour {}",
            speakers[BEFORE].fault(fault)
        ),
        Obstacle::NoResult => "the earlier stage left all its outputs undefined".into(),
        Obstacle::TooLong(steps) => format!("the runs had not ended after {steps} steps"),
        Obstacle::Rounding => {
            "the outputs differ, but by no more than rounding, an infinity or a NaN can explain"
                .into()
        }
    }
}
