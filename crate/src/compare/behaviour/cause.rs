//! Goes back from a symptom to the first matched value that differs.
//!
//! Both runs are recorded, and the nth time that a lane runs a part is set against the nth time
//! that it runs the partner. The way back leads through whatever differs or has no counterpart, and
//! ends at what agrees. So a value that differs and has no bearing on the symptom is not blamed.
//! Where the matching ends, as it does at code that was inlined, the way goes on in both records
//! at once, while they hold the same operations.

use rustc_hash::{FxHashMap, FxHashSet};

use super::examine::Catch;
use super::record::{Event, Fact, Record};
use super::symptom::{Symptom, agree};
use crate::compare::likeness::operation;
use crate::compare::{AFTER, BEFORE, Matching, Part, Side};
use crate::ir::{BlockId, EdgeId, ValueId};
use crate::run::{Cell, Machine};

/// One side of the first wrong value.
pub(crate) struct Moment {
    pub part: Part,
    /// The run, just after the step that made it.
    pub machine: Machine,
    pub lane: usize,
    /// How many times the lane had been here before.
    pub repeats: usize,
    /// What was made, stored or returned. None for a branch.
    pub value: Option<ValueId>,
    /// The block that a branch chose.
    pub block: Option<BlockId>,
    /// The edge that brought the value, or that a branch chose.
    pub edge: Option<EdgeId>,
}

pub(crate) struct Culprit {
    /// A side that leaves the output as it was given has its entry's function for a part.
    pub moments: [Moment; 2],
    /// False if the two could not be followed further back, though their operands may differ.
    pub is_first: bool,
}

/// None if nothing can be found that differs.
pub(super) fn find(matching: &Matching, catch: &Catch) -> Option<Culprit> {
    let machines = [catch.trial.start(BEFORE).ok()?, catch.trial.start(AFTER).ok()?];
    let records = [BEFORE, AFTER]
        .map(|side| Record::of(matching, side, machines[side].clone(), catch.steps[side], None));
    let writers = [BEFORE, AFTER].map(|side| writer(catch, side, &machines[side], &records[side]));
    let mut walk = Walk {
        matching,
        machines: &machines,
        records: &records,
        counterparts: align(matching, &records),
        writers,
        minds_undefined: false,
    };
    // A pass may leave the dead components of a live vector undefined, so that is looked at last.
    let attempts = if catch.symptom.is_plain() { &[false, true][..] } else { &[true] };
    let matched = attempts.iter().find_map(|&minds_undefined| {
        walk.minds_undefined = minds_undefined;
        walk.first_wrong(&catch.symptom)
    });
    walk.minds_undefined = !catch.symptom.is_plain();
    let (events, is_first) = match (matched, writers) {
        (Some(pair), _) => walk.beyond(pair, true),
        (None, _) if records.iter().any(|record| record.is_cut_off) => return None,
        (None, [Some(before), Some(after)]) => walk.beyond([before, after], false),
        (None, [None, None]) => return None,
        (None, writers) => (writers, false),
    };
    let moments = [BEFORE, AFTER].map(|side| moment(&records[side], &machines[side], events[side]));
    Some(Culprit { moments, is_first })
}

fn moment(record: &Record, start: &Machine, event: Option<u32>) -> Moment {
    let (part, machine) = (Part::Function(start.program().function), start.clone());
    let mut moment =
        Moment { part, machine, lane: 0, repeats: 0, value: None, block: None, edge: None };
    let Some(at) = event.map(|at| at as usize) else { return moment };
    let Event { part, lane, step, edge, ref fact, .. } = record.events[at];
    moment.machine.advance(step, &mut ());
    match *fact {
        Fact::Value(value, _) => moment.value = Some(value),
        Fact::Way(block) => moment.block = block,
        Fact::Opaque => {}
    }
    Moment { part, lane: lane as usize, repeats: record.repeats(at), edge, ..moment }
}

