//! The handles by which the parts of a module refer to each other.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;

/// Like `entity_impl!`, without the public constructors that would let users forge a handle.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        #[doc(hidden)]
        impl EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        #[doc(hidden)]
        impl ReservedValue for $name {
            #[inline]
            fn reserved_value() -> Self {
                Self(u32::MAX)
            }

            #[inline]
            fn is_reserved_value(&self) -> bool {
                self.0 == u32::MAX
            }
        }
    )*};
}

handles! {
    /// An interned type: the same type always has the same handle.
    TypeId,
    /// A struct's declaration.
    StructId,
    /// An instruction's result, a parameter, a function or an interned constant.
    ValueId,
    /// One use of a value: an instruction's operand or an edge's argument.
    OperandId,
    /// An operation, a control or a terminator.
    InstructionId,
    /// A list of instructions that ends in a terminator.
    BlockId,
    /// An `if`, `loop`, `switch` or `scope`.
    ControlId,
    /// A way from a terminator or a `switch` to a [`Target`](super::Target), with its arguments.
    EdgeId,
    /// A function, with or without a body.
    FunctionId,
    /// An interned string.
    Symbol,
}

impl TypeId {
    /// `void`, in every module.
    pub const VOID: Self = Self(0);
    /// `bool`, in every module.
    pub const BOOL: Self = Self(1);
    /// `i32`, in every module.
    pub const I32: Self = Self(2);
    /// `u32`, in every module.
    pub const U32: Self = Self(3);
    /// `f32`, in every module.
    pub const F32: Self = Self(4);
}

impl BlockId {
    /// The block of module-scope variables and overrides. It has no terminator.
    pub const ROOT: Self = Self(0);
}
