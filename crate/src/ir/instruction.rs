//! What an instruction can be: an operation, a control or a terminator.

use super::{BlockId, ControlId, Module, Symbol, TypeId, ValueId};

/// The three kinds of instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It computes or has an effect, and the next instruction follows.
    Operation(Operation),
    /// It holds blocks. Its results are what its exits carry.
    Control(ControlId),
    /// It ends its block.
    Terminator(Terminator),
}

/// An instruction with no blocks and no edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// Two operands.
    Binary(BinaryOp),
    /// One operand.
    Unary(UnaryOp),
    /// An element of a composite, or a pointer to one: the base, then the indices.
    Access,
    /// Components of a vector: the vector, then an immediate such as `xzy`.
    Swizzle,
    /// A composite, from its parts.
    Construct,
    /// The same number in another type.
    Convert,
    /// The same bits in another type.
    Bitcast,
    /// A variable. Its operand is its initializer, and its result points at it.
    Var,
    /// A constant that the pipeline may set. Its operand is the default.
    Override,
    /// What a pointer points at.
    Load,
    /// A pointer, then the value to store.
    Store,
    /// A copy.
    Let,
    /// A function, then its arguments.
    Call,
    /// Makes the invocation a helper.
    Discard,
    /// A built-in function, or any SPIR-V instruction that has no spelling of its own.
    Builtin {
        /// Such as `sqrt` or `spirv.add`.
        name: Symbol,
        /// The `i32` of `spirv.add<i32>`.
        template: Option<TypeId>,
    },
}

impl Operation {
    pub(crate) fn spelling(self, module: &Module) -> &str {
        match self {
            Self::Binary(op) => op.spelling(),
            Self::Unary(op) => op.spelling(),
            Self::Access => "access",
            Self::Swizzle => "swizzle",
            Self::Construct => "construct",
            Self::Convert => "convert",
            Self::Bitcast => "bitcast",
            Self::Var => "var",
            Self::Override => "override",
            Self::Load => "load",
            Self::Store => "store",
            Self::Let => "let",
            Self::Call => "call",
            Self::Discard => "discard",
            Self::Builtin { name, .. } => &module[name],
        }
    }

    /// Whether it only computes, whatever opcodes that takes.
    pub(crate) fn is_expression(self) -> bool {
        matches!(self, Self::Binary(_) | Self::Unary(_) | Self::Access | Self::Convert)
    }
}

/// Declares an enum whose variants are known by their spelling in the printed IR.
macro_rules! spelt {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("Printed as `", $text, "`.")] $variant,)*
        }

        impl $name {
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

spelt! {
    /// An operator with two operands. On booleans, `And` and `Or` are the logical ones.
    BinaryOp {
        And = "and",
        Or = "or",
        Xor = "xor",
        Equal = "eq",
        NotEqual = "neq",
        LessThan = "lt",
        GreaterThan = "gt",
        LessThanEqual = "lte",
        GreaterThanEqual = "gte",
        ShiftLeft = "shl",
        ShiftRight = "shr",
        Add = "add",
        Subtract = "sub",
        Multiply = "mul",
        Divide = "div",
        Modulo = "mod",
    }
}

spelt! {
    /// An operator with one operand.
    UnaryOp {
        Not = "not",
        Negation = "negation",
        Complement = "complement",
    }
}

spelt! {
    /// The kind of a control. A `scope` only groups, so that an exit can skip the rest of it.
    ControlKind {
        If = "if",
        Loop = "loop",
        Switch = "switch",
        Scope = "scope",
    }
}

spelt! {
    /// What a block is to its owner. `Body` is that of a function, a loop or a scope.
    BlockRole {
        Root = "root",
        Body = "body",
        True = "true",
        False = "false",
        Initializer = "initializer",
        Continuing = "continuing",
        Case = "case",
    }
}

/// An instruction that ends its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Terminator {
    /// Leaves an enclosing control, and gives it its results.
    Exit,
    /// Goes from a loop's body to its continuing block.
    Continue,
    /// Goes from a loop's initializer or continuing block to its body.
    NextIteration,
    /// Leaves the loop if its operand is true. Its first edge goes to the body, its second out.
    BreakIf,
    /// Goes to another case of an enclosing switch.
    Fallthrough,
    /// Leaves the function, with its operand if it has one.
    Return,
    /// Is never reached.
    Unreachable,
    /// Ends the invocation.
    TerminateInvocation,
    /// Leaves the function in another way, such as `spirv.terminate_ray_khr`.
    Other(Symbol),
}

impl Terminator {
    /// An exit's spelling goes on with the kind of its control.
    pub(crate) fn spelling(self, module: &Module) -> &str {
        match self {
            Self::Exit => "exit_",
            Self::Continue => "continue",
            Self::NextIteration => "next_iteration",
            Self::BreakIf => "break_if",
            Self::Fallthrough => "fallthrough",
            Self::Return => "ret",
            Self::Unreachable => "unreachable",
            Self::TerminateInvocation => "terminate_invocation",
            Self::Other(name) => &module[name],
        }
    }
}

/// Where an edge leads. The values that take its arguments are the target's *receivers*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// Just after a control. The receivers are its results.
    After(ControlId),
    /// The start of a block. The receivers are its parameters.
    Block(BlockId),
}

/// A remark on an instruction, a function or a declaration, such as `@location(0)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Without the `@`.
    pub name: Symbol,
    /// Constants or values of the root block. They do not count as uses.
    pub arguments: Vec<ValueId>,
}
