//! What a module states beside its code: its header, its decorations and its hints.

use std::mem::{Discriminant, discriminant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::fingerprint;
use super::graph::Part;
use super::matching::{AFTER, BEFORE, Matching, Side};
use crate::Version;
use crate::ir::{
    BlockRole, Decorated, Identity, Kind, Module, Stage, Symbol, Terminator, Type, TypeId, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::Decoration;

#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub topic: Topic,
    pub operands: Vec<ValueId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Topic {
    Version(Version),
    Capability(u32),
    Extension(Symbol),
    AddressingModel(u32),
    MemoryModel(u32),
    /// The constant that is decorated as the WorkgroupSize.
    WorkgroupSize,
    EntryPoint(Stage, Symbol),
    /// A variable that an entry point lists.
    Interface,
    Mode(u32),
    FunctionControl(u32),
    Decoration(u32),
    /// The mask of a merge instruction, and its parameters.
    Hints,
    Weights,
    /// The literals that choose a case, and whether it is the default.
    Selectors(bool),
}

fn fact(topic: Topic, operands: &[ValueId]) -> Fact {
    Fact { topic, operands: operands.into() }
}

fn of_decorations(decorations: &[Decorated]) -> impl Iterator<Item = Fact> {
    decorations.iter().map(|found| fact(Topic::Decoration(found.word), &found.operands))
}

/// A type's own decorations, or those of a struct's member.
pub(super) fn of_type(ir: &Module, ty: TypeId, member: Option<usize>) -> Vec<Fact> {
    match (&ir[ty], member) {
        (&Type::Struct(id), Some(at)) => of_decorations(&ir[id].members[at].remarks.decorations),
        _ => of_decorations(ir.type_decorations(ty)),
    }
    .collect()
}

impl Matching<'_> {
    pub(super) fn facts_of_module(&self, side: Side) -> Vec<Fact> {
        let header = &self.module(side).header;
        // A text need not state a version, so one that only one side states is no change.
        let version = self.module(1 - side).header.version.and(header.version).map(Topic::Version);
        let models = header.models.iter().flat_map(|&[addressing, memory]| {
            [Topic::AddressingModel(addressing), Topic::MemoryModel(memory)]
        });
        let topics = (version.into_iter())
            .chain(header.capabilities.iter().copied().map(Topic::Capability))
            .chain(header.extensions.iter().copied().map(Topic::Extension))
            .chain(models);
        let size = header.workgroup_size.map(|size| fact(Topic::WorkgroupSize, &[size]));
        topics.map(|topic| fact(topic, &[])).chain(size).collect()
    }

    /// The facts of one of two partners.
    pub(super) fn facts_of(&self, side: Side, parts: [Part; 2]) -> Vec<Fact> {
        let (ir, part) = (self.module(side), parts[side]);
        let mut facts = Vec::new();
        if let Some(value) = part.value(ir).filter(|_| !matches!(part, Part::Constant(_))) {
            facts.extend(of_decorations(ir.decorations(value)));
        }
        match part {
            Part::Function(function) => {
                let data = ir.function(function);
                let entry_points = ir.entry_points().iter().filter(|it| it.function == function);
                for entry in entry_points.take(data.stages.len()) {
                    facts.push(fact(Topic::EntryPoint(entry.stage, entry.name), &[]));
                    let listed = entry.interface.iter().flatten();
                    let listed = listed.filter(|&&variable| self.is_on_both_sides(side, variable));
                    facts.extend(listed.map(|&variable| fact(Topic::Interface, &[variable])));
                }
                facts.extend(data.modes.iter().map(|it| fact(Topic::Mode(it.word), &it.operands)));
                facts.push(fact(Topic::FunctionControl(data.control), &[]));
            }
            Part::Block(block) if ir.role(block) == BlockRole::Case => {
                let (selectors, is_default) = ir.selectors(block);
                let mut selectors = selectors.to_vec();
                selectors.shared_sort_by_key(|&selector| ir.integer(selector));
                facts.push(fact(Topic::Selectors(is_default), &selectors));
            }
            Part::Instruction(instruction) => {
                let kind = ir.kind(instruction);
                if let Kind::Control(control) = kind
                    && let hints @ [_, ..] = &ir.controls[control].hints[..]
                {
                    facts.push(fact(Topic::Hints, hints));
                }
                let is_conditional = kind == Kind::Terminator(Terminator::BreakIf)
                    || ir.op(instruction) == Some(crate::spirv::Op::BranchConditional);
                if is_conditional && let [_, weights @ ..] = &ir.spirv_operands(instruction)[..] {
                    facts.extend((!weights.is_empty()).then(|| fact(Topic::Weights, weights)));
                }
            }
            // An optimizer gives a phi the precision of the variable that it stands for.
            Part::Receiver(_) if (0..2).any(|side| self.is_promoted(side, parts[side])) => {
                let relaxed = Decoration::RelaxedPrecision as u32;
                facts.retain(|it| !matches!(it.topic, Topic::Decoration(word) if word == relaxed));
            }
            _ => {}
        }
        facts
    }

    fn is_promoted(&self, side: Side, part: Part) -> bool {
        let ir = self.module(side);
        part.value(ir).is_some_and(|it| matches!(ir.origins.values[it], Some(Identity::Holds(_))))
    }

    /// A variable that comes or goes is a change of its own.
    fn is_on_both_sides(&self, side: Side, variable: ValueId) -> bool {
        let node = self.graphs[side].of_value(variable);
        node.is_some_and(|node| self.partner_of(side, node).is_some())
    }

    /// The facts that only one side has. One that took the place of another is given with it.
    pub(super) fn differing_facts(&self, facts: [Vec<Fact>; 2]) -> Vec<[Option<Fact>; 2]> {
        if facts.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let prints = [BEFORE, AFTER].map(|side| {
            facts[side].iter().map(|fact| self.print(side, fact)).collect::<FxHashSet<_>>()
        });
        let [mut gone, mut come] = facts;
        gone.retain(|fact| !prints[AFTER].contains(&self.print(BEFORE, fact)));
        come.retain(|fact| !prints[BEFORE].contains(&self.print(AFTER, fact)));

        let slots: FxHashMap<_, _> = come.iter().map(|fact| slot(fact.topic)).zip(0..).collect();
        let mut come: Vec<_> = come.into_iter().map(Some).collect();
        let mut differing = Vec::new();
        for fact in gone {
            let at: Option<&usize> = slot(fact.topic).and_then(|slot| slots.get(&Some(slot)));
            differing.push([Some(fact), at.and_then(|&at| come[at].take())]);
        }
        differing.extend(come.into_iter().flatten().map(|fact| [None, Some(fact)]));

        // One mode that goes and one that comes, such as two origins, are most likely alternatives.
        let lone_mode = |side: Side| {
            let is_lone_mode = |&at: &usize| match (&differing[at][side], &differing[at][1 - side])
            {
                (Some(fact), None) => matches!(fact.topic, Topic::Mode(_)),
                _ => false,
            };
            (0..differing.len()).filter(is_lone_mode).collect::<Vec<_>>()
        };
        if let (&[gone], &[come]) = (&lone_mode(BEFORE)[..], &lone_mode(AFTER)[..]) {
            let [_, fact] = differing.remove(come);
            differing[gone][AFTER] = fact;
        }
        differing
    }

    fn print(&self, side: Side, Fact { topic, operands }: &Fact) -> u64 {
        let ir = self.module(side);
        let stated = match *topic {
            Topic::Version(Version { major, minor }) => fingerprint((major, minor)),
            Topic::Extension(name) => fingerprint(&ir[name]),
            Topic::EntryPoint(stage, name) => fingerprint((stage, &ir[name])),
            Topic::Capability(word)
            | Topic::AddressingModel(word)
            | Topic::MemoryModel(word)
            | Topic::Mode(word)
            | Topic::FunctionControl(word)
            | Topic::Decoration(word) => word.into(),
            Topic::Selectors(is_default) => is_default.into(),
            Topic::WorkgroupSize | Topic::Interface | Topic::Hints | Topic::Weights => 0,
        };
        let operands: Vec<_> = operands.iter().map(|&value| self.identity(side, value)).collect();
        fingerprint((discriminant(topic), stated, operands))
    }
}

/// Facts of one slot take each other's place. None for those of which there are any number.
fn slot(topic: Topic) -> Option<(Discriminant<Topic>, u32)> {
    match topic {
        Topic::Capability(_) | Topic::Extension(_) | Topic::Interface => None,
        Topic::Mode(word) | Topic::Decoration(word) => Some((discriminant(&topic), word)),
        _ => Some((discriminant(&topic), 0)),
    }
}
