//! Follows a route through a run: which of its places a lane passed, when, and with what.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::held::is_variable;
use super::recording::{Moment, Recording, STEPS_AT_ONCE, Task};
use super::setup::Setup;
use super::spell::brief;
use super::{Passage, Taken, Visits};
use crate::ir::{
    BlockId, EdgeId, InstructionId, Kind, Module, OperandId, Operation, Subject, Target,
    Terminator, ValueId,
};
use crate::run::{Machine, Mask, Observer};
use crate::{Role, Route, limits};

/// How many of the values at one step of a route are told.
const FIRST_VALUES: usize = 12;

/// What a step of a route is in the IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    Argument(OperandId),
    Receiver(ValueId),
    Instruction(InstructionId),
}

#[derive(Clone, Copy)]
struct Watch {
    /// Among the route's origins and steps.
    index: usize,
    role: Role,
    /// Whether it lies after the definition, where a phi may hold another value instead.
    is_onward: bool,
}

pub(super) fn follow(
    setup: &Rc<Setup>,
    recording: &Recording,
    workgroup: [u32; 3],
    id: &str,
    lane: usize,
) -> Option<Follower> {
    let (route, selected) = (setup.analysis.route(id)?, setup.named(id));
    let watches = watches(setup, &route, selected.map(|(_, value)| value));
    let mut visits = vec![None; route.origins.len() + route.steps.len()];
    watches.values().flatten().for_each(|watch| visits[watch.index] = Some(Visits::default()));
    let watcher = Watcher {
        setup: setup.clone(),
        workgroup,
        lane,
        selected,
        watches,
        holders: FxHashSet::default(),
        taken: Taken { visits, passages: Vec::new(), total: 0 },
    };
    Some(Follower { walker: recording.before(0).clone(), until: recording.end.step(), watcher })
}

fn watches(setup: &Setup, route: &Route, selected: Option<ValueId>) -> FxHashMap<Spot, Vec<Watch>> {
    let (correspondence, ir) = (setup.correspondence(), setup.ir());
    let (checked, shown) = (correspondence.checked, correspondence.shown);
    let arguments =
        shown.printed.operands.iter().filter(|&(operand, _)| ir.edge_of(operand).is_some());
    let receivers =
        shown.printed.values.iter().filter(|&(value, _)| ir.as_receiver(value).is_some());
    let arguments: FxHashMap<_, _> =
        arguments.map(|(operand, span)| (span.start, Spot::Argument(operand))).collect();
    let receivers: FxHashMap<_, _> =
        receivers.map(|(value, span)| (span.start, Spot::Receiver(value))).collect();
    let mut by_origin: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let operations = (ir.instructions.keys())
        .filter(|&at| matches!(ir.kind(at), Kind::Operation(_)) && !ir.is_hidden(at))
        .filter(|&at| ir.block_of(at).is_some_and(|block| block != BlockId::ROOT))
        .filter(|&at| ir.origins.instructions[at].added.is_none());
    for (origin, at) in operations.filter_map(|at| Some((correspondence.origin(at)?, at))) {
        by_origin.entry(origin).or_default().push(at);
    }

    let mut watches: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, step) in route.origins.iter().chain(&route.steps).enumerate() {
        let offset =
            step.place.ir.map(|at| shown.lines.offset(&shown.printed.text, at.line, at.column));
        // The compact view may fold a definition or a load into an argument.
        let is_passed = !matches!(step.role, Role::Definition | Role::Load);
        let in_ir =
            offset.and_then(|at| receivers.get(&at).or(arguments.get(&at).filter(|_| is_passed)));
        let in_assembly = || {
            let at = step.place.assembly;
            let start = checked.lines.offset(&checked.text, at.line, at.column);
            let copies = by_origin.get(&checked.module.instruction_at(start)?)?;
            let is_meant = |&&copy: &&InstructionId| {
                copies.len() == 1
                    || offset.is_some_and(|at| shown.printed.instructions[copy].touches(at))
            };
            copies.iter().find(is_meant).map(|&copy| Spot::Instruction(copy))
        };
        let is_declaration =
            step.role == Role::Definition && selected.is_some_and(|value| is_variable(ir, value));
        if let Some(spot) = in_ir
            .copied()
            .or_else(in_assembly)
            .filter(|_| step.role != Role::Use && !is_declaration)
        {
            let is_onward = index >= route.origins.len();
            watches.entry(spot).or_default().push(Watch { index, role: step.role, is_onward });
        }
    }
    watches
}

pub(super) struct Follower {
    walker: Moment,
    until: u64,
    watcher: Watcher,
}

impl Task for Follower {
    type Answer = Taken;

    fn advance(&mut self) -> Option<Taken> {
        let setup = self.watcher.setup.clone();
        for _ in 0..STEPS_AT_ONCE {
            if self.walker.has_reached(self.until) {
                return Some(self.watcher.taken.clone());
            }
            let told = self.watcher.taken.passages.len();
            self.walker.advance(setup.ir(), 1, &mut self.watcher);
            for passage in &mut self.watcher.taken.passages[told..] {
                passage.iteration =
                    self.walker.tally.iteration(setup.ir()).map(|(_, number)| number);
            }
        }
        None
    }
}

