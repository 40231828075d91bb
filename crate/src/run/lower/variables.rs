//! Gives variables their memory, and settles specialization constants.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::entry::{Entry, Reach};
use super::types::Layout;
use super::{Lowered, Lowerer, cannot_run};
use crate::ir::{BlockId, Constant, Decorations, TypeId, ValueId};
use crate::run::access::Access;
use crate::run::action::Action;
use crate::run::builtins::Grid;
use crate::run::codes::BAD_INPUT;
use crate::run::fault::Turn;
use crate::run::inputs::Maker;
use crate::run::lanes::{Active, Mask};
use crate::run::memory::{Home, Memory};
use crate::run::program::Role;
use crate::run::registers::{Register, Registers};
use crate::run::scalar::Cell;
use crate::run::shape::ShapeId;
use crate::run::state::State;
use crate::spirv::{Decoration, Op, StorageClass};

/// A variable, as it is declared.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub value: ValueId,
    pub class: StorageClass,
    pub ty: TypeId,
    pub layout: Layout,
    pub shape: ShapeId,
    pub initializer: Option<ValueId>,
}

/// The address of the memory that the variables with one key share.
type Aliases = FxHashMap<String, u64>;

impl Lowerer<'_> {
    /// A variable that the entry does not use is a port all the same, unless its key is taken.
    pub(super) fn root(&mut self, entry: &Entry, reach: &Reach) -> Lowered {
        let (ir, mut unused, mut aliases) = (self.ir, Vec::new(), Aliases::default());
        for instruction in ir.instructions(BlockId::ROOT) {
            let Some(&value) = ir.results(instruction).first() else { continue };
            self.begin(instruction);
            let made = match ir.op(instruction) {
                Some(Op::Variable | Op::UntypedVariableKHR) if reach.used.contains(value) => {
                    self.global(&mut aliases)
                }
                Some(Op::Variable | Op::UntypedVariableKHR) => {
                    unused.push((instruction, value));
                    continue;
                }
                Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) => {
                    self.specialize(value)
                }
                _ => self.operation(instruction).map(|_| self.evaluate()),
            };
            match made {
                Err(fault) if fault.code == BAD_INPUT => return Err(fault),
                Err(fault) => _ = self.failures.insert(value, fault),
                Ok(()) => {}
            }
        }
        let listed: rustc_hash::FxHashSet<_> = entry.interface.iter().collect();
        for (instruction, value) in unused.into_iter().filter(|_| entry.stage.is_some()) {
            self.begin(instruction);
            let is_port = match ir.storage_class(ir.type_of(value)) {
                Some(StorageClass::Input | StorageClass::Output) => listed.contains(&value),
                _ => self.resource_key(value).is_some_and(|key| !self.has_key(&key, true)),
            };
            if is_port {
                // What is not modelled does no harm while nothing uses it.
                _ = self.global(&mut aliases);
            }
        }
        Ok(())
    }

    /// Runs the instruction's actions now, on the one lane that has the constants.
    fn evaluate(&mut self) {
        let (registers, memory) = (
            replace(&mut self.program.registers, Registers::new()),
            replace(&mut self.program.memory, Memory::new(64)),
        );
        let (mut state, active) =
            (State::new(registers, memory, 1, 1), Active::new((0..1).collect()));
        let mut turn = Turn { active: &active, helpers: &Mask::NONE, found: None };
        let is_pure = |action: &&Action| {
            matches!(
                action,
                Action::Copy { .. }
                    | Action::Fill(..)
                    | Action::Map(_)
                    | Action::Repack { .. }
                    | Action::Access(Access::Chain { .. })
            )
        };
        self.actions.iter().filter(is_pure).for_each(|action| action.run(&mut state, &mut turn));
        (self.program.registers, self.program.memory) = (state.registers, state.memory);
    }

    fn specialize(&mut self, value: ValueId) -> Lowered {
        let ((register, shape), default) = (self.placed(value)?, self.operand(0)?);
        let mut cell = self.program.registers.get(default.row, 0);
        if let Some(id) = self.ir.decorations(value).word(self.ir, Decoration::SpecId) {
            let mut port = self.port(format!("spec {id}"), value, shape, Role::Specialization, 0);
            let inputs = &self.options.inputs;
            let earlier = self.specializations.get(&id).map(|&at| &self.program.ports[at]);
            let named = earlier.unwrap_or(&port).name.as_ref().and_then(|name| inputs.get(name));
            if let Some(given) = inputs.get(&port.key).or(named) {
                let given =
                    Maker::new(&self.program.shapes, 0, Grid::SINGLE).input(&port, Some(given))?;
                cell = register.scalar.cell(&given).unwrap_or_default();
            }
            if earlier.is_none() {
                port.settled = Some(register.scalar.value(cell));
                self.specializations.insert(id, self.program.ports.len());
                self.program.ports.push(port);
            }
        }
        self.program.registers.set(register.row, 0, cell);
        Ok(())
    }

    fn variable(&mut self) -> Lowered<Variable> {
        let value = self.result_value()?;
        let (pointer, operand) =
            (self.ir.type_of(value), |at: usize| self.operands.get(at).copied());
        let (ty, initializer) = match self.ir.pointee(pointer) {
            Some(ty) => (Some(ty), operand(1)),
            None => (operand(1).and_then(|ty| self.type_in(ty)), operand(2)),
        };
        let (Some(ty), Some(class)) = (ty, self.ir.storage_class(pointer)) else {
            return Err(cannot_run(format!(
                "{} is a kind of variable that is not modelled",
                self.name(value)
            )));
        };
        let layout = self.layout(pointer);
        let shape = self.shape(ty, layout)?;
        self.program.pointees.insert(value, shape);
        Ok(Variable { value, class, ty, layout, shape, initializer })
    }

    /// A variable of a function.
    pub(super) fn local(&mut self) -> Lowered {
        let variable = self.variable()?;
        let address = self.allocate(
            self.name(variable.value),
            variable.shape,
            variable.layout,
            variable.class,
        )?;
        self.fix_address(variable.value, address)?;
        self.initialize(variable, address)
    }

    fn initialize(&mut self, variable: Variable, address: u64) -> Lowered {
        let defined = match variable.initializer.map(|value| (value, self.ir.constant(value))) {
            None | Some((_, Some(Constant::Undef))) => false,
            Some((_, Some(Constant::Null))) => true,
            Some((value, _)) => {
                let value = self.register(value)?;
                return self.store(variable.value, value, variable.shape);
            }
        };
        let shape = &self.program.shapes[variable.shape];
        self.emit(match self.program.memory.rows(address, 0) {
            Some(row) => {
                let register =
                    Register { row, count: shape.scalars.max(1) as u32, scalar: shape.scalar };
                Action::Fill(register, Cell::ZERO.defined_if(defined))
            }
            None => Action::Clear { address, defined },
        })
    }

    pub(super) fn allocate(
        &mut self,
        name: String,
        shape: ShapeId,
        layout: Layout,
        class: StorageClass,
    ) -> Lowered<u64> {
        self.check_size(shape)?;
        let home = match layout {
            Layout::Cells => Home::Rows(self.rows_for(shape)?.row),
            _ => Home::of(class),
        };
        self.program.memory.allocate(name.into(), home, self.program.shapes[shape].size)
    }

    /// Makes a pointer a constant.
    pub(super) fn fix_address(&mut self, pointer: ValueId, address: u64) -> Lowered {
        let row = self.register(pointer)?.row;
        self.program.registers.set(row, 0, Cell::of(address));
        self.addresses.insert(pointer, address);
        Ok(())
    }

    fn global(&mut self, aliases: &mut Aliases) -> Lowered {
        use StorageClass::*;
        let variable = self.variable()?;
        let Variable { value, class, shape, layout, ty, initializer } = variable;
        let alias = match class {
            Uniform | StorageBuffer | PushConstant if self.is_block(ty) => self.resource_key(value),
            // Blocks in workgroup memory all start at the same place.
            Workgroup if self.is_block(ty) => Some(String::new()),
            Private | Input | Output | Workgroup | Uniform | StorageBuffer | PushConstant
            | UniformConstant | CrossWorkgroup | AtomicCounter => None,
            _ => {
                return Err(cannot_run(format!(
                    "{} is in the storage class {class:?}, which is not modelled",
                    self.name(value)
                )));
            }
        };
        let shared = alias.as_ref().and_then(|key| aliases.get(key)).copied();
        let address = match shared {
            Some(address) => self
                .program
                .memory
                .extend(address, self.program.shapes[shape].size)
                .map(|()| address)?,
            None => {
                let name = self.port_name(value).unwrap_or_else(|| self.name(value));
                self.allocate(name, shape, layout, class)?
            }
        };
        aliases.extend(alias.map(|key| (key, address)));
        self.fix_address(value, address)?;
        if matches!(class, Private | Output | Workgroup) {
            self.initialize(variable, address)?;
            self.program.prologue.append(&mut self.actions);
        } else if initializer.is_some() {
            self.initialize(variable, address)?;
            self.program.setup.append(&mut self.actions);
        }
        match class {
            Private | Workgroup => Ok(()),
            Input | Output => self.stage_ports(variable, address),
            _ => {
                self.resource_port(variable, address, shared.is_some());
                Ok(())
            }
        }
    }
}
