//! The scalars of an input or an output, each with an address that holds in both modules.
//!
//! An address follows from a scalar's offset, and not from its place in the type. So it stays when a
//! pass removes a dead member, and it moves when a pass breaks a layout.

use std::fmt::Write;

use crate::compare::declarations::fingerprint;
use crate::run::{Form, Port, Scalar, ShapeId, Shapes, Value};

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Element(usize),
    /// Of a vector or a texel.
    Component(usize),
}

pub(super) struct Leaf<'a> {
    pub address: u64,
    pub scalar: Scalar,
    pub value: &'a mut Value,
    port: &'a Port,
    path: &'a [Step<'a>],
}

impl Leaf<'_> {
    /// Such as `u.lights[2].colour[1]`.
    pub fn name(&self) -> String {
        self.name_of(self.path)
    }

    /// The name of the vector that it is in, if it is in one.
    pub fn vector(&self) -> Option<String> {
        let [path @ .., Step::Component(_)] = self.path else { return None };
        Some(self.name_of(path))
    }

    fn name_of(&self, path: &[Step]) -> String {
        let mut name = self.port.name.as_ref().unwrap_or(&self.port.key).clone();
        for step in path {
            _ = match step {
                Step::Field(field) => write!(name, ".{field}"),
                Step::Element(index) | Step::Component(index) => write!(name, "[{index}]"),
            };
        }
        name
    }
}

/// Visits the numbers of a port's value in order. `start` is the port's address. The value may
/// leave members out, as one that a user gives does.
pub(super) fn visit(
    shapes: &Shapes,
    port: &Port,
    start: u64,
    value: &mut Value,
    visit: &mut dyn FnMut(Leaf),
) {
    Visitor { shapes, port, path: Vec::new(), visit }.value(port.shape, start, value);
}

/// Repeats the elements of a buffer's runtime array until it has `length`, if that is not too many values.
pub(super) fn lengthen(shapes: &Shapes, shape: ShapeId, value: &mut Value, length: usize) {
    const MOST_VALUES: u64 = 1 << 16;
    match (&shapes[shape].form, value) {
        (Form::Struct(members), Value::List(items)) => {
            if let Some((member, item)) = members.last().zip(items.last_mut()) {
                lengthen(shapes, member.shape, item, length);
            }
        }
        (&Form::List { element, count: None, .. }, Value::List(items))
            if items.len() < length && shapes[element].parts <= MOST_VALUES / length as u64 =>
        {
            *items = items.iter().cycle().take(length).cloned().collect();
        }
        _ => {}
    }
}

struct Visitor<'a> {
    shapes: &'a Shapes,
    port: &'a Port,
    path: Vec<Step<'a>>,
    visit: &'a mut dyn FnMut(Leaf),
}

impl<'a> Visitor<'a> {
    fn value(&mut self, shape: ShapeId, address: u64, value: &mut Value) {
        let shapes = self.shapes;
        match (&shapes[shape].form, value) {
            (Form::Number, value) => self.leaf(shapes[shape].scalar, address, value),
            (&Form::Bound(buffer), value) => self.value(buffer, fingerprint(address), value),
            (Form::List { .. } | Form::Struct(_), Value::List(items)) => {
                let items = items.iter_mut().enumerate();
                items.for_each(|(index, item)| self.part(shape, address, index, item));
            }
            (form, Value::Object(fields)) => {
                for (name, field) in fields {
                    match (form, name.as_str()) {
                        (Form::Struct(members), name) => {
                            let at = members.iter().position(|it| it.name.as_deref() == Some(name));
                            at.into_iter().for_each(|at| self.part(shape, address, at, field));
                        }
                        (&Form::Pointer(Some(pointee)), "pointee") => {
                            self.value(pointee, fingerprint(address), field);
                        }
                        (Form::Handle { image: Some(image), .. }, "texels") => {
                            self.texels(image.scalar, fingerprint(address), field);
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn part(&mut self, whole: ShapeId, address: u64, index: usize, value: &mut Value) {
        let shapes = self.shapes;
        let Some((part, offset, _)) = shapes.part(whole, index as u64) else { return };
        self.path.push(match (&shapes[whole].form, &shapes[part].form) {
            (Form::Struct(members), _) => {
                members[index].name.as_deref().map_or(Step::Element(index), Step::Field)
            }
            (Form::List { count: Some(..=4), .. }, Form::Number) => Step::Component(index),
            _ => Step::Element(index),
        });
        self.value(part, address.wrapping_add(offset), value);
        self.path.pop();
    }

    fn texels(&mut self, scalar: Scalar, address: u64, texels: &mut Value) {
        let Value::List(texels) = texels else { return };
        for (index, texel) in texels.iter_mut().enumerate() {
            let Value::List(components) = texel else { continue };
            for (at, component) in components.iter_mut().enumerate() {
                self.path.extend([
                    Step::Field("texels"),
                    Step::Element(index),
                    Step::Component(at),
                ]);
                self.leaf(scalar, address.wrapping_add((4 * index + at) as u64), component);
                self.path.truncate(self.path.len() - 3);
            }
        }
    }

    fn leaf(&mut self, scalar: Scalar, address: u64, value: &mut Value) {
        (self.visit)(Leaf { address, scalar, value, port: self.port, path: &self.path });
    }
}
