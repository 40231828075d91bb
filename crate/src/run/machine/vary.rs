//! Gives lanes numbers of their own: across a quad, across a picture, or in place of a result.

use std::rc::Rc;

use super::Machine;
use crate::ir::ValueId;
use crate::run::lanes::Mask;
use crate::run::program::{Port, Role};
use crate::run::scalar::{Cell, Scalar};
use crate::run::shape::Form;
use crate::run::state::{Site, State};
use crate::spirv::BuiltIn;

impl Machine {
    pub(super) fn step_across_quads(&mut self) {
        let program = Rc::clone(&self.program);
        let is_position = |port: &&Port| port.role == Role::BuiltIn(BuiltIn::FragCoord);
        for port in program.ports.iter().filter(is_position) {
            let scalar = program.shapes[port.shape].scalar;
            for axis in 0..2 {
                let first =
                    self.state.cell(Site::Address(port.address + u64::from(axis)), 0, scalar);
                self.vary(port, axis, |lane| scalar.number(first.bits) + (lane >> axis & 1) as f64);
            }
        }
    }

    /// Gives each lane its own number for one scalar of a stage's input.
    pub fn vary(&mut self, port: &Port, component: u32, number: impl Fn(usize) -> f64) {
        let Some(leaf) = self.program.shapes.leaf(port.shape, component.into()) else { return };
        let State { memory, registers, lanes, .. } = &mut self.state;
        for lane in 0..*lanes {
            let cell = Cell::of(leaf.scalar.nearest(number(lane)));
            memory.write(registers, lane, port.address + leaf.offset, leaf.scalar, cell);
        }
    }

    /// Changes each scalar that these lanes last computed for a vector, a matrix or a number.
    pub fn alter(
        &mut self,
        value: ValueId,
        lanes: &Mask,
        mut change: impl FnMut(Scalar, Cell) -> Cell,
    ) {
        let Some((register, _)) = self.program.values[value] else { return };
        let is_mixed = |shape| matches!(self.program.shapes[shape].form, Form::Struct(_));
        if self.program.shape_of(value).is_some_and(is_mixed) {
            return;
        }
        for (row, lane) in
            register.rows().flat_map(|row| lanes.lanes().map(move |lane| (row, lane)))
        {
            let cell = change(register.scalar, self.state.registers.get(row, lane));
            self.state.registers.set(row, lane, cell);
        }
    }
}
