//! Lowers functions, with their controls, terminators and calls, to a flat list of steps.

use std::mem::take;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::types::Layout;
use super::{Lowered, Lowerer, cannot_run};
use crate::ir::{
    BlockId, BlockRole, ControlId, ControlKind, Decorations, EdgeId, Event, FunctionId,
    InstructionId, Kind, Target, Terminator, ValueId,
};
use crate::run::program::{Flow, Loop, Start, Step, Switch, Way};
use crate::run::registers::Register;
use crate::spirv::{Decoration, FunctionParameterAttribute, Op, StorageClass};

impl Lowerer<'_> {
    pub(super) fn function(&mut self, function: FunctionId) -> Lowered {
        let (ir, returned) = (self.ir, self.new_slot());
        let Some(body) = ir.body(function) else { return Ok(()) };
        self.program.starts[function] =
            Start { step: self.here(), slot: self.slot(Target::Block(body)) };
        let mut entries = FxHashMap::<BlockId, u32>::default();
        // The steps that take up lanes in the blocks that are open. With none, they skip the rest.
        let mut open = Vec::new();
        for event in ir.walk(body) {
            match event {
                Event::Enter(block) => {
                    open.push(self.here());
                    entries.insert(block, self.here());
                    self.enter(Target::Block(block), Some(block));
                }
                Event::Instruction(instruction) => self.step(instruction, function, returned)?,
                Event::Leave(block) => {
                    let end = self.here();
                    while let Some(step) = open.pop_if(|step| *step >= entries[&block]) {
                        if let Step::Enter { skip, .. } = &mut self.program.steps[step as usize] {
                            *skip = end;
                        }
                    }
                }
                Event::Close(control) => {
                    self.repeat(control, &entries);
                    open.push(self.here());
                    self.enter(Target::After(control), None);
                }
            }
        }
        self.program.steps.push(Step::Leave { slot: returned });
        Ok(())
    }

    fn here(&self) -> u32 {
        self.program.steps.len() as u32
    }

    fn new_slot(&mut self) -> u32 {
        self.program.slots += 1;
        self.program.slots - 1
    }

    fn slot(&mut self, target: Target) -> u32 {
        self.slots.get(&target).copied().unwrap_or_else(|| {
            let slot = self.new_slot();
            self.slots.insert(target, slot);
            slot
        })
    }

    fn enter(&mut self, target: Target, block: Option<BlockId>) {
        let (slot, skip) = (self.slot(target), self.here() + 1);
        self.program.steps.push(Step::Enter { slot, block, skip });
    }

    /// Lanes go back to a loop's body, and to a case that an edge falls into from a later one.
    fn repeat(&mut self, control: ControlId, entries: &FxHashMap<BlockId, u32>) {
        let ir = self.ir;
        let is_revisited = |&block: &BlockId| match ir.role(block) {
            BlockRole::Body => ir.control_kind(control) == ControlKind::Loop,
            BlockRole::Case => ir.incoming(Target::Block(block)).len() > 1,
            _ => false,
        };
        let blocks: Vec<_> = ir.blocks(control).iter().copied().filter(is_revisited).collect();
        let Some(&first) = blocks.first() else { return };
        let header = ir.origins.assembly.as_ref().zip(ir.origins.blocks[first].expand());
        let header = header.and_then(|(assembly, label)| {
            Some(assembly.module.name(assembly.module[label].result?))
        });
        let kind = ir.control_kind(control).spelling();
        let name =
            header.map_or(format!("this {kind}"), |header| format!("the {kind} at {header}"));
        let slots = blocks.iter().map(|&block| self.slot(Target::Block(block))).collect();
        self.program.steps.push(Step::Repeat { slots, looped: self.program.loops.len() as u32 });
        let steps = entries[&first]..self.here();
        self.program.loops.push(Loop { instruction: ir.control_instruction(control), name, steps });
    }

    /// Fails only if the program itself has grown too large.
    fn step(&mut self, instruction: InstructionId, function: FunctionId, returned: u32) -> Lowered {
        self.begin(instruction);
        let flow = match self.ir.kind(instruction) {
            Kind::Operation(_) => self.operation(instruction),
            Kind::Control(control) => self.control(control),
            Kind::Terminator(Terminator::Return) => self
                .give_result(function)
                .map(|()| Flow::Jump(Way { edge: None, slot: returned, moves: [].into() })),
            Kind::Terminator(terminator) => self.terminator(instruction, terminator),
        };
        let flow = flow.unwrap_or_else(|fault| Flow::Fail(Rc::new(fault)));
        let moves = flow.ways().iter().flat_map(|way| &way.moves);
        let weight = self
            .actions
            .iter()
            .chain(moves)
            .fold(1u32, |sum, action| sum.saturating_add(action.weight()));
        let actions = self.actions.drain(..).collect();
        self.program.steps.push(Step::Instruction { instruction, weight, actions, flow });
        self.program.memory.charge(0)
    }

    fn control(&mut self, control: ControlId) -> Lowered<Flow> {
        let ir = self.ir;
        let mut into = |&block: &BlockId| Way {
            edge: None,
            slot: self.slot(Target::Block(block)),
            moves: [].into(),
        };
        Ok(match (ir.control_kind(control), ir.blocks(control)) {
            (ControlKind::Switch, _) => {
                Flow::Switch(Box::new(self.switch(ir.control_instruction(control))?))
            }
            (ControlKind::If, [on_true, on_false]) => {
                let ways = Box::new([into(on_true), into(on_false)]);
                Flow::Branch { condition: self.decider(ir.control_instruction(control))?, ways }
            }
            (_, [first, ..]) => Flow::Jump(into(first)),
            (_, []) => return Err(self.ill_typed()),
        })
    }

    /// The row of a condition or a selector.
    fn decider(&mut self, instruction: InstructionId) -> Lowered<u32> {
        let value = self.ir.operand_value(instruction, 0).ok_or_else(|| self.ill_typed())?;
        Ok(self.register(value)?.row)
    }

    fn switch(&mut self, instruction: InstructionId) -> Lowered<Switch> {
        let selector = self.decider(instruction)?;
        let (mut cases, mut default, mut ways) = (FxHashMap::default(), None, Vec::new());
        for &edge in self.ir.edges(instruction) {
            let Target::Block(case) = self.ir.target(edge) else { continue };
            let (selectors, is_default) = self.ir.selectors(case);
            for &selector in selectors {
                cases.entry(self.known(selector)?).or_insert(ways.len());
            }
            default = default.or(is_default.then_some(ways.len()));
            ways.push(self.way(edge)?);
        }
        Ok(Switch { selector, cases, default: default.ok_or_else(|| self.ill_typed())?, ways })
    }

    fn terminator(&mut self, instruction: InstructionId, terminator: Terminator) -> Lowered<Flow> {
        Ok(match (terminator, self.ir.edges(instruction)) {
            (Terminator::Unreachable, _) => Flow::Unreachable,
            (Terminator::TerminateInvocation, _) => Flow::Kill,
            (Terminator::BreakIf, &[again, out]) => {
                let ways = Box::new([self.way(out)?, self.way(again)?]);
                Flow::Branch { condition: self.decider(instruction)?, ways }
            }
            (_, &[edge]) => Flow::Jump(self.way(edge)?),
            _ if self.ir.op(instruction) == Some(Op::Kill) => Flow::Kill,
            _ => return Err(self.not_modelled()),
        })
    }

    /// The arguments are passed all at once, so one that is also a receiver is set aside first.
    fn way(&mut self, edge: EdgeId) -> Lowered<Way> {
        let (ir, target) = (self.ir, self.ir.target(edge));
        let mut pairs = Vec::new();
        for (&argument, &receiver) in ir.arguments(edge).iter().zip(ir.receivers(target)) {
            let value = ir.value(argument);
            let mut from = self.register(value)?;
            if value != receiver && ir.as_receiver(value).is_some_and(|(owner, _)| owner == target)
            {
                let aside = self.scratch(from.scalar, from.count)?;
                self.copy(aside, from)?;
                from = aside;
            }
            pairs.push((self.register(receiver)?, from));
            self.inherit_pointee(receiver, ir.original(receiver));
        }
        pairs.into_iter().try_for_each(|(to, from)| self.copy(to, from))?;
        Ok(Way { edge: Some(edge), slot: self.slot(target), moves: take(&mut self.actions).into() })
    }

    /// The rows in which a function leaves its result.
    pub(super) fn function_result(&mut self, function: FunctionId) -> Lowered<Register> {
        if let Some(&known) = self.results.get(&function) {
            return Ok(known);
        }
        let shape = self.shape(self.ir.return_type(function), Layout::Cells)?;
        let register = self.rows_for(shape)?;
        self.results.insert(function, register);
        Ok(register)
    }

    fn give_result(&mut self, function: FunctionId) -> Lowered {
        let Some(&value) = self.operands.first() else { return Ok(()) };
        let (result, value) = (self.function_result(function)?, self.register(value)?);
        self.copy(result, value)
    }

    pub(super) fn call(&mut self, instruction: InstructionId) -> Lowered<Flow> {
        let function = self.ir.callee(instruction).ok_or_else(|| self.ill_typed())?;
        let parameters = self.ir.function_parameters(function);
        if self.ir.body(function).is_none() {
            let name = self.name(self.ir.function_value(function));
            return Err(cannot_run(format!(
                "{name} cannot be called: the module does not have its body"
            )));
        }
        if parameters.len() + 1 != self.operands.len() {
            return Err(self.ill_typed());
        }
        let (result, given) = (self.result()?, self.function_result(function)?);
        self.copy(result, given)?;
        let after = take(&mut self.actions).into();
        for (at, &parameter) in (1..).zip(parameters) {
            let argument = self.operand(at)?;
            self.pass(parameter, argument)?;
        }
        Ok(Flow::Call { function, after })
    }

    /// A kernel's parameter that is passed by value points at a copy of its own.
    pub(super) fn pass(&mut self, parameter: ValueId, argument: Register) -> Lowered {
        let register = self.register(parameter)?;
        if self.ir.pointee(self.ir.type_of(parameter)).is_some() {
            // A pointee that is not modelled matters only to what uses it.
            _ = self.pointee(parameter);
        }
        if !self.is_passed_by_value(parameter) {
            return self.copy(register, argument);
        }
        let shape = self.pointee(parameter)?;
        if !self.addresses.contains_key(&parameter) {
            let address =
                self.allocate(self.name(parameter), shape, Layout::Bytes, StorageClass::Function)?;
            self.fix_address(parameter, address)?;
        }
        let value = self.scratch_of(shape)?;
        self.load_from(value, argument, shape)?;
        self.store_to(register, value, shape)
    }

    pub(super) fn is_passed_by_value(&self, parameter: ValueId) -> bool {
        let by_value = Some(FunctionParameterAttribute::ByVal as u32);
        let decorations = self.ir.decorations(parameter).chunks(1);
        self.is_physical
            && decorations
                .into_iter()
                .any(|one| one.word(self.ir, Decoration::FuncParamAttr) == by_value)
    }
}
