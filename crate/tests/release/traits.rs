//! The traits that each type had. This file only has to compile.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Deref, DerefMut};
use std::str::FromStr;

use spirv_throughline::*;

macro_rules! implement {
    ([$($bound:tt)*] $($ty:ty),*) => {
        const _: () = {
            const fn check<T: Send + Sync + $($bound)*>() {}
            $(check::<$ty>();)*
        };
    };
}

implement! {
    [Clone + Debug + Default]
    AssembleOptions, DisassembleOptions, ReadOptions, ir::Struct
}
implement! {
    [Clone + Debug + Default + Eq + PartialEq]
    Assembled, Disassembled, Reading
}
implement! {
    [Clone + Debug + Eq + PartialEq]
    Diagnostic, Edge, Hop, Related, Trace, ir::Attribute
}
implement! {
    [Clone + Copy + Debug]
    Input<'static>, ir::If, ir::Loop, ir::Scope
}
implement! {
    [Clone + Copy + Debug + Default + Eq + FromStr + PartialEq]
    Names
}
implement! {
    [Clone + Copy + Debug + Eq + FromStr + PartialEq]
    Pass
}
implement! {
    [Clone + Copy + Debug + Eq + PartialEq]
    Place, Severity, ir::BinaryOp, ir::BlockRole, ir::ControlKind, ir::Kind, ir::Operation,
    ir::Owner, ir::Source, ir::Terminator, ir::UnaryOp
}
implement! {
    [Clone + Copy + Debug + Eq + Hash + Ord + PartialEq + PartialOrd]
    Range, ir::BlockId, ir::ControlId, ir::EdgeId, ir::FunctionId, ir::InstructionId, ir::OperandId,
    ir::StructId, ir::Symbol, ir::TypeId, ir::ValueId
}
implement! {
    [Clone + Debug + Display + Eq + Error + PartialEq]
    UnknownOption, ir::BuildError, ir::VerifyError
}
implement! {
    [Clone + Copy + Debug + Eq + Ord + PartialEq + PartialOrd]
    Version
}
implement! {
    [Clone + Copy + Debug + Eq + Hash + PartialEq]
    ir::Access, ir::AddressSpace, ir::ArrayCount, ir::FloatFormat, ir::Target
}
implement! {
    [Deref + DerefMut]
    ir::Builder<'static>
}
implement! {
    [Clone + Copy + Debug + Default]
    ir::Case<'static>
}
implement! {
    [Clone + Debug + Eq + Hash + PartialEq]
    ir::Constant, ir::Type
}
implement! {
    [Clone + Debug]
    ir::Member, ir::Switch
}
implement! {
    [Clone + Debug + Default + Display]
    ir::Module
}
implement! {
    [Clone + Copy + Debug + Display + Eq + Error + PartialEq]
    ir::TooManyArguments
}
