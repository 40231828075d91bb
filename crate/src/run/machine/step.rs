//! The inner loop: runs an instruction, and sends its lanes on to the next.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Machine, OVERHEAD};
use crate::ir::{FunctionId, InstructionId};
use crate::limits;
use crate::run::access::ENDLESS;
use crate::run::action::Action;
use crate::run::codes::CANNOT_RUN;
use crate::run::fault::{Fault, Turn, Undefined};
use crate::run::lanes::Mask;
use crate::run::observer::Observer;
use crate::run::program::{Flow, Program, Step, Switch, Way};

impl Machine {
    pub fn finish(&mut self, observer: &mut impl Observer) {
        self.advance(u64::MAX, observer);
    }

    /// Takes at most this many steps. True once the run has ended.
    pub fn advance(&mut self, steps: u64, observer: &mut impl Observer) -> bool {
        let (program, pause) = (Rc::clone(&self.program), self.steps.saturating_add(steps));
        let max_steps = self.max_steps.unwrap_or(u64::MAX);
        let max_work = if self.max_steps.is_some() { ENDLESS } else { limits::RUN_WORK };
        while !self.has_ended && self.steps < pause {
            let Step::Instruction { instruction, weight, ref actions, ref flow } =
                program.steps[self.thread.next as usize]
            else {
                unreachable!("a machine rests at an instruction");
            };
            if self.steps >= max_steps || self.state.work >= max_work {
                self.give_up(&program, instruction);
                break;
            }
            if let Flow::Fail(fault) = flow {
                self.fail(Fault::clone(fault), instruction);
                break;
            }
            self.steps += 1;
            self.state.work += OVERHEAD + u64::from(weight) * self.thread_size as u64;
            if let Some(block) = self.entered.take() {
                observer.block(self, block, self.thread.active.mask());
            }
            if let Some((lane, undefined)) = self.perform(actions) {
                self.warn(instruction, lane, undefined);
            }
            observer.instruction(self, instruction, self.thread.active.mask());
            self.thread.next += 1;
            if !matches!(flow, Flow::Next) {
                self.follow(&program, instruction, flow, observer);
                self.settle(&program, observer);
            }
        }
        self.has_ended
    }

    /// Gives the first undefined behaviour, with its lane.
    pub(super) fn perform(&mut self, actions: &[Action]) -> Option<(usize, Undefined)> {
        let mut turn = Turn { active: &self.thread.active, helpers: &self.helpers, found: None };
        actions.iter().for_each(|action| action.run(&mut self.state, &mut turn));
        turn.found
    }

    fn follow(
        &mut self,
        program: &Program,
        instruction: InstructionId,
        flow: &Flow,
        observer: &mut impl Observer,
    ) {
        match flow {
            Flow::Next | Flow::Fail(_) => {}
            Flow::Jump(way) => self.take(way, observer),
            Flow::Branch { condition, ways } => {
                self.check_decider(instruction, *condition);
                match self.state.registers.unanimous(*condition, &self.thread.active) {
                    Some(holds) => self.take(&ways[usize::from(!holds)], observer),
                    None => self.diverge(*condition, ways, observer),
                }
            }
            Flow::Switch(switch) => self.switch(instruction, switch, observer),
            Flow::Call { function, .. } => self.call(program, instruction, *function),
            Flow::Barrier => {
                self.others.wait(&mut self.thread);
                self.next_thread(program);
            }
            Flow::Demote | Flow::Kill => self.discard(*self.thread.active.mask()),
            Flow::Unreachable => {
                self.warn_of(
                    instruction,
                    *self.thread.active.mask(),
                    "this is reached, and is declared unreachable",
                );
            }
        }
    }

    fn call(&mut self, program: &Program, instruction: InstructionId, function: FunctionId) {
        if function == program.function || !self.thread.running.insert(function) {
            let message = "this call is recursive, and recursion is not modelled";
            return self.fail(Fault::new(CANNOT_RUN, message.into()), instruction);
        }
        self.thread.calls.push(self.thread.next - 1);
        self.waiting.add(program.starts[function].slot, self.thread.active.mask());
        self.thread.next = program.starts[function].step;
    }

