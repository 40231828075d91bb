//! One set of inputs for both modules.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Target;
use super::leaves::{self, Leaf};
use crate::compare::declarations::fingerprint;
use crate::compare::{AFTER, BEFORE, Matching, Part, Side};
use crate::run::{Cell, Fault, Port, Program, Role, RunOptions, Scalar, Value};

/// What is run: one entry point of each module.
pub(super) struct Subject<'a> {
    pub matching: &'a Matching<'a>,
    pub entries: [String; 2],
    pub targets: &'a [Target],
}

impl Subject<'_> {
    pub fn lower(&self, side: Side, options: &RunOptions) -> Result<Rc<Program>, Fault> {
        let options = RunOptions { entry: Some(self.entries[side].clone()), ..options.clone() };
        Program::new(self.matching.module(side), &options)
    }
}

/// What many trials share: the workgroups, the specialization constants and the inputs' sizes.
pub(super) struct Setup {
    /// Its `inputs` are those that the user gave, and the specialization constants that were chosen.
    pub options: RunOptions,
    pub programs: [Rc<Program>; 2],
    /// The fewest elements that a made-up runtime array has.
    pub length: usize,
    /// The scalars of all inputs. One that both modules have is there once.
    pub slots: Vec<Slot>,
    /// The address of each port. Two that stand for each other have the same.
    starts: [Vec<u64>; 2],
    /// Each side's inputs as they were made up, and the slot of each scalar in them.
    templates: [BTreeMap<String, Value>; 2],
    places: [Vec<u32>; 2],
}

pub(super) struct Slot {
    pub address: u64,
    pub scalar: Scalar,
    /// The address of its port.
    pub port: u64,
    /// The user gave it, so it is left alone.
    pub is_given: bool,
}

#[derive(Clone)]
pub(super) struct Trial {
    pub setup: Rc<Setup>,
    /// One for each slot.
    pub cells: Vec<Cell>,
    /// It takes the place of that of the setup's options.
    pub slope: f64,
    /// Whether a data race counts as undefined behaviour. Looking for them is slow.
    pub finds_races: bool,
}

/// An input that is not zero: a scalar, or a vector of which some component is not.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub key: String,
    pub name: String,
    pub value: Value,
}

impl Trial {
    /// With the inputs that the options give, and the rest made up from their seed.
    pub fn new(
        subject: &Subject,
        programs: [Rc<Program>; 2],
        options: RunOptions,
        length: usize,
    ) -> Result<Self, (Side, Fault)> {
        let starts = pair_ports(subject.matching, &programs);
        let given: FxHashMap<u64, &Value> = [AFTER, BEFORE]
            .into_iter()
            .flat_map(|side| inputs(&programs[side], &starts[side]))
            .filter_map(|(port, start)| Some((start, options.inputs.get(&port.key)?)))
            .collect();
        let (mut slots, mut cells, mut by_address) = (Vec::new(), Vec::new(), FxHashMap::default());
        let (mut templates, mut places): ([BTreeMap<_, _>; 2], [Vec<u32>; 2]) = Default::default();
        for (side, program) in programs.iter().enumerate() {
            let ports = || inputs(program, &starts[side]);
            let own = |(port, start): (&Port, u64)| {
                Some((port.key.clone(), (*given.get(&start)?).clone()))
            };
            let mut own =
                RunOptions { inputs: ports().filter_map(own).collect(), ..options.clone() };
            // What does not fit the later module's type reaches it by its addresses.
            templates[side] = program.inputs(&own).or_else(|fault| match side {
                BEFORE => Err((side, fault)),
                _ => {
                    own.inputs.clear();
                    program.inputs(&own).map_err(|fault| (side, fault))
                }
            })?;
            for (port, _) in ports().filter(|(_, start)| !given.contains_key(start)) {
                let value = templates[side].get_mut(&port.key).into_iter();
                value
                    .for_each(|value| leaves::lengthen(&program.shapes, port.shape, value, length));
            }
            let mut given_addresses = FxHashSet::default();
            visit_inputs(program, &starts[side], &mut own.inputs, &mut |_, _, leaf| {
                given_addresses.insert(leaf.address);
            });
            visit_inputs(program, &starts[side], &mut templates[side], &mut |_, port, leaf| {
                let Leaf { address, scalar, .. } = leaf;
                places[side].push(*by_address.entry(address).or_insert_with(|| {
                    let is_given = given_addresses.contains(&address);
                    slots.push(Slot { address, scalar, port, is_given });
                    cells.push(scalar.cell(leaf.value).unwrap_or(Cell::ZERO));
                    cells.len() as u32 - 1
                }));
            });
        }
        let slope = options.slope;
        let setup = Setup { options, programs, length, slots, starts, templates, places };
        Ok(Self { setup: Rc::new(setup), cells, slope, finds_races: false })
    }

