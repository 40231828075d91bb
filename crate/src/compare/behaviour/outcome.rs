//! Runs one side of a trial, and keeps what can be seen of it from outside.

use super::leaves;
use super::trial::Trial;
use crate::compare::{BEFORE, Side};
use crate::run::codes::TOO_MANY_STEPS;
use crate::run::{Cell, Fault, Machine, Observer, Port, Role, Scalar};

/// The work of making one scalar and putting it into a run, or of taking it out.
const PER_SCALAR: u64 = 64;
/// How many steps are taken between two looks at the work.
const STRIDE: u64 = 256;

pub(super) struct Outcome {
    pub has_ended: bool,
    /// What kept it from starting or from going on.
    pub error: Option<Fault>,
    /// The first undefined behaviour.
    pub undefined: Option<Fault>,
    pub is_discarded: bool,
    pub steps: u64,
    /// With that of its inputs and outputs.
    pub work: u64,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub address: u64,
    pub scalar: Scalar,
    pub cell: Cell,
    /// Whether it holds what it was given unless the run writes it.
    pub is_memory: bool,
}

impl Trial {
    pub fn start(&self, side: Side) -> Result<Machine, Fault> {
        let machine = Machine::on_whole_inputs(&self.setup.programs[side], self.options(side))?;
        Ok(if self.finds_races { machine } else { machine.ignoring_races() })
    }

    /// Stops a run that has not ended after about `limit` of work.
    pub fn run(&self, side: Side, limit: u64, observer: &mut impl Observer) -> Outcome {
        self.run_by(side, limit, |machine| _ = machine.advance(STRIDE, observer))
    }

    pub fn run_by(&self, side: Side, limit: u64, mut advance: impl FnMut(&mut Machine)) -> Outcome {
        let mut outcome = Outcome {
            has_ended: false,
            error: None,
            undefined: None,
            is_discarded: false,
            steps: 0,
            work: PER_SCALAR * self.cells.len() as u64,
            outputs: Vec::new(),
        };
        let mut machine = match self.start(side) {
            Ok(machine) => machine,
            Err(fault) => return Outcome { error: Some(fault), ..outcome },
        };
        // Nothing follows from what the earlier side does once it is undefined.
        let is_void = |machine: &Machine| side == BEFORE && !machine.faults().is_empty();
        while !machine.has_ended() && machine.work() < limit && !is_void(&machine) {
            advance(&mut machine);
        }
        let faults = || machine.faults().iter();
        outcome.error = faults().find(|it| it.is_error() && it.code != TOO_MANY_STEPS).cloned();
        outcome.undefined = faults().find(|it| !it.is_error()).cloned();
        outcome.has_ended = machine.has_ended() && machine.is_ok();
        outcome.is_discarded = machine.discarded().contains(0);
        outcome.steps = machine.steps();
        if outcome.has_ended {
            outcome.outputs = self.outputs(side, &machine);
        }
        outcome.work += machine.work() + machine.bytes() / 8;
        outcome.work += PER_SCALAR * outcome.outputs.len() as u64;
        outcome
    }

    pub fn outputs(&self, side: Side, machine: &Machine) -> Vec<Output> {
        let mut outputs = Vec::new();
        self.visit_outputs(side, machine, &mut |port, leaf| {
            let cell = leaf.scalar.cell(leaf.value).unwrap_or(Cell::UNDEFINED);
            let is_memory = port.is_input || port.role == Role::Resource;
            outputs.push(Output { address: leaf.address, scalar: leaf.scalar, cell, is_memory });
        });
        outputs
    }

    pub fn visit_outputs(
        &self,
        side: Side,
        machine: &Machine,
        visit: &mut dyn FnMut(&Port, leaves::Leaf),
    ) {
        let (mut values, shapes) = (machine.outputs(0), &machine.program().shapes);
        for (port, start) in self.setup.outputs(side) {
            if let Some(value) = values.get_mut(&port.key) {
                leaves::visit(shapes, port, start, value, &mut |leaf| visit(port, leaf));
            }
        }
    }
}
