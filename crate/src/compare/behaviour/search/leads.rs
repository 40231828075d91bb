//! Steers the inputs towards what no run has done.
//!
//! An aim is first followed by changing the inputs that equal the value which decides the branch.
//! Where that fails, it is solved for each input that the value was computed from.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Search;
use crate::compare::behaviour::probe::{Aim, Goal, Term};
use crate::compare::behaviour::record::Record;
use crate::compare::behaviour::trial::Trial;
use crate::compare::{AFTER, BEFORE, Side};

/// For how many inputs an aim is solved, and how often each is moved.
const UNKNOWNS: usize = 8;
const MOVES: u32 = 5;
/// The work of recording one step.
const RECORDING: u64 = 256;
/// How many trials are kept to be changed.
const KEPT: usize = 64;

/// An aim, the trial that gave it, and how often it has been followed.
#[derive(Clone, Copy)]
struct Lead {
    side: Side,
    aim: Aim,
    parent: usize,
    attempt: u32,
}

#[derive(Default)]
pub(super) struct Leads {
    waiting: VecDeque<Lead>,
    /// The leads that are to be solved, once no other is left.
    stubborn: VecDeque<Lead>,
    /// Each change of inputs is tried once, and each goal is solved for once.
    followed: FxHashSet<([u64; 2], Term)>,
    solved: FxHashSet<(Side, Goal)>,
}

impl Leads {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.stubborn.is_empty()
    }
}

impl Search<'_, '_> {
    pub(super) fn keep(&mut self, trial: Trial, aims: [&[Aim]; 2]) {
        let parent = if self.kept.len() < KEPT {
            self.kept.push(trial);
            self.kept.len() - 1
        } else {
            // The leads of the trial that goes stay, as guesses for the one that comes.
            let parent = 1 + self.trials as usize % (KEPT - 1);
            self.kept[parent] = trial;
            parent
        };
        // Both sides mostly have the same aims.
        let later: FxHashSet<_> = aims[AFTER].iter().map(|aim| aim.change()).collect();
        for side in [AFTER, BEFORE] {
            for &aim in
                aims[side].iter().filter(|it| side == AFTER || !later.contains(&it.change()))
            {
                let lead = Lead { side, aim, parent, attempt: 0 };
                self.leads.waiting.extend(self.leads.followed.insert(aim.change()).then_some(lead));
                self.leads
                    .stubborn
                    .extend(self.leads.solved.insert((side, aim.goal)).then_some(lead));
            }
        }
    }

    /// False if there is none.
    pub(super) fn try_lead(&mut self) -> bool {
        while let Some(lead @ Lead { side, aim, parent, attempt }) = self.leads.waiting.pop_front()
        {
            let start = &self.kept[parent];
            if !self.probes[side].has_reached(aim.goal) {
                self.work += start.cells.len() as u64;
                if let Some(trial) = self.mutator.follow(start, aim, attempt) {
                    self.leads.waiting.push_back(Lead { attempt: attempt + 1, ..lead });
                    self.attempt(trial, false);
                    return true;
                }
            }
        }
        while let Some(lead) = self.leads.stubborn.pop_front() {
            if !self.probes[lead.side].has_reached(lead.aim.goal) {
                let start = self.kept[lead.parent].clone();
                self.unknowns(&start, lead).into_iter().for_each(|it| self.solve(&start, lead, it));
                return true;
            }
        }
        false
    }

    /// The slots that the value of an aim was computed from, and that the user has left open.
    fn unknowns(&mut self, trial: &Trial, Lead { side, aim, .. }: Lead) -> Vec<usize> {
        let (Ok(machine), mut slots) = (trial.start(side), Vec::new()) else { return Vec::new() };
        let record =
            Record::of(self.subject.matching, side, machine.clone(), aim.step, Some(aim.lane));
        self.work += self.longest / 2 + RECORDING * aim.step;
        for address in record.inputs_of_last().into_iter().take(8 * UNKNOWNS) {
            if let Some((port, offset)) = machine.offset_in_port(address)
                && let Some(slot) = trial.setup.slot_at(side, &port.key, offset)
                && !(trial.setup.slots[slot].is_given || slots.contains(&slot))
            {
                slots.push(slot);
            }
        }
        slots.truncate(UNKNOWNS);
        slots
    }

    /// Moves one input by what the value lacks, and then along the line through the last two runs.
    fn solve(&mut self, start: &Trial, Lead { side, aim, .. }: Lead, slot: usize) {
        let (mut from, mut gap) = (start.number(slot), aim.gap());
        let mut stride = gap;
        for moves in 0..MOVES {
            let mut trial = start.clone();
            trial.set(slot, from + stride);
            let to = trial.number(slot);
            if to == from || self.probes[side].has_reached(aim.goal) || self.is_done() {
                return;
            }
            let aims = self.attempt(trial, false);
            match aims[side].iter().find(|now| now.goal == aim.goal).map(|now| now.gap()) {
                Some(now) if now != gap => {
                    (stride, from, gap) = ((to - from) * now / (gap - now), to, now);
                }
                // A shift or a division may have swallowed the move.
                Some(_) if moves == 0 && !start.setup.slots[slot].scalar.is_float() => {
                    stride *= 4096.0;
                }
                _ => return,
            }
        }
    }
}
