//! Guesses which type suits the operand that is being typed. It only ranks completions.

use crate::spirv::{Id, Module, Op, grammar};

/// The start of an instruction, as far as it has been typed. An id that is unknown is None.
pub(super) struct Typed {
    pub op: Op,
    pub result_type: Option<Id>,
    pub first: Option<Id>,
    /// How many arguments there are so far.
    pub position: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Fit {
    Exactly(Id),
    /// A type that this opcode declares, or a vector of one.
    Declared(Op),
    PointerTo(Id),
}

impl Fit {
    pub fn suits(self, module: &Module, ty: Id) -> bool {
        let is = |ty: Id, op| module.defining_op(ty) == Some(op);
        match self {
            Self::Exactly(wanted) => ty == wanted,
            Self::Declared(op) => {
                is(ty, op)
                    || (is(ty, Op::TypeVector) && part(module, ty, 0).is_some_and(|ty| is(ty, op)))
            }
            Self::PointerTo(pointee) => {
                is(ty, Op::TypePointer) && part(module, ty, 1) == Some(pointee)
            }
        }
    }

    pub fn of_result(op: Op) -> Option<Self> {
        use Op::*;
        Some(Self::Declared(match op {
            _ if compares(op) => TypeBool,
            ConstantTrue | ConstantFalse | IsNan | IsInf | Any | All => TypeBool,
            Variable | AccessChain | InBoundsAccessChain | PtrAccessChain => TypePointer,
            ConvertFToS | ConvertFToU => TypeInt,
            ConvertSToF | ConvertUToF | Dot => TypeFloat,
            _ => works_on(op)?,
        }))
    }

    /// For the argument after those that are typed, in a function that returns `returned`.
    pub fn of_argument(module: &Module, typed: &Typed, returned: Option<Id>) -> Option<Self> {
        use Op::*;
        let Typed { op, result_type, first, position } = *typed;
        let first_type = first.and_then(|id| module.type_of(id));
        Some(match (op, position) {
            (BranchConditional | Select | Any | All, 0) => Self::Declared(TypeBool),
            (Switch | ConvertSToF | ConvertUToF, 0) => Self::Declared(TypeInt),
            (ConvertFToS | ConvertFToU | IsNan | IsInf | Dot, 0) => Self::Declared(TypeFloat),
            (CompositeExtract | VectorShuffle, 0) => Self::Declared(TypeVector),
            (Load, 0) => Self::PointerTo(result_type?),
            (Store | AccessChain | InBoundsAccessChain | PtrAccessChain, 0) => {
                Self::Declared(TypePointer)
            }
            (Store, 1) => Self::Exactly(part(module, first_type?, 1)?),
            (AccessChain | InBoundsAccessChain | PtrAccessChain, _) => Self::Declared(TypeInt),
            (ReturnValue, _) => Self::Exactly(returned?),
            (FunctionCall, 1..) => {
                let signature = part(module, first?, 1)?;
                Self::Exactly(part(module, signature, position)?)
            }
            (CompositeConstruct | ConstantComposite, _) => {
                let is_struct = module.defining_op(result_type?) == Some(TypeStruct);
                Self::Exactly(part(module, result_type?, if is_struct { position } else { 0 })?)
            }
            (VectorTimesScalar, 1) => Self::Exactly(part(module, result_type?, 0)?),
            (_, 0) if compares(op) => Self::Declared(works_on(op)?),
            _ if compares(op) || op == Dot => Self::Exactly(first_type?),
            // Most other instructions work on the type that they give.
            _ => Self::Exactly(result_type?),
        })
    }
}

/// An argument of the instruction that defines `id`.
fn part(module: &Module, id: Id, position: usize) -> Option<Id> {
    module.id_argument(module.definition(id)?, position)
}

fn compares(op: Op) -> bool {
    (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(op as u32))
}

/// The scalar type that an opcode's name tells of, as the F of `OpFAdd` does.
fn works_on(op: Op) -> Option<Op> {
    match grammar::opcode_name(op as u16)?.as_bytes() {
        [b'F', b'A'..=b'Z', ..] => Some(Op::TypeFloat),
        [b'I' | b'S' | b'U', b'A'..=b'Z', ..] => Some(Op::TypeInt),
        name if name.starts_with(b"Bitwise") || name.starts_with(b"Shift") => Some(Op::TypeInt),
        name => name.starts_with(b"Logical").then_some(Op::TypeBool),
    }
}
