//! Watching a run.

use super::lanes::Mask;
use super::machine::Machine;
use crate::ir::{BlockId, EdgeId, InstructionId};

/// Is shown what a machine does, and with which lanes.
pub(crate) trait Observer {
    /// Comes after an operation, so its results can be read. For a control, a terminator or a call
    /// it comes before the lanes go on.
    fn instruction(&mut self, _: &Machine, _: InstructionId, _lanes: &Mask) {}

    /// Comes once the edge's receivers have their values.
    fn edge(&mut self, _: &Machine, _: EdgeId, _lanes: &Mask) {}

    /// Comes before the block's first instruction. This is how the arms of an `if` show.
    fn block(&mut self, _: &Machine, _: BlockId, _lanes: &Mask) {}

    /// Comes once a call has its result.
    fn returned(&mut self, _: &Machine, _call: InstructionId, _lanes: &Mask) {}
}

impl Observer for () {}

impl<A: Observer> Observer for &mut A {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        (**self).instruction(machine, instruction, lanes);
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        (**self).edge(machine, edge, lanes);
    }

    fn block(&mut self, machine: &Machine, block: BlockId, lanes: &Mask) {
        (**self).block(machine, block, lanes);
    }

    fn returned(&mut self, machine: &Machine, call: InstructionId, lanes: &Mask) {
        (**self).returned(machine, call, lanes);
    }
}

impl<A: Observer, B: Observer> Observer for (A, B) {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        self.0.instruction(machine, instruction, lanes);
        self.1.instruction(machine, instruction, lanes);
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        self.0.edge(machine, edge, lanes);
        self.1.edge(machine, edge, lanes);
    }

    fn block(&mut self, machine: &Machine, block: BlockId, lanes: &Mask) {
        self.0.block(machine, block, lanes);
        self.1.block(machine, block, lanes);
    }

    fn returned(&mut self, machine: &Machine, call: InstructionId, lanes: &Mask) {
        self.0.returned(machine, call, lanes);
        self.1.returned(machine, call, lanes);
    }
}