    /// Takes each scalar that another trial has too, and the way that it is run.
    pub fn adopt(&mut self, other: &Self) {
        (self.slope, self.finds_races) = (other.slope, other.finds_races);
        let addresses = other.setup.slots.iter().map(|slot| slot.address);
        let theirs: FxHashMap<_, _> = addresses.zip(&other.cells).collect();
        for (slot, cell) in self.setup.slots.iter().zip(&mut self.cells) {
            *cell = theirs.get(&slot.address).map_or(Cell::ZERO, |&&cell| cell);
        }
    }

    /// The options of one side's run.
    pub fn options(&self, side: Side) -> RunOptions {
        self.options_with(side, |scalar, cell| match scalar {
            // The shortest digits are slow to find, and matter only to a reader.
            Scalar::Float(_) if cell.defined => scalar.number(cell.bits).into(),
            _ => scalar.value(cell),
        })
    }

    /// As [`Self::options`], with numbers that are fit to be read.
    pub fn tidy_options(&self, side: Side) -> RunOptions {
        self.options_with(side, Scalar::value)
    }

    fn options_with(&self, side: Side, spell: impl Fn(Scalar, Cell) -> Value) -> RunOptions {
        let Setup { options, programs, slots, starts, templates, places, .. } = &*self.setup;
        let (mut inputs, mut places) = (templates[side].clone(), places[side].iter());
        visit_inputs(&programs[side], &starts[side], &mut inputs, &mut |_, _, leaf| {
            let Some(at) = places.next().map(|&at| at as usize) else { return };
            *leaf.value =
                spell(leaf.scalar, convert(self.cells[at], slots[at].scalar, leaf.scalar));
        });
        let entry = Some(programs[side].entry.clone());
        RunOptions { entry, inputs, slope: self.slope, ..options.clone() }
    }

    /// All that is not zero, after the specialization constants that were chosen.
    pub fn settings(&self) -> Vec<Setting> {
        let setup = &*self.setup;
        let chosen = setup.specialized().map(|(port, value)| Setting {
            key: port.key.clone(),
            name: port.name.as_ref().unwrap_or(&port.key).clone(),
            value: value.clone(),
        });
        let mut settings: Vec<_> = chosen.map(|setting| (setting, true)).collect();
        let mut told = FxHashSet::default();
        for (side, program) in setup.programs.iter().enumerate() {
            let mut inputs = self.tidy_options(side).inputs;
            visit_inputs(program, &setup.starts[side], &mut inputs, &mut |port, _, leaf| {
                if !told.insert(leaf.address) {
                    return;
                }
                let is_set = leaf.scalar.cell(leaf.value) != Some(Cell::ZERO);
                let (key, value) = (port.key.clone(), leaf.value.clone());
                match (leaf.vector(), settings.last_mut()) {
                    (
                        Some(vector),
                        Some((Setting { name, value: Value::List(items), .. }, any)),
                    ) if *name == vector => {
                        items.push(value);
                        *any |= is_set;
                    }
                    (Some(name), _) => {
                        settings
                            .push((Setting { key, name, value: Value::List(vec![value]) }, is_set));
                    }
                    (None, _) if is_set => {
                        settings.push((Setting { key, name: leaf.name(), value }, true));
                    }
                    (None, _) => {}
                }
            });
        }
        settings.into_iter().filter_map(|(setting, is_set)| is_set.then_some(setting)).collect()
    }
}

