//! Reads type declarations. Each is read once, from parts that have been read, so nothing recurses.

use super::Reader;
use super::annotations::Annotated;
use super::attributes::enumerant;
use super::ids::Meaning;
use super::layout::Layout;
use super::spellings::{self, snake_case};
use crate::Names;
use crate::ir::{Access, AddressSpace, ArrayCount, Member, Struct, Symbol, Type, TypeId, ValueId};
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
                self.provenance.structs[declared] = index.into();
                self.meanings[id] = Meaning::Type(self.ir.add_type(Type::Struct(declared)));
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
        Some(self.ir.add_type(pointer))
    }

    pub(super) fn declare_type(&mut self, index: InstructionIndex) {
        let Some(id) = self.first_definition(index) else { return };
        if let Meaning::Type(ty) = self.meanings[id] {
            return self.fill_struct(index, id, ty);
        }
        let ty = self.read_type(index, id);
        let ty = self.ir.add_type(ty);
        self.layouts[ty] = self.natural_layout(ty);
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
        let space = match StorageClass::from_u32(class) {
            Some(StorageClass::Function) => AddressSpace::Function,
            Some(StorageClass::Private) => AddressSpace::Private,
            Some(StorageClass::Workgroup) => AddressSpace::Workgroup,
            Some(StorageClass::Uniform) => AddressSpace::Uniform,
            Some(StorageClass::StorageBuffer) => AddressSpace::Storage,
            Some(StorageClass::UniformConstant) if self.program.structured => AddressSpace::Handle,
            Some(StorageClass::Input) => AddressSpace::In,
            Some(StorageClass::Output) => AddressSpace::Out,
            Some(StorageClass::PushConstant) => AddressSpace::Immediate,
            _ => AddressSpace::Other(self.ir.symbol(&enumerant(Enumeration::STORAGE_CLASS, class))),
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
            .extend(spellings::image_parameters(&words).iter().map(|text| self.ir.immediate(text)));
        parameters.into()
    }

    fn fill_struct(&mut self, index: InstructionIndex, id: Id, ty: TypeId) {
        let Type::Struct(declared) = self.ir[ty] else { return };
        let mut members: Vec<_> = (0..)
            .zip(self.continued_ids(index))
            .map(|(number, (index, position))| Member {
                name: self.declared_name(Annotated::Member(id, number), || format!("m{number}")),
                ty: self.type_argument(index, position),
                attributes: self.attributes(Annotated::Member(id, number)),
            })
            .collect();
        let layout = Layout::of_struct((0..).zip(&members).map(|(number, member)| {
            (
                self.layouts[member.ty],
                self.annotations.number(Annotated::Member(id, number), Decoration::Offset),
            )
        }));
        if members.iter().all(|member| self.ir.has_attribute(&member.attributes, "non_writable")) {
            self.fixed_structs.insert(declared);
        }
        let mut attributes = self.attributes(Annotated::Id(id));
        if let Some((layout, offsets)) = layout {
            self.layouts[ty] = Some(layout);
            self.add_natural_offsets(&mut members, &offsets);
            let align = self.ir.number(layout.align);
            attributes.insert(0, self.attribute("align", vec![align]));
        }
        let spelling = &self.spirv.name(id)[1..];
        let prefix =
            if spelling.starts_with(|first: char| first.is_ascii_digit()) { "struct_" } else { "" };
        let name = self.declared_name(Annotated::Id(id), || format!("{prefix}{spelling}"));
        self.ir.structs[declared] = Struct { name, members, attributes };
    }

    /// Tint shows where the members are even if the module does not say. A kernel's struct is laid
    /// out by OpenCL's rules, so there these offsets would mislead.
    fn add_natural_offsets(&mut self, members: &mut [Member], offsets: &[u64]) {
        let is_placed = |member: &Member| {
            member.attributes.iter().any(|attribute| self.ir[attribute.name].starts_with("offset"))
        };
        if !self.program.structured || members.iter().any(is_placed) {
            return;
        }
        for (member, &offset) in members.iter_mut().zip(offsets) {
            let offset = self.ir.number(offset);
            member.attributes.insert(0, self.attribute("offset", vec![offset]));
        }
    }

    /// The name that the module gives. Failing that, source names have one that leads back to the
    /// assembly, and Tint's have none.
    fn declared_name(
        &mut self,
        target: Annotated,
        from_source: impl Fn() -> String,
    ) -> Option<Symbol> {
        let name = self
            .annotations
            .name(target)
            .or_else(|| (self.names == Names::Source).then(from_source))?;
        Some(self.ir.symbol(&name))
    }

    /// A buffer variable's type, with the space and access that its decorations give it.
    pub(super) fn buffer_type(&mut self, variable: Id, declared: TypeId) -> Option<TypeId> {
        let (Type::Pointer { space, pointee, .. }, true) =
            (&self.ir[declared], self.refines_buffers)
        else {
            return None;
        };
        let mut block = (*pointee)?;
        if let Type::Array { element, .. } = self.ir[block] {
            block = element;
        }
        let Type::Struct(block) = self.ir[block] else { return None };
        let (annotations, id) =
            (self.annotations, self.spirv[self.provenance.structs[block].expand()?].result?);
        let is_buffer_block = *space == AddressSpace::Uniform
            && annotations.has(Annotated::Id(id), Decoration::BufferBlock);
        if *space != AddressSpace::Storage && !is_buffer_block {
            return None;
        }
        let is_fixed = self.fixed_structs.contains(block)
            || annotations.has(Annotated::Id(variable), Decoration::NonWritable);
        let access = if is_fixed { Access::Read } else { Access::ReadWrite };
        Some(self.ir.add_type(Type::Pointer {
            space: AddressSpace::Storage,
            pointee: *pointee,
            access,
        }))
    }

    /// The type of a pointer that is made from `base`, and so shares its buffer's space and access.
    pub(super) fn derived_type(&mut self, base: ValueId, declared: TypeId) -> Option<TypeId> {
        let Type::Pointer { space: AddressSpace::Storage, access, .. } =
            self.ir[self.ir.type_of(base)]
        else {
            return None;
        };
        let Type::Pointer { space: AddressSpace::Storage | AddressSpace::Uniform, pointee, .. } =
            self.ir[declared]
        else {
            return None;
        };
        Some(self.ir.add_type(Type::Pointer { space: AddressSpace::Storage, pointee, access }))
    }
}

/// Whether no phi or variable takes a pointer into a buffer. One that does could meet pointers whose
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
            Op::Phi => instruction.result_type,
            Op::TypePointer => module.id_argument(index, 1),
            _ => None,
        });
    !taken.any(points_into_buffer)
}
