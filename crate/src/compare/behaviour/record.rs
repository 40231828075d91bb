//! A run written down: each value that a lane computed, and what it was computed from.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::probe::edges_of_branch;
use crate::compare::{Matching, Part, Side};
use crate::ir::{
    BlockId, ControlKind, EdgeId, Effect, InstructionId, Kind, Module, Target, Terminator, ValueId,
};
use crate::run::{Cell, Form, Machine, Mask, Observer};
use crate::spirv::Op;

/// How many events, scalars and addresses a record holds in all. Its run is stopped there.
const ROOM: usize = 1 << 21;

/// One instruction in one lane, or one arrival at a receiver.
pub(super) struct Event {
    pub part: Part,
    pub lane: u32,
    pub step: u64,
    pub fact: Fact,
    /// The edge that brought a receiver its value, or that a branch chose.
    pub edge: Option<EdgeId>,
    /// Whether it writes memory or an image, or returns a value.
    pub writes: bool,
    sources: Range<u32>,
}

/// What there is to compare of an event.
#[derive(Clone)]
pub(super) enum Fact {
    /// The value that it makes, stores or returns, and the place of its scalars in the record.
    Value(ValueId, Range<u32>),
    /// The block that a branch chose. None if it left its loop.
    Way(Option<BlockId>),
    /// Nothing: pointers and images have other numbers in each module.
    Opaque,
}

pub(super) struct Record<'a> {
    matching: &'a Matching<'a>,
    side: Side,
    pub events: Vec<Event>,
    /// The first event of each workgroup but the first.
    workgroups: Vec<usize>,
    /// The one lane that is recorded. Without one, all are but helpers.
    lane: Option<usize>,
    /// The addresses that were read before anything wrote them, each after its event.
    unwritten: Vec<(u32, u64)>,
    /// Whether the run went on beyond its last event.
    pub is_cut_off: bool,
    cells: Vec<Cell>,
    sources: Vec<u32>,
    addresses: usize,
    /// The event that last made each value in each lane, and the one that last wrote each address.
    makers: FxHashMap<(ValueId, u32), u32>,
    writers: FxHashMap<(u64, Option<u32>), u32>,
    /// Each lane's last return.
    returns: FxHashMap<u32, u32>,
}

type Sources = SmallVec<[u32; 4]>;

impl<'a> Record<'a> {
    pub fn of(
        matching: &'a Matching<'a>,
        side: Side,
        mut machine: Machine,
        steps: u64,
        lane: Option<usize>,
    ) -> Self {
        let mut record = Self {
            matching,
            side,
            lane,
            events: Vec::new(),
            workgroups: Vec::new(),
            unwritten: Vec::new(),
            is_cut_off: false,
            cells: Vec::new(),
            sources: Vec::new(),
            addresses: 0,
            makers: FxHashMap::default(),
            writers: FxHashMap::default(),
            returns: FxHashMap::default(),
        };
        while !machine.has_ended() && machine.steps() < steps && !record.is_full() {
            let workgroup = machine.workgroup();
            machine.advance(1, &mut record);
            if machine.workgroup() != workgroup {
                record.workgroups.push(record.events.len());
            }
        }
        record.is_cut_off = record.is_full();
        record
    }

    pub fn cells(&self, place: &Range<u32>) -> &[Cell] {
        &self.cells[place.start as usize..place.end as usize]
    }

    /// The events that made an event's operands, or wrote what it read.
    pub fn sources(&self, event: &Event) -> &[u32] {
        &self.sources[event.sources.start as usize..event.sources.end as usize]
    }

    /// Empty for an event that has no value.
    pub fn value(&self, event: &Event) -> &[Cell] {
        if let Fact::Value(_, place) = &event.fact { self.cells(place) } else { &[] }
    }

    /// How many times an event's invocation had been at its part before.
    pub fn repeats(&self, at: usize) -> usize {
        let start = self.workgroups.iter().rfind(|&&start| start <= at).copied().unwrap_or(0);
        let place = |event: &Event| (event.part, event.lane);
        self.events[start..at].iter().filter(|it| place(it) == place(&self.events[at])).count()
    }

