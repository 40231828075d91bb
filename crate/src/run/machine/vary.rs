//! Gives lanes numbers of their own: across a quad, across a picture, or in place of a result.

use std::rc::Rc;

use super::Machine;
use crate::ir::ValueId;
use crate::run::inputs::made_up_slope;
use crate::run::lanes::Mask;
use crate::run::program::{Port, Role};
use crate::run::scalar::{Cell, Scalar};
use crate::run::shape::Form;
use crate::run::state::State;
use crate::spirv::BuiltIn;

impl Machine {
    /// `FragCoord` steps by 1 across a quad, and each interpolated float by its part of the slope.
    pub(super) fn step_across_quads(&mut self, slope: f64) {
        let program = Rc::clone(&self.program);
        for port in &program.ports {
            if port.role == Role::BuiltIn(BuiltIn::FragCoord) {
                self.step_across(port, 0, [1.0, 0.0]);
                self.step_across(port, 1, [0.0, 1.0]);
            } else if slope != 0.0 && port.is_interpolated {
                for component in 0..program.shapes[port.shape].scalars as u32 {
                    let along = |axis| slope * made_up_slope(&port.key, component, axis);
                    self.step_across(port, component, [along(0), along(1)]);
                }
            }
        }
    }

    fn step_across(&mut self, port: &Port, component: u32, [right, down]: [f64; 2]) {
        let first = self.component(port, component, 0);
        let scalar = self.program.shapes.scalar_at(port.shape, component.into());
        if let Some(scalar) = scalar.filter(|scalar| scalar.is_float() && first.defined) {
            let steps = [0.0, right, down, right + down];
            self.vary(port, component, |lane| scalar.number(first.bits) + steps[lane % 4]);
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
