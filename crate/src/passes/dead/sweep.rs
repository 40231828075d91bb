//! Removes from each function what nothing that is kept depends on.
//!
//! An instruction needs its operands and the controls round it. A control needs every terminator
//! that names it, a receiver its arguments, and a read the writes to its region of memory.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::dataflow::{Dataflow, Place, Region};
use crate::ir::{
    AddressSpace, BlockId, Effect, Event, FunctionId, InstructionId, Kind, Module, Source, Target,
    Terminator, ValueId,
};
use crate::passes::unused;

/// Keeps all that can be seen from outside the module. `needed` are the functions that are called
/// from there. Gives whether it removed anything.
pub(super) fn all_but_effects(ir: &mut Module, needed: &EntitySet<FunctionId>) -> bool {
    let dataflow = Dataflow::new(ir);
    let (mut marks, is_whole) = (Marks::new(ir, &dataflow), unused::is_whole(ir));
    for function in needed.iter() {
        let returned =
            dataflow.flow.returns(function).iter().filter_map(|&ret| ir.operand_value(ret, 0));
        for pointer in ir.function_parameters(function).iter().copied().chain(returned) {
            dataflow
                .pointers
                .place(ir, pointer)
                .into_iter()
                .for_each(|place| marks.region(place.region));
        }
    }
    let is_seen = |place: &Place, pointer| {
        use AddressSpace::*;
        let space = ir.address_space(ir.type_of(place.root.pointer().unwrap_or(pointer)));
        dataflow.pointers.is_open(place.region)
            || !matches!(space, Some(Function | Private | Workgroup))
            || (!is_whole && !place.root.is_local(ir))
    };
    for instruction in ir.walk_all().filter_map(Event::instruction) {
        let has_effect = match (ir.kind(instruction), ir.effect(instruction)) {
            (Kind::Operation(_), Effect::Other) => {
                ir.callee(instruction).is_none_or(|it| ir.body(it).is_none())
            }
            (Kind::Operation(_), Effect::Writes) => {
                (dataflow.pointers.accesses_by(ir, instruction).iter()).any(|access| {
                    access.writes && is_seen(dataflow.pointers.place_of(access), access.pointer)
                })
            }
            _ => false,
        };
        if has_effect {
            marks.effect(instruction);
        }
    }
    let kept = marks.finish();
    kept.sweep(ir)
}

/// Keeps a slice, which has the writes that its reads need and the calls that it needs. Barriers
/// stay too, and so does whatever returns or discards, with all that decides it.
pub(in crate::passes) fn all_but(ir: &mut Module, instructions: &[InstructionId]) {
    use crate::spirv::Op::*;
    let dataflow = Dataflow::new(ir);
    let mut marks = Marks::new(ir, &dataflow);
    marks.served.extend(instructions.iter().copied());
    let all = ir.walk_all().filter_map(Event::instruction);
    let binding = all.filter(|&it| {
        matches!(ir.op(it), Some(ControlBarrier | MemoryBarrier | DemoteToHelperInvocation))
    });
    marks.instructions.extend(instructions);
    binding.for_each(|instruction| marks.effect(instruction));
    let kept = marks.finish();
    kept.sweep(ir);
}

#[derive(Default)]
struct Kept {
    instructions: EntitySet<InstructionId>,
    values: EntitySet<ValueId>,
}

struct Marks<'a> {
    ir: &'a Module,
    dataflow: &'a Dataflow,
    /// The instructions whose writes the caller has chosen already.
    served: EntitySet<InstructionId>,
    kept: Kept,
    regions: FxHashSet<Region>,
    /// The functions whose calls stay even if their results are not used.
    effectful: EntitySet<FunctionId>,
    effects: Vec<InstructionId>,
    instructions: Vec<InstructionId>,
    values: Vec<ValueId>,
}

