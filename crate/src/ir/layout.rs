//! The size and alignment that a type has by WGSL's rules, which Tint's notation takes for granted.

use cranelift_entity::SecondaryMap;

use super::{ArrayCount, Module, Type, TypeId};

/// In bytes. A size saturates, since an array can claim any length.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    fn scalar(bytes: u64) -> Self {
        Self { size: bytes, align: bytes.max(1) }
    }

    /// The natural distance between the elements of an array.
    pub fn stride(self) -> u64 {
        round_up(self.size, self.align)
    }

    /// Of a struct with members of these layouts, each at its declared offset if it has one.
    /// Also gives where each member is.
    pub fn of_struct(
        members: impl Iterator<Item = (Option<Self>, Option<u32>)>,
    ) -> Option<(Self, Vec<u64>)> {
        let (mut whole, mut offsets) = (Self { size: 0, align: 1 }, Vec::new());
        for (member, offset) in members {
            let member = member?;
            let offset = offset.map_or(round_up(whole.size, member.align), u64::from);
            offsets.push(offset);
            whole = Self {
                size: whole.size.max(offset.saturating_add(member.size)),
                align: whole.align.max(member.align),
            };
        }
        Some((Self { size: whole.stride(), ..whole }, offsets))
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl Layout {
    /// From the layouts of its parts. None for a type that WGSL gives no layout, such as a pointer.
    pub fn of(
        ir: &Module,
        ty: TypeId,
        layouts: &SecondaryMap<TypeId, Option<Self>>,
    ) -> Option<Self> {
        let repeated = |element: TypeId, count: u64, stride: Option<u32>| {
            let element = layouts[element]?;
            Some(Layout {
                size: stride.map_or(element.stride(), u64::from).saturating_mul(count),
                ..element
            })
        };
        match ir[ty] {
            Type::Bool => Some(Layout::scalar(4)),
            Type::Int { width, .. } => Some(Layout::scalar(width.div_ceil(8).into())),
            Type::Float(format) => Some(Layout::scalar(format.width().div_ceil(8).into())),
            Type::Vector { element, count } => {
                let size = layouts[element]?.size.saturating_mul(count.into());
                Some(Layout { size, align: size.checked_next_power_of_two()? })
            }
            Type::Matrix { column, count } => repeated(column, count.into(), None),
            Type::Array { element, count: ArrayCount::Fixed(count), stride } => {
                repeated(element, count, stride)
            }
            Type::Array { element, stride, .. } => repeated(element, 1, stride),
            _ => None,
        }
    }
}
