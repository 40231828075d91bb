//! Finds the inputs and the outputs of an entry, and gives each a key of its own.

use std::mem::take;

use super::types::Layout;
use super::variables::Variable;
use super::{Lowered, Lowerer};
use crate::ir::{Decorated, Decorations, Stage, Type, TypeId, ValueId};
use crate::run::action::Action;
use crate::run::builtins::Grid;
use crate::run::memory::Home;
use crate::run::program::{Port, Role};
use crate::run::registers::Register;
use crate::run::scalar::Cell;
use crate::run::shape::{Form, ShapeId};
use crate::spirv::{BuiltIn, Decoration, StorageClass};

impl Lowerer<'_> {
    pub(super) fn port(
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
            is_interpolated: false,
            address,
            settled: None,
            declaration: self.instruction,
        }
    }

    /// A block that has no name of its own goes by its type's.
    pub(super) fn port_name(&self, variable: ValueId) -> Option<String> {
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

    pub(super) fn has_key(&self, key: &str, is_input: bool) -> bool {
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

    pub(super) fn resource_key(&self, variable: ValueId) -> Option<String> {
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

    pub(super) fn resource_port(&mut self, variable: Variable, address: u64, is_alias: bool) {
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
    pub(super) fn stage_ports(&mut self, variable: Variable, address: u64) -> Lowered {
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
            is_interpolated: variable.class == StorageClass::Input
                && self.program.stage == Some(Stage::Fragment)
                && !is_flat(ir.decorations(value)),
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
                    is_interpolated: false,
                    ..port
                }),
            }
            return Ok(());
        }
        port.is_interpolated &= !is_flat(decorations);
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

fn is_flat(decorations: &[Decorated]) -> bool {
    decorations.has(Decoration::Flat) || decorations.has(Decoration::PerVertexKHR)
}
