//! Gives each type its shape, in registers or in memory.

use super::{Lowered, Lowerer, cannot_run};
use crate::ir::{ArrayCount, Constant, Decorations, FloatFormat, StructId, Type, TypeId, ValueId};
use crate::limits;
use crate::run::fault::Fault;
use crate::run::scalar::Scalar;
use crate::run::shape::{Form, ImageType, ShapeId};
use crate::spirv::{AccessQualifier, Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Layout {
    /// A cell for each scalar, whatever the decorations say.
    Cells,
    /// As the decorations say, or else by OpenCL's rules.
    Bytes,
    /// As `Bytes`, but each block of an array is a buffer of its own.
    Descriptors,
    /// As `Bytes`, for a member that is a matrix or an array of them.
    Matrix { stride: u32, is_row_major: bool },
}

impl Lowerer<'_> {
    /// How the memory of a pointer type is laid out.
    pub(super) fn layout(&self, pointer: TypeId) -> Layout {
        let is_untyped =
            || self.ir.header.capabilities.contains(&(Capability::UntypedPointersKHR as u32));
        match self.ir.storage_class(pointer) {
            Some(StorageClass::Input | StorageClass::Output) => Layout::Cells,
            Some(StorageClass::Function | StorageClass::Private)
                if !self.is_physical && !is_untyped() =>
            {
                Layout::Cells
            }
            Some(StorageClass::Uniform | StorageClass::StorageBuffer) => Layout::Descriptors,
            _ => Layout::Bytes,
        }
    }

    pub(super) fn shape(&mut self, ty: TypeId, layout: Layout) -> Lowered<ShapeId> {
        self.nested_shape(ty, layout, 0)
    }

    fn nested_shape(&mut self, ty: TypeId, layout: Layout, depth: u32) -> Lowered<ShapeId> {
        if let Some(known) = self.shapes.get(&(ty, layout)) {
            return known.clone();
        }
        let too_deep = || {
            cannot_run(format!(
                "a type that nests more than {} deep is not modelled",
                limits::TYPE_DEPTH
            ))
        };
        let made = if depth > limits::TYPE_DEPTH {
            Err(too_deep())
        } else {
            self.new_shape(ty, layout, depth + 1)
        };
        let made = made.and_then(|shape| {
            if self.program.shapes[shape].depth > limits::TYPE_DEPTH {
                Err(too_deep())
            } else {
                Ok(shape)
            }
        });
        self.shapes.insert((ty, layout), made.clone());
        made
    }

    fn new_shape(&mut self, ty: TypeId, layout: Layout, depth: u32) -> Lowered<ShapeId> {
        let (ir, in_bytes) = (self.ir, layout != Layout::Cells);
        let (form, scalar) = match ir[ty] {
            Type::Void => return Ok(self.program.shapes.structure(Vec::new(), false)),
            Type::Vector { element, count: count @ 1..=1024 } => {
                let element = self.single_shape(element, in_bytes)?;
                return Ok(self.vector(element, count, in_bytes));
            }
            Type::Matrix { column, count: count @ 1..=4 } => {
                return self.matrix(column, count, layout, depth);
            }
            Type::Array { element, count, .. } => {
                return self.array(ty, element, count, layout, depth);
            }
            Type::Struct(id) => return self.structure(ty, id, layout, depth),
            Type::Pointer { .. } => (Form::Pointer(None), self.pointer),
            Type::Opaque { .. } => {
                (self.handle(ty).ok_or_else(|| self.unmodelled_type(ty))?, Scalar::U64)
            }
            _ => return self.single_shape(ty, in_bytes),
        };
        let shape = self.program.shapes.single(form, scalar, in_bytes);
        if let Some(
            StorageClass::PhysicalStorageBuffer
            | StorageClass::CrossWorkgroup
            | StorageClass::Generic,
        ) = ir.storage_class(ty)
        {
            self.pointers.push((shape, ty));
        }
        Ok(shape)
    }

    fn single_shape(&mut self, ty: TypeId, in_bytes: bool) -> Lowered<ShapeId> {
        let scalar = self.scalar(ty).ok_or_else(|| self.unmodelled_type(ty))?;
        Ok(self.program.shapes.single(Form::Number, scalar, in_bytes))
    }

    pub(super) fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        use FloatFormat::{BF16, F16, F32, F64};
        match self.ir[ty] {
            Type::Bool => Some(Scalar::Bool),
            Type::Int { signed, width: width @ 1..=64 } => {
                Some(Scalar::Int { width: width as u8, signed })
            }
            Type::Float(format @ (F16 | BF16 | F32 | F64)) => Some(Scalar::Float(format)),
            _ => None,
        }
    }

    fn unmodelled_type(&self, ty: TypeId) -> Fault {
        let declared = self.ir.origins.assembly.as_ref().zip(self.ir.origins.types[ty].expand());
        let named = declared.and_then(|(assembly, index)| {
            let module = &assembly.module;
            Some(format!(
                "the type {}, an {},",
                module.name(module[index].result?),
                module.opcode_name(index)
            ))
        });
        cannot_run(format!("{} is not modelled", named.as_deref().unwrap_or("a type here")))
    }

    /// In a kernel, a vector is aligned to its size, and one of three has room for four.
    fn vector(&mut self, element: ShapeId, count: u32, in_bytes: bool) -> ShapeId {
        let size = self.program.shapes[element].size;
        let shape = self.program.shapes.list(element, Some(count.into()), size);
        if in_bytes && self.is_physical {
            let vector = self.program.shapes.get_mut(shape);
            vector.size = size * u64::from(count.next_power_of_two());
            vector.align = vector.size;
        }
        shape
    }

    fn matrix(
        &mut self,
        column: TypeId,
        count: u32,
        layout: Layout,
        depth: u32,
    ) -> Lowered<ShapeId> {
        let mut column = self.nested_shape(column, layout, depth)?;
        let shapes = &mut self.program.shapes;
        let stride = match (layout, &shapes[column].form) {
            (
                Layout::Matrix { stride, is_row_major: true },
                &Form::List { element, count: rows, .. },
            ) => {
                column = shapes.list(element, rows, stride.into());
                // The last row's padding belongs to the matrix, and not to each column.
                let size = shapes[element].size;
                let column = shapes.get_mut(column);
                column.size = column.size.saturating_sub(stride.into()) + size;
                size
            }
            (Layout::Matrix { stride, .. }, _) => stride.into(),
            _ => shapes[column].size,
        };
        Ok(shapes.list(column, Some(count.into()), stride))
    }

    fn array(
        &mut self,
        ty: TypeId,
        element: TypeId,
        count: ArrayCount,
        layout: Layout,
        depth: u32,
    ) -> Lowered<ShapeId> {
        let count = match count {
            ArrayCount::Fixed(count) => Some(count),
            ArrayCount::Value(count) => Some(self.known(count)?),
            ArrayCount::Runtime => None,
        };
        let mut shape = self.nested_shape(element, layout, depth)?;
        let stride = self.array_stride(ty).filter(|_| layout != Layout::Cells);
        if layout == Layout::Descriptors && stride.is_none() && self.is_block(element) {
            shape = self.program.shapes.single(Form::Bound(shape), self.pointer, true);
        }
        Ok(self.program.shapes.list(
            shape,
            count,
            stride.unwrap_or(self.program.shapes[shape].size),
        ))
    }

    /// That of an array, or of a pointer into one.
    pub(super) fn array_stride(&self, ty: TypeId) -> Option<u64> {
        let stride = self.ir.type_decorations(ty).word(self.ir, Decoration::ArrayStride);
        stride.filter(|&stride| stride > 0).map(u64::from)
    }

    pub(super) fn is_block(&self, ty: TypeId) -> bool {
        let decorations = self.ir.type_decorations(ty);
        decorations.has(Decoration::Block) || decorations.has(Decoration::BufferBlock)
    }

    fn structure(
        &mut self,
        ty: TypeId,
        id: StructId,
        layout: Layout,
        depth: u32,
    ) -> Lowered<ShapeId> {
        let (ir, mut parts) = (self.ir, Vec::new());
        for member in &ir[id].members {
            let decorations = &member.remarks.decorations;
            let word =
                |decoration| decorations.word(ir, decoration).filter(|_| layout != Layout::Cells);
            let inner = match word(Decoration::MatrixStride) {
                Some(stride) => {
                    Layout::Matrix { stride, is_row_major: decorations.has(Decoration::RowMajor) }
                }
                None if layout == Layout::Cells => Layout::Cells,
                None => Layout::Bytes,
            };
            let name = member.name.map(|name| ir[name].to_owned()).filter(|name| !name.is_empty());
            parts.push((
                name,
                self.nested_shape(member.ty, inner, depth)?,
                word(Decoration::Offset).map(u64::from),
            ));
        }
        Ok(self.program.shapes.structure(parts, ir.type_decorations(ty).has(Decoration::CPacked)))
    }

    fn handle(&self, ty: TypeId) -> Option<Form> {
        let (image, sampler) = match self.ir.type_op(ty)? {
            Op::TypeEvent => return Some(Form::Number),
            Op::TypeSampler => (None, true),
            Op::TypeImage => (Some(self.image_type(ty)?), false),
            Op::TypeSampledImage => {
                let image =
                    self.image_type(self.type_in(*self.ir.declaration(ty)?.operands.first()?)?)?;
                (Some(ImageType { writable: false, ..image }), true)
            }
            _ => return None,
        };
        Some(Form::Handle { image, sampler })
    }

    fn image_type(&self, ty: TypeId) -> Option<ImageType> {
        let operands = &self.ir.declaration(ty)?.operands;
        let word = |at: usize| self.ir.word(*operands.get(at)?);
        let (texel, dim) = (self.type_in(*operands.first()?)?, Dim::from_u32(word(1)?)?);
        let is_read_only =
            word(7) == Some(AccessQualifier::ReadOnly as u32) || dim == Dim::DimSubpassData;
        Some(ImageType {
            // A kernel's image does not say what it holds, and binary64 has room for any.
            scalar: if texel == TypeId::VOID { Scalar::F64 } else { self.scalar(texel)? },
            dim,
            arrayed: word(3)? != 0,
            writable: word(5)? != 1 && !is_read_only,
            format: ImageFormat::from_u32(word(6)?)?,
        })
    }

    /// The type that an operand names.
    pub(super) fn type_in(&self, operand: ValueId) -> Option<TypeId> {
        if let Constant::Type(ty) = *self.ir.constant(operand)? { Some(ty) } else { None }
    }

    /// What an input gives a pointer to point at: an array of them, if it can be indexed.
    pub(super) fn target_shape(&mut self, pointer: TypeId) -> Lowered<ShapeId> {
        let layout = self.layout(pointer);
        let element = match self.ir.pointee(pointer).filter(|&pointee| pointee != TypeId::VOID) {
            Some(pointee) => self.shape(pointee, layout)?,
            None => self.program.shapes.single(Form::Number, Scalar::unsigned(8), true),
        };
        let is_one =
            !self.is_physical || self.ir.storage_class(pointer) == Some(StorageClass::Function);
        let stride =
            self.array_stride(pointer).or((!is_one).then_some(self.program.shapes[element].size));
        Ok(match stride {
            Some(stride) if layout != Layout::Cells => {
                self.program.shapes.list(element, None, stride)
            }
            _ => element,
        })
    }

    /// Comes last, since a pointer may lead back to the struct that holds it.
    pub(super) fn link_pointers(&mut self) {
        while let Some((shape, ty)) = self.pointers.pop() {
            let pointee = self.target_shape(ty).ok();
            self.program.shapes.get_mut(shape).form = Form::Pointer(pointee);
        }
    }
}