    /// The event that computed what this one only loads, stores, passes or returns.
    pub fn origin(&self, at: u32) -> u32 {
        let earlier = |&at: &u32| {
            let event = &self.events[at as usize];
            let computes = matches!(event.part, Part::Instruction(it)
                if self.ir().effect(it) == Effect::Pure && self.ir().op(it) != Some(Op::CopyObject));
            let value = Some(self.value(event)).filter(|value| !value.is_empty() && !computes)?;
            let mut sources = self.sources(event).iter().rev().copied();
            sources.find(|&source| self.value(&self.events[source as usize]) == value)
        };
        std::iter::successors(Some(at), earlier).last().unwrap_or(at)
    }

    /// The addresses of what the run was given and the last event was computed from, the latest read first.
    pub fn inputs_of_last(&self) -> Vec<u64> {
        let mut is_needed = vec![false; self.events.len()];
        is_needed.last_mut().into_iter().for_each(|last| *last = true);
        for (at, event) in self.events.iter().enumerate().rev() {
            if is_needed[at] {
                self.sources(event).iter().for_each(|&source| is_needed[source as usize] = true);
            }
        }
        let needed = self.unwritten.iter().rev().filter(|&&(event, _)| is_needed[event as usize]);
        needed.map(|&(_, address)| address).collect()
    }

    fn ir(&self) -> &'a Module {
        self.matching.module(self.side)
    }

    /// Helpers would fill the record with copies of their fragment.
    fn seen(&self, machine: &Machine, lanes: &Mask) -> Vec<u32> {
        let is_seen = |lane: &usize| self.lane.is_none_or(|only| only == *lane);
        (*lanes - *machine.helpers()).lanes().filter(is_seen).map(|lane| lane as u32).collect()
    }

    fn is_full(&self) -> bool {
        4 * self.events.len() + self.cells.len() + self.addresses > ROOM
    }

    fn makers_of(&self, values: impl IntoIterator<Item = ValueId>, lane: u32) -> Sources {
        values.into_iter().filter_map(|value| self.makers.get(&(value, lane)).copied()).collect()
    }

    fn set_maker(&mut self, value: ValueId, lane: u32, maker: Option<u32>) {
        match maker {
            Some(maker) => self.makers.insert((value, lane), maker),
            None => self.makers.remove(&(value, lane)),
        };
    }

    fn fact(&mut self, machine: &Machine, value: Option<ValueId>, lane: u32) -> Fact {
        let program = machine.program();
        let is_plain = |&value: &ValueId| {
            let shape = program.shape_of(value).map(|shape| &program.shapes[shape]);
            shape.is_some_and(|shape| !shape.leads_on && !matches!(shape.form, Form::Handle { .. }))
                && self.ir().storage_class(self.ir().type_of(value)).is_none()
        };
        let Some(value) = value.filter(is_plain) else { return Fact::Opaque };
        let start = self.cells.len() as u32;
        self.cells.extend(machine.cells(value, lane as usize));
        Fact::Value(value, start..self.cells.len() as u32)
    }

    fn add(
        &mut self,
        machine: &Machine,
        part: Part,
        lane: u32,
        fact: Fact,
        from: &[u32],
    ) -> &mut Event {
        let start = self.sources.len() as u32;
        self.sources.extend(from);
        let (step, sources) = (machine.steps(), start..self.sources.len() as u32);
        self.events.push_mut(Event { part, lane, step, fact, edge: None, writes: false, sources })
    }

    fn operation(&mut self, machine: &Machine, instruction: InstructionId, lane: u32) {
        let (ir, event) = (self.ir(), self.events.len() as u32);
        let (operands, result) = (ir.spirv_operands(instruction), ir.results(instruction).first());
        let mut sources = self.makers_of(operands.iter().copied(), lane);
        let mut writes = ir.op(instruction) == Some(Op::ImageWrite);
        for (pointer, used) in ir.pointer_uses(instruction) {
            let addresses = machine.addresses(ir.value(pointer), lane as usize);
            self.addresses += addresses.len();
            writes |= used.writes;
            for address in addresses {
                let place = (address, (!machine.is_shared(address)).then_some(lane));
                match self.writers.get(&place) {
                    _ if !used.reads => {}
                    Some(&writer) => sources.push(writer),
                    None => self.unwritten.push((event, address)),
                }
                if used.writes {
                    self.writers.insert(place, event);
                }
            }
        }
        sources.dedup();
        let shown = match ir.op(instruction) {
            Some(Op::Store) => operands.get(1),
            Some(Op::ImageWrite) => operands.get(2),
            _ => result,
        };
        let fact = self.fact(machine, shown.copied(), lane);
        self.add(machine, Part::Instruction(instruction), lane, fact, &sources).writes = writes;
        result.into_iter().for_each(|&result| self.set_maker(result, lane, Some(event)));
    }

    fn branch(
        &mut self,
        machine: &Machine,
        at: InstructionId,
        lane: u32,
        way: Option<BlockId>,
    ) -> &mut Event {
        let sources = self.makers_of(self.ir().operand_value(at, 0), lane);
        self.add(machine, Part::Instruction(at), lane, Fact::Way(way), &sources)
    }
}

