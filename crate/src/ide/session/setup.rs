//! What a session runs: the entry, the options that fit it, and the inputs that a picture varies.
//!
//! The page keeps its options while the module is edited, so one that no longer fits is left out
//! with a reason, and the rest still run.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::LeftOut;
use crate::ide::Analysis;
use crate::ir::{Module, Stage, Subject, ValueId};
use crate::run::{Fault, Form, Machine, Port, Program, Role, RunOptions, Scalar, Value};
use crate::spirv::BuiltIn;
use crate::trace::Correspondence;

/// The side of a picture, in pixels.
pub(super) const SIZE: u32 = 128;
pub(super) const QUAD: usize = 4;

pub(super) struct Setup {
    pub analysis: Rc<Analysis>,
    pub program: Rc<Program>,
    pub options: RunOptions,
    pub left_out: Vec<LeftOut>,
    pub sweeps: Vec<Sweep>,
    pixel: Option<[u32; 2]>,
    /// The lane that is the fragment, or else the first.
    pub lane: usize,
}

/// A scalar of an input that changes along one axis of the picture.
pub(super) struct Sweep {
    pub port: Port,
    component: u32,
    axis: usize,
    /// From one pixel to the next.
    stride: f64,
}

impl Sweep {
    fn at(&self, pixel: [u32; 2]) -> f64 {
        (f64::from(pixel[self.axis]) + 0.5) * self.stride
    }
}

impl Setup {
    pub fn new(
        analysis: Rc<Analysis>,
        mut options: RunOptions,
        pixel: Option<[u32; 2]>,
    ) -> Result<Self, String> {
        let ir = analysis.runnable().ok_or("the module has errors")?;
        let mut left_out = Vec::new();
        let program = prepare(ir, &mut options, &mut left_out).map_err(|fault| fault.message)?;
        let sweeps = sweeps(&program);
        let is_fragment = program.stage == Some(Stage::Fragment);
        let pixel = pixel.filter(|_| is_fragment).map(|pixel| pixel.map(|at| at.min(SIZE - 1)));
        let lane = pixel.map_or(0, |[x, y]| x % 2 + y % 2 * 2) as usize;
        Ok(Self { analysis, program, options, left_out, sweeps, pixel, lane })
    }

    /// A machine at its start. A pixel has its neighbours as helpers, so it computes what it does
    /// in the picture.
    pub fn machine(&self) -> Result<Machine, Fault> {
        let Some(pixel) = self.pixel else { return Machine::new(&self.program, &self.options) };
        let mut options = self.options.clone();
        options.inputs = self.program.inputs(&options)?;
        for sweep in &self.sweeps {
            let scalar = match options.inputs.get_mut(&sweep.port.key) {
                Some(Value::List(components)) => components.get_mut(sweep.component as usize),
                whole => whole,
            };
            scalar.into_iter().for_each(|scalar| *scalar = sweep.at(pixel).into());
        }
        let helpers = (0..QUAD).filter(|&lane| lane != self.lane).collect();
        let mut machine = Machine::with_lanes(&self.program, &options, QUAD, helpers)?;
        self.place(&mut machine, |lane| in_quad(pixel.map(|at| at & !1), lane));
        Ok(machine)
    }

    /// Gives each lane the inputs of its pixel.
    pub fn place(&self, machine: &mut Machine, pixel: impl Fn(usize) -> [u32; 2]) {
        for sweep in &self.sweeps {
            machine.vary(&sweep.port, sweep.component, |lane| sweep.at(pixel(lane)));
        }
    }

    pub fn correspondence(&self) -> Correspondence<'_> {
        self.analysis.correspondence().expect("a setup is made only of a module that has IR")
    }

    pub fn ir(&self) -> &Module {
        &self.correspondence().built.ir
    }

    /// An id as the assembly spells it, and its value.
    pub fn named(&self, id: &str) -> Option<(Subject, ValueId)> {
        let (correspondence, origins) = (self.correspondence(), &self.ir().origins);
        let mut subjects = correspondence
            .checked
            .module
            .ids
            .keys()
            .map(Subject::Id)
            .chain(origins.added_subjects());
        let subject = subjects.find(|&subject| correspondence.name(subject) == id)?;
        Some((subject, origins.value(subject)?))
    }
}

pub(super) fn in_quad([x, y]: [u32; 2], lane: usize) -> [u32; 2] {
    [x + lane as u32 % 2, y + lane as u32 / 2 % 2]
}

/// Takes out of `options` what the module cannot take.
fn prepare(
    ir: &Module,
    options: &mut RunOptions,
    left_out: &mut Vec<LeftOut>,
) -> Result<Rc<Program>, Fault> {
    let given = std::mem::take(&mut options.inputs);
    let plain = Program::new(ir, options).or_else(|fault| {
        if fault.code != crate::run::codes::NO_ENTRY || options.entry.take().is_none() {
            return Err(fault);
        }
        left_out.push(LeftOut { key: None, reason: fault.message });
        Program::new(ir, options)
    })?;
    let is_specializing =
        |key: &str| plain.input(key).is_some_and(|port| matches!(port.role, Role::Specialization));
    // The lengths of arrays may depend on specialization constants, so those come first.
    let (constants, others) = given.into_iter().partition(|(key, _)| is_specializing(key));
    keep_fitting(&plain, constants, options, left_out);
    let program = if options.inputs.is_empty() { plain } else { Program::new(ir, options)? };
    keep_fitting(&program, others, options, left_out);
    Ok(program)
}

fn keep_fitting(
    program: &Program,
    given: BTreeMap<String, Value>,
    options: &mut RunOptions,
    left_out: &mut Vec<LeftOut>,
) {
    let mut all = options.clone();
    all.inputs.extend(given.clone());
    if given.is_empty() || program.inputs(&all).is_ok() {
        *options = all;
        return;
    }
    for (key, value) in given {
        options.inputs.insert(key.clone(), value);
        if let Err(fault) = program.inputs(options) {
            options.inputs.remove(&key);
            left_out.push(LeftOut { key: Some(key), reason: fault.message });
        }
    }
}

/// `FragCoord` counts pixels. A vector's first two components go from 0 to 1, across and down, and
/// scalars take the two axes in turn.
fn sweeps(program: &Program) -> Vec<Sweep> {
    let (mut sweeps, mut scalars) = (Vec::new(), 0);
    let is_fragment = program.stage == Some(Stage::Fragment);
    for port in program.ports.iter().filter(|port| is_fragment && port.is_input) {
        let stride = match port.role {
            Role::BuiltIn(BuiltIn::FragCoord) => 1.0,
            Role::BuiltIn(BuiltIn::PointCoord) => 1.0 / f64::from(SIZE),
            _ if port.is_interpolated => 1.0 / f64::from(SIZE),
            _ => continue,
        };
        let shape = &program.shapes[super::ports::contents(&program.shapes, port.shape)];
        let mut add =
            |component, axis| sweeps.push(Sweep { port: port.clone(), component, axis, stride });
        match (&shape.form, shape.scalar) {
            (Form::Number, Scalar::Float(_)) => {
                add(0, scalars % 2);
                scalars += 1;
            }
            (&Form::List { element, count: Some(2..), .. }, Scalar::Float(_))
                if matches!(program.shapes[element].form, Form::Number) =>
            {
                add(0, 0);
                add(1, 1);
            }
            _ => {}
        }
    }
    sweeps
}
