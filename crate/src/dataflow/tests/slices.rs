//! Runs a module again with other inputs, and looks for a change that a slice says cannot happen.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{PASSES, options, shaders};
use crate::dataflow::{Criterion, Dataflow, Index, Port, Slice};
use crate::ir::{InstructionId, Kind, Module, ValueId};
use crate::run::{self, Machine, Mask, Observer, Program};
use crate::{Direction, Input, RunOptions, Value, read_ir};

/// How many outputs, values and inputs of a module are tried.
const TRIES: usize = 3;

type Slicer<'a> = &'a dyn Fn(&[Criterion], Direction) -> Slice;

/// A scalar of a run's input or output, or all of an image.
#[derive(Clone, Debug)]
struct Leaf {
    key: String,
    variable: ValueId,
    path: Vec<Index>,
}

/// What a run computed: each lane's outputs, and every result of one instruction.
struct Outcome {
    machine: Machine,
    results: Vec<Vec<Option<Value>>>,
}

struct Watch<'a>(Option<(InstructionId, ValueId)>, &'a mut Vec<Vec<Option<Value>>>);

impl Observer for Watch<'_> {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        if let Some((_, result)) = self.0.filter(|&(watched, _)| watched == instruction) {
            lanes.lanes().for_each(|lane| self.1[lane].push(machine.value(result, lane)));
        }
    }
}

/// None if it is undefined or does not end.
fn outcome(
    ir: &Module,
    options: &RunOptions,
    watched: Option<(InstructionId, ValueId)>,
) -> Option<Outcome> {
    let mut machine = Machine::new(&Program::new(ir, options).ok()?, options).ok()?;
    let mut results = vec![Vec::new(); machine.lanes()];
    machine.finish(&mut Watch(watched, &mut results));
    machine.faults().is_empty().then_some(Outcome { machine, results })
}

fn leaves(ports: &[run::Port], values: &BTreeMap<String, Value>, is_input: bool) -> Vec<Leaf> {
    let mut found = Vec::new();
    for port in ports.iter().filter(|it| if is_input { it.is_input } else { it.is_output }) {
        let mut work = Vec::from_iter(values.get(&port.key).map(|value| (value, Vec::new())));
        while let Some((value, path)) = work.pop() {
            match value {
                Value::List(items) => work.extend(
                    (0..).zip(items).map(|(at, it)| (it, [&path[..], &[Index::At(at)]].concat())),
                ),
                _ => found.push(Leaf { key: port.key.clone(), variable: port.variable, path }),
            }
        }
    }
    found
}

impl Leaf {
    fn of<'a>(&self, values: &'a mut BTreeMap<String, Value>) -> Option<&'a mut Value> {
        self.path.iter().try_fold(values.get_mut(&self.key)?, |value, index| match value {
            Value::List(items) => items.get_mut(index.constant()? as usize),
            _ => None,
        })
    }

    /// The indices into the type. A run has an array for what a kernel's pointer points into,
    /// and a port for each built-in of a block.
    fn typed_path(&self, ir: &Module) -> Vec<Index> {
        let is_member = self.key.starts_with("builtin") && ir.decorations(self.variable).is_empty();
        if ir.is_global(self.variable) && !is_member { self.path.clone() } else { Vec::new() }
    }

    fn is_among(&self, ir: &Module, slice: &Slice) -> bool {
        slice.ports.iter().any(|port| match port {
            Port::Memory(place) => {
                let mut indices = place.path.iter().zip(self.typed_path(ir));
                place.root.pointer().is_none_or(|root| root == self.variable)
                    && indices.all(|(one, other)| one.may_equal(other))
            }
            Port::Value(value) => *value == self.variable,
            Port::Result(function) => ir.function_value(*function) == self.variable,
            Port::Instruction(_) => false,
        })
    }

    fn criterion(&self, ir: &Module) -> Criterion {
        Criterion::Value(self.variable, self.typed_path(ir))
    }
}

pub(super) fn check(ir: &Module, options: &RunOptions) -> Result<usize, String> {
    let dataflow = Dataflow::new(ir);
    hold_to_runs(ir, options, &|criteria, direction| Slice::new(ir, &dataflow, criteria, direction))
}

