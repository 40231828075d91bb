//! Puts what a run finds wrong into words, once for each instruction.

use std::collections::BTreeSet;

use super::Machine;
use crate::ir::InstructionId;
use crate::run::codes::{TOO_MANY_STEPS, UNDEFINED_BEHAVIOUR};
use crate::run::fault::{Fault, Undefined};
use crate::run::lanes::Mask;
use crate::run::program::Program;
use crate::spirv::BuiltIn;

impl Machine {
    pub(super) fn fail(&mut self, fault: Fault, instruction: InstructionId) {
        self.faults.push(Fault { instruction: Some(instruction), ..fault });
        self.has_ended = true;
    }

    /// Of the loops that the run is in, it names the one that has gone round most often.
    pub(super) fn give_up(&mut self, program: &Program, instruction: InstructionId) {
        let places: BTreeSet<_> =
            self.thread.calls.iter().copied().chain([self.thread.next]).collect();
        let iterations = |looped| self.thread.iterations.get(&looped).copied().unwrap_or(0);
        let around = program.loops.iter().zip((0..).map(iterations));
        let around =
            around.filter(|(looped, _)| places.range(looped.steps.clone()).next().is_some());
        let (place, instruction) = match around.max_by_key(|&(_, iterations)| iterations) {
            Some((looped, iterations)) => {
                (format!("in iteration {} of {}", iterations + 1, looped.name), looped.instruction)
            }
            None if let [x, y, z] = self.grid.workgroup
                && [x, y, z] != [0; 3] =>
            {
                (format!("here in workgroup {x}, {y}, {z}"), instruction)
            }
            None => ("here".into(), instruction),
        };
        let message = format!(
            "the run has not ended after {} steps, and is {place}; maxSteps sets the limit",
            self.steps
        );
        self.fail(Fault::new(TOO_MANY_STEPS, message), instruction);
    }

    pub(super) fn warn_of(&mut self, instruction: InstructionId, lanes: Mask, text: &'static str) {
        if let Some(lane) = (lanes - self.helpers).lanes().next() {
            self.warn(instruction, lane, Undefined::Other(text));
        }
    }

    #[cold]
    pub(super) fn warn(&mut self, instruction: InstructionId, lane: usize, undefined: Undefined) {
        if !self.warned.insert(instruction) {
            return;
        }
        let outside = |address| match &*self.state.memory.object(address).0.name {
            "" => "through a pointer that points at nothing".into(),
            name => format!("out of bounds in {name}"),
        };
        let mut message = match undefined {
            Undefined::Read { address } => {
                format!("this reads {}, and gets zero", outside(address))
            }
            Undefined::Write { address } => {
                format!("this writes {}, and is dropped", outside(address))
            }
            Undefined::Race { address } => {
                let name = &self.state.memory.object(address).0.name;
                format!(
                    "this races with another invocation in {name}: both touch one place and one writes it, with no barrier between"
                )
            }
            Undefined::Other(text) => text.into(),
        };
        if self.grid.extents() != [1; 3] {
            let [x, y, z] = self
                .grid
                .builtin(BuiltIn::GlobalInvocationId, lane, 1)
                .map_or([0; 3], |[x, y, z, _]| [x, y, z]);
            message += &format!(" (first in invocation {x}, {y}, {z})");
        }
        self.faults.push(Fault {
            code: UNDEFINED_BEHAVIOUR,
            message,
            instruction: Some(instruction),
        });
    }
}
