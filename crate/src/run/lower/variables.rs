//! Gives variables their memory, settles specialization constants, and finds the inputs and outputs.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;

use super::entry::{Entry, Reach};
use super::types::Layout;
use super::{Lowered, Lowerer, cannot_run};
use crate::ir::{BlockId, Constant, Decorated, Decorations, Type, TypeId, ValueId};
use crate::run::access::Access;
use crate::run::action::Action;
use crate::run::builtins::Grid;
use crate::run::codes::BAD_INPUT;
use crate::run::fault::Turn;
use crate::run::inputs::Maker;
use crate::run::lanes::{Active, Mask};
use crate::run::memory::{Home, Memory};
use crate::run::program::{Port, Role};
use crate::run::registers::{Register, Registers};
use crate::run::scalar::Cell;
use crate::run::shape::{Form, ShapeId};
use crate::run::state::State;
use crate::spirv::{BuiltIn, Decoration, Op, StorageClass};

/// A variable, as it is declared.
#[derive(Clone, Copy)]
struct Variable {
    value: ValueId,
    class: StorageClass,
    ty: TypeId,
    layout: Layout,
    shape: ShapeId,
    initializer: Option<ValueId>,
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

    fn port(
        &self,
        key: String,
        variable: ValueId,
        shape: ShapeId,
        role: Role,
        address: u64,
    ) -> Port {
        let name = self.port_name(variable);
        Port {
            key,
            name,
            variable,
            shape,
            role,
            is_input: true,
            is_output: false,
            address,
            settled: None,
            declaration: self.instruction,
        }
    }

    /// A block that has no name of its own goes by its type's.
    fn port_name(&self, variable: ValueId) -> Option<String> {
        let ir = self.ir;
        let of_type = || match ir[ir.pointee(ir.type_of(variable))?] {
            Type::Struct(id) if ir.as_receiver(variable).is_none() => {
                ir[id].name.map(|name| &ir[name])
            }
            _ => None,
        };
        let is_name = |name: &&str| !name.is_empty();
        ir.name(variable).filter(is_name).or_else(of_type).filter(is_name).map(String::from)
    }

    fn has_key(&self, key: &str, is_input: bool) -> bool {
        self.keys.contains_key(&(key.into(), is_input))
    }

    /// A port whose key is taken, such as a sampler's at its image's binding, gets a number.
    fn add_port(&mut self, mut port: Port) {
        let count = self.keys.entry((port.key.clone(), port.is_input)).or_default();
        *count += 1;
        if *count > 1 {
            port.key += &format!(" #{count}");
        }
        self.program.ports.push(port);
    }

    fn resource_key(&self, variable: ValueId) -> Option<String> {
        let word = |decoration| self.ir.decorations(variable).word(self.ir, decoration);
        if self.ir.storage_class(self.ir.type_of(variable)) == Some(StorageClass::PushConstant) {
            return Some("push".into());
        }
        Some(format!(
            "binding {}.{}",
            word(Decoration::DescriptorSet).unwrap_or(0),
            word(Decoration::Binding)?
        ))
    }

    fn resource_port(&mut self, variable: Variable, address: u64, is_alias: bool) {
        let Variable { value, shape, initializer, .. } = variable;
        let is_output = self.is_writable(variable);
        if is_alias {
            if let Some(&first) = self.buffers.get(&address) {
                self.program.ports[first].is_output |= is_output;
            }
            return;
        }
        let key =
            self.resource_key(value).unwrap_or_else(|| format!("variable {}", self.name(value)));
        if is_output || initializer.is_none() {
            let port = self.port(key, value, shape, Role::Resource, address);
            self.buffers.insert(address, self.program.ports.len());
            self.add_port(Port { is_input: initializer.is_none(), is_output, ..port });
        }
    }

    fn is_writable(&self, variable: Variable) -> bool {
        let (ir, mut ty) = (self.ir, variable.ty);
        while let Type::Array { element, .. } = ir[ty] {
            ty = element;
        }
        let is_fixed = |decorations: &[Decorated]| {
            decorations.has(Decoration::NonWritable) || decorations.has(Decoration::Constant)
        };
        let has_fixed_members = matches!(ir[ty], Type::Struct(id) if ir[id].members.iter().all(|member| is_fixed(&member.remarks.decorations)));
        let leads_on = self.program.shapes[variable.shape].leads_on;
        let is_storage = match variable.class {
            StorageClass::UniformConstant => {
                return leads_on && !is_fixed(ir.decorations(variable.value));
            }
            StorageClass::Uniform => ir.type_decorations(ty).has(Decoration::BufferBlock),
            class => class != StorageClass::PushConstant,
        };
        leads_on || (is_storage && !has_fixed_members && !is_fixed(ir.decorations(variable.value)))
    }