struct Watcher {
    setup: Rc<Setup>,
    workgroup: [u32; 3],
    lane: usize,
    /// None for the route of a store.
    selected: Option<(Subject, ValueId)>,
    watches: FxHashMap<Spot, Vec<Watch>>,
    /// The receivers whose latest argument held the selected value.
    holders: FxHashSet<ValueId>,
    taken: Taken,
}

impl Watcher {
    fn concerns(&self, machine: &Machine, lanes: &Mask) -> bool {
        lanes.contains(self.lane) && machine.workgroup() == self.workgroup
    }

    fn holds(&self, value: ValueId) -> bool {
        let built = self.setup.correspondence().built;
        self.selected.is_none_or(|(subject, selected)| {
            built.ir.original(value) == built.ir.original(selected)
                || built.subject(value) == Some(subject)
                || self.holders.contains(&value)
        })
    }

    fn spell(&self, machine: &Machine, value: Option<ValueId>) -> Option<String> {
        machine.value(value?, self.lane).as_ref().map(brief)
    }

    /// Counts a visit, and gives the role that the spot has.
    fn count(
        &mut self,
        machine: &Machine,
        spot: Spot,
        value: Option<ValueId>,
        is_meant: impl Fn(&Watch) -> bool,
    ) -> Option<Role> {
        let mut role = None;
        for watch in self.watches.get(&spot)?.iter().filter(|watch| is_meant(watch)) {
            let mut visits = self.taken.visits[watch.index].take().unwrap_or_default();
            visits.count = visits.count.saturating_add(1);
            if visits.count as usize <= FIRST_VALUES {
                visits.values.extend(self.spell(machine, value));
            }
            (self.taken.visits[watch.index], role) = (Some(visits), Some(watch.role));
        }
        role
    }

    fn tell(&mut self, machine: &Machine, role: Role, at: InstructionId, value: Option<ValueId>) {
        self.taken.total += 1;
        if self.taken.passages.len() < limits::PASSAGES {
            self.taken.passages.push(Passage {
                step: machine.steps(),
                role,
                label: label(self.setup.ir(), at),
                line: self.setup.correspondence().instruction(at).assembly.line,
                iteration: None,
                value: self.spell(machine, value).unwrap_or_default(),
            });
        }
    }

    fn operation(&mut self, machine: &Machine, instruction: InstructionId) {
        let ir = self.setup.ir();
        let value =
            ir.results(instruction).first().copied().or_else(|| ir.operand_value(instruction, 1));
        if let Some(role) = self.count(machine, Spot::Instruction(instruction), value, |_| true) {
            self.tell(machine, role, instruction, value);
        }
    }
}

impl Observer for Watcher {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        if self.concerns(machine, lanes)
            && self.setup.ir().kind(instruction) != Kind::Operation(Operation::Call)
        {
            self.operation(machine, instruction);
        }
    }

    fn returned(&mut self, machine: &Machine, call: InstructionId, lanes: &Mask) {
        if self.concerns(machine, lanes) {
            self.operation(machine, call);
        }
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        if !self.concerns(machine, lanes) {
            return;
        }
        let setup = self.setup.clone();
        let ir = setup.ir();
        // The arguments are all read before any receiver is written.
        let held: Vec<_> =
            ir.arguments(edge).iter().map(|&argument| self.holds(ir.value(argument))).collect();
        for ((&argument, &receiver), holds) in
            ir.arguments(edge).iter().zip(ir.receivers(ir.target(edge))).zip(held)
        {
            if holds {
                self.holders.insert(receiver);
            } else {
                self.holders.remove(&receiver);
            }
            let passed = self.count(machine, Spot::Argument(argument), Some(receiver), |watch| {
                holds || !watch.is_onward
            });
            let is_meant = |watch: &Watch| passed.is_some() || watch.role == Role::Definition;
            if passed.is_some()
                | self.count(machine, Spot::Receiver(receiver), Some(receiver), is_meant).is_some()
            {
                self.tell(machine, Role::Exit, ir.origin(edge), Some(receiver));
            }
        }
    }
}

/// Such as `exit_loop` or `OpFAdd`.
pub(super) fn label(ir: &Module, instruction: InstructionId) -> String {
    match (ir.kind(instruction), ir.edges(instruction).first().map(|&edge| ir.target(edge))) {
        (Kind::Terminator(Terminator::Exit), Some(Target::After(control))) => {
            format!("exit_{}", ir.control_kind(control).spelling())
        }
        (Kind::Terminator(terminator), _) => terminator.spelling(ir).into(),
        (Kind::Control(control), _) => ir.control_kind(control).spelling().into(),
        (Kind::Operation(Operation::Builtin { name, .. }), _)
            if ir.extended(instruction).is_some() =>
        {
            ir[name].trim_start_matches("spirv.").into()
        }
        _ => ir
            .opcode(instruction)
            .and_then(|opcode| opcode.name)
            .map_or("an operation".into(), |name| format!("Op{name}")),
    }
}
