//! The typed operations on composites, memory and functions.

use super::{BuildError, Builder, Built};
use crate::ir::{
    Access, AddressSpace, FunctionId, InstructionId, Operation, Type, TypeId, ValueId,
};

impl Builder<'_> {
    /// An element of a composite. Of a pointer to a composite, it gives a pointer to the element.
    pub fn access(&mut self, base: ValueId, indices: &[ValueId]) -> Built {
        let base_type = self.type_of(base);
        let mut ty = self.pointee(base_type).unwrap_or(base_type);
        for &index in indices {
            if !matches!(self[self.type_of(index)], Type::Int { .. }) {
                return Err(self.wrong_type("access", "integer indices", &[index]));
            }
            let number = self.integer(index);
            ty = self.element_type(ty, number).ok_or_else(|| {
                let which =
                    number.map_or("at a run-time index".into(), |number| number.to_string());
                BuildError(format!("{} has no element {which}", self.type_name(ty)))
            })?;
        }
        if self.pointee(base_type).is_some() {
            ty = self.pointer_like(base_type, ty).unwrap_or(ty);
        }
        Ok(self.with_result(Operation::Access, ty, &[&[base], indices].concat()))
    }

    /// One to four of a vector's first four components, in any order.
    pub fn swizzle(&mut self, vector: ValueId, components: &[u32]) -> Built {
        let Type::Vector { element, count } = self[self.type_of(vector)] else {
            return Err(self.wrong_type("swizzle", "a vector", &[vector]));
        };
        let letters = components
            .iter()
            .all(|&component| component < count)
            .then(|| self.swizzle_letters(components));
        let letters = letters.flatten().ok_or_else(|| {
            BuildError(format!(
                "swizzle takes one to four components, each less than {}",
                count.min(4)
            ))
        })?;
        let count = components.len() as u32;
        let ty = if count == 1 { element } else { self.add_type(Type::Vector { element, count }) };
        Ok(self.with_result(Operation::Swizzle, ty, &[vector, letters]))
    }

    /// A composite from its elements. A vector also takes smaller vectors.
    pub fn construct(&mut self, ty: TypeId, parts: &[ValueId]) -> Built {
        let what = format!("constructing {}", self.type_name(ty));
        let count =
            self.element_count(ty).ok_or_else(|| BuildError(format!("{what} is not possible")))?;
        let mut filled = 0;
        for &part in parts {
            let wanted = self.element_type(ty, Some(filled));
            filled += match (&self[ty], &self[self.type_of(part)]) {
                (Type::Vector { element, .. }, Type::Vector { element: given, count })
                    if element == given =>
                {
                    (*count).into()
                }
                _ => wanted
                    .map_or(Ok(()), |wanted| self.expect_types(&what, &[part], &[wanted]))
                    .map(|()| 1)?,
            };
        }
        if filled != count {
            return Err(BuildError(format!("{what} takes {count} elements, not {filled}")));
        }
        Ok(self.with_result(Operation::Construct, ty, parts))
    }

    /// The same numbers in another type of the same shape.
    pub fn convert(&mut self, ty: TypeId, value: ValueId) -> Built {
        let shape = |ty| {
            let is_scalar = matches!(
                self[self.scalar_type(ty)],
                Type::Bool | Type::Int { .. } | Type::Float(_)
            );
            let rows = self.element_type(ty, None).and_then(|column| self.element_count(column));
            is_scalar.then(|| (self.element_count(ty), rows))
        };
        if shape(ty).is_none() || shape(ty) != shape(self.type_of(value)) {
            let what = format!("converting to {}", self.type_name(ty));
            return Err(self.wrong_type(&what, "numbers of the same shape", &[value]));
        }
        Ok(self.with_result(Operation::Convert, ty, &[value]))
    }

    /// The same bits in another type of the same size.
    pub fn bitcast(&mut self, ty: TypeId, value: ValueId) -> Built {
        if self.bit_width(ty).is_none() || self.bit_width(ty) != self.bit_width(self.type_of(value))
        {
            let what = format!("a bitcast to {}", self.type_name(ty));
            return Err(self.wrong_type(&what, "numbers of the same size", &[value]));
        }
        Ok(self.with_result(Operation::Bitcast, ty, &[value]))
    }

    /// A variable of type `ty` that can be read and written. It gives the pointer to it.
    pub fn var(&mut self, space: AddressSpace, ty: TypeId, initializer: Option<ValueId>) -> Built {
        let initializer = initializer.unwrap_or_else(|| self.undef(ty));
        self.expect_types("var", &[initializer], &[ty])?;
        let pointer =
            self.add_type(Type::Pointer { space, pointee: Some(ty), access: Access::ReadWrite });
        Ok(self.with_result(Operation::Var, pointer, &[initializer]))
    }

    /// What a pointer points at.
    pub fn load(&mut self, pointer: ValueId) -> Built {
        let ty = self
            .pointee(self.type_of(pointer))
            .ok_or_else(|| self.wrong_type("load", "a pointer", &[pointer]))?;
        Ok(self.with_result(Operation::Load, ty, &[pointer]))
    }

    /// Writes a value through a pointer.
    pub fn store(&mut self, pointer: ValueId, value: ValueId) -> Built<InstructionId> {
        let Type::Pointer { pointee: Some(ty), access: Access::ReadWrite, .. } =
            self[self.type_of(pointer)]
        else {
            return Err(self.wrong_type("store", "a pointer that can be written", &[pointer]));
        };
        self.expect_types("this store", &[value], &[ty])?;
        Ok(self.operation(Operation::Store, &[], &[pointer, value]))
    }

    /// A copy of a value.
    pub fn let_(&mut self, value: ValueId) -> ValueId {
        self.with_result(Operation::Let, self.type_of(value), &[value])
    }

    /// A call of one of the module's functions. It has a result even if that is `void`.
    pub fn call(&mut self, function: FunctionId, arguments: &[ValueId]) -> Built {
        let types: Vec<_> =
            self.function_parameters(function).iter().map(|&value| self.type_of(value)).collect();
        self.expect_types("this call", arguments, &types)?;
        let operands = [&[self.function_value(function)], arguments].concat();
        Ok(self.with_result(Operation::Call, self.return_type(function), &operands))
    }

    /// A call of a built-in function. The IR knows no signatures for these, so `result` is trusted.
    pub fn call_builtin(&mut self, name: &str, result: TypeId, arguments: &[ValueId]) -> ValueId {
        let name = self.symbol(name);
        self.with_result(Operation::Builtin { name, template: None }, result, arguments)
    }

    /// Makes the invocation a helper. It is no terminator: the block goes on.
    pub fn discard(&mut self) -> InstructionId {
        self.operation(Operation::Discard, &[], &[])
    }

    fn bit_width(&self, ty: TypeId) -> Option<u64> {
        let (scalar, count) =
            if let Type::Vector { element, count } = self[ty] { (element, count) } else { (ty, 1) };
        let width = match self[scalar] {
            Type::Int { width, .. } => width,
            Type::Float(format) => format.width(),
            _ => return None,
        };
        Some(u64::from(width) * u64::from(count))
    }
}