impl Setup {
    /// The specialization constants that both modules have.
    pub fn specializable(&self) -> impl Iterator<Item = &Port> {
        let ports = self.programs[BEFORE].ports.iter();
        ports.filter(|port| {
            port.role == Role::Specialization && self.programs[AFTER].input(&port.key).is_some()
        })
    }

    /// Those that do not have their default.
    pub fn specialized(&self) -> impl Iterator<Item = (&Port, &Value)> {
        self.specializable().filter_map(|port| Some((port, self.options.inputs.get(&port.key)?)))
    }

    /// The slot of the scalar at an offset in one side's input.
    pub fn slot_at(&self, side: Side, key: &str, offset: u64) -> Option<usize> {
        let (_, start) =
            inputs(&self.programs[side], &self.starts[side]).find(|it| it.0.key == key)?;
        self.slots.iter().position(|slot| slot.address == start.wrapping_add(offset))
    }

    /// The outputs of one side, with their addresses.
    pub fn outputs(&self, side: Side) -> impl Iterator<Item = (&Port, u64)> {
        let ports = self.programs[side].ports.iter().zip(self.starts[side].iter().copied());
        ports.filter(|(port, _)| port.is_output)
    }
}

/// Two types of one width see the same bits, as they would in a buffer.
pub(super) fn convert(cell: Cell, from: Scalar, to: Scalar) -> Cell {
    if from.width() == to.width() {
        return cell;
    }
    Cell { bits: to.nearest(from.number(cell.bits)), ..cell }
}

fn inputs<'a>(program: &'a Program, starts: &'a [u64]) -> impl Iterator<Item = (&'a Port, u64)> {
    let ports = program.ports.iter().zip(starts.iter().copied());
    ports.filter(|(port, _)| port.is_input && port.role != Role::Specialization)
}

fn visit_inputs(
    program: &Program,
    starts: &[u64],
    values: &mut BTreeMap<String, Value>,
    visit: &mut dyn FnMut(&Port, u64, Leaf),
) {
    for (port, start) in inputs(program, starts) {
        if let Some(value) = values.get_mut(&port.key) {
            leaves::visit(&program.shapes, port, start, value, &mut |leaf| {
                visit(port, start, leaf)
            });
        }
    }
}

/// Ports go by their keys. A key that holds an id, or a number that tells two at one binding apart,
/// may change with no change of meaning, so there the matching decides.
fn pair_ports(matching: &Matching, programs: &[Rc<Program>; 2]) -> [Vec<u64>; 2] {
    let address = |port: &Port| {
        let is_stage_output =
            !port.is_input && matches!(port.role, Role::Varying | Role::BuiltIn(_));
        fingerprint((&port.key, is_stage_output))
    };
    let lasting = |port: &Port| {
        let key = port.key.split(" #").next().filter(|key| !key.starts_with("variable "));
        key.map(String::from)
    };
    let part = |side: Side, port: &Port| matching.part_of(side, port.variable);
    let earlier: FxHashMap<(Option<Part>, _), _> = (programs[BEFORE].ports.iter())
        .map(|port| ((part(BEFORE, port), lasting(port)), address(port)))
        .collect();
    let of_partner = |port: &Port| {
        let partner = matching.partner(AFTER, part(AFTER, port)?)?;
        earlier.get(&(Some(partner), lasting(port))).copied()
    };
    let later = programs[AFTER].ports.iter().map(|port| of_partner(port).unwrap_or(address(port)));
    [programs[BEFORE].ports.iter().map(address).collect(), later.collect()]
}