    /// A block whose members have the built-ins or the locations has a port for each member.
    fn stage_ports(&mut self, variable: Variable, address: u64) -> Lowered {
        let (ir, Variable { value, shape, ty, .. }) = (self.ir, variable);
        let whole = self.port(
            format!("variable {}", self.name(value)),
            value,
            shape,
            Role::Varying,
            address,
        );
        let whole = Port {
            is_input: variable.class == StorageClass::Input,
            is_output: variable.class == StorageClass::Output,
            ..whole
        };
        let is_placed = |decorations: &[Decorated]| {
            decorations.has(Decoration::BuiltIn) || decorations.has(Decoration::Location)
        };
        match (&ir[ty], self.program.shapes[shape].form.clone()) {
            (&Type::Struct(id), Form::Struct(parts))
                if !is_placed(ir.decorations(value))
                    && ir[id]
                        .members
                        .iter()
                        .all(|member| is_placed(&member.remarks.decorations)) =>
            {
                ir[id].members.iter().zip(parts).try_for_each(|(member, part)| {
                    let port = Port {
                        name: part.name,
                        shape: part.shape,
                        address: address + part.offset,
                        ..whole.clone()
                    };
                    self.stage_port(port, &member.remarks.decorations)
                })
            }
            _ => self.stage_port(whole, ir.decorations(value)),
        }
    }

    fn stage_port(&mut self, mut port: Port, decorations: &[Decorated]) -> Lowered {
        let word = |decoration| decorations.word(self.ir, decoration);
        if let Some(builtin) = word(Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            let (shape, memory) = (&self.program.shapes[port.shape], &self.program.memory);
            let row = memory.rows(port.address, 1).filter(|_| port.is_input && shape.scalars > 0);
            match row.map(|row| Register { row, count: shape.scalars as u32, scalar: shape.scalar })
            {
                Some(register) if builtin == BuiltIn::HelperInvocation => {
                    self.program.prologue.push(Action::IsHelper(register.row))
                }
                Some(register) if Grid::SINGLE.builtin(builtin, 0, 1).is_some() => {
                    self.program.builtins.push((builtin, register))
                }
                _ => self.add_port(Port {
                    key: format!("builtin {builtin:?}"),
                    role: Role::BuiltIn(builtin),
                    ..port
                }),
            }
            return Ok(());
        }
        if let Some(location) = word(Decoration::Location) {
            port.key = format!("location {location}");
            for (name, decoration) in
                [("component", Decoration::Component), ("index", Decoration::Index)]
            {
                if let Some(number @ 1..) = word(decoration) {
                    port.key += &format!(" {name} {number}");
                }
            }
        }
        self.add_port(port);
        Ok(())
    }

    /// Makes ports of the entry's parameters and of its result.
    pub(super) fn call_entry(&mut self) -> Lowered {
        let (ir, function) = (self.ir, self.program.function);
        self.instruction = None;
        self.actions.clear();
        for (index, &parameter) in ir.function_parameters(function).iter().enumerate() {
            match self.argument(format!("argument {index}"), parameter) {
                Ok(()) => self.program.prologue.extend(take(&mut self.actions)),
                Err(fault) => _ = self.failures.insert(parameter, fault),
            }
        }
        if ir.return_type(function) != TypeId::VOID {
            let (register, shape) = (
                self.function_result(function)?,
                self.shape(ir.return_type(function), Layout::Cells)?,
            );
            let address = self.program.memory.allocate(
                "result".into(),
                Home::Rows(register.row),
                register.count.into(),
            )?;
            let port = self.port(
                "result".into(),
                ir.function_value(function),
                shape,
                Role::Argument,
                address,
            );
            self.add_port(Port { name: None, is_input: false, is_output: true, ..port });
            self.program.prologue.push(Action::Fill(register, Cell::UNDEFINED));
        }
        Ok(())
    }

    /// The port of a pointer is what it points at.
    fn argument(&mut self, key: String, parameter: ValueId) -> Lowered {
        let (ty, name) =
            (self.ir.type_of(parameter), self.ir.name(parameter).filter(|name| !name.is_empty()));
        let class = self.ir.storage_class(ty);
        let (shape, layout) = match class {
            Some(_) => (self.target_shape(ty)?, self.layout(ty)),
            None => (self.shape(ty, Layout::Cells)?, Layout::Cells),
        };
        // What an input gives is one object, even if each invocation would have its own.
        let home = class
            .filter(|&class| class == StorageClass::Workgroup)
            .unwrap_or(StorageClass::CrossWorkgroup);
        let address = self.allocate(name.map_or(key.clone(), String::from), shape, layout, home)?;
        let argument = match self.program.memory.rows(address, 0) {
            Some(row) if class.is_none() => Register { row, ..self.register(parameter)? },
            _ => self.bits(self.pointer, address)?,
        };
        self.pass(parameter, argument)?;
        let is_writable = class.is_some_and(|class| {
            !matches!(
                class,
                StorageClass::UniformConstant | StorageClass::Input | StorageClass::Workgroup
            )
        });
        let is_output = self.program.shapes[shape].leads_on
            || (is_writable && !self.is_passed_by_value(parameter));
        let port = self.port(key, parameter, shape, Role::Argument, address);
        self.add_port(Port { name: name.map(String::from), is_output, ..port });
        Ok(())
    }
}
