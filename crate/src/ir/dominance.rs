//! Which instructions can run, and which values have been computed on every path to them.
//!
//! The graph's nodes are the stretches of straight code: one starts at each block, and one after
//! each control. The answers hold until an instruction is added or moved.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{ControlKind, Event, InstructionId, Kind, Module, Owner, Source, Target, ValueId};
use crate::cfg::{BlockId as Stretch, Digraph, Dominators};
use crate::table::table;

pub(crate) struct Dominance {
    dominators: Dominators,
    /// The stretch of each instruction, and its place in the text.
    places: SecondaryMap<InstructionId, (u32, u32)>,
    block_count: usize,
}

fn stretch(target: Target, block_count: usize) -> Stretch {
    Stretch::new(match target {
        Target::Block(block) => block.index(),
        Target::After(control) => block_count + control.index(),
    })
}

impl Dominance {
    /// The root block is the graph's entry, and leads to the body of each function.
    pub fn new(module: &Module) -> Self {
        let block_count = module.blocks.len();
        let at = |target| stretch(target, block_count);
        let (mut places, mut edges) = (table(module.instructions.len()), Vec::new());
        let mut current = Stretch::ENTRY;
        for (time, event) in (1..).zip(module.walk_all()) {
            match event {
                Event::Enter(block) => {
                    current = at(Target::Block(block));
                    if let Owner::Function(_) = module.owner(block) {
                        edges.push((Stretch::ENTRY, current));
                    }
                }
                Event::Instruction(instruction) => {
                    places[instruction] = (current.as_u32(), time);
                    edges.extend(successors(module, instruction).map(|to| (current, at(to))));
                }
                Event::Close(control) => current = at(Target::After(control)),
                Event::Leave(_) => {}
            }
        }
        let graph = Digraph::new(block_count + module.controls.len(), &edges);
        Self { dominators: Dominators::new(&graph, Stretch::ENTRY), places, block_count }
    }

    /// Whether any path from the start of its function leads to an instruction.
    pub fn reaches(&self, instruction: InstructionId) -> bool {
        self.dominators.reaches(Stretch::from_u32(self.places[instruction].0))
    }

    /// Whether every path to `user` computes `value` first.
    pub fn dominates(&self, module: &Module, value: ValueId, user: InstructionId) -> bool {
        let start = |target| (stretch(target, self.block_count).as_u32(), 0);
        let defined = match (module.as_receiver(value), module.source(value)) {
            _ if !module.is_present(value) => return false,
            (Some((target, _)), _) => start(target),
            (None, Source::Result(instruction, _)) => self.places[instruction],
            (None, Source::FunctionParameter(function, _)) => match module.body(function) {
                Some(body) => start(Target::Block(body)),
                None => return false,
            },
            _ => return true,
        };
        let used = self.places[user];
        if defined.0 == used.0 {
            return defined.1 < used.1;
        }
        let [above, below] = [defined.0, used.0].map(Stretch::from_u32);
        !self.dominators.reaches(below) || self.dominators.dominates(above, below)
    }
}

/// Where a control or a terminator leads at once.
fn successors(module: &Module, instruction: InstructionId) -> impl Iterator<Item = Target> {
    let entered = match module.kind(instruction) {
        Kind::Control(control) => match module.control_kind(control) {
            ControlKind::If => module.blocks(control),
            ControlKind::Loop | ControlKind::Scope => &module.blocks(control)[..1],
            ControlKind::Switch => &[],
        },
        _ => &[],
    };
    let edges = module.edges(instruction).iter().map(|&edge| module.target(edge));
    entered.iter().copied().map(Target::Block).chain(edges)
}
