//! What a machine does not remember: which lanes have been where, and in which iteration it is.

use rustc_hash::FxHashMap;

use crate::ir::{
    BlockId, BlockRole, ControlId, ControlKind, EdgeId, InstructionId, Kind, Module, Owner, Source,
    ValueId,
};
use crate::run::{Machine, Mask, Observer};

/// It tells of the current workgroup alone.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub workgroup: [u32; 3],
    /// The instruction of the latest step, its lanes, and the calls that it ran in.
    pub latest: Option<InstructionId>,
    pub active: Mask,
    pub calls: Vec<InstructionId>,
    visits: FxHashMap<Point, Visits>,
    iterations: FxHashMap<ControlId, u32>,
    /// A loop whose next iteration starts with the next step.
    repeating: Option<ControlId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Point {
    Instruction(InstructionId),
    Edge(EdgeId),
    Block(BlockId),
    /// The end of a call.
    Return(InstructionId),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Visits {
    pub lanes: Mask,
    pub latest_step: u64,
}

impl Tally {
    pub fn observer<'a>(&'a mut self, ir: &'a Module) -> impl Observer {
        Tallying { ir, tally: self }
    }

    pub fn bytes(&self) -> u64 {
        (self.visits.capacity() * size_of::<(Point, Visits)>()) as u64
    }

    /// None unless the lane has been there.
    pub fn visits(&self, point: Point, lane: usize) -> Option<&Visits> {
        self.visits.get(&point).filter(|visits| visits.lanes.contains(lane))
    }

    /// Whether a lane has been given a value yet.
    pub fn has(&self, ir: &Module, value: ValueId, lane: usize) -> bool {
        is_there_from_the_start(ir, value)
            || givers(ir, value).any(|point| self.visits(point, lane).is_some())
    }

    /// The latest step that gave any lane a value.
    pub fn last_given(&self, ir: &Module, value: ValueId) -> Option<u64> {
        givers(ir, value).filter_map(|point| self.last_at(point)).max()
    }

    pub fn last_at(&self, point: Point) -> Option<u64> {
        Some(self.visits.get(&point)?.latest_step)
    }

    /// The innermost loop that the latest step is in, and how many calls deep that loop is.
    pub fn innermost_loop(&self, ir: &Module) -> Option<(ControlId, usize)> {
        let depths = (0..=self.calls.len()).rev();
        let mut places =
            self.latest.into_iter().chain(self.calls.iter().rev().copied()).zip(depths);
        places.find_map(|(instruction, depth)| Some((loop_around(ir, instruction)?, depth)))
    }

    /// That loop and its iteration, from 1.
    pub fn iteration(&self, ir: &Module) -> Option<(ControlId, u32)> {
        let (control, _) = self.innermost_loop(ir)?;
        Some((control, *self.iterations.get(&control)?))
    }
}

fn is_there_from_the_start(ir: &Module, value: ValueId) -> bool {
    match ir.source(value) {
        Source::Result(maker, _) => ir.block_of(maker) == Some(BlockId::ROOT),
        source => matches!(source, Source::Constant),
    }
}

/// The points at which a value is given.
fn givers(ir: &Module, value: ValueId) -> impl Iterator<Item = Point> {
    let (edges, own) = match (ir.as_receiver(value), ir.source(value)) {
        (Some((target, _)), _) => (ir.incoming(target), None),
        (_, Source::Result(maker, _)) if ir.callee(maker).is_some() => {
            (&[][..], Some(Point::Return(maker)))
        }
        (_, Source::Result(maker, _)) => (&[][..], Some(Point::Instruction(maker))),
        (_, Source::FunctionParameter(function, _)) => {
            (&[][..], ir.body(function).map(Point::Block))
        }
        _ => (&[][..], None),
    };
    edges.iter().map(|&edge| Point::Edge(edge)).chain(own)
}

/// A loop's initializer is in no iteration, so it counts as outside.
fn loop_around(ir: &Module, mut instruction: InstructionId) -> Option<ControlId> {
    loop {
        let block = ir.block_of(instruction)?;
        let Owner::Control(control) = ir.owner(block) else { return None };
        if ir.control_kind(control) == ControlKind::Loop && ir.role(block) != BlockRole::Initializer
        {
            return Some(control);
        }
        instruction = ir.control_instruction(control);
    }
}

/// The loop whose body a block is.
pub(super) fn loop_of_body(ir: &Module, block: BlockId) -> Option<ControlId> {
    let Owner::Control(control) = ir.owner(block) else { return None };
    (ir.role(block) == BlockRole::Body && ir.control_kind(control) == ControlKind::Loop)
        .then_some(control)
}

struct Tallying<'a> {
    ir: &'a Module,
    tally: &'a mut Tally,
}

impl Tallying<'_> {
    fn visit(&mut self, machine: &Machine, point: Point, lanes: &Mask) {
        let visits = self.tally.visits.entry(point).or_default();
        *visits = Visits { lanes: visits.lanes | *lanes, latest_step: machine.steps() };
    }
}

impl Observer for Tallying<'_> {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        let tally = &mut *self.tally;
        if tally.workgroup != machine.workgroup() {
            *tally = Tally { workgroup: machine.workgroup(), ..Tally::default() };
        }
        if tally.latest.is_none() {
            let entry = self.ir.block_of(instruction).map(Point::Block);
            let visits = Visits { lanes: *lanes, latest_step: 0 };
            tally.visits.extend(entry.map(|entry| (entry, visits)));
        }
        (tally.latest, tally.active) = (Some(instruction), *lanes);
        tally.calls.clear();
        tally.calls.extend(machine.calls());
        if let Some(control) = tally.repeating.take() {
            *tally.iterations.entry(control).or_default() += 1;
        }
        if let Kind::Control(control) = self.ir.kind(instruction) {
            tally.iterations.remove(&control);
        }
        self.visit(machine, Point::Instruction(instruction), lanes);
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        self.visit(machine, Point::Edge(edge), lanes);
    }

    fn block(&mut self, machine: &Machine, block: BlockId, lanes: &Mask) {
        self.tally.repeating = loop_of_body(self.ir, block);
        if let Owner::Function(_) = self.ir.owner(block) {
            self.visit(machine, Point::Block(block), lanes);
        }
    }

    fn returned(&mut self, machine: &Machine, call: InstructionId, lanes: &Mask) {
        self.visit(machine, Point::Return(call), lanes);
    }
}