fn hold_to_runs(ir: &Module, options: &RunOptions, slice: Slicer) -> Result<usize, String> {
    let Some(first) = outcome(ir, options, None) else { return Ok(0) };
    let Some(other) = outcome(ir, &RunOptions { seed: options.seed + 1, ..options.clone() }, None)
    else {
        return Ok(0);
    };
    let (mut given, mut others, mut left) =
        (first.machine.inputs().clone(), other.machine.inputs().clone(), first.machine.outputs(0));
    // Two constants may share a SpecId and differ in their defaults, which no input can say.
    let repeated = outcome(ir, &RunOptions { inputs: given.clone(), ..options.clone() }, None);
    if repeated.is_none_or(|it| it.machine.outputs(0) != left) {
        return Ok(0);
    }
    let ports = &first.machine.program().ports;
    let (inputs, mut outputs) = (leaves(ports, &given, true), leaves(ports, &left, false));
    // What a run leaves as it was says nothing.
    outputs.retain(|leaf| leaf.of(&mut left) != leaf.of(&mut given));
    let mut with_others = |changed: &mut dyn Iterator<Item = &Leaf>| {
        let mut options = RunOptions { inputs: given.clone(), ..options.clone() };
        for leaf in changed {
            if let Some((value, other)) = leaf.of(&mut options.inputs).zip(leaf.of(&mut others)) {
                *value = other.clone();
            }
        }
        options
    };
    let (mut rng, mut claims) = (Rng::with_seed(options.seed.into()), 0);
    // No criterion names the memory that an address in a buffer leads to.
    let mut is_named =
        |leaf: &&Leaf| leaf.of(&mut left).is_none_or(|it| it.get("pointee").is_none());
    for output in rng.choose_multiple(outputs.iter().filter(&mut is_named), TRIES) {
        let slice = slice(&[output.criterion(ir)], Direction::Backward);
        let changed = with_others(&mut inputs.iter().filter(|it| !it.is_among(ir, &slice)));
        let Some(again) = outcome(ir, &changed, None) else { continue };
        if output.of(&mut again.machine.outputs(0)) != output.of(&mut left) {
            return Err(format!("{output:?} depends on more than {:?}", slice.ports));
        }
        claims += 1;
    }
    let is_plain = |&it: &InstructionId| {
        let is_number = |&result: &ValueId| ir.address_space(ir.type_of(result)).is_none();
        matches!(ir.kind(it), Kind::Operation(_))
            && ir.block_of(it).is_some()
            && ir.callee(it).is_none()
            && ir.results(it).first().is_some_and(is_number)
    };
    for instruction in rng.choose_multiple(ir.instructions.keys().filter(is_plain), TRIES) {
        let result = ir.results(instruction)[0];
        let slice = slice(
            &[Criterion::Value(result, Vec::new()), Criterion::Runs(instruction)],
            Direction::Backward,
        );
        let changed = with_others(&mut inputs.iter().filter(|it| !it.is_among(ir, &slice)));
        let [one, other] =
            [options, &changed].map(|it| outcome(ir, it, Some((instruction, result))));
        let Some((one, other)) = one.zip(other) else { continue };
        if one.results != other.results {
            return Err(format!(
                "{:?} depends on more than {:?}",
                ir.source_id(result),
                slice.ports
            ));
        }
        claims += usize::from(one.results.iter().any(|lane| !lane.is_empty()));
    }
    let is_read_only = |leaf: &&Leaf| {
        ports.iter().all(|it| {
            it.key != leaf.key
                || left
                    .get(&it.key)
                    .is_none_or(|it| Some(it) == first.machine.inputs().get(&leaf.key))
        })
    };
    for input in rng.choose_multiple(inputs.iter().filter(is_read_only), TRIES) {
        let slice = slice(&[input.criterion(ir)], Direction::Forward);
        let Some(again) = outcome(ir, &with_others(&mut [input].into_iter()), None) else {
            continue;
        };
        let mut now = again.machine.outputs(0);
        let mut outside = outputs.iter().filter(|it| !it.is_among(ir, &slice));
        let is_discarded = slice.ports.iter().any(|it| matches!(it, Port::Instruction(_)));
        if let Some(output) =
            outside.find(|it| !is_discarded && it.of(&mut now) != it.of(&mut left))
        {
            return Err(format!("{input:?} affects {output:?}, beside {:?}", slice.ports));
        }
        claims += 1;
    }
    Ok(claims)
}

#[test]
fn the_check_notices_a_slice_that_lacks_a_port() {
    for damaged in [Direction::Backward, Direction::Forward] {
        let is_noticed = |seed| {
            let ir = read_ir(Input::Text(&shaders::shader(seed, true)), PASSES[0]).0.unwrap();
            let dataflow = Dataflow::new(&ir);
            let slice = |criteria: &[Criterion], direction| {
                let mut slice = Slice::new(&ir, &dataflow, criteria, direction);
                slice.ports.truncate(if direction == damaged {
                    slice.ports.len() / 2
                } else {
                    usize::MAX
                });
                slice
            };
            hold_to_runs(&ir, &options(0), &slice).is_err()
        };
        assert!((0..30).any(is_noticed), "{damaged:?}");
    }
}
