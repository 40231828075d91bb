//! Types. Structs are nominal, which lets them be recursive; all others are interned.
//!
//! A [`Type`] has the parts that Tint shows. A type that was read may also have a [`Declaration`],
//! with what else SPIR-V says of it, and then two handles can have the same parts.

use smallvec::SmallVec;

use super::spelling::names;
use super::{
    Attribute, Constant, Decorated, FloatFormat, Module, Remarks, StructId, Symbol, TypeId, ValueId,
};
use crate::spirv::grammar::Enumeration;
use crate::spirv::{Capability, InstructionIndex, Op, StorageClass};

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
    pub(crate) remarks: Remarks,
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
    pub(crate) remarks: Remarks,
}

/// The instruction that declares an array, a pointer, an opaque type or any decorated one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Declaration {
    pub opcode: u16,
    /// Those after the result id. A type stands here as a [`Constant::Type`].
    pub operands: SmallVec<[ValueId; 2]>,
    pub decorations: Vec<Decorated>,
    /// Where an array is declared that has to stay apart from an equal one, for OpCopyLogical.
    pub twin: Option<InstructionIndex>,
}

#[derive(Clone)]
pub(crate) struct TypeData {
    ty: Type,
    declaration: Option<Box<Declaration>>,
    /// The OpNames of a type that is no struct.
    pub names: SmallVec<[Symbol; 1]>,
}

/// The storage class of each address space that has a name of its own.
pub(crate) const CLASSES: [(AddressSpace, StorageClass); 9] = [
    (AddressSpace::Function, StorageClass::Function),
    (AddressSpace::Private, StorageClass::Private),
    (AddressSpace::Workgroup, StorageClass::Workgroup),
    (AddressSpace::Uniform, StorageClass::Uniform),
    (AddressSpace::Storage, StorageClass::StorageBuffer),
    (AddressSpace::Handle, StorageClass::UniformConstant),
    (AddressSpace::In, StorageClass::Input),
    (AddressSpace::Out, StorageClass::Output),
    (AddressSpace::Immediate, StorageClass::PushConstant),
];

impl Module {
    /// The handle of a type, which is the same each time.
    pub fn add_type(&mut self, ty: Type) -> TypeId {
        self.types_by_parts.get(&ty).copied().unwrap_or_else(|| self.push_type(ty, None))
    }

    pub(crate) fn add_declared_type(&mut self, ty: Type, declaration: Declaration) -> TypeId {
        let key = (ty, declaration);
        if let Some(&known) = self.declared_types.get(&key) {
            return known;
        }
        self.held.extend(key.1.operands.iter().copied());
        self.hold_operands_of(&key.1.decorations);
        let added = self.push_type(key.0.clone(), Some(Box::new(key.1.clone())));
        self.declared_types.insert(key, added);
        added
    }

    /// Says how a type that was built is declared, and keeps its handle.
    pub(crate) fn declare(&mut self, ty: TypeId, declaration: Declaration) {
        self.types[ty].declaration = Some(Box::new(declaration));
    }

    fn push_type(&mut self, ty: Type, declaration: Option<Box<Declaration>>) -> TypeId {
        if let Type::Array { count: ArrayCount::Value(count), .. } = ty {
            self.held.insert(count);
        }
        self.types_by_parts.entry(ty.clone()).or_insert(self.types.next_key());
        self.types.push(TypeData { ty, declaration, names: SmallVec::new() })
    }

    /// What SPIR-V says of a type. None if its parts say it all, and for one that was built.
    pub(crate) fn declaration(&self, ty: TypeId) -> Option<&Declaration> {
        self.types[ty].declaration.as_deref()
    }

    /// The opcode of a type's declaration, such as OpTypeImage.
    pub(crate) fn type_op(&self, ty: TypeId) -> Option<Op> {
        Op::from_u32(self.declaration(ty)?.opcode.into())
    }

    /// Whether it is an image or a sampler that SPIR-V lets no phi of this module hold.
    pub(crate) fn forbids_phi(&self, ty: TypeId) -> bool {
        let is_handle = match self.type_op(ty) {
            Some(Op::TypeSampledImage) => true,
            Some(Op::TypeImage | Op::TypeSampler) => !self.header.is_unstructured,
            _ => false,
        };
        is_handle && !self.header.capabilities.contains(&(Capability::BindlessTextureNV as u32))
    }

    pub(crate) fn type_decorations(&self, ty: TypeId) -> &[Decorated] {
        match self[ty] {
            Type::Struct(id) => &self[id].remarks.decorations,
            _ => self.declaration(ty).map_or(&[], |declaration| &declaration.decorations),
        }
    }

    /// Whether SPIR-V has one type for both. A buffer's pointers can differ in what Tint shows.
    pub(crate) fn is_same_type(&self, one: TypeId, other: TypeId) -> bool {
        one == other || self.declaration(one).is_some_and(|it| self.declaration(other) == Some(it))
    }

    /// The storage class of a pointer type. That of a BufferBlock is Uniform, whatever Tint shows.
    pub(crate) fn storage_class(&self, pointer: TypeId) -> Option<StorageClass> {
        StorageClass::from_u32(self.storage_class_word(pointer)?)
    }

    pub(crate) fn storage_class_word(&self, pointer: TypeId) -> Option<u32> {
        match (self.address_space(pointer)?, self.declaration(pointer)) {
            (_, Some(declaration)) => self.word(*declaration.operands.first()?),
            (AddressSpace::Other(name), _) => names::named(Enumeration::STORAGE_CLASS, &self[name]),
            (space, _) => CLASSES.iter().find(|row| row.0 == space).map(|row| row.1 as u32),
        }
    }

    /// The type of a pointer to `pointee` that leads into the same memory as `base`.
    pub(crate) fn pointer_like(&mut self, base: TypeId, pointee: TypeId) -> Option<TypeId> {
        let Type::Pointer { space, access, .. } = self[base] else { return None };
        let ty = Type::Pointer { space, pointee: Some(pointee), access };
        let Some(&class) = self.declaration(base).and_then(|it| it.operands.first()) else {
            return Some(self.add_type(ty));
        };
        let operands = [class, self.add_constant(TypeId::VOID, Constant::Type(pointee))].into();
        let opcode = Op::TypePointer as u16;
        Some(self.add_declared_type(
            ty,
            Declaration { opcode, operands, decorations: vec![], twin: None },
        ))
    }

    /// Declares a struct with these members, and gives its type.
    pub fn add_struct(&mut self, name: &str, members: &[(&str, TypeId)]) -> TypeId {
        let named = |name| Remarks { names: [name].into(), ..Remarks::default() };
        let members = members.iter().map(|&(name, ty)| {
            let name = self.symbol(name);
            Member { name: Some(name), ty, attributes: vec![], remarks: named(name) }
        });
        let (members, name) = (members.collect(), self.symbol(name));
        let declaration =
            Struct { members, name: Some(name), attributes: vec![], remarks: named(name) };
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
        &self.types[ty].ty
    }
}

impl std::ops::Index<StructId> for Module {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}