/// An event that gives the output which differs its last value, by bisecting the run's writes.
/// None if it has that value from the start.
fn writer(catch: &Catch, side: Side, start: &Machine, record: &Record) -> Option<u32> {
    let Symptom::Output { address, .. } = catch.symptom else { return None };
    let held = |machine: &Machine| {
        let outputs = catch.trial.outputs(side, machine);
        outputs.iter().find(|output| output.address == address).map(|output| output.cell)
    };
    let advanced = |steps: u64| {
        let mut machine = start.clone();
        machine.advance(steps, &mut ());
        machine
    };
    let last = held(&advanced(catch.steps[side]))?;
    let writes = || (0..).zip(&record.events).filter(|(_, event)| event.writes);
    let mut steps: Vec<_> = writes().map(|(_, event)| event.step).collect();
    steps.dedup();
    let first = steps.partition_point(|&step| held(&advanced(step)) != Some(last));
    let step = *steps.get(first).filter(|_| held(start) != Some(last))?;
    let lanes = || writes().filter(|(_, event)| event.step == step);
    let exact = lanes().find(|(_, event)| record.value(event).contains(&last));
    exact.or_else(|| lanes().next()).map(|(at, _)| at)
}

/// For each event, the other side's.
fn align(matching: &Matching, records: &[Record; 2]) -> [Vec<Option<u32>>; 2] {
    let [before, after] = records.each_ref().map(|record| {
        let mut times: FxHashMap<(Part, u32), Vec<u32>> = FxHashMap::default();
        for (at, event) in (0..).zip(&record.events) {
            times.entry((event.part, event.lane)).or_default().push(at);
        }
        times
    });
    let mut counterparts = records.each_ref().map(|record| vec![None; record.events.len()]);
    for (&(part, lane), ours) in &before {
        // What was hoisted, unrolled or inlined runs another number of times, in another order.
        if let Some(partner) = matching.partner(BEFORE, part)
            && let Some(theirs) = after.get(&(partner, lane))
            && (ours.len() == theirs.len() || matching.repeat_together([part, partner]))
        {
            for (&one, &other) in ours.iter().zip(theirs) {
                counterparts[BEFORE][one as usize] = Some(other);
                counterparts[AFTER][other as usize] = Some(one);
            }
        }
    }
    counterparts
}

/// An event of each side.
type Pair = [u32; 2];

struct Walk<'a> {
    matching: &'a Matching<'a>,
    machines: &'a [Machine; 2],
    records: &'a [Record<'a>; 2],
    counterparts: [Vec<Option<u32>>; 2],
    writers: [Option<u32>; 2],
    /// Whether a scalar differs if it has only become undefined.
    minds_undefined: bool,
}

