//! Types. Structs are nominal, which lets them be recursive; all others are interned by their parts.

use cranelift_entity::EntityRef;

use super::{Attribute, FloatFormat, Module, StructId, Symbol, TypeId, ValueId};

/// A type, whose parts are handles. [`Module::add_type`] gives it one of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// No value.
    Void,
    /// `true` or `false`.
    Bool,
    /// `i32`, `u8` and so on.
    Int {
        /// Whether it is `i` rather than `u`.
        signed: bool,
        /// In bits.
        width: u32,
    },
    /// `f32`, `f16` and so on.
    Float(FloatFormat),
    /// `vec3<f32>`.
    Vector {
        /// A scalar type.
        element: TypeId,
        /// How many elements.
        count: u32,
    },
    /// `mat4x3<f32>`.
    Matrix {
        /// A vector type.
        column: TypeId,
        /// How many columns.
        count: u32,
    },
    /// `array<f32, 4>`.
    Array {
        /// The type of each element.
        element: TypeId,
        /// How many elements.
        count: ArrayCount,
        /// The bytes from one element to the next, if that is not the natural distance.
        stride: Option<u32>,
    },
    /// A declared struct.
    Struct(StructId),
    /// `ptr<function, i32, read_write>`.
    Pointer {
        /// Where it points.
        space: AddressSpace,
        /// What it points at. An untyped pointer has none.
        pointee: Option<TypeId>,
        /// What may be done through it.
        access: Access,
    },
    /// The type of a function.
    Function {
        /// The types that it takes.
        parameters: Box<[TypeId]>,
        /// The type that it returns.
        result: TypeId,
    },
    /// Any other type, such as `sampler` or `spirv.image<…>`.
    Opaque {
        /// Its spelling.
        name: Symbol,
        /// What stands between its angle brackets: constants, types and immediates.
        parameters: Box<[ValueId]>,
    },
    /// A type that the input names and does not declare.
    Unknown(Symbol),
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayCount {
    /// A number.
    Fixed(u64),
    /// A value of the root block, such as an `override`.
    Value(ValueId),
    /// As many as the buffer holds.
    Runtime,
}

/// The memory that a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressSpace {
    /// One call of a function.
    Function,
    /// One invocation.
    Private,
    /// One workgroup.
    Workgroup,
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// Images and samplers.
    Handle,
    /// A stage's inputs.
    In,
    /// A stage's outputs.
    Out,
    /// Push constants.
    Immediate,
    /// Any other, by its spelling.
    Other(Symbol),
}

/// What may be done through a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Loads only.
    Read,
    /// Loads and stores.
    ReadWrite,
}

/// A struct's declaration.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Struct {
    /// Without one, the printer makes one up.
    pub name: Option<Symbol>,
    /// In order.
    pub members: Vec<Member>,
    /// Such as `@align(16)`.
    pub attributes: Vec<Attribute>,
}

/// A member of a struct.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Without one, the printer makes one up.
    pub name: Option<Symbol>,
    /// Its type.
    pub ty: TypeId,
    /// Such as `@offset(0)`.
    pub attributes: Vec<Attribute>,
}

impl Module {
    /// The handle of a type, which is the same each time.
    pub fn add_type(&mut self, ty: Type) -> TypeId {
        TypeId::new(self.types.insert_full(ty).0)
    }

    /// Declares a struct with these members, and gives its type.
    pub fn add_struct(&mut self, name: &str, members: &[(&str, TypeId)]) -> TypeId {
        let members = members.iter().map(|&(name, ty)| Member {
            name: Some(self.symbol(name)),
            ty,
            attributes: vec![],
        });
        let declaration = Struct {
            members: members.collect(),
            name: Some(self.symbol(name)),
            attributes: vec![],
        };
        let id = self.structs.push(declaration);
        self.add_type(Type::Struct(id))
    }

    /// The type that `access` gives for one index, and that `construct` takes there. `index` is
    /// none if it is only known at run time. None if the type has no such element.
    pub fn element_type(&self, ty: TypeId, index: Option<u64>) -> Option<TypeId> {
        if index.zip(self.element_count(ty)).is_some_and(|(index, count)| index >= count) {
            return None;
        }
        match self[ty] {
            Type::Vector { element, .. }
            | Type::Array { element, .. }
            | Type::Matrix { column: element, .. } => Some(element),
            Type::Struct(id) => Some(self[id].members[index? as usize].ty),
            _ => None,
        }
    }

    /// How many elements or members a composite type has, if that is fixed.
    pub fn element_count(&self, ty: TypeId) -> Option<u64> {
        match self[ty] {
            Type::Vector { count, .. } | Type::Matrix { count, .. } => Some(count.into()),
            Type::Array { count: ArrayCount::Fixed(count), .. } => Some(count),
            Type::Struct(id) => Some(self[id].members.len() as u64),
            _ => None,
        }
    }

    /// The type of a vector's or a matrix's numbers, or else the type itself.
    pub(crate) fn scalar_type(&self, ty: TypeId) -> TypeId {
        let column = if let Type::Matrix { column, .. } = self[ty] { column } else { ty };
        if let Type::Vector { element, .. } = self[column] { element } else { column }
    }

    /// What a typed pointer points at.
    pub(crate) fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        if let Type::Pointer { pointee, .. } = self[ty] { pointee } else { None }
    }

    /// Where a pointer points.
    pub(crate) fn address_space(&self, ty: TypeId) -> Option<AddressSpace> {
        if let Type::Pointer { space, .. } = self[ty] { Some(space) } else { None }
    }
}

impl std::ops::Index<TypeId> for Module {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty.index()]
    }
}

impl std::ops::Index<StructId> for Module {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}