impl Observer for Record<'_> {
    fn instruction(&mut self, machine: &Machine, at: InstructionId, lanes: &Mask) {
        let ir = self.ir();
        let first = ir.operand_value(at, 0);
        for lane in self.seen(machine, lanes) {
            match (ir.kind(at), ir.callee(at)) {
                _ if self.is_full() => return,
                (_, Some(callee)) => {
                    let arguments = ir.spirv_operands(at).into_iter().skip(1);
                    for (&parameter, argument) in
                        ir.function_parameters(callee).iter().zip(arguments)
                    {
                        self.set_maker(parameter, lane, self.makers_of([argument], lane).pop());
                    }
                }
                (Kind::Operation(_), _) => self.operation(machine, at, lane),
                (Kind::Control(control), _) if ir.control_kind(control) == ControlKind::If => {
                    let condition = first.and_then(|it| machine.cells(it, lane as usize).next());
                    let arm = usize::from(condition.is_none_or(|cell| cell.bits == 0));
                    self.branch(machine, at, lane, ir.blocks(control).get(arm).copied());
                }
                (Kind::Terminator(Terminator::Return), _) if first.is_some() => {
                    let (sources, fact) =
                        (self.makers_of(first, lane), self.fact(machine, first, lane));
                    self.returns.insert(lane, self.events.len() as u32);
                    self.add(machine, Part::Instruction(at), lane, fact, &sources).writes = true;
                }
                _ => {}
            }
        }
    }

    /// A receiver with no partner only hands its argument on.
    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        let ir = self.ir();
        let (from, target) = (ir.origin(edge), ir.target(edge));
        for lane in self.seen(machine, lanes) {
            if self.is_full() {
                return;
            }
            if !edges_of_branch(ir, from).is_empty() {
                let way = if let Target::Block(block) = target { Some(block) } else { None };
                self.branch(machine, from, lane, way).edge = Some(edge);
            }
            let arguments = ir.arguments(edge).iter();
            let makers: Vec<_> =
                arguments.map(|&it| self.makers_of([ir.value(it)], lane).pop()).collect();
            self.addresses += makers.len() / 4;
            for (&receiver, mut maker) in ir.receivers(target).iter().zip(makers) {
                let part = Part::Receiver(receiver);
                if self.matching.partner(self.side, part).is_some() {
                    let fact = self.fact(machine, Some(receiver), lane);
                    self.add(machine, part, lane, fact, maker.as_slice()).edge = Some(edge);
                    maker = Some(self.events.len() as u32 - 1);
                }
                self.set_maker(receiver, lane, maker);
            }
        }
    }

    fn returned(&mut self, machine: &Machine, call: InstructionId, lanes: &Mask) {
        let Some(&result) = self.ir().results(call).first() else { return };
        for lane in self.seen(machine, lanes) {
            let (source, fact) =
                (self.returns.remove(&lane), self.fact(machine, Some(result), lane));
            self.set_maker(result, lane, Some(self.events.len() as u32));
            self.add(machine, Part::Instruction(call), lane, fact, source.as_slice());
        }
    }
}
