//! Runs a fragment shader over a grid of pixels, many quads at a time.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ports::contents;
use super::recording::{Moment, STEPS_AT_ONCE, Task};
use super::setup::{QUAD, SIZE, Setup, in_quad};
use super::taken::label;
use super::tally::{Point, Tally, loop_of_body};
use super::{ControlChoice, PictureChoices, Pixels, Way};
use crate::ir::{
    BlockId, ControlId, EdgeId, InstructionId, Kind, Module, Target, Terminator, ValueId,
};
use crate::run::{Form, Machine, Mask, Observer, Port, Role, Value};
use crate::sort::SharedSort;

const PIXELS: usize = (SIZE * SIZE) as usize;

#[derive(Clone, Debug)]
pub enum Colouring {
    /// By its key.
    Output(String),
    /// By its id.
    Value(String),
    /// By the name of a control.
    Exit(String),
}

pub(super) fn choices(setup: &Setup) -> PictureChoices {
    let (correspondence, ir) = (setup.correspondence(), setup.ir());
    let mut outputs: Vec<_> =
        setup.program.ports.iter().filter(|port| is_drawable(setup, port)).collect();
    outputs.shared_sort_by_key(|port| !matches!(port.role, Role::Varying));
    let named =
        |port: &Port| (port.key.clone(), port.name.clone().unwrap_or_else(|| port.key.clone()));
    let choice = |control: ControlId| {
        let exits = ir.exits(control).iter().map(|&edge| ir.origin(edge));
        let own = [ir.control_instruction(control)].into_iter().chain(exits);
        ControlChoice {
            name: correspondence.control_name(Target::After(control)).into(),
            lines: own.filter_map(|at| Some(correspondence.instruction(at).ir?.line)).collect(),
        }
    };
    PictureChoices {
        size: SIZE,
        outputs: outputs.into_iter().map(named).collect(),
        controls: controls(setup).into_iter().map(choice).collect(),
    }
}

fn is_drawable(setup: &Setup, port: &Port) -> bool {
    let shapes = &setup.program.shapes;
    port.is_output
        && matches!(port.role, Role::Varying | Role::BuiltIn(_))
        && matches!(shapes[contents(shapes, port.shape)].form, Form::Number | Form::List { .. })
}

/// Those of the entry, and then of each function that it may call.
fn controls(setup: &Setup) -> Vec<ControlId> {
    let ir = setup.ir();
    let bodies = setup.program.functions.iter().filter_map(|&function| ir.body(function));
    let named = |instruction| match ir.kind(instruction) {
        Kind::Control(control) => Some(control)
            .filter(|&it| !setup.correspondence().control_name(Target::After(it)).is_empty()),
        _ => None,
    };
    bodies.flat_map(|body| ir.nested_instructions(body)).filter_map(named).collect()
}

enum Pigment {
    Output(Port),
    Value(ValueId),
    Exit(ControlId),
}

pub(super) struct Painter {
    setup: Rc<Setup>,
    /// The error says why there is no picture.
    work: Result<(Pigment, Moment), String>,
    exits: Exits,
    /// How many pixels are done, in the order of their quads.
    done: usize,
    numbers: Vec<[f32; 4]>,
    components: usize,
    ways: Vec<Way>,
}

impl Painter {
    pub fn new(setup: &Rc<Setup>, colouring: Colouring) -> Self {
        let (work, mut exits, mut ways) =
            (Self::start(setup, colouring), Exits::default(), Vec::new());
        if let Ok((Pigment::Exit(control), moment)) = &work {
            (exits, ways) = Exits::new(setup, *control, moment.machine.lanes());
        }
        let numbers = vec![[f32::NAN; 4]; PIXELS];
        Self { setup: setup.clone(), work, exits, done: 0, numbers, components: 1, ways }
    }

    fn start(setup: &Setup, colouring: Colouring) -> Result<(Pigment, Moment), String> {
        let pigment = match colouring {
            Colouring::Output(key) => {
                let port = setup
                    .program
                    .ports
                    .iter()
                    .find(|port| port.key == key && is_drawable(setup, port));
                Pigment::Output(port.ok_or("the shader has no output to draw")?.clone())
            }
            Colouring::Value(id) => {
                Pigment::Value(setup.named(&id).ok_or("select a value in either pane")?.1)
            }
            Colouring::Exit(name) => {
                let is_named = |&control: &ControlId| {
                    setup.correspondence().control_name(Target::After(control)) == name
                };
                Pigment::Exit(
                    controls(setup)
                        .into_iter()
                        .find(is_named)
                        .ok_or("the shader has no control")?,
                )
            }
        };
        let lanes = setup.program.suggested_lanes();
        let machine = Machine::with_lanes(&setup.program, &setup.options, lanes, Mask::NONE);
        let mut machine = machine.map_err(|fault| fault.message)?;
        setup.place(&mut machine, pixel);
        Ok((pigment, Moment::new(machine)))
    }

    fn answer(&mut self, fault: Option<String>) -> Pixels {
        let numbers = self.numbers.iter().flat_map(|numbers| &numbers[..self.components]);
        let numbers = if fault.is_some() { Vec::new() } else { numbers.copied().collect() };
        Pixels {
            components: self.components as u32,
            numbers,
            ways: std::mem::take(&mut self.ways),
            fault,
        }
    }
}

/// The pixel at a place in the order of the quads.
fn pixel(at: usize) -> [u32; 2] {
    let quad = (at / QUAD) as u32;
    in_quad([quad % (SIZE / 2) * 2, quad / (SIZE / 2) * 2], at % QUAD)
}

impl Task for Painter {
    type Answer = Pixels;

