//! What a verdict of "same" rests on, and why one is unknown.

use super::speaker::Speaker;
use crate::Behaviour;
use crate::compare::{AFTER, BEFORE, Evidence, Obstacle};
use crate::ide::route::count;

pub(super) fn of(speakers: &[Speaker; 2], evidence: &Evidence) -> (Behaviour, String) {
    let Evidence { tally, branches: [taken, branches], entries: [agreeing, entries] } = evidence;
    let commonest = tally.obstacles.iter().max_by_key(|(_, count)| count);
    let is_rounding = |(obstacle, _): &&(Obstacle, u32)| matches!(obstacle, Obstacle::Rounding);
    let rounded = tally.obstacles.iter().find(is_rounding);
    // Outputs that differ more often than not are no evidence of sameness.
    if let Some((obstacle, _)) =
        rounded.filter(|it| it.1 > tally.agreed).or(commonest.filter(|_| tally.agreed == 0))
    {
        return (Behaviour::Unknown, unknown(speakers, obstacle));
    }
    let mut reason = count(tally.agreed as usize, "run");
    reason += &match branches {
        0 => ", and it has no branch".into(),
        _ => format!(" took {taken} of {branches} branches"),
    };
    if agreeing < entries {
        reason += &format!(", in {agreeing} of {entries} entry points");
    }
    for (obstacle, count) in &tally.obstacles {
        let why = match obstacle {
            Obstacle::CannotRun(..) => "could not be run",
            Obstacle::Undefined(_) => "had undefined behaviour",
            Obstacle::TooLong(_) => "took too long",
            Obstacle::Rounding => "hung on rounding",
        };
        reason += &format!("; {count} more {why}");
    }
    (Behaviour::Same, reason)
}

fn unknown(speakers: &[Speaker; 2], obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::CannotRun(AFTER, fault) => {
            format!("it cannot be run{}", told(&speakers[AFTER], fault))
        }
        Obstacle::CannotRun(_, fault) => {
            format!("the stage before it cannot be run{}", told(&speakers[BEFORE], fault))
        }
        Obstacle::Undefined(fault) => format!(
            "no inputs were found on which the stage before it is defined; it has undefined behaviour {}",
            speakers[BEFORE].fault(fault)
        ),
        Obstacle::TooLong(steps) => format!("the runs had not ended after {steps} steps"),
        Obstacle::Rounding => {
            "the outputs differ, but by no more than rounding, an infinity or a NaN can explain"
                .into()
        }
    }
}

fn told(speaker: &Speaker, fault: &crate::run::Fault) -> String {
    let gap = if fault.instruction.is_some() { " " } else { "" };
    format!("{gap}{}", speaker.fault(fault))
}
