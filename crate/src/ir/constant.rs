//! Constants. They are interned values that no block holds, so they are visible everywhere.

use super::storage::Definition;
use super::{Module, Symbol, Type, TypeId, ValueId};

/// What a constant holds. Its type says how to read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// `true` or `false`.
    Bool(bool),
    /// The bits of an integer or a float, with zeros above the type's width.
    Bits(u64),
    /// A vector, matrix, array or struct of other constants. One element stands for all.
    Composite(Box<[ValueId]>),
    /// The zero of any other type.
    Null,
    /// Any value.
    Undef,
    /// An operand that is only text, such as an enumerant or an index. Its type is `void`.
    Immediate(Symbol),
    /// A type where an operand stands. Its own type is `void`.
    Type(TypeId),
    /// A value that the input names and does not define.
    Unknown(Symbol),
}

impl Module {
    /// The value of a constant, which is the same each time. The type is trusted.
    pub fn add_constant(&mut self, ty: TypeId, constant: Constant) -> ValueId {
        let constant = match (constant, &self[ty]) {
            (Constant::Null, Type::Bool) => Constant::Bool(false),
            (Constant::Null, Type::Int { .. } | Type::Float(_)) => Constant::Bits(0),
            (Constant::Bits(bits), &Type::Int { width: width @ 1..64, .. }) => {
                Constant::Bits(bits & ((1 << width) - 1))
            }
            (Constant::Composite(parts), _)
                if parts.len() > 1 && parts.iter().all(|&part| part == parts[0]) =>
            {
                Constant::Composite([parts[0]].into())
            }
            (constant, _) => constant,
        };
        let (next, index) = (self.values.next_key(), self.constants.len() as u32);
        let value = *self.constants.entry((ty, constant)).or_insert(next);
        if value == next {
            self.add_value(ty, Definition::Constant(index));
        }
        value
    }

    /// The constant `true` or `false`.
    pub fn bool(&mut self, value: bool) -> ValueId {
        self.add_constant(TypeId::BOOL, Constant::Bool(value))
    }

    /// An `i32` constant.
    pub fn i32(&mut self, value: i32) -> ValueId {
        self.add_constant(TypeId::I32, Constant::Bits(value.cast_unsigned().into()))
    }

    /// A `u32` constant.
    pub fn u32(&mut self, value: u32) -> ValueId {
        self.add_constant(TypeId::U32, Constant::Bits(value.into()))
    }

    /// An `f32` constant.
    pub fn f32(&mut self, value: f32) -> ValueId {
        self.add_constant(TypeId::F32, Constant::Bits(value.to_bits().into()))
    }

    /// The `undef` of a type.
    pub fn undef(&mut self, ty: TypeId) -> ValueId {
        self.add_constant(ty, Constant::Undef)
    }

    pub(crate) fn immediate(&mut self, text: &str) -> ValueId {
        let symbol = self.symbol(text);
        self.add_constant(TypeId::VOID, Constant::Immediate(symbol))
    }

    pub(crate) fn number(&mut self, number: u64) -> ValueId {
        self.immediate(itoa::Buffer::new().format(number))
    }

    /// What a value holds, if it is a constant.
    #[inline(always)]
    pub fn constant(&self, value: ValueId) -> Option<&Constant> {
        let Definition::Constant(index) = self.values[value].definition else { return None };
        self.constants.get_index(index as usize).map(|((_, constant), _)| constant)
    }

    /// The bits of an integer constant.
    pub(crate) fn integer(&self, value: ValueId) -> Option<u64> {
        match (self.constant(value)?, &self[self.type_of(value)]) {
            (&Constant::Bits(bits), Type::Int { .. }) => Some(bits),
            _ => None,
        }
    }
}
