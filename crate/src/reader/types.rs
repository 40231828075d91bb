//! Reads type declarations. Each is read once, from parts that have been read, so nothing recurses.

use super::Reader;
use super::annotations::Annotated;
use super::ids::Meaning;
use crate::ir::spelling::names::{self, enumerant, snake_case};
use crate::ir::{
    Access, AddressSpace, ArrayCount, CLASSES, Constant, Declaration, Decorations, Layout, Member,
    Struct, Type, TypeId, ValueId,
};
use crate::spirv::grammar::{self, Enumeration};
use crate::spirv::{
    Decoration, Id, InstructionIndex, Module, NumberType, Op, Operand, StorageClass,
};

impl Reader<'_> {
    /// Gives every struct its handle first, so that a forward pointer can point at it.
    pub(super) fn declare_structs(&mut self) {
        for &index in &self.program.globals {
            if let (Some(Op::TypeStruct), Some(id)) =
                (self.spirv[index].op, self.first_definition(index))
            {
                let declared = self.ir.structs.push(Struct::default());
                self.ir.origins.structs[declared] = index.into();
                let ty = self.ir.add_type(Type::Struct(declared));
                self.ir.origins.types[ty] = index.into();
                self.meanings[id] = Meaning::Type(ty);
            }
        }
    }

    /// A pointer type that is used before it is declared, as OpTypeForwardPointer allows.
    pub(super) fn forward_pointer(&mut self, id: Id) -> Option<TypeId> {
        let index = self.spirv.definition(id)?;
        let pointee = match (
            self.spirv[index].op?,
            self.spirv.id_argument(index, 1).map(|id| self.meanings[id]),
        ) {
            (Op::TypePointer, Some(Meaning::Type(pointee))) => Some(pointee),
            (Op::TypeUntypedPointerKHR, _) => None,
            _ => return None,
        };
        let pointer = self.pointer(index, pointee);
        Some(self.intern(index, id, pointer))
    }

    /// Gives a type its handle, with its declaration if its parts do not say it all.
    fn intern(&mut self, index: InstructionIndex, id: Id, parts: Type) -> TypeId {
        let (module, remarks) = (self.spirv, self.remarks(Annotated::Id(id)));
        let is_plain = remarks.decorations.is_empty()
            && module[index].op != Some(Op::TypeVectorIdEXT)
            && !matches!(parts, Type::Array { .. } | Type::Pointer { .. } | Type::Opaque { .. });
        let ty = if is_plain || module[index].damaged {
            self.ir.add_type(parts)
        } else {
            let operands = module.arguments(index).iter().map(|operand| match operand.id() {
                Some(part) if module.defining_op(part).is_some_and(|op| op.is_type()) => {
                    // A pointer's parts have resolved its pointee, which may lead back to it.
                    let part = if let Type::Pointer { pointee: Some(ty), .. } = parts {
                        ty
                    } else {
                        self.ty(Some(part))
                    };
                    self.ir.add_constant(TypeId::VOID, Constant::Type(part))
                }
                _ => self.operand(index, operand),
            });
            let declaration = Declaration {
                opcode: module[index].opcode,
                operands: operands.collect(),
                decorations: remarks.decorations.into_vec(),
                twin: (self.has_logical_copies && matches!(parts, Type::Array { .. }))
                    .then_some(index),
            };
            self.ir.add_declared_type(parts, declaration)
        };
        if self.ir.origins.types[ty].is_none() {
            self.ir.origins.types[ty] = index.into();
            self.ir.types[ty].names = remarks.names;
        }
        ty
    }

    pub(super) fn declare_type(&mut self, index: InstructionIndex) {
        let Some(id) = self.first_definition(index) else { return };
        if let Meaning::Type(ty) = self.meanings[id] {
            return self.fill_struct(index, id, ty);
        }
        let ty = self.read_type(index, id);
        let ty = self.intern(index, id, ty);
        self.layouts[ty] = Layout::of(&self.ir, ty, &self.layouts);
        self.meanings[id] = Meaning::Type(ty);
    }

    fn read_type(&mut self, index: InstructionIndex, id: Id) -> Type {
        let word =
            |position: usize| self.spirv.arguments(index).get(position).map_or(0, Operand::word);
        match self.spirv[index].op {
            Some(Op::TypeVoid) => Type::Void,
            Some(Op::TypeBool) => Type::Bool,
            Some(Op::TypeInt) => Type::Int { width: word(0), signed: word(1) != 0 },
            Some(Op::TypeFloat)
                if let Some(NumberType::Float(format)) = self.spirv.number_type(id) =>
            {
                Type::Float(format)
            }
            Some(Op::TypeVector) => {
                Type::Vector { count: word(1), element: self.type_argument(index, 0) }
            }
            Some(Op::TypeVectorIdEXT) if let Some(count) = self.constant_count(index) => {
                Type::Vector { count, element: self.type_argument(index, 0) }
            }
            Some(Op::TypeMatrix) => {
                Type::Matrix { count: word(1), column: self.type_argument(index, 0) }
            }
            Some(Op::TypeArray | Op::TypeRuntimeArray) => self.array(index, id),
            Some(Op::TypePointer) => {
                let pointee = self.type_argument(index, 1);
                self.pointer(index, Some(pointee))
            }
            Some(Op::TypeUntypedPointerKHR) => self.pointer(index, None),
            Some(Op::TypeFunction) => {
                let count = self.spirv.arguments(index).len();
                let parameters =
                    (1..count).map(|position| self.type_argument(index, position)).collect();
                Type::Function { parameters, result: self.type_argument(index, 0) }
            }
            Some(Op::TypeSampler) => {
                Type::Opaque { name: self.ir.symbol("sampler"), parameters: [].into() }
            }
            Some(Op::TypeImage) => {
                Type::Opaque { name: self.ir.symbol("spirv.image"), parameters: self.image(index) }
            }
            None if self.spirv[index].damaged => Type::Unknown(self.ir.symbol(self.spirv.name(id))),
            _ => self.generic_type(index),
        }
    }

    fn constant_count(&self, index: InstructionIndex) -> Option<u32> {
        let Meaning::Value(count) = self.meanings[self.spirv.id_argument(index, 1)?] else {
            return None;
        };
        self.ir.integer(count)?.try_into().ok()
    }

    /// `spirv.` and the opcode without its `Type`, then the operands.
    fn generic_type(&mut self, index: InstructionIndex) -> Type {
        let opcode = self.spirv[index].opcode;
        let name = grammar::opcode_name(opcode)
            .map_or(format!("op_{opcode}"), |name| snake_case(name.trim_start_matches("Type")));
        let parameters = self
            .spirv
            .arguments(index)
            .iter()
            .map(|operand| self.operand(index, operand))
            .collect();
        Type::Opaque { name: self.ir.symbol(&format!("spirv.{name}")), parameters }
    }

    fn array(&mut self, index: InstructionIndex, id: Id) -> Type {
        let element = self.type_argument(index, 0);
        let count = self.spirv.arguments(index).get(1).map_or(ArrayCount::Runtime, |length| {
            let length = self.operand(index, length);
            self.ir.integer(length).map_or(ArrayCount::Value(length), ArrayCount::Fixed)
        });
        let natural = self.layouts[element].map(Layout::stride);
        let declared = self.annotations.number(Annotated::Id(id), Decoration::ArrayStride);
        Type::Array {
            element,
            count,
            stride: declared.filter(|&stride| natural != Some(stride.into())),
        }
    }

    fn pointer(&mut self, index: InstructionIndex, pointee: Option<TypeId>) -> Type {
        let class = self.spirv.arguments(index).first().map_or(0, Operand::word);
        // A kernel keeps its constants in UniformConstant, and not only its images.
        let is_named = |row: &&(AddressSpace, StorageClass)| {
            row.1 as u32 == class && (self.program.structured || row.0 != AddressSpace::Handle)
        };
        let space = match CLASSES.iter().find(is_named) {
            Some(&(space, _)) => space,
            None => {
                AddressSpace::Other(self.ir.symbol(&enumerant(Enumeration::STORAGE_CLASS, class)))
            }
        };
        let is_read_only = class == StorageClass::UniformConstant as u32
            || matches!(space, AddressSpace::Uniform | AddressSpace::In | AddressSpace::Immediate);
        Type::Pointer {
            space,
            pointee,
            access: if is_read_only { Access::Read } else { Access::ReadWrite },
        }
    }

    fn image(&mut self, index: InstructionIndex) -> Box<[ValueId]> {
        let words: Vec<_> = self.spirv.arguments(index).iter().skip(1).map(Operand::word).collect();
        let mut parameters = vec![self.argument(index, 0)];
        parameters
            .extend(names::image_parameters(&words).iter().map(|text| self.ir.immediate(text)));
        parameters.into()
    }

    fn fill_struct(&mut self, index: InstructionIndex, id: Id, ty: TypeId) {
        let Type::Struct(declared) = self.ir[ty] else { return };
        let mut members: Vec<_> = (0..)
            .zip(self.continued_ids(index))
            .map(|(number, (index, position))| {
                let (target, ty) =
                    (Annotated::Member(id, number), self.type_argument(index, position));
                let name = self.annotations.name(target).map(|name| self.ir.symbol(&name));
                let remarks = self.remarks(target);
                Member {
                    name,
                    ty,
                    attributes: self.ir.attributes_of(&remarks.decorations),
                    remarks,
                }
            })
            .collect();
        let layout = Layout::of_struct((0..).zip(&members).map(|(number, member)| {
            (
                self.layouts[member.ty],
                self.annotations.number(Annotated::Member(id, number), Decoration::Offset),
            )
        }));
        if members.iter().all(|member| member.remarks.decorations.has(Decoration::NonWritable)) {
            self.fixed_structs.insert(declared);
        }
        let remarks = self.remarks(Annotated::Id(id));
        let mut attributes = self.ir.attributes_of(&remarks.decorations);
        if let Some((layout, offsets)) = layout {
            self.layouts[ty] = Some(layout);
            self.add_natural_offsets(&mut members, &offsets);
            let align = self.ir.number(layout.align);
            attributes.insert(0, self.ir.attribute("align", vec![align]));
        }
        let name = self.annotations.name(Annotated::Id(id)).map(|name| self.ir.symbol(&name));
        self.ir.structs[declared] = Struct { name, members, attributes, remarks };
    }

    /// Tint shows where the members are even if the module does not say. A kernel's struct is laid
    /// out by OpenCL's rules, so there these offsets would mislead.
    fn add_natural_offsets(&mut self, members: &mut [Member], offsets: &[u64]) {
        let is_placed = |member: &Member| {
            [Decoration::Offset, Decoration::OffsetIdEXT]
                .into_iter()
                .any(|it| member.remarks.decorations.has(it))
        };
        if !self.program.structured || members.iter().any(is_placed) {
            return;
        }
        for (member, &offset) in members.iter_mut().zip(offsets) {
            let offset = self.ir.number(offset);
            member.attributes.insert(0, self.ir.attribute("offset", vec![offset]));
        }
    }

    /// A buffer variable's type, with the space and access that its decorations give it.
    pub(super) fn buffer_type(&mut self, variable: Id, declared: TypeId) -> Option<TypeId> {
        let (Type::Pointer { space, pointee, .. }, true) =
            (&self.ir[declared], self.refines_buffers)
        else {
            return None;
        };
        let mut block = (*pointee)?;
        while let Type::Array { element, .. } = self.ir[block] {
            block = element;
        }
        let Type::Struct(block) = self.ir[block] else { return None };
        let (annotations, id) =
            (self.annotations, self.spirv[self.ir.origins.structs[block].expand()?].result?);
        let is_buffer_block = *space == AddressSpace::Uniform
            && annotations.has(Annotated::Id(id), Decoration::BufferBlock);
        if *space != AddressSpace::Storage && !is_buffer_block {
            return None;
        }
        let is_fixed = self.fixed_structs.contains(block)
            || annotations.has(Annotated::Id(variable), Decoration::NonWritable);
        let access = if is_fixed { Access::Read } else { Access::ReadWrite };
        self.in_storage(declared, access)
    }

    /// The same pointer type, shown as one into a storage buffer.
    fn in_storage(&mut self, declared: TypeId, access: Access) -> Option<TypeId> {
        let parts = Type::Pointer {
            space: AddressSpace::Storage,
            pointee: self.ir.pointee(declared),
            access,
        };
        if self.ir[declared] == parts {
            return Some(declared);
        }
        let ty = self.ir.add_declared_type(parts, self.ir.declaration(declared)?.clone());
        self.ir.origins.types[ty] = self.ir.origins.types[declared];
        Some(ty)
    }

    /// The type of a pointer that is made from `base`, and so shares its buffer's space and access.
    pub(super) fn derived_type(&mut self, base: ValueId, declared: TypeId) -> Option<TypeId> {
        let Type::Pointer { space: AddressSpace::Storage, access, .. } =
            self.ir[self.ir.type_of(base)]
        else {
            return None;
        };
        let Type::Pointer { space: AddressSpace::Storage | AddressSpace::Uniform, .. } =
            self.ir[declared]
        else {
            return None;
        };
        self.in_storage(declared, access)
    }
}

/// Whether no phi, load or store moves a pointer into a buffer. One that does could meet pointers whose
/// buffers differ in their decorations, so then all keep the type that they declare.
pub(super) fn buffer_pointers_stay_put(module: &Module) -> bool {
    let points_into_buffer = |ty: Id| {
        let class =
            module.definition(ty).filter(|&index| module[index].op == Some(Op::TypePointer));
        let class =
            class.and_then(|index| StorageClass::from_u32(module.arguments(index).first()?.word()));
        matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer))
    };
    let mut taken =
        module.instructions.iter().filter_map(|(index, instruction)| match instruction.op? {
            Op::Phi | Op::Load => instruction.result_type,
            Op::Store => module.type_of(module.id_argument(index, 1)?),
            _ => None,
        });
    !taken.any(points_into_buffer)
}