    fn advance(&mut self) -> Option<Pixels> {
        let (pigment, moment) = match &mut self.work {
            Ok(work) => work,
            Err(fault) => {
                let fault = fault.clone();
                return Some(self.answer(Some(fault)));
            }
        };
        let (ir, shapes) = (self.setup.ir(), &self.setup.program.shapes);
        if !moment.advance(ir, STEPS_AT_ONCE, &mut self.exits) {
            return None;
        }
        if let Some(fault) = moment.machine.faults().iter().find(|fault| fault.is_error()) {
            let fault = format!("for some pixels, {}", fault.message);
            return Some(self.answer(Some(fault)));
        }
        let machine = &moment.machine;
        for lane in 0..machine.lanes() {
            let [x, y] = pixel(self.done + lane);
            let numbers = &mut self.numbers[(y * SIZE + x) as usize];
            let components = match pigment {
                Pigment::Output(_) if machine.discarded().contains(lane) => 0,
                Pigment::Output(port) => {
                    let shape = &shapes[contents(shapes, port.shape)];
                    let cells = (0..shape.scalars.min(4) as u32)
                        .map(|at| machine.component(port, at, lane));
                    fill(
                        numbers,
                        cells.map(|cell| {
                            if cell.defined { shape.scalar.number(cell.bits) } else { f64::NAN }
                        }),
                    )
                }
                Pigment::Value(value) => {
                    fill(numbers, moment.held(ir, *value, lane).iter().flat_map(scalars))
                }
                Pigment::Exit(_) => {
                    let (way, iterations) = std::mem::take(&mut self.exits.lanes[lane]);
                    fill(numbers, [way.map_or(f64::NAN, f64::from), iterations.into()].into_iter())
                }
            };
            self.components = self.components.max(components);
        }
        self.done += machine.lanes();
        if self.done == PIXELS {
            return Some(self.answer(None));
        }
        moment.machine.restart();
        moment.tally = Tally::default();
        self.setup.place(&mut moment.machine, |lane| pixel(self.done + lane));
        None
    }
}

/// Gives how many there were room for.
fn fill(slots: &mut [f32; 4], numbers: impl Iterator<Item = f64>) -> usize {
    slots.iter_mut().zip(numbers).map(|(slot, number)| *slot = number as f32).count()
}

/// Those of a scalar or a vector. Anything larger stands for its first one.
fn scalars(mut value: &Value) -> impl Iterator<Item = f64> {
    while let Value::List(items) = value
        && let Some(first @ Value::List(_)) = items.first()
    {
        value = first;
    }
    let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
    items.iter().map(|item| match item {
        &Value::Number(number) => number,
        &Value::Bool(truth) => truth.into(),
        Value::Text(text) => text.parse().unwrap_or(f64::NAN),
        _ => f64::NAN,
    })
}

/// Notes the way by which each lane last left a control, and after how many iterations.
#[derive(Default)]
struct Exits {
    control: Option<InstructionId>,
    body: Option<BlockId>,
    ways: FxHashMap<Point, u32>,
    lanes: Vec<(Option<u32>, u32)>,
}

impl Exits {
    fn new(setup: &Setup, control: ControlId, lanes: usize) -> (Self, Vec<Way>) {
        let (correspondence, ir) = (setup.correspondence(), setup.ir());
        let points = ways_out(ir, control);
        let way = |&(_, at): &(Point, InstructionId)| Way {
            label: label(ir, at),
            place: correspondence.instruction(at),
        };
        let exits = Self {
            control: Some(ir.control_instruction(control)),
            body: ir
                .blocks(control)
                .iter()
                .copied()
                .find(|&block| loop_of_body(ir, block).is_some()),
            ways: points.iter().map(|&(point, _)| point).zip(0..).collect(),
            lanes: vec![(None, 0); lanes],
        };
        (exits, points.iter().map(way).collect())
    }

    fn leave(&mut self, point: Point, lanes: &Mask) {
        if let Some(&way) = self.ways.get(&point) {
            lanes.lanes().for_each(|lane| self.lanes[lane].0 = Some(way));
        }
    }
}

/// Its own exits, those that pass through it to an outer control, and its returns.
fn ways_out(ir: &Module, control: ControlId) -> Vec<(Point, InstructionId)> {
    let nested: Vec<_> =
        ir.blocks(control).iter().flat_map(|&block| ir.nested_instructions(block)).collect();
    let inner: FxHashSet<_> =
        nested.iter().copied().chain([ir.control_instruction(control)]).collect();
    let leaves = |&edge: &EdgeId| {
        let owner = ir.control_of(ir.target(edge)).map(|owner| ir.control_instruction(owner));
        ir.target(edge) == Target::After(control)
            || !owner.is_some_and(|owner| inner.contains(&owner))
    };
    let mut ways = Vec::new();
    for &at in &nested {
        match (ir.kind(at), ir.edges(at)) {
            (Kind::Terminator(Terminator::Unreachable), _) => {}
            (Kind::Terminator(_), []) => ways.push((Point::Instruction(at), at)),
            (_, edges) => ways
                .extend(edges.iter().copied().filter(leaves).map(|edge| (Point::Edge(edge), at))),
        }
    }
    ways
}

impl Observer for Exits {
    fn instruction(&mut self, _: &Machine, instruction: InstructionId, lanes: &Mask) {
        if self.control == Some(instruction) {
            lanes.lanes().for_each(|lane| self.lanes[lane] = (None, 0));
        }
        self.leave(Point::Instruction(instruction), lanes);
    }

    fn edge(&mut self, _: &Machine, edge: EdgeId, lanes: &Mask) {
        self.leave(Point::Edge(edge), lanes);
    }

    fn block(&mut self, _: &Machine, block: BlockId, lanes: &Mask) {
        if self.body == Some(block) {
            lanes.lanes().for_each(|lane| self.lanes[lane].1 += 1);
        }
    }
}