impl Walk<'_> {
    fn event(&self, side: Side, at: u32) -> &Event {
        &self.records[side].events[at as usize]
    }

    fn pair(&self, side: Side, at: u32) -> Option<Pair> {
        let other = self.counterparts[side][at as usize]?;
        Some(if side == BEFORE { [at, other] } else { [other, at] })
    }

    /// None if the two cannot be compared.
    fn differs(&self, pair: Pair) -> Option<bool> {
        match [BEFORE, AFTER].map(|side| &self.event(side, pair[side]).fact) {
            [&Fact::Way(Some(was)), &Fact::Way(Some(now))] => {
                Some(self.matching.partner(BEFORE, Part::Block(was))? != Part::Block(now))
            }
            [Fact::Way(was), Fact::Way(now)] => Some(was.is_some() != now.is_some()),
            [Fact::Value(value, was), Fact::Value(_, now)] if was.len() == now.len() => {
                let program = self.machines[BEFORE].program();
                let shape = program.shape_of(*value)?;
                let differ = |(at, (&was, &now)): (u64, (&Cell, &Cell))| {
                    was != now
                        && (now.defined || self.minds_undefined)
                        && program
                            .shapes
                            .scalar_at(shape, at)
                            .is_some_and(|it| !agree(it, was, now))
                };
                let cells =
                    self.records[BEFORE].cells(was).iter().zip(self.records[AFTER].cells(now));
                Some((0..).zip(cells).any(differ))
            }
            _ => None,
        }
    }

    /// For each lane, the first branch at which the two sides part.
    fn partings(&self) -> FxHashMap<u32, Pair> {
        let mut partings = FxHashMap::default();
        for (at, event) in (0..).zip(&self.records[AFTER].events) {
            if let Fact::Way(_) = event.fact
                && let Some(pair) =
                    self.pair(AFTER, at).filter(|&it| self.differs(it) == Some(true))
            {
                partings.entry(event.lane).or_insert(pair);
            }
        }
        partings
    }

    /// The events at which the symptom shows.
    fn ends(&self, symptom: &Symptom, partings: &FxHashMap<u32, Pair>) -> Vec<(Side, u32)> {
        let is_cut_off = self.records.iter().any(|record| record.is_cut_off);
        let is_end = |side: Side, at: u32, event: &Event| match symptom {
            Symptom::Output { .. } => is_cut_off || self.writers[side] == Some(at),
            Symptom::Undefined(fault) => {
                is_cut_off
                    || side == AFTER && fault.instruction.map(Part::Instruction) == Some(event.part)
            }
            Symptom::Discard(_) | Symptom::RunsOn(_) => partings.is_empty(),
        };
        let mut ends = Vec::new();
        for (side, record) in self.records.iter().enumerate() {
            let found = (0..).zip(&record.events).filter(|&(at, event)| is_end(side, at, event));
            ends.extend(found.map(|(at, _)| (side, at)));
        }
        // A write that is missing, or that puts back what was there, hangs on a branch.
        if ends.is_empty()
            || matches!(symptom, Symptom::Output { .. }) && self.writers.contains(&None)
        {
            ends.extend(partings.values().map(|pair| (AFTER, pair[AFTER])));
        }
        ends
    }

    fn first_wrong(&self, symptom: &Symptom) -> Option<Pair> {
        let partings = self.partings();
        let mut work = self.ends(symptom, &partings);
        let mut seen = self.records.each_ref().map(|record| vec![false; record.events.len()]);
        let (mut shared_steps, mut first) = (FxHashSet::default(), None::<Pair>);
        while let Some((side, at)) = work.pop() {
            if std::mem::replace(&mut seen[side][at as usize], true) {
                continue;
            }
            let (record, event, pair) =
                (&self.records[side], self.event(side, at), self.pair(side, at));
            let ir = self.matching.module(side);
            match pair.and_then(|pair| Some((pair, self.differs(pair)?))) {
                Some((pair, true)) => {
                    first = first.filter(|first| first[AFTER] < pair[AFTER]).or(Some(pair));
                    work.push((1 - side, pair[1 - side]));
                }
                // A store of the right value may go to the wrong place, and an atomic write the wrong one.
                Some((_, false)) if !event.writes && !matches!(event.fact, Fact::Way(_)) => {
                    continue;
                }
                _ => {}
            }
            work.extend(record.sources(event).iter().map(|&source| (side, source)));
            work.extend(
                partings.get(&event.lane).map(|it| (side, it[side])).filter(|it| it.1 < at),
            );
            // A subgroup operation takes the operands of other lanes too.
            if let Part::Instruction(instruction) = event.part
                && ir.convergence(instruction).is_some()
                && shared_steps.insert((side, event.step))
            {
                let start = record.events.partition_point(|it| it.step < event.step);
                let lanes = record.events[start..].iter().take_while(|it| it.step == event.step);
                work.extend(lanes.flat_map(|it| record.sources(it)).map(|&source| (side, source)));
            }
        }
        first
    }

    /// Goes on from two values that differ, through those that have no counterpart. Also gives
    /// whether the two that it ends at are the first to differ.
    fn beyond(&self, mut pair: Pair, mut is_first: bool) -> ([Option<u32>; 2], bool) {
        let origins =
            |pair: Pair| [BEFORE, AFTER].map(|side| self.records[side].origin(pair[side]));
        let mut next = Some(origins(pair));
        while let Some(found) = next {
            let is_open = |side: Side| {
                (found[side] == pair[side] || self.pair(side, found[side]).is_none())
                    && self
                        .event(side, found[side])
                        .part
                        .value(self.matching.module(side))
                        .is_some()
            };
            if !(is_open(BEFORE) && is_open(AFTER)) {
                break;
            }
            let [before, after] = [BEFORE, AFTER]
                .map(|side| self.records[side].sources(self.event(side, found[side])));
            let operands = || before.iter().zip(after).map(|(&one, &other)| [one, other]);
            let are_alike = before.len() == after.len();
            let agree = are_alike && operands().all(|it| self.differs(it) == Some(false));
            let is_same = are_alike && self.is_same_operation(found);
            if found != pair && (agree || is_same) && self.differs(found) == Some(true) {
                (pair, is_first) = (found, agree);
            }
            let wrong = operands().find(|&it| self.differs(it) == Some(true));
            next = wrong.filter(|_| is_same && pair == found).map(origins);
        }
        (pair.map(Some), is_first)
    }

    fn is_same_operation(&self, pair: Pair) -> bool {
        let [before, after] = [BEFORE, AFTER].map(|side| match self.event(side, pair[side]).part {
            Part::Instruction(it) => Some(operation(self.matching.module(side), it)),
            _ => None,
        });
        before.is_some() && before == after
    }
}