    /// Once only helpers are left, nothing that they do can be seen.
    fn discard(&mut self, lanes: Mask) {
        self.discarded = self.discarded | (lanes - self.helpers);
        self.helpers = self.helpers | lanes;
        self.has_ended = self.helpers == self.all;
    }

    /// Sends the active lanes one way.
    #[inline(always)]
    fn take(&mut self, way: &Way, observer: &mut impl Observer) {
        if !way.moves.is_empty() {
            self.perform(&way.moves);
        }
        self.waiting.add(way.slot, self.thread.active.mask());
        if let Some(edge) = way.edge {
            observer.edge(self, edge, self.thread.active.mask());
        }
    }

    fn take_with(&mut self, way: &Way, lanes: &Mask, observer: &mut impl Observer) {
        if !lanes.is_empty() {
            self.thread.active.set(lanes);
            self.take(way, observer);
        }
    }

    #[inline(never)]
    fn diverge(&mut self, condition: u32, ways: &[Way; 2], observer: &mut impl Observer) {
        let chosen = self.state.registers.where_true(condition, &self.thread.active);
        let others = *self.thread.active.mask() - chosen;
        self.take_with(&ways[0], &chosen, observer);
        self.take_with(&ways[1], &others, observer);
    }

    #[inline(never)]
    fn switch(
        &mut self,
        instruction: InstructionId,
        switch: &Switch,
        observer: &mut impl Observer,
    ) {
        self.check_decider(instruction, switch.selector);
        let mut chosen = BTreeMap::<usize, Mask>::new();
        for lane in self.thread.active.lanes() {
            let case = switch.cases.get(&self.state.registers.get(switch.selector, lane).bits);
            chosen.entry(case.copied().unwrap_or(switch.default)).or_default().insert(lane);
        }
        self.state.work += switch.ways.len() as u64;
        chosen.iter().for_each(|(&way, lanes)| self.take_with(&switch.ways[way], lanes, observer));
    }

    fn check_decider(&mut self, instruction: InstructionId, row: u32) {
        let registers = &self.state.registers;
        if !registers.is_defined(row, &self.thread.active) {
            let lanes = self
                .thread
                .active
                .lanes()
                .filter(|&lane| !registers.get(row, lane).defined)
                .collect();
            self.warn_of(instruction, lanes, "an undefined value decides this branch");
        }
    }

    /// Goes on to the next instruction that has a lane, or to the end of the run.
    pub(super) fn settle(&mut self, program: &Program, observer: &mut impl Observer) {
        while !self.has_ended {
            let step = &program.steps[self.thread.next as usize];
            if matches!(step, Step::Instruction { .. }) && !self.thread.active.is_empty() {
                return;
            }
            self.thread.next += 1;
            self.state.work += 1;
            match *step {
                Step::Instruction { .. } => {}
                Step::Enter { slot, block, skip } => {
                    self.thread.active.take(&mut self.waiting, slot, &self.thread.lanes);
                    if self.thread.active.is_empty() {
                        self.thread.next = skip
                    } else {
                        self.entered = block
                    }
                }
                Step::Repeat { ref slots, looped } => {
                    if slots.iter().any(|&slot| self.waiting.meets(slot, &self.thread.lanes)) {
                        *self.thread.iterations.entry(looped).or_default() += 1;
                        self.thread.next = program.loops[looped as usize].steps.start;
                    } else {
                        self.thread.iterations.remove(&looped);
                    }
                }
                Step::Leave { slot } => {
                    self.thread.active.take(&mut self.waiting, slot, &self.thread.lanes);
                    self.leave(program, observer);
                }
            }
        }
    }

    fn leave(&mut self, program: &Program, observer: &mut impl Observer) {
        let Some(call) = self.thread.calls.pop() else { return self.next_thread(program) };
        self.thread.next = call + 1;
        let Step::Instruction { instruction, flow: Flow::Call { function, after }, .. } =
            &program.steps[call as usize]
        else {
            unreachable!("only a call is returned to");
        };
        self.thread.running.remove(*function);
        if !self.thread.active.is_empty() {
            self.perform(after);
            observer.returned(self, *instruction, self.thread.active.mask());
        }
    }
}