impl<'a> Marks<'a> {
    /// Starts from the terminators that leave a function, and the loops that nothing leaves.
    fn new(ir: &'a Module, dataflow: &'a Dataflow) -> Self {
        let (served, kept, regions, effectful, effects, instructions, values) = Default::default();
        let mut marks =
            Self { ir, dataflow, served, kept, regions, effectful, effects, instructions, values };
        for instruction in ir.walk_all().filter_map(Event::instruction) {
            match ir.kind(instruction) {
                Kind::Terminator(Terminator::Return) => marks.instructions.push(instruction),
                Kind::Terminator(Terminator::TerminateInvocation | Terminator::Other(_)) => {
                    marks.effect(instruction)
                }
                Kind::Control(it) if ir.as_loop(it).is_some() && ir.exits(it).is_empty() => {
                    marks.instructions.push(instruction)
                }
                _ => {}
            }
        }
        marks
    }

    /// Keeps an instruction, and every call that leads to it.
    fn effect(&mut self, instruction: InstructionId) {
        self.effects.push(instruction);
    }

    fn region(&mut self, region: Region) {
        let (ir, pointers) = (self.ir, &self.dataflow.pointers);
        if self.regions.insert(region) {
            for access in pointers.accesses(region).iter().filter(|access| access.writes) {
                let is_local = pointers.place_of(access).root.is_local(ir);
                if is_local { &mut self.instructions } else { &mut self.effects }
                    .push(ir.user(access.operand));
            }
        }
    }

    fn finish(mut self) -> Kept {
        let flow = &self.dataflow.flow;
        loop {
            if let Some(value) = self.values.pop() {
                self.value(value);
            } else if let Some(instruction) = self.instructions.pop() {
                self.instruction(instruction);
            } else if let Some(effect) = self.effects.pop() {
                self.instructions.push(effect);
                let function = flow.function(effect).filter(|&it| self.effectful.insert(it));
                self.effects.extend(function.into_iter().flat_map(|it| flow.calls(it)));
            } else {
                return self.kept;
            }
        }
    }

    fn value(&mut self, value: ValueId) {
        let ir = self.ir;
        if !self.kept.values.insert(value) {
            return;
        }
        self.values.extend(ir.inputs(value).map(|input| ir.value(input)));
        match ir.source(value) {
            Source::Result(made, _) => self.instructions.push(made),
            Source::BlockParameter(block, _) => self.control_of(block),
            _ => {}
        }
    }

    fn instruction(&mut self, instruction: InstructionId) {
        let (ir, pointers) = (self.ir, &self.dataflow.pointers);
        if !self.kept.instructions.insert(instruction) {
            return;
        }
        self.values.extend(
            ir.stated(instruction).iter().chain(ir.operands(instruction)).map(|&it| ir.value(it)),
        );
        ir.block_of(instruction).into_iter().for_each(|block| self.control_of(block));
        if let Kind::Control(control) = ir.kind(instruction) {
            let targets = ir
                .blocks(control)
                .iter()
                .map(|&it| Target::Block(it))
                .chain([Target::After(control)]);
            self.instructions
                .extend(targets.flat_map(|it| ir.incoming(it)).map(|&edge| ir.origin(edge)));
        }
        if !self.served.contains(instruction) {
            let accesses = pointers.accesses_by(ir, instruction);
            accesses
                .iter()
                .filter(|it| it.reads)
                .for_each(|it| self.region(pointers.place_of(it).region));
        }
    }

    fn control_of(&mut self, block: BlockId) {
        let control = self.ir.control_of(Target::Block(block));
        self.instructions.extend(control.map(|control| self.ir.control_instruction(control)));
    }
}

impl Kept {
    fn sweep(&self, ir: &mut Module) -> bool {
        let mut has_removed = false;
        for function in ir.functions() {
            let Some(body) = ir.body(function) else { continue };
            for target in ir.walk(body).filter_map(Event::target).collect::<Vec<_>>() {
                has_removed |= !ir.receivers(target).iter().all(|&it| self.values.contains(it));
                ir.retain_receivers(target, |receiver| self.values.contains(receiver));
            }
            let is_dead = |&it: &InstructionId| {
                !self.instructions.contains(it) && !matches!(ir.kind(it), Kind::Terminator(_))
            };
            let dead: Vec<_> = ir.nested_instructions(body).filter(is_dead).collect();
            ir.function_mut(function).is_restructured |=
                dead.iter().any(|&it| matches!(ir.kind(it), Kind::Control(_)));
            has_removed |= !dead.is_empty();
            ir.remove_instructions(dead);
        }
        has_removed
    }
}
