//! A run's inputs and outputs, with the forms by which the page makes a tree of them.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::setup::Setup;
use super::{DataForm, Datum};
use crate::ir::Stage;
use crate::run::{Form, Machine, Role, Sampler, Scalar, ShapeId, Shapes, Value};

/// The forms, the inputs and the outputs, in the order of the module.
pub(super) fn describe(
    setup: &Setup,
    machine: &Machine,
) -> (Vec<DataForm>, Vec<Datum>, Vec<Datum>) {
    let program = &setup.program;
    let mut table = Table { shapes: &program.shapes, met: IndexSet::default() };
    let mut data = |mut values: BTreeMap<String, Value>, is_input: bool| {
        let ports = program.ports.iter();
        let ports = ports.filter(|port| if is_input { port.is_input } else { port.is_output });
        let is_drawn = !is_input && program.stage == Some(Stage::Fragment);
        let data = ports.filter_map(|port| {
            Some(Datum {
                value: values.remove(&port.key)?,
                key: port.key.clone(),
                name: port.name.clone().filter(|name| !name.is_empty()),
                form: table.shape(port.shape),
                is_colour: is_drawn && matches!(port.role, Role::Varying),
                is_swept: is_input && setup.sweeps.iter().any(|sweep| sweep.port.key == port.key),
            })
        });
        data.collect()
    };
    let inputs = data(machine.inputs().clone(), true);
    let outputs = data(machine.outputs(setup.lane), false);
    let mut forms = Vec::new();
    while let Some(&next) = table.met.get_index(forms.len()) {
        forms.push(table.form(next));
    }
    (forms, inputs, outputs)
}

/// What a binding points at, or else the shape itself.
pub(super) fn contents(shapes: &Shapes, mut shape: ShapeId) -> ShapeId {
    while let Form::Bound(pointee) = shapes[shape].form {
        shape = pointee;
    }
    shape
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Shape(ShapeId),
    /// A component of the texels of this image.
    Texel(ShapeId),
}

struct Table<'a> {
    shapes: &'a Shapes,
    met: IndexSet<Part, FxBuildHasher>,
}

impl Table<'_> {
    fn shape(&mut self, shape: ShapeId) -> u32 {
        self.met.insert_full(Part::Shape(contents(self.shapes, shape))).0 as u32
    }

    fn form(&mut self, part: Part) -> DataForm {
        let (Part::Shape(id) | Part::Texel(id)) = part;
        let shape = &self.shapes[id];
        match (part, &shape.form) {
            (Part::Texel(_), Form::Handle { image: Some(image), .. }) => number(image.scalar),
            (_, Form::Number) => number(shape.scalar),
            (_, &Form::List { element, .. }) => DataForm::List { element: self.shape(element) },
            (_, Form::Struct(members)) => {
                let members = members.iter();
                let members = members.map(|member| (member.name.clone(), self.shape(member.shape)));
                DataForm::Struct { members: members.collect() }
            }
            (_, Form::Pointer(to)) => DataForm::Pointer { pointee: to.map(|to| self.shape(to)) },
            (_, &Form::Handle { image, sampler }) => {
                let settings = Sampler::SETTINGS.iter().filter(|_| sampler).map(|(name, words)| {
                    (name.to_string(), words.iter().map(|word| word.to_string()).collect())
                });
                let texel = image.map(|_| self.met.insert_full(Part::Texel(id)).0 as u32);
                DataForm::Handle { texel, settings: settings.collect() }
            }
            _ => DataForm::Other,
        }
    }
}

fn number(scalar: Scalar) -> DataForm {
    match scalar {
        Scalar::Bool => DataForm::Bool,
        Scalar::Int { width, signed } => {
            DataForm::Integer { name: format!("{}{width}", if signed { 'i' } else { 'u' }) }
        }
        Scalar::Float(format) => DataForm::Float { name: format!("f{}", format.width()) },
    }
}
