//! Types as a run sees them: with every length settled, and a place for every scalar.

use cranelift_entity::{PrimaryMap, entity_impl};

use super::scalar::Scalar;
use crate::spirv::{Dim, ImageFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(u32);
entity_impl!(ShapeId);

/// No shape nests deeper than [`crate::limits::TYPE_DEPTH`], so code may recurse on one.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub form: Form,
    /// In bytes, or in cells if it lives in registers. A runtime array counts as empty.
    pub size: u64,
    pub align: u64,
    /// How many scalars it has. This saturates, as `size` does.
    pub scalars: u64,
    /// How many values it is made of, itself and its composites included.
    pub parts: u64,
    /// The type of the first scalar.
    pub scalar: Scalar,
    pub depth: u32,
    /// Whether it holds a pointer or a storage image, through which memory can be written.
    pub leads_on: bool,
    /// Whether it is laid out in bytes and holds no image and no buffer, so that bytes can fill it.
    pub is_plain_bytes: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Number,
    /// A vector, a matrix or an array. A runtime array has no count.
    List {
        element: ShapeId,
        count: Option<u64>,
        stride: u64,
    },
    Struct(Vec<Member>),
    /// A pointer that is data. Inputs may give it something to point at, if it is a physical one.
    Pointer(Option<ShapeId>),
    /// A pointer that the pipeline binds. Inputs and outputs show only what it points at.
    Bound(ShapeId),
    /// An image, a sampler or both.
    Handle {
        image: Option<ImageType>,
        sampler: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: Option<String>,
    pub shape: ShapeId,
    pub offset: u64,
    /// How many scalars come before it.
    pub first: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ImageType {
    /// How a texel's components are stored.
    pub scalar: Scalar,
    pub dim: Dim,
    pub arrayed: bool,
    pub writable: bool,
    pub format: ImageFormat,
}

/// A scalar's place in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub offset: u64,
    pub scalar: Scalar,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Shapes(PrimaryMap<ShapeId, Shape>);

impl Shapes {
    /// A shape of one scalar, in bytes or else in a cell.
    pub(super) fn single(&mut self, form: Form, scalar: Scalar, in_bytes: bool) -> ShapeId {
        let size = if in_bytes { scalar.bytes().into() } else { 1 };
        let is_plain_bytes = in_bytes && matches!(form, Form::Number | Form::Pointer(_));
        let leads_on = match form {
            Form::Pointer(_) => true,
            Form::Bound(pointee) => self[pointee].leads_on,
            Form::Handle { image, .. } => image.is_some_and(|image| image.writable),
            _ => false,
        };
        self.0.push(Shape {
            form,
            size,
            align: size,
            scalars: 1,
            parts: 1,
            scalar,
            depth: 0,
            leads_on,
            is_plain_bytes,
        })
    }

    pub(super) fn list(&mut self, element: ShapeId, count: Option<u64>, stride: u64) -> ShapeId {
        let (inner, length) = (&self[element], count.unwrap_or(0));
        // The columns of a row-major matrix reach past each other's starts.
        let last = stride.saturating_mul(length.saturating_sub(1));
        self.0.push(Shape {
            form: Form::List { element, count, stride },
            size: if length == 0 { 0 } else { last.saturating_add(inner.size.max(stride)) },
            scalars: inner.scalars.saturating_mul(length),
            parts: inner.parts.saturating_mul(length.max(1)).saturating_add(1),
            depth: inner.depth + 1,
            ..*inner
        })
    }

    /// A member with no offset follows the one before it, aligned unless the struct is packed.
    pub(super) fn structure(
        &mut self,
        parts: Vec<(Option<String>, ShapeId, Option<u64>)>,
        is_packed: bool,
    ) -> ShapeId {
        let scalar = parts.first().map_or(Scalar::U32, |&(_, shape, _)| self[shape].scalar);
        let (form, mut members, mut is_open) = (Form::Number, Vec::new(), false);
        let mut whole = Shape {
            form,
            size: 0,
            align: 1,
            scalars: 0,
            parts: 1,
            scalar,
            depth: 1,
            leads_on: false,
            is_plain_bytes: !parts.is_empty(),
        };
        let round_up = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        for (name, shape, offset) in parts {
            let inner = &self[shape];
            let align = if is_packed || offset.is_some() { 1 } else { inner.align };
            let offset = offset.unwrap_or(round_up(whole.size, align));
            members.push(Member { name, shape, offset, first: whole.scalars });
            whole.size = whole.size.max(offset.saturating_add(inner.size));
            whole.align = whole.align.max(align);
            whole.scalars = whole.scalars.saturating_add(inner.scalars);
            whole.depth = whole.depth.max(inner.depth + 1);
            whole.parts = whole.parts.saturating_add(inner.parts);
            whole.is_plain_bytes &= inner.is_plain_bytes;
            whole.leads_on |= inner.leads_on;
            is_open = matches!(inner.form, Form::List { count: None, .. });
        }
        let size = if is_open { whole.size } else { round_up(whole.size, whole.align) };
        self.0.push(Shape { form: Form::Struct(members), size, ..whole })
    }

    pub(super) fn get_mut(&mut self, shape: ShapeId) -> &mut Shape {
        &mut self.0[shape]
    }

    /// An element or a member: its shape, its offset, and how many scalars come before it.
    pub fn part(&self, shape: ShapeId, index: u64) -> Option<(ShapeId, u64, u64)> {
        match self[shape].form {
            Form::List { element, count, stride } if count.is_none_or(|count| index < count) => {
                let first = self[element].scalars.saturating_mul(index);
                Some((element, stride.saturating_mul(index), first))
            }
            Form::Struct(ref members) => {
                let member = members.get(usize::try_from(index).ok()?)?;
                Some((member.shape, member.offset, member.first))
            }
            _ => None,
        }
    }

    /// The type of one scalar.
    pub fn scalar_at(&self, shape: ShapeId, index: u64) -> Option<Scalar> {
        self.leaf(shape, index).map(|leaf| leaf.scalar)
    }

    /// The place of one scalar.
    pub(super) fn leaf(&self, mut shape: ShapeId, mut index: u64) -> Option<Leaf> {
        let mut offset = 0u64;
        while index < self[shape].scalars {
            let part = match &self[shape].form {
                Form::List { element, .. } => index / self[*element].scalars,
                Form::Struct(members) => {
                    members.partition_point(|member| member.first <= index) as u64 - 1
                }
                _ => return Some(Leaf { offset, scalar: self[shape].scalar }),
            };
            let (part, within, first) = self.part(shape, part)?;
            (shape, offset, index) = (part, offset.saturating_add(within), index - first);
        }
        None
    }

    /// Adds the place of each scalar, in order.
    pub(super) fn leaves(&self, shape: ShapeId, offset: u64, leaves: &mut Vec<Leaf>) {
        match self[shape].form {
            _ if self[shape].scalars == 0 => {}
            Form::List { .. } | Form::Struct(_) => {
                for (part, within, _) in (0..).map_while(|index| self.part(shape, index)) {
                    self.leaves(part, offset.saturating_add(within), leaves);
                }
            }
            _ => leaves.push(Leaf { offset, scalar: self[shape].scalar }),
        }
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, shape: ShapeId) -> &Shape {
        &self.0[shape]
    }
}
